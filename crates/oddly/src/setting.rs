//! The settings that messages point to, and how each shell spells them.
//!
//! A hint says "try" and then [`Setting::Float`]. That is `--float` on the command line, `float=True` in Python and
//! `Precision::Float` in Rust.

use std::fmt;
use std::sync::OnceLock;

/// Something that a user can change or ask for.
#[derive(Clone, Copy, Debug)]
pub enum Setting<'a> {
    /// Whole counts, whatever they cost.
    Exact,
    /// Floating point.
    Float,
    /// The memory limit.
    MaxMemory,
    /// The most extra rolls for an exploding die.
    ExplodeDepth,
    /// The dialect with this name.
    Dialect(&'a str),
    /// A value for a name.
    Set {
        /// As in `ac`.
        name: &'a str,
        /// As in 15.
        value: i64,
    },
    /// Every row of a long table.
    EveryRow,
    /// The chance of some total or more, in place of the table.
    AtLeast,
    /// The fast method of the classic exercise.
    FastMethod,
    /// Reading the text as an AnyDice program.
    Program,
    /// Reading the text as a sheet.
    Sheet,
}

/// How a shell spells each setting.
pub type Speller = fn(Setting) -> String;

static SPELLER: OnceLock<Speller> = OnceLock::new();

/// Sets how messages spell settings from now on. A process has one shell, so only the first call counts.
pub fn spell_settings(speller: Speller) {
    SPELLER.get_or_init(|| speller);
}

fn in_rust(setting: Setting) -> String {
    match setting {
        Setting::Exact => "`Precision::Exact`".into(),
        Setting::Float => "`Precision::Float`".into(),
        Setting::MaxMemory => "`Options::max_memory`".into(),
        Setting::ExplodeDepth => "`Options::explode_depth`".into(),
        Setting::Dialect(name) => format!("the dialect `{name}`"),
        Setting::Set { name, value } => format!("`Options::set(\"{name}={value}\")`"),
        Setting::EveryRow => "`Layout::all`".into(),
        Setting::AtLeast => "`Question::AtLeast`".into(),
        Setting::FastMethod => "`Distribution::sum`".into(),
        Setting::Program | Setting::Sheet => "`oddly::run`".into(),
    }
}

impl fmt::Display for Setting<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&SPELLER.get().unwrap_or(&(in_rust as Speller))(*self))
    }
}

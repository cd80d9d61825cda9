//! How the library's messages name a setting here: "try unticking Fractions".

use oddly::shell::Setting;

/// A setting as the control of the page that changes it, if there is one.
pub fn as_control(setting: Setting) -> Option<String> {
    Some(match setting {
        Setting::Exact => "ticking Fractions".into(),
        Setting::Float => "unticking Fractions".into(),
        Setting::Simulate => "the Simulate tick".into(),
        Setting::Dialect(name) => format!("the {} dialect", capitalised(name)),
        Setting::Set { name, value } => format!("{name}={value} in Sweep"),
        Setting::EveryRow => "ticking Every row".into(),
        Setting::AtLeast => "a comparison such as 3d6 >= 15".into(),
        Setting::Program => "AnyDice in the language menu".into(),
        Setting::Sheet => "Rolls in the language menu".into(),
        Setting::MaxMemory | Setting::ExplodeDepth | Setting::FastMethod => return None,
    })
}

/// A setting as the option or function of the package that changes it.
pub fn as_option(setting: Setting) -> Option<String> {
    Some(match setting {
        Setting::Exact => "exact: true".into(),
        Setting::Float => "float: true".into(),
        Setting::Simulate => "simulate: 100000".into(),
        Setting::MaxMemory => "maxMemory".into(),
        Setting::ExplodeDepth => "explodeDepth".into(),
        Setting::Dialect(name) => format!("dialect: \"{name}\""),
        Setting::Set { name, value } => format!("set: {{ {name}: {value} }}"),
        Setting::AtLeast => "atLeast".into(),
        Setting::Program | Setting::Sheet => "run".into(),
        Setting::EveryRow => "all: true".into(),
        Setting::FastMethod => return None,
    })
}

fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

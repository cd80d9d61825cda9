//! Reads the values of options. Each error is one line that says what would do.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

/// Takes the full-width digits and typographic minus signs that come with pasted text.
fn plain(text: &str) -> String {
    let plain = |letter: char| match letter {
        '\u{ff01}'..='\u{ff5e}' => (letter as u32 - 0xfee0) as u8 as char,
        '−' | '–' => '-',
        _ => letter,
    };
    text.trim().chars().map(plain).collect()
}

pub fn whole(text: &str) -> Result<i64, String> {
    plain(text).parse().map_err(|_| "use a whole number that fits in 64 bits, such as 7".into())
}

pub fn count<T: FromStr>(text: &str) -> Result<T, String> {
    plain(text).parse().map_err(|_| "use a whole number from 0 up, such as 4".into())
}

pub fn positive(text: &str) -> Result<u64, String> {
    let number = plain(text).parse().ok().filter(|number| *number > 0);
    number.ok_or_else(|| "use a whole number from 1 up that fits in 64 bits, such as 6".into())
}

pub fn percent(text: &str) -> Result<f64, String> {
    let number = plain(text).trim_end_matches('%').parse().ok().filter(|number| (0.0..=100.0).contains(number));
    number.ok_or_else(|| "use a percentage from 0 to 100, such as 90".into())
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let number = plain(text).trim_end_matches('s').parse().ok().filter(|number| *number > 0.0);
    number
        .and_then(|number| Duration::try_from_secs_f64(number).ok())
        .ok_or_else(|| "use a number of seconds above 0, such as 2.5".into())
}

/// `K`, `M`, `G` and `T` are powers of 1024, also with `iB` after them; with just `B`, of 1000.
pub fn size(text: &str) -> Result<u64, String> {
    let text = plain(text).to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(|letter: char| letter.is_alphabetic()).unwrap_or(text.len()));
    let scale = match (unit.get(..1).and_then(|prefix| "kmgt".find(prefix)), unit.get(1..)) {
        _ if unit.is_empty() || unit == "b" => Some(1.0),
        (Some(power), Some("" | "i" | "ib")) => Some(1024f64.powi(power as i32 + 1)),
        (Some(power), Some("b")) => Some(1000f64.powi(power as i32 + 1)),
        _ => None,
    };
    let bytes = number.trim().parse::<f64>().ok().zip(scale).map(|(number, scale)| number * scale);
    bytes
        .filter(|bytes| *bytes >= 1.0)
        .map(|bytes| bytes as u64)
        .ok_or_else(|| "use a size such as 512MiB or 4GiB".into())
}

pub fn picture(text: &str) -> Result<PathBuf, String> {
    let is_svg = |path: &PathBuf| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg"));
    Some(text.into()).filter(is_svg).ok_or_else(|| "plots are SVG; use a name such as odds.svg".into())
}

//! Reads one request of a batch. Its fields are the command line's options, and take the same values.

use std::collections::BTreeMap;
use std::str::FromStr;

use oddly::ErrorKind;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::args::Settings;
use crate::failure::Failure;
use crate::values;

/// An answer is held whole before it is printed.
const MOST_TIMES: u64 = 100_000;
const FIELDS: &str = "expr, program, id, roll, times, seed, set, dialect, explode_depth, format, view, transpose, summary, \
    counts, digits, all, exactly, at_least, at_most, percentile, exact, float, timeout or max_memory";

pub enum Job {
    Odds(Vec<String>),
    Program(String),
    Roll { text: String, times: u64, seed: Option<u64> },
}

pub struct Request {
    pub job: Job,
    pub settings: Settings,
}

pub fn bad(message: impl Into<String>) -> Failure {
    Failure::Other(ErrorKind::Call, "bad-request", message.into())
}

/// The fields as they were written, so that an `id` goes back digit for digit.
pub struct Fields<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    pub fn parse(line: &'a [u8]) -> Result<Fields<'a>, Failure> {
        if line.contains(&0) {
            return Err(bad("the line is binary, or in UTF-16; save the requests in UTF-8"));
        }
        let text = str::from_utf8(line)
            .map_err(|cause| bad(format!("the line is not UTF-8, from byte {}", cause.valid_up_to() + 1)))?;
        serde_json::from_str(text).map(Fields).map_err(|cause| {
            let place = if cause.is_data() { String::new() } else { format!(" (see column {})", cause.column()) };
            bad(format!(r#"the line is not a JSON object{place}; put each request on a line, like {{"expr": "2d6"}}"#))
        })
    }

    pub fn id(&self) -> Option<String> {
        // JSON allows a carriage return between values, where some readers would end the line.
        self.0.get("id").map(|id| id.get().replace('\r', " "))
    }

    pub fn request(mut self, defaults: &Settings) -> Result<Request, Failure> {
        self.0.remove("id");
        let mut settings = defaults.clone();
        let Settings { reading, showing, asking, working } = &mut settings;
        let (mut rolls, mut roll, mut times, mut seed) = (Vec::new(), None, None, None);
        let (mut exact, mut float, mut counts, mut program) = (None, None, None, None);
        for (name, raw) in &self.0 {
            let mut read = || {
                let value =
                    &serde_json::from_str(raw.get()).map_err(|_| match raw.get().to_lowercase().contains("\\ud") {
                        true => "the text holds half of a surrogate pair, such as a cut emoji",
                        false => "the value is too large or too deep",
                    })?;
                match name.as_str() {
                    _ if *value == Value::Null && FIELDS.split([',', ' ']).any(|field| field == name) => {}
                    "expr" => rolls = several(value, |text| Ok(text.to_owned()))?,
                    "program" => program = Some(text(value)?),
                    "roll" => roll = Some(flag(value)?),
                    "times" => times = Some(values::positive(&text(value)?)?),
                    "seed" => seed = Some(values::count(&text(value)?)?),
                    "set" => set(&mut reading.set, value)?,
                    "dialect" => reading.dialect = choice(value)?,
                    "explode_depth" => reading.explode_depth = Some(values::count(&text(value)?)?),
                    "format" => showing.format = Some(choice(value)?),
                    "view" => showing.view = choice(value)?,
                    "transpose" => showing.transpose = flag(value)?,
                    "summary" => showing.summary = flag(value)?,
                    "counts" => counts = Some(flag(value)?),
                    "digits" => showing.digits = Some(values::count(&text(value)?)?),
                    "all" => showing.all = flag(value)?,
                    "exactly" => asking.exactly = several(value, values::whole)?,
                    "at_least" => asking.at_least = several(value, values::whole)?,
                    "at_most" => asking.at_most = several(value, values::whole)?,
                    "percentile" => asking.percentile = several(value, values::percent)?,
                    "exact" => exact = Some(flag(value)?),
                    "float" => float = Some(flag(value)?),
                    "timeout" => {
                        let asked = values::seconds(&text(value)?)?;
                        working.timeout = Some(working.timeout.map_or(asked, |ceiling| ceiling.min(asked)));
                    }
                    "max_memory" => working.max_memory = working.max_memory.min(values::size(&text(value)?)?),
                    _ => return Err(format!("there is no such field; use {FIELDS}")),
                }
                Ok(())
            };
            read().map_err(|why: String| bad(format!("\"{}\": {why}", name.escape_debug())))?;
        }
        // What the request says of precision overrides a default that it contradicts.
        let (wants_exact, wants_float) = (exact == Some(true) || counts == Some(true), float == Some(true));
        if wants_exact && wants_float {
            return Err(bad(r#""float" cannot go with "exact" or "counts"; leave one out"#));
        }
        working.exact = exact.unwrap_or(working.exact && !wants_float);
        showing.counts = counts.unwrap_or(showing.counts && !wants_float);
        working.float = float.unwrap_or(working.float);
        let job = match program {
            Some(program) if rolls.is_empty() && roll != Some(true) && times.or(seed).is_none() => {
                Job::Program(program)
            }
            Some(_) => return Err(bad(r#""program" cannot go with "expr", and cannot be rolled; leave one out"#)),
            None => job(rolls, roll, times, seed)?,
        };
        Ok(Request { job, settings })
    }
}

fn job(rolls: Vec<String>, roll: Option<bool>, times: Option<u64>, seed: Option<u64>) -> Result<Job, Failure> {
    match &rolls[..] {
        [] => Err(bad(r#"there is no roll; add one, as in {"expr": "2d6"}"#)),
        _ if !roll.unwrap_or(times.is_some() || seed.is_some()) => Ok(Job::Odds(rolls)),
        _ if times > Some(MOST_TIMES) => Err(bad(format!(r#""times": use at most {MOST_TIMES} in one request"#))),
        [text] => Ok(Job::Roll { text: text.clone(), times: times.unwrap_or(1), seed }),
        _ => Err(bad(r#""expr": only one roll can be rolled; send a request for each"#)),
    }
}

fn flag(value: &Value) -> Result<bool, String> {
    value.as_bool().ok_or_else(|| "use true or false".into())
}

fn text(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        // Spreadsheets and data frames write 10 as 10.0. Beyond 2^53, such a number may have been rounded.
        Value::Number(number) => Ok(match number.as_f64().filter(|_| number.is_f64()) {
            Some(float) if float.fract() == 0.0 && float.abs() < 9e15 => format!("{float:.0}"),
            _ => number.to_string(),
        }),
        _ => Err("use a string or a number".into()),
    }
}

fn choice<T: FromStr<Err = oddly::Error>>(value: &Value) -> Result<T, String> {
    text(value)?.parse().map_err(|error: oddly::Error| error.to_string())
}

/// One value, or a list of them.
fn several<T>(value: &Value, read: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    values.iter().map(|value| read(&text(value)?)).collect()
}

/// Takes `"ac=15"`, a list of those, or `{"ac": 15}`. Names that the request does not set keep their defaults.
fn set(known: &mut Vec<String>, value: &Value) -> Result<(), String> {
    let texts = |value| several(value, |text| Ok(text.to_owned()));
    let given: Vec<String> = match value.as_object() {
        Some(names) => {
            let pairs = names.iter().map(|(name, values)| Ok(format!("{name}={}", texts(values)?.join(","))));
            pairs.collect::<Result<_, String>>()?
        }
        None => texts(value)?,
    };
    let name = |set: &str| set.split('=').next().unwrap_or_default().trim().to_lowercase();
    known.retain(|old| given.iter().all(|new| name(new) != name(old)));
    known.extend(given);
    Ok(())
}

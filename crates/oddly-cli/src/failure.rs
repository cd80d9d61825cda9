//! Whatever can go wrong, and its exit status.

use std::io::Write;

use oddly::ErrorKind;

use crate::remarks;

pub enum Failure {
    Engine(oddly::Error),
    /// Found outside the library: whose fault it is, a code and a message.
    Other(ErrorKind, &'static str, String),
    /// The JSON on standard output holds this failure already.
    InJson(Box<Failure>),
}

impl From<oddly::Error> for Failure {
    fn from(error: oddly::Error) -> Failure {
        Failure::Engine(error)
    }
}

impl From<clap::Error> for Failure {
    /// Clap's first paragraph and its tips, on one line.
    fn from(error: clap::Error) -> Failure {
        let text = error.render().to_string();
        let parts = text.split("\n\n").filter(|part| !part.starts_with("Usage") && !part.starts_with("For more"));
        let line =
            parts.map(|part| part.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join("; ");
        Failure::call(line.trim_start_matches("error: ").replace(" ' -", " '-"))
    }
}

impl From<std::io::Error> for Failure {
    fn from(cause: std::io::Error) -> Failure {
        let code = if cause.kind() == std::io::ErrorKind::BrokenPipe { "closed-pipe" } else { "cannot-write" };
        Failure::Other(ErrorKind::Write, code, format!("cannot write the result: {cause}"))
    }
}

impl Failure {
    /// The call is wrong, in a way that the library never hears of.
    pub fn call(message: impl Into<String>) -> Failure {
        Failure::Other(ErrorKind::Call, "bad-call", message.into())
    }

    /// The value of the `error` field.
    pub fn to_json(&self) -> String {
        match self {
            Failure::Engine(error) => error.to_json(),
            Failure::Other(_, code, message) => {
                let message = serde_json::Value::from(message.as_str());
                format!(r#"{{"code":"{code}","message":{message},"span":null,"hint":null}}"#)
            }
            Failure::InJson(failure) => failure.to_json(),
        }
    }

    /// Says what went wrong, and gives the exit status.
    pub fn report(&self, json: bool, file: Option<&str>) -> u8 {
        let kind = match self {
            Failure::InJson(failure) => return failure.report(false, file),
            Failure::Engine(error) if error.code() == "closed-pipe" => return 0,
            Failure::Other(_, "closed-pipe", _) => return 0,
            Failure::Engine(error) => {
                remarks::show_error(error, file);
                error.kind()
            }
            Failure::Other(kind, _, message) => {
                remarks::complain(message);
                *kind
            }
        };
        if json {
            let _ = writeln!(std::io::stdout(), r#"{{"format":1,"error":{}}}"#, self.to_json());
        }
        match kind {
            ErrorKind::Input => 1,
            ErrorKind::Limit => 3,
            _ => 2,
        }
    }
}

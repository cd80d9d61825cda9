//! Errors and notes on standard error, and exit statuses.

use std::io::Write;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use oddly::{ErrorKind, Note};

pub enum Failure {
    Engine(oddly::Error),
    /// The call is wrong, in a way that the library never hears of.
    Call(String),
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
        Failure::Call(line.trim_start_matches("error: ").replace(" ' -", " '-"))
    }
}

impl Failure {
    pub fn to_json(&self) -> String {
        match self {
            Failure::Engine(error) => error.to_json(),
            Failure::Call(message) => {
                let message = serde_json::Value::from(message.as_str());
                format!(r#"{{"format":1,"error":{{"code":"bad-call","message":{message},"span":null,"hint":null}}}}"#)
            }
        }
    }

    /// Says what went wrong, and gives the exit status.
    pub fn report(&self, json: bool, file: Option<&str>) -> ExitCode {
        let status = match self {
            Failure::Engine(error) if error.code() == "closed-pipe" => return ExitCode::SUCCESS,
            Failure::Engine(error) => {
                show(Level::ERROR, error, file);
                match error.kind() {
                    ErrorKind::Input => 1,
                    ErrorKind::Limit => 3,
                    _ => 2,
                }
            }
            Failure::Call(message) => {
                say(&[Group::with_title(Level::ERROR.primary_title(message))]);
                2
            }
        };
        if json {
            let _ = writeln!(std::io::stdout(), "{}", self.to_json());
        }
        ExitCode::from(status)
    }
}

fn say(groups: &[Group]) {
    let renderer = Renderer::styled().term_width(crate::terminal::width().max(40));
    let _ = writeln!(anstream::stderr(), "{}", renderer.render(groups));
}

/// An error with its place underlined, or on one line if it has none.
fn show(level: Level, note: &Note, file: Option<&str>) {
    let Some((text, span)) = note.text().zip(note.span()) else {
        return say(&[Group::with_title(level.primary_title(note.to_string()))]);
    };
    let mut snippet = Snippet::source(text).path(file).annotation(AnnotationKind::Primary.span(span));
    for (call, span) in note.calls() {
        snippet = snippet.annotation(AnnotationKind::Context.span(span).label(format!("in {call}")));
    }
    say(&[level
        .primary_title(note.message())
        .element(snippet)
        .elements(note.hint().map(|hint| Level::HELP.message(hint)))]);
}

/// Each note on one line.
pub fn show_notes(notes: &[Note], file: Option<&str>) {
    for note in notes {
        let line = note.text().zip(note.span()).map(|(text, span)| text[..span.start].matches('\n').count() + 1);
        let place = file.and(line).map(|line| format!("line {line}: ")).unwrap_or_default();
        say(&[Group::with_title(Level::NOTE.secondary_title(format!("{place}{note}")))]);
    }
}

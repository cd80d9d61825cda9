//! Errors and notes on standard error, and exit statuses.

use std::io::Write;
use std::ops::Range;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use oddly::{ErrorKind, Note};

const LONGEST_MESSAGE: usize = 300;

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
            Failure::Engine(error) => Note::to_json(error),
            Failure::Other(_, code, message) => {
                let message = serde_json::Value::from(message.as_str());
                format!(r#"{{"code":"{code}","message":{message},"span":null,"hint":null}}"#)
            }
            Failure::InJson(failure) => failure.to_json(),
        }
    }

    /// Says what went wrong, and gives the exit status.
    pub fn report(&self, json: bool, file: Option<&str>) -> ExitCode {
        let kind = match self {
            Failure::InJson(failure) => return failure.report(false, file),
            Failure::Engine(error) if error.code() == "closed-pipe" => return ExitCode::SUCCESS,
            Failure::Other(_, "closed-pipe", _) => return ExitCode::SUCCESS,
            Failure::Engine(error) => {
                show(Level::ERROR, error, file);
                error.kind()
            }
            Failure::Other(kind, _, message) => {
                say(&[Group::with_title(Level::ERROR.primary_title(message))]);
                *kind
            }
        };
        if json {
            let _ = writeln!(std::io::stdout(), r#"{{"format":1,"error":{}}}"#, self.to_json());
        }
        ExitCode::from(match kind {
            ErrorKind::Input => 1,
            ErrorKind::Limit => 3,
            _ => 2,
        })
    }
}

pub fn remark(text: &str) {
    say(&[Group::with_title(Level::NOTE.secondary_title(text))]);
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
    let text = harmless(text);
    let mut snippet = Snippet::source(&text).path(file).annotation(AnnotationKind::Primary.span(span.clone()));
    let mut calls: Vec<_> = note.calls().collect();
    calls.dedup();
    let (mut marked, mut remote) = (vec![span], Vec::new());
    for (call, span) in calls {
        // A line is cut to the terminal's width only outside its marks, so those far apart are told in words.
        let far = |mark: &Range<usize>| {
            let between = &text[mark.start.min(span.start)..mark.end.max(span.end)];
            *mark != span && between.len() > LONGEST_MESSAGE && !between.contains('\n')
        };
        if marked.iter().any(far) {
            remote.push(format!("in {}, called on line {}", shortened(call), line_of(&text, span.start)));
        } else {
            marked.push(span.clone());
            snippet = snippet.annotation(AnnotationKind::Context.span(span).label(format!("in {}", shortened(call))));
        }
    }
    say(&[level
        .primary_title(shortened(note.message()))
        .element(snippet)
        .elements(remote.into_iter().map(|call| Level::NOTE.message(call)))
        .elements(note.hint().map(|hint| Level::HELP.message(shortened(hint))))]);
}

/// The text with every byte in its place, but without the controls that the renderer would pass to the terminal.
fn harmless(text: &str) -> String {
    let letter = |(at, letter): (usize, char)| match letter {
        '\r' if !text[at..].starts_with("\r\n") => '\n',
        '\u{80}'..='\u{9f}' => '¿',
        '\u{2028}' | '\u{2029}' => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    text.char_indices().map(letter).collect()
}

/// A message can quote a name of any length. Its two ends say what is wrong.
fn shortened(message: &str) -> String {
    let letters: Vec<char> = message.chars().collect();
    if letters.len() <= LONGEST_MESSAGE {
        return message.into();
    }
    let kept = LONGEST_MESSAGE / 3;
    letters[..kept].iter().chain(&['…']).chain(&letters[letters.len() - kept..]).collect()
}

/// Lines end in LF, CRLF or CR.
fn line_of(text: &str, at: usize) -> usize {
    text[..at].matches(['\n', '\r']).count() - text[..at].matches("\r\n").count() + 1
}

/// Each note on one line, and once.
pub fn show_notes(notes: &[Note], file: Option<&str>) {
    let mut said = std::collections::HashSet::new();
    for note in notes {
        let line = note.text().zip(note.span()).map(|(text, span)| line_of(text, span.start));
        let place = file.and(line).map(|line| format!("line {line}: ")).unwrap_or_default();
        let text = format!("{place}{note}");
        if said.insert(text.clone()) {
            remark(&text);
        }
    }
}

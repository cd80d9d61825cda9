//! `oddly batch`: one JSON request a line in, one JSON answer a line out.

use std::io::{self, BufRead, Read, Write};

use oddly::{ErrorKind, Format};
use serde_json::Value;

use crate::args::Settings;
use crate::clock::Clock;
use crate::deadline;
use crate::failure::Failure;
use crate::request::{self, Fields, Job, Request};
use crate::roll::{Rolls, notes_json};

const LONGEST_LINE: usize = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub fn run(defaults: &Settings) -> Result<(), Failure> {
    let (mut input, mut out) = (io::stdin().lock(), io::stdout().lock());
    let unreadable = |cause| Failure::call(format!("cannot read the requests: {cause}"));
    let mut line = Vec::new();
    while let Some(ended) = read_line(&mut input, &mut line).map_err(unreadable)? {
        let text = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line);
        if line.len() > LONGEST_LINE {
            respond(Err(request::bad("the line is longer than 1 MiB")), defaults, &mut out)?;
        } else {
            requests(text).into_iter().try_for_each(|fields| respond(fields, defaults, &mut out))?;
        }
        // A line that is too long has its answer before it ends, which may be never.
        if !ended {
            input.skip_until(b'\n').map_err(unreadable)?;
        }
    }
    Ok(())
}

/// The requests in a line: none if it is blank, and several if carriage returns alone part them.
fn requests(line: &[u8]) -> Vec<Result<Fields<'_>, Failure>> {
    let parts = line.split(|byte| *byte == b'\r').filter(|part| !part.trim_ascii().is_empty());
    let parts: Vec<_> = parts.map(Fields::parse).collect();
    if parts.iter().all(Result::is_ok) { parts } else { vec![Fields::parse(line)] }
}

fn respond(fields: Result<Fields, Failure>, defaults: &Settings, out: &mut impl Write) -> io::Result<()> {
    let id = fields.as_ref().ok().and_then(Fields::id).map(|id| format!(r#""id":{id},"#)).unwrap_or_default();
    let mut print = |answer: Result<String, Failure>| {
        let answer = answer.unwrap_or_else(|failure| format!(r#"{{"format":1,"error":{}}}"#, failure.to_json()));
        writeln!(out, "{{{id}{}", answer[1..].trim_end()).and_then(|()| out.flush())
    };
    match fields.and_then(|fields| fields.request(defaults)) {
        Ok(request) => deadline::within(request.settings.working.timeout, || answer(&request), print),
        Err(failure) => print(Err(failure)),
    }
}

/// Reads a line without its ending, and says whether that was reached; `None` at the end of the input.
/// Of a line that is too long, only enough to tell is read.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<Option<bool>> {
    line.clear();
    let read = input.by_ref().take(LONGEST_LINE as u64 + 2).read_until(b'\n', line)?;
    let ended = line.pop_if(|last| *last == b'\n').is_some();
    line.pop_if(|last| ended && *last == b'\r');
    Ok((read > 0).then_some(ended || read <= LONGEST_LINE))
}

/// A whole JSON object. It is built before any of it is printed, so that a limit cannot cut a line short.
fn answer(Request { job, settings }: &Request) -> Result<String, Failure> {
    let clock = Clock::start(settings.working.timeout, false);
    let options = clock.watch(settings.options()?);
    let shown = |report: oddly::Report| {
        let format = settings.showing.format.unwrap_or(Format::Json);
        let text = report.render(&settings.layout().format(format), &options)?;
        Ok(match format {
            Format::Json => text,
            _ => format!(r#"{{"format":1,"text":{},"notes":{}}}"#, Value::from(text), notes_json(report.notes())),
        })
    };
    match job {
        Job::Odds(rolls) => shown(oddly::evaluate(&rolls.iter().map(String::as_str).collect::<Vec<_>>(), &options)?),
        Job::Program(program) => shown(oddly::run(program, &options)?),
        Job::Roll { text, times, seed } => {
            let mut rolls = Rolls::new(text, *seed, &options, &clock)?;
            let mut json = rolls.opening();
            for time in 0..*times {
                json.extend([if time == 0 { "" } else { "," }, &rolls.roll()?.to_json()]);
                if json.capacity() as u64 > settings.working.max_memory {
                    let message = "the rolls need more memory than is allowed; roll fewer times";
                    return Err(Failure::Other(ErrorKind::Limit, "memory-limit", message.into()));
                }
            }
            Ok(json + &rolls.closing() + "}")
        }
    }
}

//! What is said about a program that goes wrong as it runs.

use super::Machine;
use super::frame::Callee;
use crate::anydice::code::BUILTINS;
use crate::anydice::code::Register;
use crate::anydice::hints::{self, nearest};
use crate::anydice::value::Value;
use crate::error::Error;
use crate::meter::Meter;

/// An error shows this many of the calls that led to it.
const SHOWN_CALLS: usize = 8;

/// Gives an error its place, and the calls that led there with their parameters as they stood.
pub(super) fn located(error: Error, machine: &mut Machine) -> Error {
    let (program, error) =
        (machine.program, if error.code() == "overflow" && error.span().is_none() { hints::overflow() } else { error });
    let mut error = error.at(program.spans[machine.next.max(1) - 1]);
    if let Some(hint) = unrolled_parameters(&error, machine) {
        error = error.with_hint(hint);
    }
    while let Some(frame) = machine.frames.last().filter(|_| error.calls().count() < SHOWN_CALLS) {
        let function = &program.functions[frame.function];
        let mut values =
            function.parameters.iter().map(|parameter| brief(&machine.registers[parameter.register as usize]));
        let word = |word: &str| if word == "?" { values.next().unwrap_or_default() } else { word.to_owned() };
        let call: Vec<_> = program.signatures[function.signature].text.split(' ').map(word).collect();
        error = error.called_from(format!("[{}]", call.join(" ")), program.spans[frame.back - 1]);
        machine.pop_frame();
    }
    error
}

/// The commonest mistake of all: a parameter that lacks its `:n`, and so holds the whole die.
fn unrolled_parameters(error: &Error, machine: &Machine) -> Option<String> {
    if !["not-a-condition", "not-a-number"].contains(&error.code()) || !error.hint()?.contains(":n") {
        return None;
    }
    let parameters = &machine.program.functions[machine.frames.last()?.function].parameters;
    let dice = parameters.iter().filter(|parameter| {
        let value = &machine.registers[parameter.register as usize];
        matches!(value, Value::Die(_)) && !value.is_empty_die()
    });
    let typed: Vec<_> = dice.map(|parameter| format!("{}:n", machine.program.names[&parameter.register])).collect();
    (!typed.is_empty()).then(|| {
        format!("a die is rolled only when it is passed to an :n parameter; to test the roll of a parameter, declare it as {}", typed.join(" or "))
    })
}

/// A value in a few letters, without any work.
fn brief(value: &Value) -> String {
    match value {
        Value::Sequence(sequence) => {
            let shown: Vec<_> = sequence.items.iter().take(8).map(i64::to_string).collect();
            format!("{{{}{}}}", shown.join(","), if sequence.items.len() > 8 { ",…" } else { "" })
        }
        Value::Number(_) | Value::Die(_) => {
            let mut meter = Meter::default();
            meter.max_work = 1e6;
            value.text(&meter).unwrap_or("d{?}".into())
        }
        _ => "?".into(),
    }
}

fn describe(value: &Value, meter: &Meter) -> String {
    let text = value.text(meter).unwrap_or("d{?}".into());
    match value {
        Value::Number(_) => format!("the number {text}"),
        Value::Sequence(_) => format!("the sequence {}", brief(value)),
        _ if value.is_empty_die() => "the empty die d{}".into(),
        _ => format!("the die {text}"),
    }
}

const NO_RESULT: &str =
    "a function gives the empty die when it reaches no result:, or is past the maximum function depth";

pub(super) fn unbound(register: Register, machine: &Machine) -> Error {
    let (program, span) = (machine.program, machine.context.span);
    let name = &program.names[&register];
    let place =
        program.reads.iter().find(|read| read.0 == register && read.1.start >= span.start).map_or(span, |read| read.1);
    let bound = program
        .names
        .iter()
        .filter(|known| machine.registers[*known.0 as usize] != Value::Unbound)
        .map(|known| known.1.as_str());
    let local = program.functions.iter().any(|function| function.registers.contains(&register));
    let error = Error::input("unbound-variable", format!("`{name}` has no value")).at(place);
    match (name.as_str(), nearest(name, bound)) {
        ("D", _) => error.with_hint("the dice operator is lower case, as in 2d6").with_rewrite("d"),
        ("F", _) => error.with_hint("for Fudge dice, write 4d{-1..1}, or F: {-1..1} above"),
        (_, Some(near)) => error.with_hint(format!("did you mean {near}?")).with_rewrite(near),
        _ if local && machine.frames.is_empty() => error.with_hint(format!(
            "a function's variables end with its call; assign {name} here, or use the function's result"
        )),
        _ if !machine.frames.is_empty() => error.with_hint(format!(
            "assign it before the call, as in {name}: 3, or make it a parameter of the function, {name}:n"
        )),
        _ => error.with_hint(format!("assign it before this point, as in {name}: 3d6")),
    }
}

pub(super) fn unknown_function(signature: usize, machine: &Machine) -> Error {
    let (signatures, callees) = (&machine.program.signatures, &machine.callees);
    let text = &signatures[signature].text;
    let defined = signatures
        .iter()
        .zip(callees)
        .filter(|known| matches!(known.1, Callee::Function(_)))
        .map(|known| known.0.text.as_str());
    let known: Vec<&str> = defined.chain(BUILTINS.map(|builtin| builtin.0)).collect();
    let words = |text: &str| text.split(' ').filter(|word| *word != "?").collect::<Vec<_>>().join(" ");
    let parts = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
    let first_word = |text: &str| words(text).split(' ').next().map(String::from);
    let same_words = known.iter().find(|known| words(known) == words(text));
    let same_start =
        known.iter().filter(|known| first_word(known) == first_word(text) && text.len() < 200).min_by_key(|known| {
            (strsim::generic_levenshtein(&parts(known), &parts(text)), strsim::osa_distance(known, text))
        });
    let hint = match same_words.or(same_start).copied().or_else(|| nearest(text, known.iter().copied())) {
        _ if machine.program.functions.iter().any(|function| function.signature == signature) => {
            "define it above the place where it is called".into()
        }
        _ if text.contains("? dd ?") => "write a single d, as in 2d6".into(),
        Some(near) if words(near) == words(text) && near.len() > text.len() => {
            format!(
                "there is [{near}], with more arguments; arguments that run together, as in [f N d6] or [f 5 -1], need round brackets"
            )
        }
        Some(near) if words(near) == words(text) && near.len() < text.len() => {
            format!(
                "there is [{near}], with fewer arguments; look for a missing operator or word, or a capital D as in 2D6"
            )
        }
        Some(near) => format!("the nearest is [{near}]; a call repeats a definition's words, with a value for each ?"),
        None if words(text).is_empty() => {
            "square brackets call a function; to group, use round ones, and for a list, braces".into()
        }
        None => {
            "define it with function: above the call; only AnyDice's built-in functions are there from the start".into()
        }
    };
    Error::input("unknown-function", format!("there is no function [{text}]")).with_hint(hint)
}

pub(super) fn not_a_condition(value: &Value, meter: &Meter) -> Error {
    let hint = match value {
        Value::Sequence(_) => "compare it, as in if #S > 0 or if S = 6",
        _ if value.is_empty_die() => NO_RESULT,
        _ => {
            "a die has not been rolled: pass it to a function with an :n parameter, as in function: test X:n { if X > 3 { ... } }"
        }
    };
    Error::input("not-a-condition", format!("`if` needs a number, and this is {}", describe(value, meter)))
        .with_hint(hint)
}

pub(super) fn not_a_sequence(value: &Value, meter: &Meter) -> Error {
    let hint = match value {
        Value::Number(_) => "write a range, as in loop N over {1..6}",
        _ => "for its faces write {DIE}; for the dice of a roll, pass it to a function with an :s parameter",
    };
    Error::input("not-a-sequence", format!("`loop` needs a sequence, and this is {}", describe(value, meter)))
        .with_hint(hint)
}

pub(super) fn not_a_bound(value: &Value, meter: &Meter) -> Error {
    let hint = if value.is_empty_die() {
        NO_RESULT
    } else {
        "to roll for it, pass the die to a function with an :n parameter"
    };
    Error::input("not-a-number", format!("a range or a repeat needs numbers, and one is {}", describe(value, meter)))
        .with_hint(hint)
}

#[cold]
pub(super) fn too_many_steps() -> Error {
    let error = Error::limit("step-limit", "the loops and calls here take more than 100 million turns");
    error.with_hint("use shorter loops, or less recursion")
}

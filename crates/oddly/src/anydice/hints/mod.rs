//! What is said about a program that does not parse: the mistakes that authors really make, each with its cure.

mod earlier;
mod rewrites;
mod slips;
mod spelling;

use super::lex::{KEYWORDS, Kind, Token};
use crate::error::{Error, Span};
pub(super) use rewrites::with_working_rewrites;
pub(super) use slips::slip_notes;

const PROSE: &str = "if this is a remark, put it between backslashes, \\ like this \\";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Expected {
    Statement,
    Value,
    Block,
    /// A closing bracket, and where it was opened.
    Closer(&'static str, Span),
    /// A comma or the end of the sequence that was opened here.
    Comma(Span),
    AfterResult,
    Colon,
    Name,
    LoopVariable,
    Over,
    Setting,
    To,
    Signature,
    Type,
}

pub(super) struct Place<'a> {
    pub source: &'a str,
    pub tokens: &'a [Token<'a>],
    pub at: usize,
    /// The first token of the statement being read, or of the one just finished.
    pub statement: usize,
    pub in_function: bool,
}

pub(super) fn overflow() -> Error {
    Error::overflow().with_hint("use smaller numbers; anydice.com would show a wrapped or rounded one here")
}

pub(super) fn bad_setting(name: &str) -> Error {
    let (message, hint) = match name {
        "position order" => (
            "the position order is not one of the two",
            "write set \"position order\" to \"lowest first\", or \"highest first\"",
        ),
        "maximum function depth" | "explode depth" => {
            ("a depth is a number from 1 up", "write it without quotes, as in set \"explode depth\" to 5")
        }
        _ => (
            "there is no such setting",
            "the settings are \"explode depth\", \"maximum function depth\" and \"position order\"",
        ),
    };
    Error::input("bad-setting", message).with_hint(hint)
}

/// The known word that a word is most likely a slip of the finger for.
pub(super) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = known
        .into_iter()
        .filter(|known| known.len() < 200 && word.len() < 200)
        .map(|known| (strsim::osa_distance(word, known), known));
    scored.filter(|(distance, _)| 3 * distance <= word.len()).min().map(|best| best.1)
}

/// A hint, and perhaps a better place for it with the text that should stand there.
struct Advice(String, Option<(Span, Option<String>)>);

fn say(hint: impl Into<String>) -> Option<Advice> {
    Some(Advice(hint.into(), None))
}

fn fix(hint: impl Into<String>, span: Span, right: impl Into<String>) -> Option<Advice> {
    Some(Advice(hint.into(), Some((span, Some(right.into())))))
}

fn point(hint: impl Into<String>, span: Span) -> Option<Advice> {
    Some(Advice(hint.into(), Some((span, None))))
}

impl<'a> Place<'a> {
    fn token(&self, offset: isize) -> Token<'a> {
        let none = Token { kind: Kind::End, span: Span::default() };
        self.at.checked_add_signed(offset).and_then(|index| self.tokens.get(index)).copied().unwrap_or(none)
    }

    fn typed(&self, span: Span) -> &'a str {
        &self.source[span.start..span.end]
    }

    fn line(&self, span: Span) -> usize {
        self.source[..span.start].matches('\n').count() + 1
    }

    fn touches(&self) -> bool {
        self.at > 0 && self.token(-1).span.end == self.token(0).span.start
    }

    fn starts_line(&self) -> bool {
        self.at == 0 || self.source[self.token(-1).span.end..self.token(0).span.start].contains('\n')
    }

    /// The run of letters and digits around the token, which the author probably meant as one word.
    fn cluster(&self) -> Span {
        let (span, part) = (self.token(0).span, |letter: &u8| letter.is_ascii_alphanumeric() || *letter == b'_');
        if !self.typed(span).bytes().all(|letter| part(&letter)) {
            return span;
        }
        let before = self.source[..span.start].bytes().rev().take_while(part).count();
        Span::new(span.start - before, span.end + self.source[span.end..].bytes().take_while(part).count())
    }

    /// Several plain words in a row, which no expression has outside a call.
    fn is_prose(&self) -> bool {
        let line = self.source[self.cluster().start..].lines().next().unwrap_or_default();
        let plain = |word: &&str| {
            word.len() > 1
                && !KEYWORDS.contains(word)
                && word.chars().all(|letter| letter.is_alphabetic() || letter == '\'')
                && word.contains(char::is_lowercase)
        };
        line.split_whitespace().take(2).filter(plain).count() == 2
    }

    /// Dice notation from other rollers, and words where an operator belongs.
    fn after_value(&self) -> Option<Advice> {
        let (token, after_value) = (
            self.token(0),
            matches!(self.token(-1).kind, Kind::Number(_) | Kind::Variable(_) | Kind::Sign(")" | "]" | "}")),
        );
        let hint = match token.kind {
            _ if !after_value || self.starts_line() => return None,
            Kind::Word("x") | Kind::Variable("X") if !matches!(self.token(1).kind, Kind::Sign(":")) => {
                return fix("write * to multiply", token.span, "*");
            }
            Kind::Word("and") => return fix("write & for \"and\"", token.span, "&"),
            Kind::Word("or") => return fix("write | for \"or\"", token.span, "|"),
            Kind::Word("k" | "kh" | "h" | "dl" | "keep" | "drop" | "b" | "highest") => {
                "to keep the highest dice, write [highest 3 of 4d6]"
            }
            Kind::Word("kl" | "l" | "dh" | "lowest") => "to keep the lowest dice, write [lowest 1 of 2d20]",
            Kind::Word("e" | "explode") | Kind::Sign("!") => "to explode dice, write 3d[explode d6]",
            Kind::Word("r" | "ro" | "rr" | "reroll") => {
                "to reroll, list the faces that stand, as in 4d{2..6}, or write a function"
            }
            Kind::Word("df") => "for Fudge dice, write 4d{-1..1}",
            Kind::Word("dd") => "write a single d",
            Kind::Word("vs" | "versus") => "to compare two rolls, write A > B",
            Kind::Sign("..") => "a range stands in braces, as in {1..6}",
            Kind::Sign(")" | "]") => "this bracket closes nothing; remove it, or add the one that opens",
            Kind::Sign("(") | Kind::Number(_) | Kind::Variable(_) | Kind::Sign("[")
                if self.token(1).kind != Kind::Sign(":") =>
            {
                "an operator is missing before this, such as + or *"
            }
            _ => return None,
        };
        say(hint)
    }

    fn statement(&self) -> Option<Advice> {
        let (token, next) = (self.token(0), self.token(1).kind);
        let after_output = self.tokens[self.statement].kind == Kind::Word("output") && !self.starts_line();
        let named = matches!(self.token(-1).kind, Kind::Text(_));
        let word = self.typed(self.cluster());
        match token.kind {
            Kind::Word(word @ ("output" | "set" | "function")) => say(format!("`{word}` cannot stand inside a function; is a }} missing above, or should this be result:?")),
            Kind::Word("result") => say("`result:` belongs inside a function; at the top level, write output"),
            Kind::Word("else") => say("`else` must come straight after the } of an if"),
            Kind::Word("elseif" | "elif" | "elsif") => fix("write else if", token.span, "else if"),
            Kind::Word("return") => fix("write result:", token.span, "result:"),
            Kind::Word("for" | "while") => say("the only loop is loop N over {1..6} { ... }"),
            Kind::Word("named") => say("`named` follows the whole expression of an output, once: output 2d6 named \"sword\""),
            Kind::Sign("}") => say("this brace closes nothing; remove it, or add the one that opens"),
            Kind::Variable(name) if next == Kind::Sign("=") => fix(format!("assign with a colon: {name}: ..."), self.token(1).span, ":"),
            Kind::Text(_) if after_output && !named => fix("put `named` before the name", token.span, format!("named {}", self.typed(token.span))),
            Kind::Word(_) if after_output && matches!(next, Kind::Text(_)) => fix("write `named` before the name", token.span, "named"),
            _ if after_output && named => say("the name ends an output; put the whole expression before `named`"),
            _ if self.is_prose() => say(format!("{PROSE}; a call stands in square brackets")),
            Kind::Sign("{") if matches!(next, Kind::Word(word) if word != "d") || self.token(2).kind == Kind::Sign(":") => say("a block in braces belongs to an if, else, loop or function; add that, or remove the braces"),
            Kind::Sign(sign) if !["(", "[", "{", ","].contains(&sign) && self.starts_line() => say(format!("remove it; {PROSE}")),
            Kind::Sign(",") => say("give each result an output of its own; a list of numbers stands in braces, as in {1, 2}"),
            _ => self.after_value().or_else(|| match nearest(&word.to_ascii_lowercase(), ["output", "named", "function", "result", "loop"]) {
                Some(keyword) => fix(format!("did you mean `{keyword}`?"), self.cluster(), keyword),
                None if matches!(token.kind, Kind::Word(word) if word != "d") || word.contains(|letter: char| letter.is_ascii_lowercase() && letter != 'd') => {
                    say("a call stands in square brackets, as in output [highest 1 of 2d20]; a comment stands between backslashes, \\ like this \\")
                }
                None if matches!(token.kind, Kind::Variable(_)) && !matches!(next, Kind::Sign(_) | Kind::Word("d")) => say(format!("to assign, write {word}: and a value; to show it, output {word}")),
                None if self.in_function => say("to give a value back, write result: before it"),
                None => fix("to show a value, write output before it", token.span, format!("output {}", self.typed(token.span))),
            }),
        }
    }

    fn value(&self) -> Option<Advice> {
        let (before, token) = (self.token(-1), self.token(0));
        match (before.kind, token.kind) {
            (Kind::Word("output"), Kind::Sign(":" | "=")) => {
                fix("`output` takes no colon: output 2d6", token.span, " ")
            }
            (_, Kind::Word("df" | "f")) => say("for Fudge dice, write 4d{-1..1}"),
            (_, Kind::Word("if")) => {
                say("`if` is a statement, not a value; use it inside a function that gives a result")
            }
            (Kind::Sign("{"), Kind::Word("result" | "output"))
                if matches!(self.token(-2).kind, Kind::Word("if" | "over")) =>
            {
                point(
                    "something is missing before the body, as in if X > 3 { ... } or loop N over {1..6} { ... }",
                    before.span,
                )
            }
            (_, Kind::Word(word)) if !KEYWORDS.contains(&word) => match self.token(1) {
                next if matches!(next.kind, Kind::Number(_) | Kind::Variable(_) | Kind::Word(_))
                    && !matches!(next.kind, Kind::Word(word) if KEYWORDS.contains(&word))
                    && self.line(next.span) == self.line(token.span) =>
                {
                    say(format!("each call stands in square brackets of its own: [{word} ...]"))
                }
                _ => {
                    let name = word.to_ascii_uppercase();
                    fix(
                        format!("a variable is written in capitals, {name}, and a call in brackets, [{word}]"),
                        token.span,
                        name,
                    )
                }
            },
            (_, Kind::Text(_)) => {
                say("text is not a value; it can only follow `named`, as in output 2d6 named \"sword\"")
            }
            (Kind::Word("d"), _) => point("`d` needs the sides after it, as in d6", before.span),
            (Kind::Sign("," | "{"), Kind::Sign(",")) => fix("remove the extra comma", token.span, ""),
            (_, Kind::Sign("<" | ">" | "<=" | ">=" | "=")) => {
                say("a comparison needs a value on each side, as in X > 2 & X < 5")
            }
            _ => point(
                format!("write a number, die, variable or call after `{}`, or remove it", self.typed(before.span)),
                before.span,
            ),
        }
    }

    fn closer(&self, closer: &str, opener: Span) -> Option<Advice> {
        let (open, token) = (self.typed(opener), self.token(0));
        match token.kind {
            Kind::Sign(",") if closer == "]" => say(
                "arguments are parted by words or spaces, not commas; a list of numbers stands in braces, as in {1, 2}",
            ),
            Kind::Sign("," | "..") => say("a list or range stands in braces, as in d{1, 2, 2} or {1..6}"),
            Kind::Sign(":") if closer == "]" => {
                say("a call has no colons: types such as :n belong in the function's definition")
            }
            Kind::Sign("<" | ">" | "<=" | ">=" | "=") if closer == "]" => {
                say("a comparison needs a value on each side; to count dice, write [count {5..6} in 4d6]")
            }
            Kind::End => point(format!("this `{open}` is never closed; add `{closer}`"), opener),
            Kind::Sign(")" | "]" | "}") => {
                say(format!("close the `{open}` on line {} with `{closer}` first", self.line(opener)))
            }
            _ => self.after_value().or_else(|| {
                say(format!("the `{open}` on line {} is still open here; add `{closer}`", self.line(opener)))
            }),
        }
    }
}

pub(super) fn syntax_error(place: &Place, expected: Expected) -> Error {
    let token = place.token(0);
    let (what, usual) = match expected {
        Expected::Statement => ("a statement", place.statement()),
        Expected::Value => ("a value", place.value()),
        Expected::Closer(closer, opener) => (
            match closer {
                ")" => "`)`",
                "]" => "`]`",
                _ => "`}`",
            },
            place.closer(closer, opener),
        ),
        Expected::Comma(_) if matches!(token.kind, Kind::Number(_) | Kind::Variable(_)) && !place.touches() => {
            ("a comma", say("part the elements with commas, as in {1, 2, 3}"))
        }
        Expected::Comma(opener) => ("a comma or `}`", place.closer("}", opener)),
        Expected::Block if matches!(token.kind, Kind::Sign("}") | Kind::End) => (
            "`{`",
            point("the body is missing after this; add one in braces, as in { result: 1 }", place.token(-1).span),
        ),
        Expected::Block => (
            "`{`",
            place
                .after_value()
                .or(say("the body stands in braces, as in if X > 3 { result: 1 }; after `else` comes { or if")),
        ),
        Expected::AfterResult => (
            "`}`",
            place.after_value().or(say("`result:` must be the last statement of its block; close the block with }")),
        ),
        Expected::Colon => ("`:`", {
            let keyword = place.token(-1).span;
            fix(
                format!("write a colon after it: {}:", place.typed(keyword)),
                keyword,
                format!("{}:", place.typed(keyword)),
            )
        }),
        Expected::Name => (
            "a name in quotes",
            say("write the name in straight double quotes, as in named \"sword\" or named \"[N] dice\""),
        ),
        Expected::LoopVariable => {
            ("a variable", say("write the variable in capitals, as in loop N over {1..6} { ... }"))
        }
        Expected::Over => ("`over`", say("write loop N over {1..6} { ... }")),
        Expected::Setting => {
            ("a setting in quotes", say("write set \"explode depth\" to 5; to assign a variable, write X: 5"))
        }
        Expected::To => ("`to`", say("write set \"explode depth\" to 5")),
        Expected::Signature if token.kind == Kind::Sign(":") => (
            "a word, a parameter or `{`",
            say("a parameter is in capitals, and its type after it in lower case, as in ROLL:s"),
        ),
        Expected::Signature => (
            "a word, a parameter or `{`",
            say(
                "a function's name has only lower-case words and PARAMETERS, with no digits, brackets or commas: function: best of A:n and B:n { ... }",
            ),
        ),
        Expected::Type => {
            ("a type", say("a parameter's type is n for a number, s for a sequence or d for a die, as in ROLL:s"))
        }
    };
    let Advice(hint, better) =
        place.earlier(expected).or_else(|| place.spelling(expected)).or(usual).unwrap_or(Advice(String::new(), None));
    let found = place.typed(place.cluster());
    let message = match token.kind {
        Kind::End => format!("the program ends where {what} should be"),
        Kind::Text(_) => format!("a string stands where {what} should be"),
        Kind::Stray('"' | '\\') => format!("this `{found}` has no partner"),
        Kind::Stray('`') => "a backtick has no meaning in AnyDice".into(),
        Kind::Stray(_) => format!("`{found}` has no meaning in AnyDice"),
        _ if expected == Expected::Statement && !place.starts_line() && place.token(-1).kind != Kind::Sign("{") => {
            format!("`{}` cannot follow what is before it", place.typed(token.span))
        }
        _ if expected == Expected::Statement => format!("a statement cannot start with `{found}`"),
        _ => format!("`{found}` stands where {what} should be"),
    };
    let (span, rewrite) = better.unwrap_or((token.span, None));
    rewrite.into_iter().fold(Error::input("syntax", message).at(span).with_hint(hint), Error::with_rewrite)
}

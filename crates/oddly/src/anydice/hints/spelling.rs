//! Hints for stray characters and misspellings, which read the same wherever they stand.

use super::{Advice, Expected, PROSE, Place, fix, nearest, point, say};
use crate::anydice::lex::{KEYWORDS, Kind};

use crate::error::Span;

const QUOTES: [char; 8] = ['“', '”', '„', '\'', '‘', '’', '«', '»'];

impl Place<'_> {
    fn stray(&self, letter: char) -> Option<Advice> {
        let span = self.token(0).span;
        match letter {
            '"' => say("this string is never closed; end it with another \""),
            '\\' => say("this comment is never closed; a comment has a backslash at each end, \\ like this \\"),
            ';' => fix("statements need no separator; remove it", span, ""),
            '`' => {
                fix("backticks come from a chat or forum post, and are no part of the program; remove them", span, "")
            }
            '\'' | '’' if matches!(self.token(-1).kind, Kind::Word(_)) && self.touches() => say(PROSE),
            _ if QUOTES.contains(&letter) => {
                let hint = "write names in straight double quotes: \"like this\"";
                let line = self.source[span.end..].lines().next().unwrap_or_default();
                let Some((name, after)) = line.rsplit_once(QUOTES) else { return fix(hint, span, "\"") };
                fix(hint, Span::new(span.start, span.end + line.len() - after.len()), format!("\"{name}\""))
            }
            '%' if self.token(-1).kind == Kind::Word("d") => fix("write d100", span, "100"),
            '%' => say("there is no % sign: for a remainder write A - A / B * B, and for a percentage A * 15 / 100"),
            '×' | '·' => fix("write * to multiply", span, "*"),
            '÷' => fix("write / to divide", span, "/"),
            '−' | '–' | '—' => fix("write a plain - to subtract", span, "-"),
            '≥' | '≤' | '≠' => say("write >=, <= or !="),
            '.' | '…' if letter == '…' || self.token(-1).kind == Kind::Sign("..") => {
                say("a range has two dots, as in {1..6}")
            }
            '.' if matches!(self.token(1).kind, Kind::Number(_)) => {
                say("numbers are whole: for 1.5 * X write X * 3 / 2, which rounds toward 0")
            }
            '.' => say("remove the dot, or write a range with two, as in {1..6}"),
            _ if letter.is_alphabetic() => say("outside strings and comments, only the letters a to z can be used"),
            _ => say("remove it, or put it in a comment, \\ like this \\"),
        }
    }

    pub(super) fn spelling(&self, expected: Expected) -> Option<Advice> {
        let (before, token, cluster) = (self.token(-1), self.token(0), self.cluster());
        let (word, both) = (self.typed(cluster), before.span.to(token.span));
        let lower = word.to_ascii_lowercase();
        let assigned = self.source[cluster.end..].trim_start().starts_with(':');
        let capital_d = word.split_once('D').is_some_and(|(count, sides)| {
            count.bytes().all(|digit| digit.is_ascii_digit()) && sides.starts_with(|digit: char| digit.is_ascii_digit())
        });
        match (before.kind, token.kind) {
            (_, Kind::Stray(letter)) => self.stray(letter),
            (Kind::Sign(first @ ("=" | "&" | "|")), Kind::Sign(second)) if first == second && self.touches() => {
                fix(format!("write a single {first}"), both, first)
            }
            (Kind::Sign("="), Kind::Sign(sign @ (">" | "<"))) => {
                fix(format!("write {sign}="), both, format!("{sign}="))
            }
            (Kind::Sign(sign @ (">" | "<" | "!")), Kind::Sign("=")) => {
                fix(format!("write {sign}= with no space"), both, format!("{sign}="))
            }
            (Kind::Sign("<"), Kind::Sign(">")) => fix("write != for \"is not\"", both, "!="),
            (Kind::Sign("*"), Kind::Sign("*")) => fix("write ^ for a power", both, "^"),
            (Kind::Sign("/"), Kind::Sign("/" | "*")) => {
                point("a comment has a backslash at each end, \\ like this \\", both)
            }
            (_, Kind::Sign("/" | "#")) if self.starts_line() => {
                say("a comment has a backslash at each end, \\ like this \\")
            }
            _ if lower != word && KEYWORDS.contains(&lower.as_str()) && expected != Expected::Name => {
                fix(format!("keywords are lower case: write {lower}"), cluster, lower)
            }
            _ if capital_d && !assigned => {
                fix(format!("the dice operator is lower case: write {lower}"), cluster, lower)
            }
            _ if word.starts_with(|first: char| first.is_ascii_uppercase())
                && word.contains(|digit: char| digit.is_ascii_digit())
                && (assigned || !word.contains('d'))
                && expected != Expected::Name =>
            {
                point(
                    "a variable's name has capitals and underscores only, and no digits: write DIE_A, say, for DIE1",
                    cluster,
                )
            }
            _ if assigned
                && lower != "result"
                && !KEYWORDS.contains(&word)
                && word != word.to_ascii_uppercase()
                && expected == Expected::Statement
                && nearest(&lower, KEYWORDS).is_none() =>
            {
                fix(
                    format!("variables are written in capitals: {}", word.to_ascii_uppercase()),
                    cluster,
                    word.to_ascii_uppercase(),
                )
            }
            (_, Kind::Word(_) | Kind::Variable(_))
                if matches!(expected, Expected::AfterResult | Expected::Block | Expected::LoopVariable)
                    && word.starts_with(|first: char| first.is_ascii_uppercase())
                    && word.bytes().any(|letter| letter.is_ascii_lowercase() && letter != b'd') =>
            {
                let name = word.to_ascii_uppercase();
                fix(format!("variables are written in capitals throughout: {name}"), cluster, name)
            }
            _ => None,
        }
    }
}

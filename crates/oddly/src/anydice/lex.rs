//! Tokens. A second pass, for a program that does not parse, mends the slips that have one reading.

use crate::error::Span;

pub(super) const KEYWORDS: [&str; 10] =
    ["output", "named", "set", "to", "function", "result", "if", "else", "loop", "over"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind<'a> {
    Number(&'a str),
    Word(&'a str),
    Variable(&'a str),
    /// What is between the quotes.
    Text(&'a str),
    Sign(&'static str),
    /// A character that has no place, or a string or comment that is never closed.
    Stray(char),
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slip {
    KeywordCase,
    CapitalD,
    CurlyQuotes,
    Semicolon,
    DoubledSign,
    TypesetSign,
    NoOutput,
}

/// Slips that were mended: which, where, and the right text.
pub(super) type Slips = Vec<(Slip, Span, String)>;

const SIGNS: [&str; 24] = [
    "!=", "<=", ">=", "+", "-", "*", "/", "^", "@", "#", "!", "&", "|", "=", "<", ">", "(", ")", "{", "}", "[", "]",
    ",", ":",
];
const MISTYPED: [(&str, &str, Slip); 11] = [
    ("==", "=", Slip::DoubledSign),
    ("&&", "&", Slip::DoubledSign),
    ("||", "|", Slip::DoubledSign),
    ("×", "*", Slip::TypesetSign),
    ("÷", "/", Slip::TypesetSign),
    ("−", "-", Slip::TypesetSign),
    ("–", "-", Slip::TypesetSign),
    ("≥", ">=", Slip::TypesetSign),
    ("≤", "<=", Slip::TypesetSign),
    ("≠", "!=", Slip::TypesetSign),
    ("…", "..", Slip::TypesetSign),
];
const CURLY: [char; 3] = ['“', '”', '„'];

fn is_space(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{1a}' | '\0')
}

fn run(text: &str, class: fn(&u8) -> bool) -> &str {
    &text[..text.bytes().take_while(class).count()]
}

fn is_upper(letter: &u8) -> bool {
    letter.is_ascii_uppercase() || *letter == b'_'
}

/// The token at the start of `rest`, and its length.
fn token(rest: &str, first: char) -> (Kind<'_>, usize) {
    let whole = |kind, text: &str| (kind, text.len());
    match first {
        '0'..='9' => whole(Kind::Number(run(rest, u8::is_ascii_digit)), run(rest, u8::is_ascii_digit)),
        'a'..='z' => whole(Kind::Word(run(rest, u8::is_ascii_lowercase)), run(rest, u8::is_ascii_lowercase)),
        'A'..='Z' | '_' => whole(Kind::Variable(run(rest, is_upper)), run(rest, is_upper)),
        '"' => rest[1..].find('"').map_or((Kind::Stray('"'), 1), |end| (Kind::Text(&rest[1..=end]), end + 2)),
        '?' => (Kind::Sign("?"), 1),
        '.' => match rest[1..].trim_start_matches(is_space).strip_prefix('.') {
            Some(after) => (Kind::Sign(".."), rest.len() - after.len()),
            None => (Kind::Stray('.'), 1),
        },
        _ => SIGNS
            .iter()
            .find(|sign| rest.starts_with(**sign))
            .map_or((Kind::Stray(first), first.len_utf8()), |sign| (Kind::Sign(sign), sign.len())),
    }
}

struct Mender<'a> {
    /// Variables that the program assigns, which are therefore no mistyped keywords.
    assigned: rustc_hash::FxHashSet<&'a str>,
    /// Inside a call or a signature, any word can stand, so none is mended.
    brackets: usize,
    in_signature: bool,
}

impl<'a> Mender<'a> {
    fn token(
        &self,
        rest: &'a str,
        first: char,
        before: Option<&Token>,
        at: usize,
    ) -> Option<(Kind<'a>, usize, Slip, String)> {
        if let Some((typed, sign, slip)) = MISTYPED.iter().find(|sign| rest.starts_with(sign.0)) {
            return Some((Kind::Sign(sign), typed.len(), *slip, sign.to_string()));
        }
        if first == '"' || CURLY.contains(&first) {
            let inside = &rest[first.len_utf8()..];
            let end = inside.find(['"', '\n']).unwrap_or(inside.len());
            let straight = first == '"' && inside[end..].starts_with('"');
            let end =
                inside[..end].find(CURLY).or(inside[end..].starts_with('"').then_some(end)).filter(|_| !straight)?;
            let length = first.len_utf8() + end + inside[end..].chars().next()?.len_utf8();
            return Some((Kind::Text(&inside[..end]), length, Slip::CurlyQuotes, format!("\"{}\"", &inside[..end])));
        }
        let touching = before.filter(|before| before.span.end == at).map(|before| before.kind);
        if matches!(touching, Some(Kind::Word(_) | Kind::Variable(_)))
            && !matches!(touching, Some(Kind::Word(word)) if KEYWORDS.contains(&word))
        {
            return None;
        }
        let word = run(rest, |letter| letter.is_ascii_alphabetic() || *letter == b'_');
        let after = &rest[word.len()..];
        let sides = after.starts_with(|next: char| next.is_ascii_digit())
            || (matches!(touching, Some(Kind::Number(_))) && after.starts_with(['{', '(']));
        if word == "D" && sides {
            return Some((Kind::Word("d"), 1, Slip::CapitalD, "d".into()));
        }
        let keyword = KEYWORDS.iter().find(|keyword| keyword.eq_ignore_ascii_case(word) && **keyword != word)?;
        let variable = self.assigned.contains(word) && *keyword != "function";
        (!variable && self.brackets == 0 && !self.in_signature)
            .then(|| (Kind::Word(keyword), word.len(), Slip::KeywordCase, keyword.to_string()))
    }
}

/// The tokens, ending with `End`. Given the tokens of a plain pass, it mends slips too.
pub(super) fn lex<'a>(source: &'a str, plain: Option<&[Token<'a>]>) -> (Vec<Token<'a>>, Slips) {
    let assigned = |pair: &[Token<'a>]| match (pair[0].kind, pair[1].kind) {
        (Kind::Variable(name), Kind::Sign(":")) if name != "OUTPUT" => Some(name),
        _ => None,
    };
    let mut mender = plain.map(|plain| Mender {
        assigned: plain.windows(2).filter_map(assigned).collect(),
        brackets: 0,
        in_signature: false,
    });
    let (mut tokens, mut slips, mut at) = (Vec::<Token>::new(), Slips::new(), 0);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let comment = || rest.strip_prefix('\\')?.find('\\').map(|end| end + 2);
        if let Some(length) = is_space(first).then(|| first.len_utf8()).or_else(comment) {
            at += length;
            continue;
        }
        let (kind, length) = match mender.as_ref().and_then(|mender| mender.token(rest, first, tokens.last(), at)) {
            Some((kind, length, slip, right)) => {
                slips.push((slip, Span::new(at, at + length), right));
                (kind, length)
            }
            None => token(rest, first),
        };
        match (&mut mender, kind) {
            (Some(mender), Kind::Sign("[")) => mender.brackets += 1,
            (Some(mender), Kind::Sign("]")) => mender.brackets = mender.brackets.saturating_sub(1),
            (Some(mender), Kind::Word("function")) if mender.brackets == 0 => mender.in_signature = true,
            (Some(mender), Kind::Sign("{")) => mender.in_signature = false,
            _ => {}
        }
        tokens.push(Token { kind, span: Span::new(at, at + length) });
        at += length;
    }
    let end = tokens.last().map_or(0, |last| last.span.end);
    tokens.push(Token { kind: Kind::End, span: Span::new(end, end) });
    (tokens, slips)
}

//! Reads words, numbers and signs on the parser's demand: what a letter is depends on where it stands.

use super::clean::{Letter, clean};
use crate::error::{Error, Result, Span};

pub(super) struct Lexer<'a> {
    text: &'a str,
    letters: Vec<Letter>,
    /// The index of the next letter.
    pub at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Lexer { text, letters: clean(text), at: 0 }
    }

    pub fn ahead(&self, by: usize) -> Option<char> {
        self.letters.get(self.at + by).map(|letter| letter.plain)
    }

    pub fn peek(&self) -> Option<char> {
        self.ahead(0)
    }

    pub fn sees(&self, text: &str) -> bool {
        text.chars().enumerate().all(|(i, letter)| self.ahead(i) == Some(letter))
    }

    pub fn sees_digit(&self, by: usize) -> bool {
        self.ahead(by).is_some_and(|letter| letter.is_ascii_digit())
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        self.at += if seen { text.chars().count() } else { 0 };
        seen
    }

    /// Skips spaces and comments.
    pub fn skip_space(&mut self) {
        let mut in_comment = false;
        while let Some(letter) = self.peek().filter(|letter| in_comment || matches!(letter, ' ' | '\n' | '#')) {
            in_comment = letter == '#' || (in_comment && letter != '\n');
            self.at += 1;
        }
    }

    /// Eats this sign, and any space before it, if it comes next.
    pub fn sign(&mut self, sign: &str) -> bool {
        let before = self.at;
        self.skip_space();
        let seen = self.eat(sign);
        if !seen {
            self.at = before;
        }
        seen
    }

    /// The run of letters and underscores that comes next, which may be empty.
    pub fn word(&self) -> String {
        let letters = self.letters[self.at..].iter().map(|letter| letter.plain);
        letters.take_while(|letter| letter.is_alphabetic() || *letter == '_').collect()
    }

    /// Eats this word, and any space before it, if it comes next.
    pub fn keyword(&mut self, keyword: &str) -> bool {
        let before = self.at;
        self.skip_space();
        let seen = self.sees(keyword) && self.word() == keyword;
        self.at = if seen { self.at + keyword.len() } else { before };
        seen
    }

    /// Moves to the next `closer` and past it, and gives what lay before it; `None` if there is none.
    pub fn until(&mut self, closer: char) -> Option<Span> {
        let (start, opener) = (self.at, self.letters[self.at - 1].span);
        self.at += self.letters[start..].iter().position(|letter| letter.plain == closer)? + 1;
        Some(Span::new(opener.end, self.letters[self.at - 1].span.start))
    }

    /// Takes this word off the end of the text, before any comment, if it stands there after a space.
    pub fn take_last_word(&mut self, word: &str) -> Option<Span> {
        let plain = |i: usize| self.letters[i].plain;
        let comment = (0..self.letters.len()).find(|&i| plain(i) == '#').unwrap_or(self.letters.len());
        let end = (0..comment).rfind(|&i| !plain(i).is_whitespace())? + 1;
        let start = end.checked_sub(word.len() + 1).filter(|&space| plain(space) == ' ')? + 1;
        let span = self.letters[start].span.to(self.letters[end - 1].span);
        (start..end).map(plain).eq(word.chars()).then(|| {
            self.letters.drain(start..end);
            span
        })
    }

    /// Moves to the end or to a comment, and says whether a digit lay on the way.
    pub fn skip_words(&mut self) -> bool {
        let mut digit = false;
        while self.peek().is_some_and(|letter| letter != '#') {
            digit |= self.sees_digit(0);
            self.at += 1;
        }
        digit
    }

    pub fn whole(&mut self) -> Result<Option<u64>> {
        let (start, mut number) = (self.at, Some(0u64));
        while let Some(digit) = self.peek().and_then(|letter| letter.to_digit(10)) {
            number = number.and_then(|number| number.checked_mul(10)?.checked_add(u64::from(digit)));
            self.at += 1;
        }
        (self.at > start).then(|| number.ok_or_else(|| Error::overflow().at(self.since(start)))).transpose()
    }

    /// A whole number, perhaps with a minus sign.
    pub fn signed(&mut self) -> Result<Option<i64>> {
        let start = self.at;
        let negative = self.sees_digit(1) && self.eat("-");
        let Some(size) = self.whole()? else { return Ok(None) };
        let number = if negative { 0i64.checked_sub_unsigned(size) } else { i64::try_from(size).ok() };
        number.map(Some).ok_or_else(|| Error::overflow().at(self.since(start)))
    }

    /// The letters from index `start` up to the next one, as typed.
    pub fn since(&self, start: usize) -> Span {
        match self.letters.get(start..self.at) {
            Some([first, .., last]) => first.span.to(last.span),
            Some([only]) => only.span,
            _ => self.here(),
        }
    }

    /// The next letter, or the end of the text.
    pub fn here(&self) -> Span {
        self.letters.get(self.at).map_or(Span::new(self.text.len(), self.text.len()), |letter| letter.span)
    }

    pub fn typed(&self, span: Span) -> &'a str {
        &self.text[span.start..span.end]
    }

    /// An error at the next word or letter.
    pub fn expected(&mut self, what: &str) -> Error {
        let start = self.at;
        self.at += self.word().chars().count().max(usize::from(self.peek().is_some()));
        let span = self.since(start);
        let message = match self.typed(span) {
            "" => format!("the roll ends where {what} should be"),
            " " => format!("there is a space where {what} should be"),
            found => format!("`{found}` stands where {what} should be"),
        };
        Error::input("syntax", message).at(span)
    }
}

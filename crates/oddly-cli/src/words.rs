//! Undoes what the shell does to a roll typed without quotes.

use std::ffi::OsString;

/// Puts a space before `-3` or `-d4`, so that it is taken for a value and not for an option.
pub fn protect_negatives(word: OsString) -> OsString {
    let negative = |text: &&str| {
        let rest = text.strip_prefix('-').unwrap_or_default();
        rest.strip_prefix(['d', 'D'])
            .unwrap_or(rest)
            .starts_with(|next: char| next.is_ascii_digit() || "(.{%F ".contains(next))
    };
    word.to_str().filter(negative).map(|text| format!(" {text}").into()).unwrap_or(word)
}

const COMMANDS: [&str; 6] = ["/r", "/roll", "/gmroll", "/gr", "!r", "!roll"];
const BETWEEN: [&str; 6] = ["x", "vs", "and", "or", "then", "else"];
const BEFORE: [&str; 3] = ["let", "if", "not"];
const AFTER: [&str; 2] = ["adv", "dis"];
const OPERATORS: &str = "+-*/^<>=,;−–—×·÷≥≤≠＋－＊／＜＞＝";

fn is_one_of(words: &[&str], word: &str) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether a roll could not end with this word.
fn wants_more(word: &str) -> bool {
    word.ends_with(|last| OPERATORS.contains(last))
        || word == "%"
        || is_one_of(&BETWEEN, word)
        || is_one_of(&BEFORE, word)
}

/// Whether this word carries on the roll before it.
fn carries_on(word: &str) -> bool {
    // A word with spaces in it was quoted, so a sign at its start is its own.
    let quoted = word.contains(char::is_whitespace);
    let operator =
        word.starts_with(|first| OPERATORS.contains(first) || "%)}".contains(first)) || word.starts_with("!=");
    let label = word.starts_with(['[', '#']) && !word.starts_with("[[");
    label || (operator && !quoted) || is_one_of(&BETWEEN, word) || is_one_of(&AFTER, word)
}

/// Joins words into rolls: `2d6 + 3` is one, and `2d6 3d6` two.
pub fn rolls(words: &[String]) -> Vec<String> {
    let mut rolls: Vec<String> = Vec::new();
    let (mut unfinished, mut takes_the_rest, mut brackets) = (false, false, 0);
    for word in words.iter().map(|word| word.trim()) {
        let command = is_one_of(&COMMANDS, word.split_whitespace().next().unwrap_or_default());
        match rolls.last_mut() {
            Some(roll) if !command && (unfinished || takes_the_rest || brackets > 0 || carries_on(word)) => {
                roll.extend([" ", word]);
            }
            _ => {
                rolls.push(word.into());
                (takes_the_rest, brackets) = (false, 0);
            }
        }
        let loose = !word.contains(char::is_whitespace);
        takes_the_rest |= loose && (command || word.starts_with('#'));
        unfinished = loose && wants_more(word);
        if loose {
            brackets += word.matches(['(', '{', '[']).count() as isize - word.matches([')', '}', ']']).count() as isize;
        }
    }
    rolls
}

#[cfg(test)]
mod tests {
    fn rolls(words: &[&str]) -> Vec<String> {
        super::rolls(&words.iter().map(|word| word.to_string()).collect::<Vec<_>>())
    }

    #[test]
    fn loose_words_make_one_roll() {
        let lines = "2d6 + 3|2d6 +3|2d6+ 3|2d6 -1|/r 4d6kh3|/r 1d20+5 stealth check|1d20+5 adv|3d6 vs d20|2d6 x 3|\
            max(d6, d8 )|d20 != 1|d20 % 2|2d6 [cold iron] + 1|d6 # 2 swords|if d2 = 1 then d4 else d6|let a = d6; a - a";
        for line in lines.split('|') {
            assert_eq!(rolls(&line.split(' ').collect::<Vec<_>>()), [line]);
        }
    }

    #[test]
    fn whole_rolls_stay_apart() {
        for words in [["2d6", "3d6"], ["d%", "d6!"], ["d6!", "7"], ["/r d6", "d8"], ["d6", "-d4 + 9"], ["d6", "[[d8]]"]]
        {
            assert_eq!(rolls(&words), words);
        }
        assert_eq!(rolls(&["/r", "d6", "/r", "d8", " -1"]), ["/r d6", "/r d8 -1"]);
    }
}

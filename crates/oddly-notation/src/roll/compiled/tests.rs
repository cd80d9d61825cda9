//! Random sheets, played from the same seeds by instructions and by the interpreter.

use std::sync::Arc;

use oddly_core::meter::Meter;
use oddly_core::options::Options;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::checked::Checked;
use crate::odds::Memory;
use crate::read::Shape;
use crate::roll::{Random, Rolling, Thrower};

const SHEETS: usize = 600;
const PLAYS: u64 = 25;

/// In these, `X` and `Y` stand for numbers, and `P` and `Q` for pools.
const NUMBERS: [&str; 12] = ["a", "b", "d6", "2d4", "1", "d3!", "size(h)", "h + 0", "a / 2", "d{1, 5}", "r", "p + 0"];
const POOLS: [&str; 8] = ["h", "k", "p", "3d4", "cards{1..3: 2}", "4d6kh3", "a", "3d6cs>=4"];
const NUMBER_FORMS: [&str; 30] = [
    "X + Y",
    "X - Y * 2",
    "min(X, Y)",
    "-X",
    "abs(X)",
    "6 // X",
    "if X > 3 then Y else r",
    "if X > 2 and r < 4 or not b == 1 then Y else X",
    "X >= Y",
    "let n = X; if d2 == 1 then n + n else Y",
    "repeat(d3, X)",
    "rounds(d4 + max(X, 0), 6)",
    "(d3)d(max(floor(X), 1))",
    "twice(X, Y)",
    "[X, Y, 3][d3]",
    "{x: X, y: Y}.x",
    "match floor(X) {1: Y, 2..3: r, else: 0}",
    "any(X > n for n in 1..2)",
    "f(n - 1, X, Y, P, Q)",
    "g(n - 1, b, a, k, h)",
    "X + g(n - 1, Y, a, h, h)",
    "f(n - 1, b, a, k, h) + X",
    "total(P)",
    "size(P)",
    "count(P >= 3)",
    "highest(P) + 0",
    "largest_set(P)",
    "total(draw(P, 1))",
    "let c = draw(P, 1); c + size(without(Q, c))",
    "let q = P; highest(q, 2) - X + size(q)",
];
const POOL_FORMS: [&str; 13] = [
    "join(P, Q)",
    "join(P, X)",
    "without(P, Q)",
    "without(P, X)",
    "draw(P, 2)",
    "lowest(P, 2)",
    "if X > 2 then P else Q",
    "each(v + X for v in P)",
    "each(v * m for v, m in P)",
    "only(P > 1)",
    "repeat(2, X)",
    "grown(P)",
    "grown(h)",
];

/// One of some forms, with its blanks filled to so many levels.
fn text(leaves: &'static [&'static str], forms: &'static [&'static str], levels: u32) -> BoxedStrategy<String> {
    let leaf = select(leaves).prop_map(String::from);
    if levels == 0 {
        return leaf.boxed();
    }
    let [number, pool] = [text(&NUMBERS, &NUMBER_FORMS, levels - 1), text(&POOLS, &POOL_FORMS, levels - 1)];
    let filled = |(form, parts): (&str, [String; 4])| {
        let filling =
            |letter: char| "XYPQ".find(letter).map_or(letter.to_string(), |blank| format!("({})", parts[blank]));
        form.chars().map(filling).collect()
    };
    prop_oneof![1 => leaf, 3 => (select(forms), [number.clone(), number, pool.clone(), pool]).prop_map(filled)].boxed()
}

fn sheet() -> impl Strategy<Value = String> {
    let number = text(&NUMBERS, &NUMBER_FORMS, 3);
    (number.clone(), number).prop_map(|(f, g)| {
        let head = "(n, a, b, h, k) = if n <= 0 then a + highest(h) + 2 * highest(k) else let r = d6; let p = 2d3;";
        format!(
            "def twice(x, y) = if d2 == 1 then x + x else y\ndef grown(q) = join(q, d4)
            def f{head} if n > 9 then g(n, a, b, h, k) else {f}\ndef g{head} if n > 9 then f(n, a, b, h, k) else {g}
            f(3, 1, 2, cards{{1, 2, 2}}, 2d6)"
        )
    })
}

/// Checks some plays of a sheet, and says how many of them the instructions have made by themselves.
fn compiled_plays(sheet: &str) -> u64 {
    let options = Options::new();
    let meter = Meter::new(&options);
    let checked = Checked::new(&Arc::from(sheet), Shape::Sheet, &options, &meter);
    let Some(checked) = checked.ok().filter(|checked| checked.errors.is_empty()) else { return 0 };
    let roll = checked.tree.outputs[0].body;
    let dice = |seed| Random::Quick(Xoshiro256PlusPlus::seed_from_u64(seed));
    let (mut thrower, mut memory) = (Thrower::new(dice(0), meter.fork()), Memory::default());
    let mut rolling = Rolling::new(&checked, &mut thrower, &mut memory, None);
    let mut machine = super::compile(roll, &[], &mut rolling).unwrap_or_else(|| panic!("{sheet}"));
    let mut played = 0;
    for seed in 0..PLAYS {
        rolling.thrower.random = dice(seed);
        let Some(result) = machine.play(&mut rolling).unwrap() else { continue };
        let next_die = rolling.thrower.below(1 << 60);
        rolling.thrower.random = dice(seed);
        assert_eq!(rolling.roll(roll), Ok(result), "seed {seed}:\n{sheet}");
        assert_eq!(rolling.thrower.below(1 << 60), next_die, "seed {seed}:\n{sheet}");
        played += 1;
    }
    played
}

#[test]
fn instructions_throw_the_dice_that_the_interpreter_does() {
    let mut runner = TestRunner::deterministic();
    let sheets = sheet();
    let played: u64 = (0..SHEETS).map(|_| compiled_plays(&sheets.new_tree(&mut runner).unwrap().current())).sum();
    assert!(played > SHEETS as u64 * PLAYS * 2 / 3, "only {played} plays");
}

#[test]
fn names_and_records_are_dice_too() {
    for sheet in [
        "let hand = draw(each({rank: r, suit: s} for r in 1..3 for s in 1..2), 3); total(hand.rank) + size(hand)",
        "def go(bag, n) = let c = draw(bag, 1); if c == \"red\" then n else go(without(bag, c), n + 1)
         go(cards{\"red\", \"blue\": 3}, 0)",
        "repeat(3, d{{hits: 1}, {ones: 1}, 0})",
        "let r = d20; r given r > 5",
    ] {
        assert_eq!(compiled_plays(sheet), PLAYS, "{sheet}");
    }
}

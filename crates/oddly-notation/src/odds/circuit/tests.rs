//! Random games, solved both by a circuit and on the board.

use std::sync::Arc;

use oddly_chain::{Answer, Wanted};
use oddly_core::error::ErrorKind;
use oddly_core::meter::Meter;
use oddly_core::options::{Options, Precision};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::rounds::Pace;
use super::{Circuit, Goal};
use crate::checked::Checked;
use crate::odds::{Evaluator, Memory};
use crate::read::Shape;

const GAMES: usize = 300;
/// The board is slow on some of these.
const MOST_WORK: f64 = 3e7;

/// Each keeps its argument within a few values.
const NUMBERS: [&str; 9] = [
    "a",
    "b",
    "(a + 1) % 3",
    "min(a + b, 4)",
    "max(b - 1, 0)",
    "size(h)",
    "(a + d2) % 4",
    "count(h == 2)",
    "min(max(a + b - size(h) + d2, 0), 3)",
];
const HANDS: [&str; 6] =
    ["h", "h", "without(h, 1)", "highest(join(h, min(a, 2) + 1), 3)", "highest(join(h, d3), 2)", "lowest(h, 2)"];
const ENDS: [&str; 7] = ["1", "a", "a - b", "total(h) + d4", "b / 3", "a > b", "0"];
const PIG: &str = "def wins(mine, theirs, pot) = if mine + pot >= 20 then 1 else let face = d6;
    if face == 1 then 1 - wins(theirs, mine, 0)
    else best(wins(mine, theirs, pot + face), 1 - wins(theirs, min(mine + pot + face, 19), 0))
    wins(0, 0, 0)";
/// `X` and `Y` stand for later play.
const MOVES: [&str; 18] = [
    "best(X, Y)",
    "worst(X, Y)",
    "if d3 == 1 then X else Y",
    "if a + d4 > 3 then X else Y",
    "if a > b or size(h) == 0 then X else Y",
    "a + X",
    "1 - X",
    "X / 2 + Y / 2",
    "min(b, 1) * X",
    "-X",
    "let r = d3; if r == 1 then X else r + Y",
    "let p = 2d3; if largest_set(p) == 2 then highest(p) + X else Y",
    "let r = (min(a, 2) + 1)d2; best(r, X)",
    "best(size(k) + f(size(k), b, k) for k in subsets(h))",
    "worst(n + X for n in 1..a if n != b else Y)",
    "best(g(a, b, without(h, k)) for k in subsets(h) if k == a + 1 else X)",
    "if size(h) == 0 then X else let c = draw(h, 1); c + g(a, c, without(h, c))",
    "if size(h) == 0 then X else f(a, b, highest(join(h, draw(h, 1)), 3))",
];

fn play() -> impl Strategy<Value = String> {
    let call = (select(&["f", "g"]), select(&NUMBERS), select(&NUMBERS), select(&HANDS));
    let call = call.prop_map(|(name, a, b, hand)| format!("{name}({a}, {b}, {hand})"));
    let leaf = prop_oneof![3 => call, 1 => select(&ENDS).prop_map(String::from)];
    leaf.prop_recursive(3, 8, 2, |later| {
        let filled =
            |(text, x, y): (&str, String, String)| text.replace('X', &format!("({x})")).replace('Y', &format!("({y})"));
        (select(&MOVES), later.clone(), later).prop_map(filled)
    })
}

fn sheet() -> impl Strategy<Value = String> {
    let body = || (select(&ENDS), play()).prop_map(|(end, play)| format!("if d4 == 1 then {end} else ({play})"));
    (body(), body()).prop_map(|(f, g)| {
        // The hand is read as dice in any case, and each definition calls the other.
        let rarely = |name| format!("if largest_set(h) > 9 then {name}(a, b, h) else");
        format!("def f(a, b, h) = {} {f}\ndef g(a, b, h) = {} {g}\nf(1, 2, cards{{1, 2, 2}})", rarely("g"), rarely("f"))
    })
}

/// So short that a helper joins in even the smallest game.
const HURRIED: Pace = Pace { round_work: 1500, rounds_alone: 1 };

/// The mean by a circuit, and how many positions were worked out for it.
fn mean_at(pace: Pace, threads: usize, sheet: &str) -> Option<(f64, u64)> {
    let options = Options::new().precision(Precision::Float).threads(threads);
    let meter = Meter::new(&options);
    let checked = Checked::new(&Arc::from(sheet), Shape::Sheet, &options, &meter).unwrap();
    let mut memory = Memory::default();
    memory.circuit = Some(Box::new(Circuit { pace, ..Circuit::for_goal(Goal::Mean, &meter) }));
    let solved = Evaluator::new(&checked, &mut memory, &meter).by_circuit(checked.plan.outputs[0].body, Goal::Mean);
    solved.unwrap().map(|solved| (solved.means[0], solved.extent.positions))
}

/// The means by a circuit and on the board, if the game suits a circuit.
fn both_means(sheet: &str, work: f64) -> Option<[f64; 2]> {
    let options = Options::new().precision(Precision::Float);
    let mut meter = Meter::new(&options);
    meter.max_work = work;
    let checked = Checked::new(&Arc::from(sheet), Shape::Sheet, &options, &meter).unwrap();
    assert!(checked.errors.is_empty(), "{sheet}\n{:?}", checked.errors);
    let start = checked.plan.outputs[0].body;
    let by_circuit = Evaluator::new(&checked, &mut Memory::default(), &meter).by_circuit(start, Goal::Mean).unwrap()?;
    let on_board = match Evaluator::new(&checked, &mut Memory::default(), &meter).on_board(start, Wanted::Mean) {
        Ok(Answer::Moments(moments)) => moments,
        Ok(Answer::Odds(odds)) => odds.moments(&checked.store, &meter).unwrap(),
        Err(error) if error.kind() == ErrorKind::Limit => return None,
        Err(error) => panic!("{sheet}\n{error}"),
    };
    Some([by_circuit.means[0], on_board.mean.to_f64()])
}

#[test]
fn a_circuit_gives_the_mean_that_the_board_does() {
    let mut runner = TestRunner::deterministic();
    let mut suited = 0;
    for _ in 0..GAMES {
        let sheet = sheet().new_tree(&mut runner).unwrap().current();
        let Some([by_circuit, on_board]) = both_means(&sheet, MOST_WORK) else { continue };
        assert!((by_circuit - on_board).abs() <= 1e-10 * on_board.abs(), "{sheet}\n{by_circuit} is not {on_board}");
        suited += 1;
    }
    assert!(suited > GAMES / 2, "only {suited} games suit a circuit");
}

#[test]
fn a_helper_changes_no_mean_and_threads_change_no_digit() {
    let duel = "def duel(a, b) = if size(a) == 0 then 0 else let hurt = lowest(a);
        best(1 - duel(b, without(a, hurt)), if d3 == 1 then 1 - duel(b, a) else
             1 - duel(if size(b) == 0 then b else (let c = draw(b, 1); let left = c - d3;
                      if left > 0 then join(without(b, c), left) else without(b, c)), a))
        duel(cards{4: 2, 5}, cards{3, 6})";
    let mut runner = TestRunner::deterministic();
    let random = (0..GAMES).map(|_| sheet().new_tree(&mut runner).unwrap().current());
    let mut helped = 0;
    for sheet in random.chain([duel.into(), PIG.into()]) {
        let Some((alone, positions)) = mean_at(Pace { rounds_alone: u64::MAX, ..HURRIED }, 1, &sheet) else { continue };
        let Some((by_turns, more_positions)) = mean_at(HURRIED, 1, &sheet) else { continue };
        assert!((by_turns - alone).abs() <= 1e-10 * alone.abs(), "{sheet}\n{by_turns} is not {alone}");
        assert_eq!(mean_at(HURRIED, 2, &sheet), Some((by_turns, more_positions)), "{sheet}");
        helped += usize::from(more_positions > positions);
    }
    assert!(helped >= 10, "only {helped} games had a helper");
}

#[test]
fn a_pot_with_no_cap_is_followed_until_it_makes_no_difference() {
    let [by_circuit, on_board] =
        both_means("def go(pot) = best(pot, let r = d20; if r == 1 then 0 else go(pot + r))\ngo(0)", f64::INFINITY)
            .unwrap();
    assert!((by_circuit / on_board - 1.0).abs() < 1e-12);
}

#[test]
fn games_that_need_the_board_are_left_to_it() {
    for game in [
        "1 + g / 2",
        "if d4 == 1 then 1 else g / 4 + g / 4",
        "best(g, d6)",
        "best(1 + g, 0)",
        "if d2 == 1 then d6 else max(g, g)",
        "if d2 == 1 then 1 // (d2 - 1) else g",
    ] {
        assert_eq!(both_means(&format!("def g = {game}\ng"), f64::INFINITY), None, "{game}");
    }
}

#[test]
fn a_chance_of_no_keeps_its_digits() {
    let sheet = "def duel(a, b) = if a <= 0 then false else if b <= 0 then d9 > 0
        else best(duel(a - d2 + 1, b - d4), worst(duel(a - 1, b - d6), duel(a - d2, b - 1)))\nduel(14, 20)";
    let options = Options::new();
    let meter = Meter::new(&options);
    let checked = Checked::new(&Arc::from(sheet), Shape::Sheet, &options, &meter).unwrap();
    let start = checked.plan.outputs[0].body;
    let mut memory = Memory::default();
    let mut evaluator = Evaluator::new(&checked, &mut memory, &meter);
    let by_circuit = evaluator.by_circuit(start, Goal::Falsehood).unwrap().unwrap().means[0];
    let Answer::Odds(odds) = evaluator.on_board(start, Wanted::Odds).unwrap() else { panic!("odds were wanted") };
    let on_board = odds.values(&checked.store, &meter).unwrap().exactly(0).to_f64();
    assert!(on_board < 1e-6 && (by_circuit / on_board - 1.0).abs() < 1e-12, "{by_circuit} is not {on_board}");
}

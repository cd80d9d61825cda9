//! Random small games, held against playing them one call deeper at a time.

use std::collections::BTreeMap;

use oddly::{Options, Precision};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const POSITIONS: usize = 4;
/// Each call ends play with a chance of 3 in 4, so this leaves less than 1e-13, even where a call makes two more.
const DEPTH: usize = 45;

type Table = BTreeMap<i64, f64>;

/// What a position does unless it ends play.
#[derive(Clone, Debug)]
enum Play {
    Call(usize),
    Plus(i64, Box<Play>),
    TakenFrom(i64, Box<Play>),
    Capped(i64, Box<Play>),
    Higher(Box<[Play; 2]>),
    /// A d3, of which one face takes the first.
    Roll(Box<[Play; 2]>),
    Best(Box<[Play; 2]>),
    Worst(Box<[Play; 2]>),
}

/// For each position, its result if it ends play, and what it does otherwise.
type Game = Vec<(i64, Play)>;

fn mean(table: &Table) -> f64 {
    table.iter().map(|(result, chance)| *result as f64 * chance).sum()
}

fn gathered(rows: impl IntoIterator<Item = (i64, f64)>) -> Table {
    let mut table = Table::new();
    rows.into_iter().for_each(|(result, chance)| *table.entry(result).or_default() += chance);
    table
}

fn mixed(first: Table, share: f64, second: Table) -> Table {
    let scaled = |table: Table, share: f64| table.into_iter().map(move |(result, chance)| (result, chance * share));
    gathered(scaled(first, share).chain(scaled(second, 1.0 - share)))
}

impl Play {
    fn text(&self) -> String {
        let both = |pair: &[Play; 2]| format!("({}, {})", pair[0].text(), pair[1].text());
        match self {
            Play::Call(position) => format!("at{position}"),
            Play::Plus(number, inner) => format!("({number} + {})", inner.text()),
            Play::TakenFrom(number, inner) => format!("({number} - {})", inner.text()),
            Play::Capped(number, inner) => format!("min({number}, {})", inner.text()),
            Play::Higher(pair) => format!("max{}", both(pair)),
            Play::Roll(pair) => format!("(if d3 == 1 then {} else {})", pair[0].text(), pair[1].text()),
            Play::Best(pair) => format!("best{}", both(pair)),
            Play::Worst(pair) => format!("worst{}", both(pair)),
        }
    }

    fn table(&self, calls: &[Table]) -> Table {
        let changed = |inner: &Play, change: &dyn Fn(i64) -> i64| {
            gathered(inner.table(calls).into_iter().map(|(result, chance)| (change(result), chance)))
        };
        let tables = |pair: &[Play; 2]| [pair[0].table(calls), pair[1].table(calls)];
        let by_mean = |a: &Table, b: &Table| mean(a).total_cmp(&mean(b));
        match self {
            Play::Call(position) => calls[*position].clone(),
            Play::Plus(number, inner) => changed(inner, &|result| number + result),
            Play::TakenFrom(number, inner) => changed(inner, &|result| number - result),
            Play::Capped(number, inner) => changed(inner, &|result| result.min(*number)),
            Play::Higher(pair) => {
                let [first, second] = tables(pair);
                gathered(first.iter().flat_map(|(a, p)| second.iter().map(move |(b, q)| (*a.max(b), p * q))))
            }
            Play::Roll(pair) => mixed(pair[0].table(calls), 1.0 / 3.0, pair[1].table(calls)),
            Play::Best(pair) => tables(pair).into_iter().max_by(by_mean).unwrap(),
            Play::Worst(pair) => tables(pair).into_iter().min_by(by_mean).unwrap(),
        }
    }
}

fn sheet(game: &Game) -> String {
    let definition = |(position, (end, play)): (usize, &(i64, Play))| {
        format!("def at{position} = if d4 > 1 then {end} else {}\n", play.text())
    };
    game.iter().enumerate().map(definition).collect::<String>() + "at0"
}

fn unrolled(game: &Game) -> Table {
    let mut calls = vec![Table::from([(0, 1.0)]); POSITIONS];
    for _ in 0..DEPTH {
        calls = game.iter().map(|(end, play)| mixed(Table::from([(*end, 1.0)]), 0.75, play.table(&calls))).collect();
    }
    calls.swap_remove(0)
}

fn solved(game: &Game, precision: Precision) -> Table {
    let report = oddly::run(sheet(game), &Options::new().precision(precision));
    let report = report.unwrap_or_else(|error| panic!("{}: {error}", sheet(game)));
    let odds = report.outputs()[0].distribution().unwrap();
    odds.outcomes().map(|result| (result, odds.exactly(result).to_f64())).collect()
}

fn calls() -> BoxedStrategy<Play> {
    (0..POSITIONS).prop_map(Play::Call).boxed()
}

fn with_number(make: fn(i64, Box<Play>) -> Play, inner: BoxedStrategy<Play>) -> BoxedStrategy<Play> {
    (-1..3i64, inner).prop_map(move |(number, inner)| make(number, Box::new(inner))).boxed()
}

fn with_pair(make: fn(Box<[Play; 2]>) -> Play, inner: BoxedStrategy<Play>) -> BoxedStrategy<Play> {
    [inner.clone(), inner].prop_map(move |pair| make(Box::new(pair))).boxed()
}

fn shifted(inner: BoxedStrategy<Play>) -> BoxedStrategy<Play> {
    prop_oneof![inner.clone(), with_number(Play::Plus, inner.clone()), with_number(Play::TakenFrom, inner)].boxed()
}

fn games(plays: impl Strategy<Value = Play>) -> impl Strategy<Value = Game> {
    prop::collection::vec((-2..4i64, plays), POSITIONS)
}

fn games_of_chance() -> impl Strategy<Value = Game> {
    let capped = with_number(Play::Capped, calls());
    let turned = calls().prop_map(|call| Play::TakenFrom(1, Box::new(call)));
    prop_oneof![
        games(with_pair(Play::Roll, shifted(calls()))),
        games(with_pair(Play::Roll, prop_oneof![calls(), turned.clone()].boxed())),
        games(with_pair(Play::Roll, prop_oneof![calls(), turned, capped.clone()].boxed())),
        games(prop_oneof![with_pair(Play::Higher, calls()), capped]),
    ]
}

fn games_with_choices() -> impl Strategy<Value = Game> {
    games(shifted(calls()).prop_recursive(2, 4, 2, |inner| {
        prop_oneof![
            with_pair(Play::Roll, inner.clone()),
            with_pair(Play::Best, inner.clone()),
            with_pair(Play::Worst, inner)
        ]
    }))
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_odds_are_those_of_unrolling(game in games_of_chance()) {
        let expected = unrolled(&game);
        for precision in [Precision::Auto, Precision::Float] {
            let found = solved(&game, precision);
            for result in expected.keys().chain(found.keys()) {
                let [expected, found] = [&expected, &found].map(|table| table.get(result).copied().unwrap_or(0.0));
                prop_assert!((expected - found).abs() < 2e-12, "{}\n{result}: {found}, not {expected}", sheet(&game));
            }
        }
    }

    /// Equal options may have different odds, so only the means have to agree.
    #[test]
    fn best_play_has_the_mean_of_unrolling(game in games_with_choices()) {
        let expected = mean(&unrolled(&game));
        for precision in [Precision::Auto, Precision::Float] {
            let found = mean(&solved(&game, precision));
            prop_assert!((expected - found).abs() < 1e-9, "{}\n{found}, not {expected}", sheet(&game));
        }
    }
}

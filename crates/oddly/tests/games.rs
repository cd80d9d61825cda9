//! Games as people play them: their answers, their strategies at one position, and cards with suits.

use oddly::{Format, Layout, Options, Precision, Report};
use serde_json::Value;

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../examples/{name}.oddly", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn json(report: &Report) -> Value {
    serde_json::from_str(&report.render(&Layout::new().format(Format::Json), &Options::new()).unwrap()).unwrap()
}

/// The positions of all choices of the first output.
fn positions(sheet: &str, options: &Options) -> Vec<Value> {
    let choices = json(&oddly::run(sheet, options).unwrap())["outputs"][0]["choices"].take();
    choices.as_array().unwrap().iter().flat_map(|choice| choice["positions"].as_array().unwrap().clone()).collect()
}

fn assert_same_decision(asked: &Value, listed: &Value) {
    assert_eq!((&asked["take"], &asked["options"]), (&listed["take"], &listed["options"]));
    for (asked, listed) in asked["means"].as_array().unwrap().iter().zip(listed["means"].as_array().unwrap()) {
        assert!((asked.as_f64().unwrap() - listed.as_f64().unwrap()).abs() < 1e-10, "{asked} is not {listed}");
    }
}

#[test]
fn one_position_has_the_decision_that_the_whole_strategy_lists() {
    let sheet = example("yahtzee");
    for listed in positions(&sheet, &Options::new().choices(true)).iter().step_by(37) {
        let position = format!("dice = {}, rerolls = {}", listed["values"][0].as_str().unwrap(), listed["values"][1]);
        let [asked] = &positions(&sheet, &Options::new().choices_at(&position))[..] else { panic!("{position}") };
        assert_same_decision(asked, listed);
    }
    assert_eq!(positions(&sheet, &Options::new().choices_at("Dice = 1 2 3 6 6")).len(), 2);
}

#[test]
fn a_large_game_finds_the_positions_that_a_few_names_stand_for() {
    let at = |position| positions(&example("yahtzee-card"), &Options::new().choices_at(position));
    let found = at("dice = [6, 6, 3, 2, 1], open = [7..13], rerolls = 1");
    let given = at("dice = [6, 6, 3, 2, 1], open = [7..13], rerolls = 1, upper = 0");
    assert_eq!((found.len(), given.len()), (1, 1));
    assert_same_decision(&found[0], &given[0]);
    let error = oddly::run(example("yahtzee-card"), &Options::new().choices_at("rerolls = 1")).unwrap_err();
    assert!(error.hint().unwrap().contains("dice, rerolls, open, upper"), "{error}");
}

#[test]
fn a_position_that_cannot_be_read_or_met_is_refused() {
    for position in
        ["die = 3", "dice = [3", "dice = [7, 7, 7, 7, 7]", "12", "dice = ", "rerolls = many", "dice = [1..99999999]"]
    {
        let error = oddly::run(example("yahtzee"), &Options::new().choices_at(position)).unwrap_err();
        assert_eq!(error.code(), "bad-option", "{position}: {error}");
    }
}

#[test]
fn a_strategy_shows_dice_percents_and_a_threshold_in_words() {
    let shown =
        |name, options: Options| oddly::run(example(name), &options).unwrap().render(&Layout::new(), &options).unwrap();
    let yahtzee = shown("yahtzee", Options::new().choices_at("dice = [6, 6, 3, 2, 1], rerolls = 2"));
    assert!(yahtzee.contains("\n6 6     2.91%\n"), "{yahtzee}");
    assert!(shown("yahtzee", Options::new().choices(true)).lines().all(|line| line.chars().count() <= 80));
    assert!(shown("push-your-luck", Options::new().choices(true)).contains("take roll_on(pot) while pot is under 20"));
}

#[test]
fn a_game_that_does_not_fit_names_its_definition_and_arguments() {
    let sheet =
        "def walk(far, wide) = if far > 9999 then wide else walk(far + d9, (3 * wide + d2) % 5000)\nmean(walk(0, 0))";
    let error = oddly::run(sheet, &Options::new().max_memory(8 << 20)).unwrap_err();
    assert_eq!(error.code(), "memory-limit");
    assert!(error.message().contains("in `walk`") && error.message().contains("values of `wide`"), "{error}");
}

#[test]
fn a_large_game_is_the_same_exactly_and_in_floating_point() {
    let chance = |precision| {
        let report = oddly::run(example("shut-the-box"), &Options::new().precision(precision).set("tiles=11").unwrap());
        json(&report.unwrap())["outputs"][0]["mean"].as_f64().unwrap()
    };
    assert!((chance(Precision::Float) / chance(Precision::Exact) - 1.0).abs() < 1e-13);
}

#[test]
fn five_cards_have_the_published_counts_of_poker() {
    let report = oddly::run(example("poker"), &Options::new().set("dealt=5").unwrap()).unwrap();
    let chances = json(&report)["outputs"][0]["probabilities"].take();
    let mut counts: Vec<f64> =
        chances.as_array().unwrap().iter().map(|chance| (chance.as_f64().unwrap() * 2_598_960.0).round()).collect();
    counts.sort_by(f64::total_cmp);
    assert_eq!(counts, [40, 624, 3744, 5108, 10_200, 54_912, 123_552, 1_098_240, 1_302_540].map(f64::from));
}

#[test]
fn questions_about_views_of_a_hand_agree_with_listing_it() {
    let questions = [
        "{a: each(longest_run(only(h.suit == s).rank) >= 2 for s in 1..3), b: sets(h.rank), c: total(h.rank)}",
        "if largest_set(h.suit) > 3 then longest_run(h.rank) else if sets(h.rank) == 1 then highest(only(h.suit == 1).rank) else 9",
        "{a: all(count(h.suit == s) > 0 for s in 1..3), b: distinct(without(h.rank, 2)) <= 3, c: largest_set(h)}",
    ];
    let deck = "def deck = join(each({rank: r, suit: s} for s in 1..3 for r in 1..6), {rank: 2, suit: 1})";
    for question in questions {
        let odds = |sheet: String| {
            json(&oddly::run(format!("{deck}\n{sheet}"), &Options::new()).unwrap())["outputs"][0].take()
        };
        let viewed = odds(format!("Q: let h = draw(deck, 6); {question}"));
        // A definition that calls itself is given each hand as a value.
        let listed =
            odds(format!("def ask(h, n) = if n > 0 then ask(h, n - 1) else {question}\nQ: ask(draw(deck, 6), 0)"));
        assert_eq!((&viewed["outcomes"], &viewed["probabilities"]), (&listed["outcomes"], &listed["probabilities"]));
        assert!(viewed["probabilities"].as_array().unwrap().len() > 4);
    }
}

#[test]
fn a_large_game_says_about_how_far_it_is() {
    let sheet = "def duel(a, b) = if a <= 0 then 0 else 1 - duel(b - d6, a)\nmean(duel(600, 600))";
    let reports = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    let heard = reports.clone();
    let options = oddly::Options::new().precision(oddly::Precision::Float).threads(1).on_progress(move |progress| {
        heard.lock().unwrap().extend(progress.positions().zip(progress.fraction()));
        true
    });
    oddly::run(sheet, &options).unwrap();
    let reports = reports.lock().unwrap();
    let (all, last_share) = reports[reports.len() - 1];
    assert!(last_share > 0.8, "{last_share}");
    for (found, share) in reports.iter() {
        assert!((*found as f64 / all as f64 - share).abs() < 0.4, "{share} at {found} of {all}");
    }
}

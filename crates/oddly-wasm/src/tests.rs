//! The engine as the worker calls it, run natively.

use serde_json::{Value, json};

use crate::{Engine, lesson};

const PLAIN_VIEW: &str = r#"{"view": "normal", "arrangement": "side-by-side", "fractions": false}"#;

fn parsed(answer: Result<String, String>) -> Value {
    serde_json::from_str(&answer.unwrap()).unwrap()
}

/// Solves a text, with these controls changed.
fn solve(engine: &mut Engine, text: &str, changes: Value) -> Value {
    let mut problem = json!({"text": text, "language": "auto", "dialect": "default", "sweep": "", "fractions": false});
    for (control, value) in changes.as_object().unwrap() {
        problem[control] = value.clone();
    }
    parsed(engine.solve(&problem.to_string()))
}

fn means(text: &str, changes: Value) -> Value {
    let mut engine = Engine::new();
    assert_eq!(solve(&mut engine, text, changes)["errors"], json!([]), "{text}");
    parsed(engine.briefs("normal", ""))["briefs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|brief| brief["figures"][0]["text"].clone())
        .collect()
}

fn error(text: &str, changes: Value) -> Value {
    solve(&mut Engine::new(), text, changes)["errors"][0].take()
}

#[test]
fn a_text_that_could_be_either_is_a_roll_unless_overruled() {
    assert_eq!(means("3d4d2", json!({})), json!(["3.44"]));
    assert_eq!(means("3d4d2", json!({"language": "anydice"})), json!(["11.25"]));
    assert_eq!(error("10d10>=8", json!({}))["code"], "total-or-count");
    for (text, language) in [("output d6", "anydice"), ("DPS: 2d6", "rolls"), ("Axe: d12", "rolls"), ("", "rolls")] {
        assert_eq!(solve(&mut Engine::new(), text, json!({}))["language"], language, "{text}");
    }
}

#[test]
fn the_controls_reach_both_languages() {
    assert_eq!(means("(n)d6 + b", json!({"sweep": "n=1..2; b=1;"})), json!(["4.50", "8.00"]));
    assert_eq!(means("output Nd6", json!({"sweep": "n=1..2"})), json!(["3.50", "7.00"]));
    assert_eq!(means("d%\nd6", json!({"dialect": "avrae"})), json!(["45.00", "3.50"]));
    assert_eq!(error("d6", json!({"sweep": "n"}))["code"], "bad-option");
    assert_eq!(error("n", json!({"sweep": "n=1; N=2"}))["message"], "`n` is set twice");
}

#[test]
fn places_count_utf16_units_of_the_whole_text() {
    let sheet = error("# 🎲\nd6\n1[é] + 2d0", json!({}));
    assert_eq!([&sheet["from"], &sheet["to"]], [15, 18]);
    let program = error("\\ 🎲 \\ output X", json!({}));
    assert_eq!([&program["from"], &program["to"]], [14, 15]);
}

#[test]
fn a_blank_text_has_no_result_and_no_error() {
    for text in ["", " \n", "# To do\n"] {
        let solved = solve(&mut Engine::new(), text, json!({}));
        assert!(solved["errors"] == json!([]) && solved["has_outputs"] == false, "{solved}");
    }
}

#[test]
fn an_error_takes_the_last_report_away() {
    let mut engine = Engine::new();
    solve(&mut engine, "d2", json!({}));
    assert_eq!(engine.render("csv", PLAIN_VIEW).unwrap(), "outcome,probability\n1,0.5\n2,0.5\n");
    assert!(engine.render("pdf", PLAIN_VIEW).is_err() && engine.solve("{}").is_err());
    solve(&mut engine, "d0", json!({}));
    assert!(engine.render("csv", PLAIN_VIEW).is_err() && engine.chart(PLAIN_VIEW).is_err());
}

#[test]
fn a_hint_names_a_control_and_never_a_limit_that_the_page_cannot_raise() {
    let solved = solve(&mut Engine::new(), "10000000d6", json!({"fractions": true}));
    assert_eq!(solved["limit"], true);
    assert_eq!(solved["errors"][0]["hint"], "try unticking Fractions");
}

#[test]
fn a_brief_has_the_chance_of_yes_or_of_each_name_and_takes_records_apart() {
    let mut engine = Engine::new();
    solve(&mut engine, "Hit: d4 > 1\nDuel: d2 vs d2\nBoth: {a: d2, b: 3}", json!({}));
    let briefs = parsed(engine.briefs("normal", ""))["briefs"].take();
    assert_eq!(briefs[0]["figures"], json!([{"name": "", "text": "75.00%"}]));
    assert_eq!(briefs[1]["figures"][1], json!({"name": "tie", "text": "50.00%"}));
    assert_eq!([&briefs[2]["label"], &briefs[2]["figures"][0]["text"]], ["Both: a", "1.50"]);
}

#[test]
fn in_a_sweep_the_rolls_take_turns_and_the_likeliest_name_is_chief() {
    let mut engine = Engine::new();
    solve(&mut engine, "set n = 1..20\nA: d4 vs 4 * n\nB: d6 + n", json!({}));
    let briefs = parsed(engine.briefs("normal", ""))["briefs"].take();
    assert_eq!([0, 1, 2].map(|index| &briefs[index]["label"]), ["A (n=1)", "B (n=1)", "A (n=2)"]);
    let chief = |index: usize| &briefs[index]["figures"][briefs[index]["chief"].as_u64().unwrap() as usize]["name"];
    assert_eq!([chief(0), chief(1)], ["lose", "mean"]);
}

#[test]
fn a_sweep_is_rolled_at_its_first_value() {
    let problem =
        json!({"text": "A: n + 1", "language": "auto", "dialect": "default", "sweep": "n=4..6", "fractions": false});
    let rolled = parsed(Engine::new().roll(&problem.to_string(), 1));
    let line = rolled["lines"][0].as_str().unwrap();
    assert!(line.starts_with("A (n=4): ") && line.contains('5'), "{line}");
}

#[test]
fn a_csv_of_running_chances_says_so() {
    let mut engine = Engine::new();
    solve(&mut engine, "d2\nd1", json!({}));
    let at_least = PLAIN_VIEW.replace("normal", "at-least");
    assert!(engine.render("csv", &at_least).unwrap().starts_with("outcome,\"d2 (at least)\",\"d1 (at least)\"\n"));
    assert!(engine.render("csv", &at_least.replace("side-by-side", "transposed")).unwrap().contains("d1 (at least)"));
    assert!(!engine.render("csv", PLAIN_VIEW).unwrap().contains('('));
    solve(&mut engine, "{a: d2, b: 1}", json!({}));
    assert!(engine.render("csv", &at_least).unwrap().contains("(at least)\"\n1,1"));
}

#[test]
fn a_page_past_the_last_is_the_last() {
    let mut engine = Engine::new();
    solve(&mut engine, "loop N over {1..450} { output N }", json!({}));
    let page = parsed(engine.table(&PLAIN_VIEW.replace("side-by-side", "summary"), 99, 99));
    assert_eq!([&page["page"], &page["pages"]], [2, 3]);
}

#[test]
fn the_lesson_has_a_row_for_each_number_of_dice() {
    assert_eq!(parsed(lesson(2, 3)), json!([["1", "1", "1"], ["1", "2", "3", "2", "1"]]));
    assert!(lesson(2, 0).is_err());
}

#[test]
fn a_roll_with_no_last_result_is_shown_whatever_the_controls() {
    assert_eq!(means("d6!\nd6", json!({"fractions": true})), json!(["4.20", "3.50"]));
    assert_eq!(means("def pot(x) = if d2 == 1 then x else pot(2 * x); pot(1)", json!({})), json!(["no finite mean"]));
    let mut engine = Engine::new();
    solve(&mut engine, "def wait = if d100000000 == 1 then 1 else 1 + wait; wait", json!({}));
    assert!(engine.table(PLAIN_VIEW, 0, 0).unwrap().contains("with no limit"));
    assert!(engine.chart(PLAIN_VIEW).unwrap().len() < 100_000);
}

fn view_with(changes: Value) -> String {
    let mut view: Value = serde_json::from_str(PLAIN_VIEW).unwrap();
    changes.as_object().unwrap().iter().for_each(|(control, value)| view[control] = value.clone());
    view.to_string()
}

fn solved(text: &str, changes: Value) -> Engine {
    let mut engine = Engine::new();
    assert_eq!(solve(&mut engine, text, changes)["errors"], json!([]), "{text}");
    engine
}

#[test]
fn a_grid_downloads_as_that_grid() {
    let engine = solved("set a = 1..3\nset b = 1..2\nd3 + b > a + 1", json!({}));
    let thirds =
        "\"a \\ b\",1,2\n1,0.6666666666666666,1.0\n2,0.3333333333333333,0.6666666666666666\n3,0.0,0.3333333333333333\n";
    assert_eq!(engine.render("csv", PLAIN_VIEW).unwrap(), thirds);
    assert!(engine.render("tidy", PLAIN_VIEW).unwrap().starts_with("output,a,b,outcome,probability\n"));
    let simulated = solved("set a = 1..3\nset b = 1..2\nd3 + b > a + 1", json!({"simulate": true}));
    let csv = simulated.render("csv", PLAIN_VIEW).unwrap();
    assert!(csv.contains(" ± ") && csv.lines().last().unwrap().starts_with("\"simulated: "), "{csv}");
    let long = solved("set n = 1..300\nmean(d(n))", json!({})).render("csv", PLAIN_VIEW).unwrap();
    assert_eq!((long.lines().count(), long.lines().last()), (301, Some("300,150.5")));
}

#[test]
fn fractions_are_of_the_chance_that_is_viewed() {
    let view = view_with(json!({"view": "at-least", "fractions": true}));
    let table = parsed(solved("2d6", json!({"fractions": true})).table(&view, 0, 0));
    assert_eq!(table["head"], json!(["total", "ways at least", "fraction at least", "chance", "at least"]));
    let cells = json!([{"text": "35"}, {"text": "35/36"}, {"text": "5.56%"}, {"text": "97.22%", "share": 35.0 / 36.0}]);
    assert_eq!(table["lines"][1]["cells"], cells);

    let table = parsed(solved("40d6", json!({"fractions": true})).table(&view, 0, 0));
    assert_eq!(table["head"][2], "fraction at least");
    assert_eq!(table["footnotes"][0], format!("out of {} ways", 6u128.pow(40)));
    assert_eq!(solve(&mut Engine::new(), "3d6!", json!({"fractions": true}))["notes"][0]["code"], "never-exact");
}

#[test]
fn every_row_of_a_table_that_is_too_long_to_hold_has_a_page() {
    let engine = solved("d60000", json!({}));
    assert_eq!(parsed(engine.table(PLAIN_VIEW, 0, 0))["is_folded"], true);
    let page = parsed(engine.table(&view_with(json!({"all": true})), 299, 0));
    assert_eq!(
        [&page["pages"], &page["lines"][0]["label"], &page["is_folded"]],
        [&json!(300), &json!("59801"), &json!(false)]
    );
    let page = parsed(solved("d1000000000", json!({})).table(&view_with(json!({"all": true})), 0, 0));
    assert!(page["pages"] == 1 && page["footnotes"].to_string().contains("the CSV download shows every row"), "{page}");
}

#[test]
fn a_brief_knows_its_line_answers_a_question_and_leaves_out_what_the_editor_shows() {
    let engine = solved("set n = 8\nset m = 1..2\n# 🎲\nFire: (n)d6\nd2 + m +\n  n", json!({}));
    let briefs = parsed(engine.briefs("at-least", "30"))["briefs"].take();
    assert_eq!([&briefs[0]["label"], &briefs[1]["label"]], ["Fire", "d2 + m + n (m=1)"]);
    assert_eq!([&briefs[0]["line"], &briefs[1]["line"]], [4, 6]);
    assert_eq!(briefs[0]["figures"][0], json!({"name": "at least 30", "text": "38.02%"}));
}

#[test]
fn a_heat_map_stays_beside_other_outputs() {
    for sheet in ["{a: d2, b: d3}", "set a = 1..3\nset b = 1..2\nd4 + b > a"] {
        for other in ["d6", "d6 > 2", "set c = 1..4\nd(c)", "mean(d6)"] {
            let chart = parsed(solved(&format!("{sheet}\n{other}"), json!({})).chart(PLAIN_VIEW));
            assert_eq!(chart["shape"], "heat", "{sheet}\n{other}");
        }
    }
}

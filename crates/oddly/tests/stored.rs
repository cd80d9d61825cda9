//! Outputs as bytes.

use oddly::{Format, Layout, Options, Output, Precision, Question, Report};

fn json(output: &Output) -> String {
    let layout = Layout::new().format(Format::Json).counts(true);
    Report::from_iter([output.clone()]).render(&layout, &Options::new()).unwrap()
}

fn output(roll: &str, precision: Precision) -> Output {
    let options = Options::new().precision(precision).set("n=3").unwrap();
    oddly::evaluate(&[roll], &options).unwrap().outputs()[0].clone()
}

#[test]
fn every_kind_of_output_comes_back_whole() {
    for roll in ["100d6-400", "(n)d6!", "d20 vs d12", "d20 > 5", "7", "2000d6+d8", "d{0,1,1000}*d4"] {
        for precision in [Precision::Exact, Precision::Float] {
            let before = output(roll, precision);
            let after = Output::from_bytes(&before.to_bytes().unwrap()).unwrap();
            assert_eq!(before.distribution(), after.distribution(), "{roll}");
            assert!(json(&before) == json(&after), "{roll}");
        }
    }
}

#[test]
fn a_floating_sum_keeps_its_far_tails() {
    let before = output("2000d6-5", Precision::Float);
    let after = Output::from_bytes(&before.to_bytes().unwrap()).unwrap();
    // One die shows 2 and the rest 1: 2000 ways in 6^2000.
    let rare = after.distribution().unwrap().exactly(1996).log10();
    assert!((rare - (2000f64.log10() - 2000.0 * 6f64.log10())).abs() < 1e-9, "{rare}");
}

#[test]
fn damage_is_an_error_or_a_table_that_prints() {
    for precision in [Precision::Exact, Precision::Float] {
        let bytes = output("d(n) vs d2", precision).to_bytes().unwrap();
        for at in 0..bytes.len() {
            assert_eq!(Output::from_bytes(&bytes[..at]).unwrap_err().code(), "damaged");
            let mut changed = bytes.clone();
            changed[at] ^= 0xff;
            if let Ok(output) = Output::from_bytes(&changed) {
                assert!(json(&output).contains("probabilities"));
            }
        }
    }
    assert_eq!(Output::from_bytes(&[5, 0]).unwrap_err().code(), "later-format");
}

#[test]
fn answers_to_different_questions_share_no_table() {
    let asked = |question| oddly::evaluate(&["d6"], &Options::new().ask(question)).unwrap().outputs()[0].clone();
    let shown =
        |second| Report::from_iter([asked(Question::AtLeast(2)), second]).render(&Layout::new(), &Options::new());
    assert!(shown(asked(Question::AtLeast(2))).unwrap().contains("83.33%"));
    for other in [asked(Question::AtMost(2)), output("d6", Precision::Auto)] {
        assert_eq!(shown(other).unwrap_err().code(), "bad-option");
    }
}

/// Each file was written by the version that starts its name, and is never written again.
fn opened(name: &str) -> Output {
    let bytes = std::fs::read(format!("{}/tests/stored/{name}.bin", env!("CARGO_MANIFEST_DIR"))).unwrap();
    assert!(name.starts_with(&bytes[0].to_string()));
    Output::from_bytes(&bytes).unwrap()
}

#[test]
fn version_1_still_opens() {
    let halved = opened("1-halved");
    assert_eq!(halved.label(), "d6/2");
    assert_eq!(halved.distribution(), Some(&oddly::odds("d{0,1,1,2,2,3}").unwrap()));
    let exploding = opened("1-exploding");
    assert_eq!(exploding.distribution().unwrap().exactly(7).to_string(), "1/36");
    assert!(json(&exploding).contains("\"cut_short\":") && !json(&exploding).contains("is_bound"));
}

#[test]
fn version_2_still_opens() {
    let names = opened("2-names");
    assert_eq!(names.names().unwrap(), ["win", "tie", "lose"]);
    assert!(json(&names).contains(r#""set":{"n":3}"#) && names.given().is_none());
    assert_eq!(opened("2-die").distribution(), Some(&oddly::odds("d1000000").unwrap()));
    assert_eq!(opened("2-sum").distribution().unwrap().mean(), Some(7004.5));
    assert_eq!(opened("2-floats").distribution().unwrap().exactly(4).percent(4), "4.6875%");
    let exploding = opened("2-exploding");
    assert!(exploding.is_yes_or_no() && json(&exploding).contains("\"explode_depth\":"));
}

#[test]
fn version_3_still_opens() {
    let records = opened("3-records");
    assert_eq!(records.fields().unwrap(), ["low", "r"]);
    assert_eq!(records.given().unwrap().to_string(), "3/4");
    assert!(!json(&records).contains("choices"));
}

#[test]
fn version_4_still_opens() {
    let rule = r#"{"values":["[9, 9, 1]",{"from":1,"to":2}],"take":"kept = [9, 9]"}"#;
    assert!(json(&opened("4-choices")).contains(rule));
}

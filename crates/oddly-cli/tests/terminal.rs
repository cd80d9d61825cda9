//! What depends on the user's terminal and shell.

mod common;

use common::{command, in_folder, oddly, with_input};

fn printed(words: &[&str], variable: &str) -> String {
    String::from_utf8(command().args(words).env(variable, "1").output().unwrap().stdout).unwrap()
}

#[test]
fn colour_goes_only_into_a_table_and_changes_nothing_else() {
    let coloured = printed(&["2d6"], "CLICOLOR_FORCE");
    assert!(coloured.contains('\x1b'));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), oddly("2d6").out);
    assert!(!printed(&["2d6"], "NO_COLOR").contains('\x1b'));
    assert!(!printed(&["2d6", "--format", "csv"], "CLICOLOR_FORCE").contains('\x1b'));
}

#[test]
fn advice_on_quoting_works_in_cmd() {
    // These are the words that cmd.exe makes of a roll in single quotes.
    for call in ["'2d6 + 3'", "roll '4d6kh3'"] {
        let run = oddly(call);
        assert!(run.status != 0 && run.err.contains("double quotes"), "{}", run.err);
    }
    let help = oddly("--help").out;
    assert!(help.contains("oddly \"") && !help.contains("oddly '"), "{help}");
}

#[test]
fn a_file_in_place_of_a_star_is_no_comment() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("notes"), "").unwrap();
    let run = in_folder(&folder, "2d6 notes 3 --dialect roll20");
    assert!(run.status == 1 && run.err.contains("in place of `*`"), "{}", run.err);
}

#[test]
fn a_csv_on_standard_output_has_no_byte_order_mark() {
    let csv = with_input(&["run", "-", "--format", "csv"], "Épée: d2\nAxe: d3").out;
    assert!(csv.contains("Épée") && !csv.contains('\u{feff}'), "{csv}");
}

#[test]
fn pasted_text_is_read_alike_with_and_without_quotes() {
    let pasted = [
        "/r 1d20+5 advantage",
        "/r 4d6 drop lowest",
        "/gmr 2d6 + 1 sneak attack",
        "1d20+5 with disadvantage",
        "`2d6 + 3`",
        "10 (2d6 + 3)",
        "1d20+3 &{tracker}",
        "&{template:default} {{name=Great axe}} {{hit=[[1d20 + 5]]}}",
    ];
    for text in pasted {
        let (loose, quoted) = (oddly(text), with_input(&[text], ""));
        assert_eq!((loose.status, loose.out, loose.err), (quoted.status, quoted.out, quoted.err), "{text}");
    }
}

#[test]
fn hints_name_flags() {
    for (call, flag) in [("d20+ac", "--set ac=15"), ("10000000d6 --exact", "try --float, or raise --max-memory")] {
        assert!(oddly(call).err.contains(flag), "{call}");
    }
}

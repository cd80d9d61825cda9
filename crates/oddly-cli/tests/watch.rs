//! `oddly run --watch`.

mod common;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use common::{command, oddly};

/// This would take minutes.
const LONG: &str = "3000d100kh1500";

struct Watching {
    child: Child,
    answers: Receiver<String>,
}

impl Watching {
    fn start(file: &Path, options: &[&str]) -> Watching {
        let mut command = command();
        command.arg("run").arg(file).args(["--watch", "--format", "json"]).args(options);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let (sender, answers) = channel();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Watching { child, answers }
    }

    /// Waits for an answer with this in it. On a busy machine, one for half a save may come first.
    fn expect(&self, part: &str) {
        while !self.answers.recv_timeout(Duration::from_secs(30)).expect(part).contains(part) {}
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn every_kind_of_save_runs_the_file_again_and_an_error_does_not_end_it() {
    let folder = tempfile::tempdir().unwrap();
    let [file, other] = ["game.oddly", "other"].map(|name| folder.path().join(name));
    fs::write(&file, "First: d6").unwrap();
    let watching = Watching::start(&file, &[]);
    watching.expect("First");
    fs::write(&other, "Renamed: d6").unwrap();
    assert!(watching.answers.recv_timeout(Duration::from_millis(300)).is_err(), "another file was saved");

    fs::rename(&other, &file).unwrap();
    watching.expect("Renamed");
    fs::write(&file, "2d0").unwrap();
    watching.expect("no-sides");
    fs::remove_file(&file).unwrap();
    watching.expect("cannot read");
    fs::write(&file, "Back: d6").unwrap();
    watching.expect("Back");
}

#[test]
fn a_save_cuts_long_work_short() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.oddly");
    fs::write(&file, "First: d6").unwrap();
    let watching = Watching::start(&file, &["--exact"]);
    watching.expect("First");
    fs::write(&file, LONG).unwrap();
    std::thread::sleep(Duration::from_millis(300));
    fs::write(&file, "Quick: d6").unwrap();
    watching.expect("Quick");
}

#[test]
fn each_run_has_a_time_limit_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.oddly");
    fs::write(&file, LONG).unwrap();
    let watching = Watching::start(&file, &["--exact", "--timeout", "0.3"]);
    watching.expect("time-limit");
    fs::write(&file, "Quick: d6").unwrap();
    watching.expect("Quick");
}

#[cfg(unix)]
#[test]
fn a_link_is_followed() {
    let [here, there] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (link, file) = (here.path().join("link.oddly"), there.path().join("game.oddly"));
    fs::write(&file, "First: d6").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    let watching = Watching::start(&link, &[]);
    watching.expect("First");
    fs::write(&file, "Second: d6").unwrap();
    watching.expect("Second");
}

#[test]
fn there_must_be_a_file() {
    for call in ["run - --watch", "run no-such-file --watch"] {
        assert_eq!(oddly(call).status, 2, "{call}");
    }
}

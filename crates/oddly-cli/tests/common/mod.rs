//! Runs the built command.

#![allow(dead_code, reason = "each test file uses some of these")]

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}{}", self.out, self.err))
    }
}

pub fn command() -> std::process::Command {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_oddly"));
    command.env("COLUMNS", "80").env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command
}

pub fn with_input(words: &[&str], input: impl Into<Vec<u8>>) -> Run {
    finish(assert_cmd::Command::from_std(command()).args(words).write_stdin(input))
}

/// As [`oddly`], in another folder.
pub fn in_folder(folder: impl AsRef<std::path::Path>, line: &str) -> Run {
    finish(assert_cmd::Command::from_std(command()).args(line.split(' ')).current_dir(folder))
}

fn finish(command: &mut assert_cmd::Command) -> Run {
    let run = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: run.status.code().unwrap(), out: text(run.stdout), err: text(run.stderr) }
}

/// Runs a command line whose words are parted by single spaces.
pub fn oddly(line: &str) -> Run {
    with_input(&line.split(' ').collect::<Vec<_>>(), "")
}

//! The `kcrypt` command, run as a user runs it.

mod commands;
mod damaged_files;
mod formats;
mod samples;

use std::ffi::OsStr;
use std::process::Command;

struct Run {
    succeeded: bool,
    output: String,
}

impl Run {
    #[track_caller]
    fn assert_ends(&self, succeeded: bool, last_line: &str) {
        assert_eq!(
            (self.succeeded, self.output.lines().last()),
            (succeeded, Some(last_line)),
            "{}",
            self.output
        );
    }

    #[track_caller]
    fn assert_fails_with(&self, message: &str) {
        assert!(
            !self.succeeded && self.output.contains(message),
            "no {message:?} in:\n{}",
            self.output
        );
    }
}

fn kcrypt(arguments: &[&dyn AsRef<OsStr>]) -> Run {
    let arguments = arguments.iter().map(|argument| argument.as_ref());
    let output = Command::new(env!("CARGO_BIN_EXE_kcrypt"))
        .args(arguments)
        .output()
        .unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    let text = if output.stdout.is_empty() {
        output.stderr
    } else {
        output.stdout
    };
    Run {
        succeeded: output.status.success(),
        output: String::from_utf8(text).unwrap(),
    }
}

/// Writes `files` to a new folder, and runs `kcrypt vectors` on `target` in it.
fn vectors_in(files: &[(&str, &[u8])], target: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    kcrypt(&[&"vectors", &folder.path().join(target)])
}

/// Runs `kcrypt vectors` on one file called `sample`.
fn vectors(bytes: impl AsRef<[u8]>) -> Run {
    vectors_in(&[("sample", bytes.as_ref())], "sample")
}

//! Running other programs, with errors that say what ran and how it ended.

use std::env;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::paths;

/// Ways to run a [`Command`] that treat a non-zero exit as an error.
pub trait Run {
    /// Runs the command with its output going to ours.
    fn run(&mut self) -> Result<()>;

    /// Runs the command silently and returns its standard output. An error quotes all its output.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "`{}` failed ({status})", describe(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stdin(Stdio::null()).output();
        let output = output.with_context(|| cannot_start(self))?;
        let stdout = String::from_utf8_lossy(&output.stdout);
        ensure!(
            output.status.success(),
            "`{}` failed ({}):\n{stdout}{}",
            describe(self),
            output.status,
            String::from_utf8_lossy(&output.stderr),
        );
        Ok(stdout.into_owned())
    }
}

/// The program and its arguments, for messages.
pub fn describe(command: &Command) -> String {
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    words.join(" ")
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start `{}`", describe(command))
}

/// Cargo, in the project's root, with the flags of the workspace's configuration.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(paths::root());
    cargo
}

/// Cargo, in the project's root, passing rustc exactly `rustflags`.
///
/// They replace both `RUSTFLAGS` and the workspace's configuration, so `&[]` really means none.
pub fn cargo_with_flags(rustflags: &[&str]) -> Command {
    let mut cargo = cargo();
    cargo.env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"));
    cargo
}

/// Announces the next part of a task.
pub fn step(title: &str) {
    println!("\n== {title}");
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_failure_quotes_the_command_and_its_output() {
        let mut command = Command::new("sh");
        command.args(["-c", "echo $((6 * 7)) >&2; exit 3"]);
        let error = command.read().unwrap_err().to_string();
        assert!(error.starts_with("`sh -c echo"), "{error}");
        assert!(error.ends_with("(exit status: 3):\n42\n"), "{error}");
    }

    #[test]
    fn a_missing_program_is_named() {
        let error = Command::new("no-such-program").run().unwrap_err();
        assert_eq!(error.to_string(), "cannot start `no-such-program`");
    }
}

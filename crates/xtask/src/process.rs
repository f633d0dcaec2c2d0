//! A program that runs beside a check, and ends with it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result, bail};
use xshell::{Cmd, cmd};

use crate::command::sh;

/// Far more than an emulator needs on a loaded machine.
pub const TIMEOUT: Duration = Duration::from_secs(180);

/// A running program. Dropping it kills it.
#[derive(Debug)]
pub struct Process {
    child: Child,
    name: String,
    /// Its standard output and error, merged.
    lines: mpsc::Receiver<String>,
}

impl Process {
    /// Starts `command`, with pipes for its input and output.
    pub fn start(command: Cmd<'_>) -> Result<Self> {
        let mut command = Command::from(command);
        let (output, input) = io::pipe()?;
        command
            .stdin(Stdio::piped())
            .stdout(input.try_clone()?)
            .stderr(input);
        let child = command
            .spawn()
            .with_context(|| format!("cannot start `{command:?}`"))?;
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let mut lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).trim().into()))
        });
        let name = command.get_program().to_string_lossy().into();
        Ok(Self { child, name, lines })
    }

    /// Writes to its standard input.
    pub fn write_line(&mut self, line: &str) -> Result<()> {
        let input = self.child.stdin.as_mut().expect("it was piped");
        Ok(writeln!(input, "{line}")?)
    }

    /// Waits for a line that contains `text`, and returns what came before it and the line itself.
    pub fn expect(&mut self, text: &str) -> Result<(String, String)> {
        let mut before = String::new();
        loop {
            match self.lines.recv_timeout(TIMEOUT) {
                Ok(line) if line.contains(text) => return Ok((before, line)),
                Ok(line) => before += &(line + "\n"),
                Err(why) => bail!("{} never said \"{text}\" ({why}):\n{before}", self.name),
            }
        }
    }

    /// Sends it the signal of that name.
    pub fn signal(&self, signal: &str) -> Result<()> {
        let kill = format!("kill -{signal} {}", self.child.id());
        Ok(cmd!(sh(), "sh -c {kill}").quiet().run()?)
    }

    /// Waits for it to end by itself.
    pub fn wait(mut self) -> Result<ExitStatus> {
        loop {
            match self.lines.recv_timeout(TIMEOUT) {
                Ok(_) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(self.child.wait()?),
                Err(RecvTimeoutError::Timeout) => bail!("{} did not end", self.name),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

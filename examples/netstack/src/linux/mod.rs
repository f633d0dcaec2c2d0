//! The commands, and everything that needs Linux.

mod demo;
mod os;
mod stack;
mod tunnel;

use clap::{Parser, Subcommand};

/// ESP in UDP, encrypted and decrypted in softirqs.
///
/// With no command, it runs one load over loopback in five modes and compares them.
#[derive(Debug, Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(flatten)]
    compare: demo::compare::Args,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Join a TUN device to one IPsec peer. The keys are fixed: there is no key exchange
    Tunnel(tunnel::Args),
    /// Run the five modes under an interrupt storm, with one packet in ten damaged or replayed
    Soak(demo::soak::Args),
}

pub fn run() -> anyhow::Result<()> {
    let cli = Cli::parse();
    match &cli.command {
        None => demo::compare::run(&cli.compare),
        Some(Command::Tunnel(args)) => tunnel::run(args),
        Some(Command::Soak(args)) => demo::soak::run(args),
    }
}

//! What the tasks of `cargo xtask` share: commands, paths, system packages, cross targets, ports of
//! other crates and a Linux guest.
#![allow(clippy::missing_errors_doc, reason = "errors are only ever printed")]

pub mod cargo;
pub mod command;
pub mod guest;
pub mod packages;
pub mod paths;
pub mod port;
pub mod process;
pub mod target;

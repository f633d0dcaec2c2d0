//! What the tasks of `cargo xtask` share: commands, paths, system packages and cross targets.
#![allow(clippy::missing_errors_doc, reason = "errors are only ever printed")]

pub mod command;
pub mod packages;
pub mod paths;
pub mod target;

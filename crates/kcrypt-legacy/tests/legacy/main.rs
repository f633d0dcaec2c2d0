//! The helper, cryptd and the scalar fallback, through their public interface.

mod allocation;
mod cryptd;
mod helper;
mod panics;
mod registry;
mod support;

//! Scenarios that go through every algorithm. They are behind a feature, as they are slow to compile.

mod any_key;
mod authenc;
mod batches;
mod cases;
mod emulator;
mod hashes;
mod keying;
mod meter;
pub mod nmi;
mod once;
mod scattered;
mod shapes;
pub mod stack;
pub mod sweep;

use crate::pattern;

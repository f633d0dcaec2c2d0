//! x86-64.

mod control;
mod layout;
mod mxcsr;
mod state;
#[cfg(test)]
mod tests;
mod vectors;

pub use control::*;
pub use layout::{INITIAL_STATE, STATE_CAPACITY, detect, probe};
pub use state::*;
pub use vectors::{SavedVectors, VectorArea, restore_vectors, save_vectors};

//! The type parameters of [`Key`](crate::Key) and [`KeySlot`](crate::KeySlot), and the traits that
//! let code be generic over them.
//!
//! The traits are sealed. Other crates add algorithms through the [`registry`](crate::registry).

pub use crate::modes::*;

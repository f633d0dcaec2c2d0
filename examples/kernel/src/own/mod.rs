//! The machinery of a kernel that existed before kcrypt, and knows nothing of it.
//!
//! The adapter on kcrypt's model needs none of this.

pub mod levels;
pub mod vectors;

pub use levels::{hardirq, nmi, preemptible, raise_softirq};
pub use vectors::{return_to_user, switch, with_task_registers};

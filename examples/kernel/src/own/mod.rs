//! The machinery of a kernel that existed before kcrypt, and knows nothing of it.
//!
//! The `CoreContexts` adapter needs none of this.

pub mod fpu;
pub mod levels;
pub mod softirq_thread;
pub mod vectors;

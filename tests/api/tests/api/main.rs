//! Properties of the public interface that hold whichever driver runs.

mod no_allocation;
mod printing;
mod refusal;
mod rustcrypto;
mod self_test;
mod tags;

//! The FPU section, inside which vector registers may be used.
//!
//! [`with_section`] opens one and hands its closure a [`Section`] token. What happens when an
//! interrupt wants the registers meanwhile depends on the CPU's [`Policy`].

pub(crate) mod entry;
mod float;
pub(crate) mod frame;
mod policy;
mod section;
mod word_copy;

pub use entry::{EntryCost, entry_cost, in_section, simd_usable};
pub use float::with_float_section;
pub use policy::{PolicyError, policy, save_area_on_stack, set_policy};
pub use section::{Section, with_section};

pub use crate::arch::FloatInit;
pub use crate::percpu::Policy;
pub use crate::platform::refusal::SimdUnusable;

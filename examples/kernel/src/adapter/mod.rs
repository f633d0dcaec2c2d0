//! What ties kcrypt to this kernel. A Cargo feature picks one adapter; all offer the same calls.

core::cfg_select! {
    feature = "delegating" => {
        mod delegating;
        pub use {crate::own::*, delegating::init};
    }
    feature = "minimal" => {
        mod minimal;
        pub use crate::own::*;

        /// This adapter has one policy, and needs no setting up.
        pub fn init(_: kcrypt_core::fpu::Policy) {}
    }
    feature = "unprotected" => {
        mod unprotected;
        pub use {crate::own::*, unprotected::init};
    }
    _ => {
        mod model;
        pub use model::*;
    }
}

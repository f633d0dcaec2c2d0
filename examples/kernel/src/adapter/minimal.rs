//! The minimal adapter: every section saves the registers on its own stack.

use kcrypt::kcrypt_core::{bind_platform, platform::Platform};

struct Kernel;
// SAFETY: every task switch saves and restores the live vector registers.
unsafe impl Platform for Kernel {
    const PREEMPTIBLE_SECTIONS: bool = true;
}
bind_platform!(Kernel);

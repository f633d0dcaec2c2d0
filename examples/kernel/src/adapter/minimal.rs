//! The least adapter: every section saves the registers on its own stack.

struct Kernel;

// SAFETY: every task switch saves and restores the live vector registers.
unsafe impl kcrypt_core::platform::Platform for Kernel {
    const PREEMPTIBLE_SECTIONS: bool = true;
}

kcrypt_core::bind_platform!(Kernel);

//! What depends on the target, and hints to its compiler.

/// Kernels and firmware, where a request must fit in 4 KiB of stack.
pub(crate) const BARE_METAL: bool = cfg!(any(target_os = "none", target_os = "uefi"));

/// Inlines functions for speed, except on bare metal, where frames of their own keep their locals
/// off the stack on their callers' other paths.
macro_rules! inline_unless_bare_metal {
    ($($function:item)+) => {$(
        #[cfg_attr(any(target_os = "none", target_os = "uefi"), inline(never))]
        #[cfg_attr(not(any(target_os = "none", target_os = "uefi")), inline(always))]
        $function
    )+};
}

/// Inlines functions on bare metal, where each frame on the way to a driver costs its saved
/// registers and its copies of the arguments. Elsewhere the compiler decides.
macro_rules! inline_on_bare_metal {
    ($($function:item)+) => {$(
        #[cfg_attr(any(target_os = "none", target_os = "uefi"), inline(always))]
        #[cfg_attr(not(any(target_os = "none", target_os = "uefi")), inline)]
        $function
    )+};
}

pub(crate) use {inline_on_bare_metal, inline_unless_bare_metal};

/// Marks the branch that calls it as rare. `core::hint::cold_path` needs Rust 1.95.
#[cold]
#[inline(always)]
pub(crate) fn cold_path() {}

//! What depends on whether an operating system lies underneath.

cfg_select! {
    any(target_os = "none", target_os = "uefi") => {
        pub(crate) const BARE_METAL: bool = true;

        macro_rules! inline_unless_bare_metal {
            ($($function:item)+) => { $(#[inline(never)] $function)+ };
        }
    }
    _ => {
        /// Kernels and firmware, where a request must fit in 4 KiB of stack.
        pub(crate) const BARE_METAL: bool = false;

        /// Inlines functions for speed, except on bare metal, where frames of their own keep
        /// their locals off the stack on their callers' other paths.
        macro_rules! inline_unless_bare_metal {
            ($($function:item)+) => { $(#[inline(always)] $function)+ };
        }
    }
}

pub(crate) use inline_unless_bare_metal;

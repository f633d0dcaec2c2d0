//! Fetching a key into the cache ahead of its use.

const LINE: usize = 64;

/// Starts to fetch the line that `value` starts in.
#[inline(always)]
pub(crate) fn start_of<T>(value: &T) {
    line(core::ptr::from_ref(value).cast());
}

/// Starts to fetch every line of `value`.
#[inline(always)]
pub(crate) fn all_of<T>(value: &T) {
    let start = core::ptr::from_ref(value).cast::<u8>();
    for offset in (0..size_of::<T>()).step_by(LINE) {
        line(start.wrapping_add(offset));
    }
    if align_of::<T>() < LINE {
        line(start.wrapping_add(size_of::<T>().saturating_sub(1)));
    }
}

/// In assembly, since the intrinsic needs SSE, which soft-float targets lack.
#[inline(always)]
fn line(address: *const u8) {
    #[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
    // SAFETY: a prefetch changes no state and cannot fault.
    unsafe {
        core::arch::asm!("prefetcht0 [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
    #[cfg(all(target_arch = "aarch64", target_pointer_width = "64", not(miri)))]
    // SAFETY: the same.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
    _ = address;
}

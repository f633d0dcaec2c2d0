//! kcrypt's sections, over `kernel_fpu_begin`.

use kcrypt_core::adapter::{FpuAccess, FpuGuard, Hardware};
use kcrypt_core::bind_platform;
use kcrypt_core::fpu::SimdUnusable;

use crate::linux::{self, Access};

struct Linux;

// SAFETY: `kernel_fpu_begin` saves a task's registers and holds preemption off, and until its end
// `irq_fpu_usable` keeps Linux's interrupts away from them. `glue.c` lets only a caller that cannot
// be preempted save on the stack.
unsafe impl FpuGuard for Linux {
    const HARDWARE: Hardware = Hardware::NATIVE;
    type Token = ();

    fn access() -> Result<FpuAccess, SimdUnusable> {
        match linux::kcrypt_linux_fpu_access() {
            Access::Free => Ok(FpuAccess::Free),
            Access::TaskRegistersLive => Ok(FpuAccess::TaskRegistersLive),
            Access::SaveOnStack => Ok(FpuAccess::SaveOnStack),
            Access::Busy => Err(SimdUnusable::Busy),
            Access::InNmi => Err(SimdUnusable::Nmi),
        }
    }

    unsafe fn begin() {
        // SAFETY: `access` has found the FPU usable in this context.
        unsafe { linux::kcrypt_linux_fpu_begin() }
    }

    unsafe fn end((): ()) {
        // SAFETY: it pairs with a `begin`.
        unsafe { linux::kcrypt_linux_fpu_end() }
    }
}

bind_platform!(Linux: FpuGuard);

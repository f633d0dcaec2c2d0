//! The adapter for a kernel that has an FPU guard.

use core::marker::PhantomData;

use super::Hardware;
use crate::platform::kernel_guard::{FpuAccess, KernelGuard, TokenSlot};
use crate::platform::{AdapterItems, Platform, SimdUnusable};

/// A kernel that has an FPU guard of its own, such as Linux's `kernel_fpu_begin`. kcrypt asks it,
/// begins and ends, and keeps no state. What a section holds back is the guard's affair.
///
/// ```
/// use kcrypt_core::adapter::{FpuAccess, FpuGuard, Hardware};
/// use kcrypt_core::fpu::SimdUnusable;
/// # mod kernel {
/// #     pub struct SimdGuard(bool);
/// #     impl SimdGuard { pub fn take() -> Self { Self(true) } }
/// #     pub fn simd_is_free() -> bool { true }
/// # }
///
/// struct Kernel;
///
/// // SAFETY: `SimdGuard` saves the task's registers and holds off all that might use them.
/// unsafe impl FpuGuard for Kernel {
///     const HARDWARE: Hardware = Hardware::NATIVE;
///     type Token = kernel::SimdGuard;
///
///     fn access() -> Result<FpuAccess, SimdUnusable> {
///         match kernel::simd_is_free() {
///             true => Ok(FpuAccess::TaskRegistersLive),
///             false => Err(SimdUnusable::Busy),
///         }
///     }
///
///     unsafe fn begin() -> kernel::SimdGuard {
///         kernel::SimdGuard::take()
///     }
///
///     unsafe fn end(guard: kernel::SimdGuard) {
///         drop(guard);
///     }
/// }
///
/// kcrypt_core::bind_platform!(Kernel: FpuGuard);
/// ```
///
/// A token that is too large does not build:
///
/// ```compile_fail,E0080
/// # use kcrypt_core::{adapter::*, fpu::SimdUnusable};
/// # struct Kernel;
/// unsafe impl FpuGuard for Kernel {
///     type Token = [usize; 3];
/// #   const HARDWARE: Hardware = Hardware::NATIVE;
/// #   fn access() -> Result<FpuAccess, SimdUnusable> { Ok(FpuAccess::Free) }
/// #   unsafe fn begin() -> Self::Token { [0; 3] }
/// #   unsafe fn end(_: Self::Token) {}
/// }
/// # kcrypt_core::bind_platform!(Kernel: FpuGuard);
/// ```
///
/// # Safety
/// [The module's promises](super#safety), and:
/// - from `begin` to `end`, every vector and mask register that XCR0 enables is the caller's: none
///   traps, what they held is not lost, and nothing else changes them;
/// - an answer of `access` holds for its caller until the section ends, across any `end` and `begin`;
/// - `access` never allows `begin` to a caller that is itself inside the guard;
/// - if CPUs may differ in features or XCR0, each calls [`cpu::check`](crate::cpu::check) or
///   [`cpu::enable_simd`](crate::cpu::enable_simd) once it is set up, before it makes a request.
pub unsafe trait FpuGuard {
    /// How kcrypt learns what the CPUs can do.
    const HARDWARE: Hardware;

    /// What passes from [`begin`](Self::begin) to [`end`](Self::end): two words at most.
    type Token;

    /// How the caller may have the vector registers just now. It has no effect.
    ///
    /// # Errors
    /// If it may not. The cause is [`Offline`](SimdUnusable::Offline) until the FPU is set up.
    fn access() -> Result<FpuAccess, SimdUnusable>;

    /// Takes the guard. A long request ends it and takes it again after each 16 KiB.
    ///
    /// # Safety
    /// [`access`](Self::access) has allowed it.
    unsafe fn begin() -> Self::Token;

    /// Lets the guard go. At a [yield](crate::fpu::Section::yield_now), other guards that the
    /// section's holder has taken meanwhile are still in force, and should stay so.
    ///
    /// # Safety
    /// `token` is from the caller's latest [`begin`](Self::begin).
    unsafe fn end(token: Self::Token);
}

#[doc(hidden)]
#[derive(Debug)]
pub struct AsPlatform<K>(PhantomData<K>);

impl<K: FpuGuard> AsPlatform<K> {
    const GUARD: KernelGuard = {
        assert!(
            size_of::<K::Token>() <= size_of::<TokenSlot>()
                && align_of::<K::Token>() <= align_of::<TokenSlot>(),
            "an FpuGuard's token takes two words at most"
        );
        KernelGuard {
            access: K::access,
            // SAFETY: the token fits, and `KernelGuard` has the trait's contracts.
            begin: |slot| unsafe { slot.cast::<K::Token>().write(K::begin()) },
            // SAFETY: the same; `begin` has filled the slot, which is read only once.
            end: |slot| unsafe { K::end(slot.cast::<K::Token>().read()) },
        }
    };
}

// SAFETY: the guard protects its sections, and `FpuAccess::SaveOnStack` promises that the others
// are neither switched out nor trap.
unsafe impl<K: FpuGuard> Platform for AsPlatform<K> {
    const PREEMPTIBLE_SECTIONS: bool = true;
    const ADAPTER_ITEMS: AdapterItems = AdapterItems {
        kernel_guard: Some(Self::GUARD),
        ..AdapterItems::NONE
    };

    hardware_methods!(K::HARDWARE);

    fn fpu_ready() -> bool {
        K::access() != Err(SimdUnusable::Offline)
    }

    unsafe fn lift_fpu_trap() -> bool {
        false
    }

    fn task_registers_live() -> bool {
        K::access() == Ok(FpuAccess::TaskRegistersLive)
    }
}

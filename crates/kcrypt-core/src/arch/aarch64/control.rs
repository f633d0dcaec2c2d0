//! System registers: the CPU's features, the FP trap and the interrupt masks.

use core::arch::asm;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

use crate::arch::{Control, Cpuid, Features, Layout, SaveInstruction};

/// Reads a system register. Where that is not allowed it faults, which is defined.
macro_rules! read {
    ($register:literal) => {{
        let value: u64;
        // SAFETY: reading these registers has no effect.
        unsafe { asm!(concat!("mrs {}, ", $register), out(reg) value, options(nostack, preserves_flags)) };
        value
    }};
}

/// The layout's one bit: the code runs at EL1 or above, and so may look at the FP trap.
const PRIVILEGED: u8 = 1;

/// Whether that has been found so. At EL0 even asking for the level faults.
static IS_PRIVILEGED: AtomicBool = AtomicBool::new(false);

/// From the ID registers, which an OS keeps to itself or emulates.
#[allow(dead_code, reason = "only bare metal calls it")]
pub fn detect(_cpuid: impl FnOnce() -> Cpuid) -> Features {
    // An OS's stand-in is blank, or says that there are neither 4 KiB, 16 KiB nor 64 KiB pages.
    let memory_model = read!("id_aa64mmfr0_el1");
    if memory_model != 0 && memory_model >> 20 & 0xfff != 0xff0 {
        IS_PRIVILEGED.store(true, Relaxed);
    }
    let instructions = read!("id_aa64isar0_el1");
    let neon = read!("id_aa64pfr0_el1") >> 20 & 0xf != 0xf;
    let aes_level = instructions >> 4 & 0xf;
    let sha2_level = instructions >> 12 & 0xf;
    Features::from_pairs(&[
        (Features::NEON, neon),
        (Features::AES, neon && aes_level >= 1),
        (Features::PMULL, neon && aes_level >= 2),
        (Features::CRC32, instructions >> 16 & 0xf >= 1),
        (Features::SHA1, neon && instructions >> 8 & 0xf >= 1),
        (Features::SHA256, neon && sha2_level >= 1),
        (Features::SHA512, neon && sha2_level >= 2),
    ])
}

pub fn probe(
    allowed: Features,
    _cpuid: fn() -> Cpuid,
    _newest: SaveInstruction,
) -> (Features, Layout) {
    let is_privileged = IS_PRIVILEGED.load(Relaxed);
    (allowed, Layout(if is_privileged { PRIVILEGED } else { 0 }))
}

/// Only x86 has XCR0.
pub fn enabled_xcr0() -> u64 {
    0
}

/// One field both turns SIMD on and serves lazy switching, so it can change at any time.
pub const CONTROLS_ARE_ALSO_THE_TRAP: bool = true;

/// FPEN's low bit lets the kernel's own level through, and both bits let EL0 through too.
const FPEN_KERNEL: u64 = 0b01 << 20;
const FPEN_ALL: u64 = 0b11 << 20;
const TFP: u64 = 1 << 10;
const HCR_E2H: u64 = 1 << 34;

/// The register whose trap applies to the current level.
enum TrapRegister {
    /// At EL2 with E2H, this name reaches CPTR_EL2 in the same format.
    Cpacr,
    CptrEl2,
    CptrEl3,
}

#[inline]
fn trap_register() -> TrapRegister {
    match read!("currentel") >> 2 & 3 {
        3 => TrapRegister::CptrEl3,
        2 if read!("hcr_el2") & HCR_E2H == 0 => TrapRegister::CptrEl2,
        _ => TrapRegister::Cpacr,
    }
}

#[inline]
pub fn check_controls(first: Option<Layout>) -> Result<(), Control> {
    if !first.map_or_else(|| IS_PRIVILEGED.load(Relaxed), |it| it.0 & PRIVILEGED != 0) {
        return Ok(());
    }
    match trap_register() {
        TrapRegister::Cpacr if read!("cpacr_el1") & FPEN_KERNEL == 0 => Err(Control::CpacrFpen),
        TrapRegister::CptrEl2 if read!("cptr_el2") & TFP != 0 => Err(Control::CptrTfp),
        TrapRegister::CptrEl3 if read!("cptr_el3") & TFP != 0 => Err(Control::CptrTfp),
        _ => Ok(()),
    }
}

pub unsafe fn enable_simd(_cpuid: fn() -> Cpuid, _first: Option<Layout>) {
    macro_rules! change {
        ($register:literal, $change:expr) => {{
            let value: u64 = $change(read!($register));
            // SAFETY: only the FP trap changes, which the caller allows.
            unsafe { asm!(concat!("msr ", $register, ", {}"), "isb", in(reg) value, options(nostack)) }
        }};
    }
    IS_PRIVILEGED.store(true, Relaxed);
    match trap_register() {
        TrapRegister::Cpacr if read!("cpacr_el1") & FPEN_KERNEL != 0 => {}
        TrapRegister::Cpacr => change!("cpacr_el1", |old| old | FPEN_ALL),
        TrapRegister::CptrEl2 => change!("cptr_el2", |old| old & !TFP),
        TrapRegister::CptrEl3 => change!("cptr_el3", |old| old & !TFP),
    }
}

/// A trap that is on may mean that the kernel knows nothing of the registers, so only the platform
/// may lift it.
pub unsafe fn lift_fpu_trap() -> bool {
    false
}

pub unsafe fn restore_fpu_trap() {}

/// DAIF's bits for IRQ and FIQ.
const IRQ_MASKED: u64 = 1 << 7;
const FIQ_MASKED: u64 = 1 << 6;

/// Whether the platform masks interrupts with [`disable_interrupts`]. One that has its own way may
/// have no access to DAIF, or its own use for FIQs.
static MASKS_WITH_DAIF: AtomicBool = AtomicBool::new(false);

#[inline]
pub fn interrupts_enabled() -> bool {
    read!("daif") & IRQ_MASKED == 0
}

/// Masks IRQs. [`disable_fiqs`] follows, since only a scope can remember how FIQs were.
#[inline]
pub fn disable_interrupts() {
    // SAFETY: masking IRQs breaks no invariant.
    unsafe { asm!("msr daifset, #2", options(nostack, preserves_flags)) };
    // Written only once, so that the CPUs can share its cache line.
    if !MASKS_WITH_DAIF.load(Relaxed) {
        MASKS_WITH_DAIF.store(true, Relaxed);
    }
}

#[inline]
pub unsafe fn enable_interrupts() {
    // SAFETY: the caller allows it.
    unsafe { asm!("msr daifclr, #2", options(nostack, preserves_flags)) };
}

/// Widens the default interrupt mask, which is in force, to FIQs. Tells whether they were on.
#[inline]
pub fn disable_fiqs() -> bool {
    let were_on = MASKS_WITH_DAIF.load(Relaxed) && read!("daif") & FIQ_MASKED == 0;
    if were_on {
        // SAFETY: masking interrupts breaks no invariant.
        unsafe { asm!("msr daifset, #3", options(nostack, preserves_flags)) };
    }
    were_on
}

#[inline]
pub unsafe fn enable_fiqs() {
    // SAFETY: the caller allows it.
    unsafe { asm!("msr daifclr, #1", options(nostack, preserves_flags)) };
}

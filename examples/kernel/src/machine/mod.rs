//! The hardware underneath: a PC, or QEMU's `virt` board. Nothing here knows about kcrypt.
//!
//! Both folders offer the same items, and the rest of the kernel is written once over them.

pub mod console;
pub mod paging;

core::cfg_select! {
    target_arch = "x86_64" => {
        mod x86_64;
        use self::x86_64 as arch;
    }
    target_arch = "aarch64" => {
        mod aarch64;
        use self::aarch64 as arch;
    }
}

pub use arch::{cpu, power_off, registers, stacks, timers, traps};

/// The most CPUs that the kernel uses.
pub const CPUS: usize = 2;

/// Why the CPU entered the kernel.
pub enum Trap {
    Tick,
    Nmi,
    PageFault { address: usize },
    SystemCall,
    Unexpected,
}

/// Runs `f` with interrupts off, and so on one CPU unless it yields.
pub fn without_interrupts<R>(f: impl FnOnce() -> R) -> R {
    let were_on = cpu::interrupts_enabled();
    cpu::disable_interrupts();
    let result = f();
    if were_on {
        cpu::enable_interrupts();
    }
    result
}

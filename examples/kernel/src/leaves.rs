//! CPUID leaves that the kernel supplies, as a confidential guest does from its table. They are the
//! CPU's own, less what a scenario has hidden.

use kcrypt_core::adapter::Hardware;

core::cfg_select! {
    target_arch = "x86_64" => {
        use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

        use crate::cpus::PerCpu;

        pub const HARDWARE: Hardware = Hardware::NATIVE.with_cpuid_leaves(leaf);

        /// Bits of leaf 1's ECX.
        pub(crate) const AES: u32 = 1 << 25;
        pub(crate) const AVX: u32 = 1 << 28;

        static HIDDEN: PerCpu<AtomicU32> = PerCpu([const { AtomicU32::new(0) }; _]);

        pub(crate) fn hide_on_this_cpu(features: u32) {
            HIDDEN.get().store(features, SeqCst);
        }

        fn leaf(leaf: u32, subleaf: u32) -> [u32; 4] {
            let real = core::arch::x86_64::__cpuid_count(leaf, subleaf);
            let hidden = if leaf == 1 { HIDDEN.get().load(SeqCst) } else { 0 };
            [real.eax, real.ebx, real.ecx & !hidden, real.edx]
        }
    }
    _ => {
        /// Only x86 has CPUID.
        pub const HARDWARE: Hardware = Hardware::NATIVE;
    }
}

//! What an adapter says about its CPUs.

use crate::arch::{self, Cpuid, Features};
use crate::platform;

/// How kcrypt learns what the CPUs can do.
///
/// ```
/// use kcrypt_core::{adapter::Hardware, cpu::Features};
///
/// fn validated_leaf(leaf: u32, subleaf: u32) -> [u32; 4] {
///     // ... from the guest's CPUID page
/// #   [leaf, subleaf, 0, 0]
/// }
/// const CONFIDENTIAL_GUEST: Hardware = Hardware::NATIVE
///     .with_cpuid_leaves(validated_leaf)
///     .without(Features::AVX512F);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Hardware {
    leaves: Option<fn(u32, u32) -> [u32; 4]>,
    forbidden: Features,
}

impl Hardware {
    /// It asks the CPU, and drivers may use all that it has.
    pub const NATIVE: Self = Self {
        leaves: None,
        forbidden: Features::NONE,
    };

    /// It never executes `cpuid`, and takes this CPU's EAX, EBX, ECX and EDX for a leaf and a
    /// subleaf from `leaves`. Only x86-64 calls that.
    #[must_use]
    pub const fn with_cpuid_leaves(mut self, leaves: fn(u32, u32) -> [u32; 4]) -> Self {
        self.leaves = Some(leaves);
        self
    }

    /// Drivers do not use `features`.
    #[must_use]
    pub const fn without(mut self, features: Features) -> Self {
        self.forbidden = self.forbidden.union(features);
        self
    }

    pub(super) fn features(self) -> Features {
        platform::os::detect().difference(self.forbidden)
    }

    pub(super) fn cpuid(self) -> Cpuid {
        match self.leaves {
            Some(leaves) => Cpuid::from_leaves(leaves, arch::enabled_xcr0()),
            None => Cpuid::native(),
        }
    }
}

/// The methods of `Platform` that an adapter's `Hardware` answers.
macro_rules! hardware_methods {
    ($hardware:expr) => {
        fn features() -> $crate::arch::Features {
            $hardware.features()
        }

        fn cpuid() -> $crate::arch::Cpuid {
            $hardware.cpuid()
        }
    };
}

//! The permitted features and the way to save registers, cached in one word so that the two
//! always agree.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::HOSTED;
use crate::{
    arch::{self, Features},
    platform,
};

const LAYOUT_SHIFT: u32 = 24;
const KNOWN: u32 = 1 << 23;

static CACHE: AtomicU32 = AtomicU32::new(0);

#[derive(Clone, Copy)]
pub(crate) struct CpuInfo(u32);

impl CpuInfo {
    #[inline]
    pub fn get() -> Self {
        match CACHE.load(Relaxed) {
            0 => Self::first_use(),
            bits => Self(bits),
        }
    }

    /// Looks at the CPU again, and keeps the answer.
    pub fn refresh() -> Self {
        let info = Self::probe();
        CACHE.store(info.0, Relaxed);
        info
    }

    /// An answer from before the FPU was set up would lack AVX for ever, so it is not kept.
    #[cold]
    fn first_use() -> Self {
        let settled = HOSTED || (platform::cpu().is_none() && platform::fpu_ready());
        if settled {
            Self::refresh()
        } else {
            Self::probe()
        }
    }

    fn probe() -> Self {
        let (features, layout) = arch::probe(
            platform::features(),
            platform::cpuid,
            platform::save_instruction(),
        );
        Self(features.to_bits() | KNOWN | u32::from(layout.0) << LAYOUT_SHIFT)
    }

    #[inline]
    pub fn features(self) -> Features {
        Features::from_bits(self.0 & (KNOWN - 1))
    }
}

/// How this machine's registers are saved.
#[inline]
pub fn layout() -> arch::Layout {
    arch::Layout((CpuInfo::get().0 >> LAYOUT_SHIFT) as u8)
}

//! The permitted features and the way to save registers, cached in one word so that the two
//! always agree.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Features;
use crate::{arch, platform::host};

const LAYOUT_SHIFT: u32 = 24;
const KNOWN: u32 = 1 << 23;

static CACHE: AtomicU32 = AtomicU32::new(0);

#[derive(Clone, Copy)]
pub(crate) struct Profile(u32);

impl Profile {
    #[inline]
    pub fn get() -> Self {
        match CACHE.load(Relaxed) {
            0 => Self::first_use(),
            bits => Self(bits),
        }
    }

    /// Looks at the CPU again, and keeps the answer.
    pub fn refresh() -> Self {
        let profile = Self::probe();
        CACHE.store(profile.0, Relaxed);
        profile
    }

    /// An answer from before the FPU was set up would lack AVX for ever, so it is not kept.
    #[cold]
    fn first_use() -> Self {
        let settled = crate::HOSTED || (host::cpu().is_none() && host::fpu_ready());
        if settled {
            Self::refresh()
        } else {
            Self::probe()
        }
    }

    fn probe() -> Self {
        let (features, layout) = arch::probe(host::features());
        Self(features.to_bits() | KNOWN | u32::from(layout.0) << LAYOUT_SHIFT)
    }

    #[inline]
    pub fn features(self) -> Features {
        Features::from_bits(self.0 & (KNOWN - 1))
    }

    #[inline]
    pub fn layout(self) -> arch::Layout {
        arch::Layout((self.0 >> LAYOUT_SHIFT) as u8)
    }
}

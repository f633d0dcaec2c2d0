//! The features that drivers may use and the way to save registers, cached in one word so that
//! the two always agree.

use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use super::HOSTED;
use crate::arch::{self, Features, Layout};
use crate::platform;

/// The layout takes the low byte. Then comes this bit, and then the features.
const VALID: usize = 1 << u8::BITS;
const FEATURES_SHIFT: u32 = {
    assert!(
        Features::SPARE_BITS > u8::BITS,
        "the features no longer fit the cached word"
    );
    u8::BITS + 1
};

/// Only 64-bit targets report features, so a narrower word loses nothing.
static CACHE: AtomicUsize = AtomicUsize::new(0);

/// The features that the platform allows, and whose registers the layout covers.
#[inline]
pub fn usable_features() -> Features {
    Features::from_bits((cached() >> FEATURES_SHIFT) as u64)
}

/// How this machine's registers are saved.
#[inline]
pub fn layout() -> Layout {
    Layout(cached() as u8)
}

/// Looks at the CPU again, and keeps the answer.
pub fn refresh_cpu_info() {
    CACHE.store(probe(), Relaxed);
}

#[inline]
fn cached() -> usize {
    match CACHE.load(Relaxed) {
        0 => first_use(),
        word => word,
    }
}

/// An answer from before the FPU was set up would lack AVX for ever, so it is not kept.
#[cold]
#[inline(never)]
fn first_use() -> usize {
    let fpu_is_set_up = HOSTED || (platform::cpu().is_none() && platform::fpu_ready());
    let word = probe();
    if fpu_is_set_up {
        CACHE.store(word, Relaxed);
    }
    word
}

fn probe() -> usize {
    let (features, layout) = arch::probe(
        platform::features(),
        platform::cpuid,
        platform::save_instruction(),
    );
    (features.to_bits() << FEATURES_SHIFT) as usize | VALID | usize::from(layout.0)
}

//! The features that drivers may use and the way to save registers, cached in one word so that
//! the two always agree. The first CPU that is set up decides them for all.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicUsize};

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

/// Whether a CPU has been found to lack some of the cached features, and nothing else keeps it from
/// using them.
static CPUS_DIFFER: AtomicBool = AtomicBool::new(false);

/// The features that the platform allows, and whose registers the layout covers.
#[inline]
pub fn usable_features() -> Features {
    features_in(cached())
}

/// How this machine's registers are saved.
#[inline]
pub fn layout() -> Layout {
    Layout(cached() as u8)
}

/// The first CPU's layout, if there is one yet.
#[inline]
pub fn first_layout() -> Option<Layout> {
    match CACHE.load(Relaxed) {
        0 => None,
        word => Some(Layout(word as u8)),
    }
}

/// That, or else this CPU's, which does not become the first.
#[inline]
pub fn layout_without_keeping() -> Layout {
    first_layout().unwrap_or_else(|| Layout(probe() as u8))
}

/// Makes this CPU the first if there is none, or if it `may_replace` that one and has all of its
/// features, on which keys may rely.
pub fn keep(may_replace: bool) {
    let (seen, here) = (CACHE.load(Relaxed), probe());
    if seen == 0 || (may_replace && features_in(here).contains(features_in(seen))) {
        arch::update_atomically(&CACHE, |word| if word == seen { here } else { word });
    }
}

/// Those of the first CPU's features that this one lacks. It asks the CPU, which is slow.
pub fn missing_features() -> Features {
    const USED_OUTSIDE_SECTIONS: Features = Features::SSE4_2.union(Features::CRC32);
    let missing = features_in(CACHE.load(Relaxed)).difference(features_in(probe()));
    if !missing.intersection(USED_OUTSIDE_SECTIONS).is_empty() {
        CPUS_DIFFER.store(true, Relaxed);
    }
    missing
}

/// If this CPU lacks any, has every CPU without state ask before each section, since none can be
/// told from another.
pub fn note_missing_features() {
    if !missing_features().is_empty() {
        CPUS_DIFFER.store(true, Relaxed);
    }
}

/// It fills the cache if it can, so that later checks are against the layout that will be used.
#[inline]
pub fn is_known_to_lack_features() -> bool {
    cached();
    cpus_differ() && !missing_features().is_empty()
}

#[inline]
pub fn cpus_differ() -> bool {
    !HOSTED && CPUS_DIFFER.load(Relaxed)
}

#[inline]
fn features_in(word: usize) -> Features {
    Features::from_bits((word >> FEATURES_SHIFT) as u64)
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
    if HOSTED {
        keep(false);
    } else if platform::cpu().is_none() && platform::fpu_ready() {
        keep(false);
        // Another CPU may have been quicker.
        note_missing_features();
    } else {
        return probe();
    }
    CACHE.load(Relaxed)
}

#[inline(never)]
fn probe() -> usize {
    let (features, layout) = arch::probe(
        platform::features(),
        platform::cpuid,
        platform::save_instruction(),
    );
    (features.to_bits() << FEATURES_SHIFT) as usize | VALID | usize::from(layout.0)
}

//! The features that drivers may use and the way to save registers, cached in one word so that
//! the two always agree. The first CPU that is set up decides them for all.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicUsize};

use super::HOSTED;
use crate::arch::{self, Control, Features, Layout};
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

/// Whether a CPU has been found that cannot match the first, and that nothing else holds back.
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

/// Whether this CPU would save its registers just as the first does. It asks the CPU.
pub fn has_first_layout() -> bool {
    first_layout().is_none_or(|first| first.0 == probe() as u8)
}

/// Makes this CPU the first if there is none, or if it `may_replace` that one and has all of its
/// features, on which keys may rely.
pub fn keep(may_replace: bool) {
    let (seen, here) = (CACHE.load(Relaxed), probe());
    if seen == 0 || (may_replace && lacking(here, seen).is_empty()) {
        arch::update_atomically(&CACHE, |word| if word == seen { here } else { word });
    }
}

/// Those of the first CPU's features that this one lacks. It asks the CPU, which is slow.
pub fn missing_features() -> Features {
    const USED_OUTSIDE_SECTIONS: Features = Features::SSE4_2.union(Features::CRC32);
    let missing = lacking(probe(), CACHE.load(Relaxed));
    if !missing.intersection(USED_OUTSIDE_SECTIONS).is_empty() {
        CPUS_DIFFER.store(true, Relaxed);
    }
    missing
}

fn lacking(here: usize, first: usize) -> Features {
    const HINTS: Features = Features::PREFER_YMM
        .union(Features::PREFER_FOLDING)
        .union(Features::PREFER_SCALAR);
    features_in(first).difference(features_in(here).union(HINTS))
}

#[cold]
fn is_unlike_first() -> bool {
    let controls = arch::check_controls(first_layout());
    !missing_features().is_empty() || matches!(controls, Err(Control::Cr4Osxsave | Control::Xcr0))
}

/// If this CPU cannot match the first, has every CPU without state ask before each section, since
/// none can be told from another.
pub fn note_if_unlike_first() {
    if is_unlike_first() {
        CPUS_DIFFER.store(true, Relaxed);
    }
}

/// It fills the cache if it can, so that later checks are against the layout that will be used.
#[inline]
pub fn is_known_to_be_unlike_first() -> bool {
    cached();
    cpus_differ() && is_unlike_first()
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
    let here = probe();
    let fpu_is_set_up = HOSTED || (platform::cpu().is_none() && platform::fpu_ready());
    if !fpu_is_set_up {
        return here;
    }
    let seen = arch::update_atomically(&CACHE, |word| if word == 0 { here } else { word });
    // Another CPU may have been quicker.
    if !HOSTED && seen != 0 {
        note_if_unlike_first();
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

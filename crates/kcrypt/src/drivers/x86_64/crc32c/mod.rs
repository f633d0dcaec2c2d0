//! CRC32C with the crc32 instruction, alone or beside VPCLMULQDQ. See docs/crc32c.md.

use core::arch::asm;
use core::mem::offset_of;

use kcrypt_core::cpu::{self, Features};
use kcrypt_core::fpu::EntryCost;

use crate::budget::SimdToken;
use crate::drivers::asm::assembly;
use crate::drivers::crc32c::{Crc32cDriver, shift_factor, update_in_streams};
use crate::drivers::tiers::crc32c::{Avx2, Avx512, Sse42};

impl Crc32cDriver for Sse42 {
    #[inline]
    fn update(&self, state: u32, data: &[u8]) -> u32 {
        // SAFETY: the tier proves it.
        unsafe { update_scalar(state, data) }
    }
}

/// # Safety
/// The CPU has SSE4.2.
unsafe fn update_scalar(state: u32, data: &[u8]) -> u32 {
    update_in_streams(state, data, |mut state, word| {
        // SAFETY: the caller vouches for the instruction, and no memory is touched.
        unsafe {
            asm!(
                "crc32 {state:r}, {word}",
                state = inout(reg) state,
                word = in(reg) word,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        state
    })
}

/// The factors of a lane's two halves, for each distance that the assembly folds over.
#[repr(C, align(64))]
struct Powers {
    last_lane: [[u64; 2]; 4],
    one_unit: [u64; 2],
    two_units: [u64; 2],
    four_units: [u64; 2],
    one_vector: [u64; 2],
}

impl Powers {
    const fn new(unit: usize) -> Self {
        Self {
            last_lane: [
                Self::over(48),
                Self::over(32),
                Self::over(16),
                Self::over(0),
            ],
            one_unit: Self::over(unit),
            two_units: Self::over(2 * unit),
            four_units: Self::over(4 * unit),
            one_vector: Self::over(unit / 2),
        }
    }

    const fn over(bytes: usize) -> [u64; 2] {
        [shift_factor(bytes + 8) as u64, shift_factor(bytes) as u64]
    }
}

/// The bytes from which long units repay their second call.
const LONG: usize = 2048;

/// How many bytes go before the first unit.
///
/// Loads that straddle cache lines halve the speed, so long data starts its units on a line. Short
/// data gains more by putting all its odd bytes first, where later units need not wait for them.
#[inline]
fn head_len(data: &[u8], unit: usize) -> usize {
    if data.len() >= 1024 {
        data.as_ptr().addr().wrapping_neg() % 64
    } else {
        data.len() % unit
    }
}

/// Declares a function on the units that `POWERS` is for.
macro_rules! fold_function {
    ($name:ident = $asm_tier:literal, $body:literal, unit: $unit:literal) => {
        assembly! {
            /// # Safety
            /// The CPU has the tier's features, a section is open, and `data` is readable
            /// for `len` bytes, a non-zero number of this function's units.
            pub(super) unsafe fn $name(state: u32, data: *const u8, len: usize) -> u32;
            tier = $asm_tier,
            body = $body,
            files = ["fold.s"],
            unit = const $unit,
            powers = sym POWERS,
            last_lane = const offset_of!(Powers, last_lane),
            one_unit = const offset_of!(Powers, one_unit),
            two_units = const offset_of!(Powers, two_units),
            four_units = const offset_of!(Powers, four_units),
            one_vector = const offset_of!(Powers, one_vector),
        }
    };
}

macro_rules! folding {
    (
        $module:ident, $driver:ident, $asm_tier:literal,
        unit: $unit:literal, moves: $moves:literal, full_save: $full_save:literal
        $(, long_units: $fold_mostly:ident)?
    ) => {
        mod $module {
            use super::*;

            static POWERS: Powers = Powers::new($unit);
            fold_function!(fold = $asm_tier, "crc_update", unit: $unit);
            $(fold_function!($fold_mostly = $asm_tier, "crc_update_mostly_folding", unit: $unit);)?
        }

        impl Crc32cDriver for $driver {
            #[inline]
            fn update(&self, state: u32, data: &[u8]) -> u32 {
                // SAFETY: the tier has SSE4.2.
                unsafe { update_scalar(state, data) }
            }

            #[inline]
            fn break_even(&self, cost: EntryCost) -> usize {
                match cost {
                    EntryCost::Free => 192,
                    EntryCost::Moves => $moves,
                    EntryCost::FullSave => $full_save,
                    _ => usize::MAX,
                }
            }

            fn update_wide(&self, _: SimdToken<'_>, mut state: u32, data: &[u8]) -> u32 {
                let (head, rest) = data.split_at(head_len(data, $unit));
                if !head.is_empty() {
                    state = self.update(state, head);
                }
                $(let rest = if rest.len() >= LONG && cpu::features().contains(Features::PREFER_FOLDING) {
                    let (units, rest) = rest.split_at(rest.len() - rest.len() % (2 * $unit));
                    // SAFETY: as below, and a long unit is as long as two.
                    state = unsafe { $module::$fold_mostly(state, units.as_ptr(), units.len()) };
                    rest
                } else {
                    rest
                };)?
                let (units, tail) = rest.split_at(rest.len() - rest.len() % $unit);
                if !units.is_empty() {
                    // SAFETY: the tier proves the features, the token the section, and
                    // `units` is a slice of whole units.
                    state = unsafe { $module::fold(state, units.as_ptr(), units.len()) };
                }
                if !tail.is_empty() {
                    state = self.update(state, tail);
                }
                state
            }
        }
    };
}

folding!(avx2, Avx2, "width=32, encoding=vex", unit: 64, moves: 384, full_save: 7168);
folding!(avx512, Avx512, "width=64, encoding=evex, ternary=1", unit: 128, moves: 2048, full_save: 6144, long_units: fold_mostly);

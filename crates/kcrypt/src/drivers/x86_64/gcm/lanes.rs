//! Short GCM messages side by side.

use core::mem::offset_of;

use super::super::polyval::{FIELD, Field};
use super::vaes_avx512::Key;
use crate::budget::SimdToken;
use crate::drivers::asm::{RoundKeys, assembly};
use crate::drivers::{Block, Direction, GCM_LANES, GcmDriver, ShortMessage, ShortMessages};

/// What turns the count 1 into each of 2 to 5.
#[repr(C, align(64))]
struct Counts([u128; 4]);

static COUNTS: Counts = Counts([3 << 120, 2 << 120, 5 << 120, 4 << 120]);

macro_rules! functions {
    ($($name:ident = $body:literal;)+) => {$(
        assembly! {
            /// # Safety
            /// The CPU has the tier, a section is open, and the jobs are as the assembly says.
            unsafe fn $name(key: *const u8, jobs: *const ShortMessage, count: usize, tags: &mut [Block; GCM_LANES]);
            tier = "width=64, encoding=evex, ternary=1, masks=1",
            body = $body,
            files = ["../partial.s", "../polyval/field.s", "../aes/key_sizes.s", "lanes.s"],
            field = sym FIELD,
            reverse = const offset_of!(Field, reverse),
            modulus = const offset_of!(Field, modulus),
            counts = sym COUNTS,
            aes = const offset_of!(Key, aes),
            rounds = const RoundKeys::ROUNDS,
            powers = const offset_of!(Key, powers),
            job = const size_of::<ShortMessage>(),
            key = const offset_of!(ShortMessage, key),
            first_counter = const offset_of!(ShortMessage, first_counter),
            aad = const offset_of!(ShortMessage, aad),
            aad_len = const offset_of!(ShortMessage, aad_len),
            src = const offset_of!(ShortMessage, src),
            dst = const offset_of!(ShortMessage, dst),
            len = const offset_of!(ShortMessage, len),
        }
    )+};
}

functions! {
    seal_under_one_key = "lanes one_key=1, encrypt=1";
    open_under_one_key = "lanes one_key=1, encrypt=0";
    seal_under_own_keys = "lanes one_key=0, encrypt=1";
    open_under_own_keys = "lanes one_key=0, encrypt=0";
}

#[inline(always)]
pub(super) fn run(
    key: &Key,
    _: SimdToken<'_>,
    direction: Direction,
    messages: ShortMessages<'_>,
    tags: &mut [Block; GCM_LANES],
) {
    let (count, has_one_key) = (messages.len(), messages.has_one_key());
    let jobs = messages.for_driver(key.lane_key(), GCM_LANES);
    let Some(first) = jobs.first() else { return };
    let (key, jobs) = (first.key, jobs.as_ptr());
    // SAFETY: the driver's key proves the CPU, and the token the section. The list has checked its
    // keys and lengths, and borrows its buffers.
    unsafe {
        match (has_one_key, direction) {
            (true, Direction::Encrypt) => seal_under_one_key(key, jobs, count, tags),
            (true, Direction::Decrypt) => open_under_one_key(key, jobs, count, tags),
            (false, Direction::Encrypt) => seal_under_own_keys(key, jobs, count, tags),
            (false, Direction::Decrypt) => open_under_own_keys(key, jobs, count, tags),
        }
    }
}

macro_rules! methods {
    ($tier:ident) => {
        #[inline(always)]
        fn lane_key(&self) -> Option<$crate::drivers::LaneKey<'_, GcmKey>> {
            // SAFETY: it is the key that the lanes read.
            Some(unsafe { $crate::drivers::LaneKey::new(self, $tier::PRIORITY, self.aes.rounds()) })
        }

        #[inline(always)]
        fn run_short(
            &self,
            simd: SimdToken<'_>,
            direction: Direction,
            messages: $crate::drivers::ShortMessages<'_>,
            tags: &mut [Block; $crate::drivers::GCM_LANES],
        ) {
            lanes::run(self, simd, direction, messages, tags);
        }
    };
}
pub(super) use methods;

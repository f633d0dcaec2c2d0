//! What masks and 32 registers add to GCM: batches of short packets go four at a time, and a text
//! in segments needs no copy.

use core::mem::offset_of;

use super::super::polyval::{FIELD, Field};
use super::vaes_avx512::Key;
use super::{CONSTANTS, Constants, Form};
use crate::budget::SimdToken;
use crate::buffers::{Buffers, InOut};
use crate::drivers::asm::{RoundKeys, assembly};
use crate::drivers::{BLOCK, Block, Direction, GcmState, Job};

/// Longer texts keep the execution units about as busy on their own.
pub(super) const LONGEST_BATCHED: usize = 64;

const PAGE: usize = 4096;

/// The big-endian end of each lane's counter block.
#[repr(C, align(64))]
struct Counts {
    from_two: [u128; 4],
    one: [u128; 4],
    /// Selects the rest of the block.
    nonce_bytes: [u128; 4],
}

static COUNTS: Counts = Counts {
    from_two: [2 << 120, 3 << 120, 4 << 120, 5 << 120],
    one: [1 << 120; 4],
    nonce_bytes: [u128::MAX >> 32; 4],
};

// The assembly reads a job's AAD, and a segment, as an address and then a length.
const _: () = {
    let slice: *const [u8] = core::ptr::slice_from_raw_parts(core::ptr::null(), 1);
    // SAFETY: `transmute` checks the size, and neither word points into an allocation.
    let [address, len]: [usize; 2] = unsafe { core::mem::transmute(slice) };
    assert!(address == 0 && len == 1);
};

macro_rules! four_function {
    ($name:ident = $body:literal) => {
        assembly! {
            /// # Safety
            /// A section is open, and each job [`fits`].
            unsafe fn $name(key: &Key, jobs: &mut [Job<'_>; 4]);
            tier = "width=64, encoding=evex, ternary=1, masks=1",
            body = $body,
            files = ["../partial.s", "../polyval/field.s", "batch.s"],
            field = sym FIELD,
            reverse = const offset_of!(Field, reverse),
            modulus = const offset_of!(Field, modulus),
            counts = sym COUNTS,
            from_two = const offset_of!(Counts, from_two),
            one = const offset_of!(Counts, one),
            nonce_bytes = const offset_of!(Counts, nonce_bytes),
            aes = const offset_of!(Key, aes),
            rounds = const RoundKeys::ROUNDS,
            powers = const offset_of!(Key, powers),
            job = const size_of::<Job<'_>>(),
            nonce = const offset_of!(Job<'_>, nonce),
            aad = const offset_of!(Job<'_>, aad),
            aad_len = const offset_of!(Job<'_>, aad) + size_of::<usize>(),
            src = const offset_of!(Job<'_>, text) + InOut::SRC,
            dst = const offset_of!(Job<'_>, text) + InOut::DST,
            len = const offset_of!(Job<'_>, text) + InOut::LEN,
            tag = const offset_of!(Job<'_>, tag),
        }
    };
}

four_function!(seal_four = "batch encrypt=1");
four_function!(open_four = "batch encrypt=0");

#[inline]
fn fits(job: &Job<'_>) -> bool {
    let (text, aad) = (&job.text, job.aad);
    // The batch's masked accesses would be slow at an absent page: see `partial.s`.
    let to_page_end = |start: *const u8| !start.addr() % PAGE;
    let least = to_page_end(text.src()).min(to_page_end(text.dst()));
    (1..=LONGEST_BATCHED).contains(&text.len())
        && aad.len() <= BLOCK
        && least.min(to_page_end(aad.as_ptr())) >= LONGEST_BATCHED - 1
}

pub(super) fn batch(key: &Key, simd: SimdToken<'_>, direction: Direction, jobs: &mut [Job<'_>]) {
    for jobs in jobs.chunks_mut(4) {
        if let Some(four) = jobs.as_mut_array()
            && four.iter().all(fits)
        {
            // SAFETY: the key proves the CPU, the token the section, and `fits` the lengths.
            unsafe {
                match direction {
                    Direction::Encrypt => seal_four(key, four),
                    Direction::Decrypt => open_four(key, four),
                }
            }
        } else {
            for job in jobs {
                job.run(key, simd, direction);
            }
        }
    }
}

gcm_function! {
    fn crypt_segments(
        key: &Key, nonce: &[u8; 12], aad: *const u8, form: Form, text: &Buffers<'_>, tag: &mut Block,
    ) = "width=64, encoding=evex, ternary=1, masks=1", "crypt segments=1";
    text = Buffers, files = ["segments.s"],
    run = const Buffers::RUN,
    next_segment = const Buffers::NEXT_SEGMENT,
}

#[inline]
pub(super) fn scattered(
    key: &Key,
    _: SimdToken<'_>,
    direction: Direction,
    nonce: &[u8; 12],
    aad: &[u8],
    text: &mut Buffers<'_>,
    tag: &mut Block,
) {
    let form = Form::message(direction, aad, text.len());
    // SAFETY: the key proves the CPU, and the token the section. The segments hold `len` bytes.
    unsafe { crypt_segments(key, nonce, aad.as_ptr(), form, text, tag) }
}

macro_rules! one_shot_methods {
    () => {
        #[inline]
        fn longest_batched(&self) -> usize {
            avx512::LONGEST_BATCHED
        }

        #[inline]
        fn batch(&self, simd: SimdToken<'_>, direction: Direction, jobs: &mut [Job<'_>]) {
            avx512::batch(self, simd, direction, jobs);
        }

        #[inline]
        fn longest_scattered(&self, _: bool) -> usize {
            usize::MAX
        }

        #[inline]
        fn scattered(
            &self,
            simd: SimdToken<'_>,
            direction: Direction,
            nonce: &[u8; 12],
            aad: &[u8],
            text: &mut Buffers<'_>,
            tag: &mut Block,
        ) {
            avx512::scattered(self, simd, direction, nonce, aad, text, tag);
        }
    };
}
pub(super) use one_shot_methods;

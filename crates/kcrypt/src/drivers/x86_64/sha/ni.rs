//! SHA-1 and SHA-256 on SHA-NI.

use core::mem::offset_of;

use crate::drivers::Stream;
use crate::drivers::asm::assembly;
use crate::drivers::sha_constants::{Aligned, SHA1_ROUNDS, SHA256_ROUNDS};

/// The operands of `pshufb` between memory and the instructions' order of bytes.
#[repr(C)]
struct Shuffles {
    message_order: [u8; 16],
    /// The same in both directions.
    state_order: [u8; 16],
    digest_order: [u8; 16],
    /// A load that starts some bytes before the mark has it at that place, and one that starts 16
    /// bytes earlier still is the mask of those bytes.
    before_mark: [[u8; 16]; 2],
    end_mark: [[u8; 16]; 2],
}

impl Shuffles {
    /// Each shuffle flips some bits of a byte's index.
    const fn flipping(message: u8, state: u8) -> Aligned<Self> {
        Aligned(Self {
            message_order: super::flipping(message),
            state_order: super::flipping(state),
            digest_order: super::flipping(state | 3),
            before_mark: [[0xff; 16], [0; 16]],
            end_mark: [0x80u128.to_le_bytes(), [0; 16]],
        })
    }
}

static SHA1_SHUFFLES: Aligned<Shuffles> = Shuffles::flipping(15, 12);
static SHA256_SHUFFLES: Aligned<Shuffles> = Shuffles::flipping(3, 4);

macro_rules! functions {
    ($one:ident, $two:ident, $file:literal, $shuffles:ident, $constants:ident) => {
        functions! {
            /// `state` and `out` have 32 bytes and may be the same, and `data` has `len`. `outer` is
            /// null, or has 32 bytes, and then `digest_len` is 17 to 32.
            $one(state: *const u8, data: *const u8, len: usize, out: *mut u8, total: u64, outer: *const u8, digest_len: u32),
            "one_stream", ["../partial.s", $file, "ni.s"], $shuffles, $constants
        }
        functions! {
            /// There are two different streams, with whole blocks from `start` to a later `end`.
            $two(streams: *const Stream, start: usize, end: usize),
            "two_streams", [$file, "ni.s"], $shuffles, $constants
        }
    };
    ($(#[$doc:meta])* $name:ident $arguments:tt, $body:literal, $files:tt, $shuffles:ident, $constants:ident) => {
        assembly! {
            /// # Safety
            /// The CPU has SHA-NI and SSE4.1, and a section is open.
            $(#[$doc])*
            pub(super) unsafe fn $name $arguments;
            tier = "width=16, encoding=sse",
            body = $body,
            files = $files,
            shuffles = sym $shuffles,
            constants = sym $constants,
            message_order = const offset_of!(Shuffles, message_order),
            state_order = const offset_of!(Shuffles, state_order),
            digest_order = const offset_of!(Shuffles, digest_order),
            end_mark = const offset_of!(Shuffles, end_mark),
        }
    };
}

functions!(sha1, sha1_pair, "ni_sha1.s", SHA1_SHUFFLES, SHA1_ROUNDS);
functions!(
    sha256,
    sha256_pair,
    "ni_sha256.s",
    SHA256_SHUFFLES,
    SHA256_ROUNDS
);

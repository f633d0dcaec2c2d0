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
    /// A load that starts up to 15 bytes before the mark has it at that place.
    before_mark: [u8; 16],
    end_mark: [u8; 16],
}

impl Shuffles {
    /// Each shuffle flips some bits of a byte's index.
    const fn flipping(message: u8, state: u8) -> Aligned<Self> {
        Aligned(Self {
            message_order: super::flipping(message),
            state_order: super::flipping(state),
            digest_order: super::flipping(state | 3),
            before_mark: [0; 16],
            end_mark: 0x80u128.to_le_bytes(),
        })
    }
}

static SHA1_SHUFFLES: Aligned<Shuffles> = Shuffles::flipping(15, 12);
static SHA256_SHUFFLES: Aligned<Shuffles> = Shuffles::flipping(3, 4);

macro_rules! functions {
    ($one:ident, $two:ident, $file:literal, $shuffles:ident, $constants:ident) => {
        functions! {
            /// `state` and `out` have 32 bytes and may be the same, and `data` has `len`.
            $one(state: *const u8, data: *const u8, len: usize, out: *mut u8, total: u64, ends: u32),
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

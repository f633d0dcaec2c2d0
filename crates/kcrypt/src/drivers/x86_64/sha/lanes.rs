//! SHA-1 and SHA-2 with a stream in each word of a vector.

use crate::drivers::Stream;
use crate::drivers::asm::assembly;
use crate::drivers::sha_constants::{SHA1_ROUNDS, SHA256_ROUNDS, SHA512_ROUNDS};

static SWAP_32: [u8; 16] = super::flipping(3);
/// For 64-bit words there follows a rotation by one byte, as wide as a ymm register.
static SWAP_64: [[u8; 16]; 3] = {
    let rotation = [1, 2, 3, 4, 5, 6, 7, 0, 9, 10, 11, 12, 13, 14, 15, 8];
    [super::flipping(7), rotation, rotation]
};

macro_rules! functions {
    ($file:literal, word: $word:literal, $swap:ident, $constants:ident; $($name:ident: $tier:literal;)+) => {$(
        assembly! {
            /// # Safety
            /// The CPU has the tier's features, and a section is open. There is a stream for each
            /// lane, with whole blocks from `start` to a later `end`.
            pub(super) unsafe fn $name(streams: *const Stream, start: usize, end: usize);
            tier = $tier,
            body = "lanes",
            files = ["lanes.s", $file],
            word = const $word,
            shuffles = sym $swap,
            constants = sym $constants,
        }
    )+};
}

functions! {
    "lanes_sha1.s", word: 4, SWAP_32, SHA1_ROUNDS;
    sha1_avx512: "width=64, encoding=evex, ternary=1";
    sha1_avx2: "width=32, encoding=vex";
}

functions! {
    "lanes_sha2.s", word: 4, SWAP_32, SHA256_ROUNDS;
    sha256_avx512: "width=64, encoding=evex, ternary=1";
    sha256_avx512vl: "width=32, encoding=evex, ternary=1";
    sha256_avx2: "width=32, encoding=vex";
}

functions! {
    "lanes_sha2.s", word: 8, SWAP_64, SHA512_ROUNDS;
    sha512_avx512: "width=64, encoding=evex, ternary=1";
    sha512_avx512vl: "width=32, encoding=evex, ternary=1";
    sha512_avx2: "width=32, encoding=vex";
}

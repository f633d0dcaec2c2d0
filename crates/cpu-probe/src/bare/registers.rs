//! Planting and reading the vector registers.

use core::arch::asm;

pub type Vectors = [[u8; 16]; 32];

/// No two are alike, and none is zero.
pub static CANARIES: Vectors = {
    let mut vectors = [[0; 16]; 32];
    let mut number = 0;
    while number < vectors.len() {
        vectors[number] = (u128::MAX / 251 * (number as u128 + 1)).to_le_bytes();
        number += 1;
    }
    vectors
};

macro_rules! move_all {
    ($instruction:literal, $vectors:expr) => {
        asm!(
            ".arch_extension simd",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            concat!($instruction, " q\\n, [{0}, #16 * \\n]"),
            ".endr",
            in(reg) $vectors,
            options(nostack, preserves_flags),
        )
    };
}

/// What the registers hold after `call`, if they held the canaries before it.
pub fn left_by(call: &mut dyn FnMut()) -> Vectors {
    let mut left = [[0; 16]; 32];
    // SAFETY: this reads the canaries, and a soft-float compiler keeps nothing in the registers.
    unsafe { move_all!("ldr", &CANARIES) };
    call();
    // SAFETY: this writes exactly `left`.
    unsafe { move_all!("str", &mut left) };
    left
}

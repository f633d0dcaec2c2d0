//! What the assembly reads from memory.

use crate::drivers::{Block, SIGMA};

/// Rows of a block, as many as fill the widest vector.
type Rows = [[u32; 4]; 4];

/// The whole vectors come first, so that they are aligned.
#[repr(C, align(64))]
pub(super) struct Constants {
    /// Added to the last row, gives each lane its own block.
    pub(super) lane_numbers: Rows,
    /// Added to the last row, steps from one set to the next: an entry for each width.
    pub(super) set_steps: [Rows; 3],
    /// Which of eight Poly1305 blocks each IFMA lane gets.
    pub(super) lane_blocks: [u64; 8],
    /// The byte shuffles that rotate each word left.
    pub(super) rotate_16: [Block; 2],
    pub(super) rotate_8: [Block; 2],
    pub(super) sigma: Block,
    pub(super) mask_44: u64,
    pub(super) mask_42: u64,
    /// 2^128, in the top limb.
    pub(super) block_bit: u64,
    /// 2^130, 2^132 and 2^140 modulo 2^130 - 5.
    pub(super) five: u64,
    pub(super) twenty: u64,
    pub(super) top_weight: u64,
    pub(super) block_len: u64,
    /// The bits that each half of r keeps.
    pub(super) clamp: [u64; 2],
}

pub(super) static CONSTANTS: Constants = Constants {
    lane_numbers: [counter(0), counter(1), counter(2), counter(3)],
    set_steps: [[counter(1); 4], [counter(2); 4], [counter(4); 4]],
    lane_blocks: [0, 4, 1, 5, 2, 6, 3, 7],
    rotate_16: [[2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13]; 2],
    rotate_8: [[3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14]; 2],
    sigma: SIGMA,
    mask_44: (1 << 44) - 1,
    mask_42: (1 << 42) - 1,
    block_bit: 1 << 40,
    five: 5,
    twenty: 5 << 2,
    top_weight: 5 << 10,
    block_len: 16,
    clamp: [0x0fff_fffc_0fff_ffff, 0x0fff_fffc_0fff_fffc],
};

const fn counter(value: u32) -> [u32; 4] {
    [value, 0, 0, 0]
}

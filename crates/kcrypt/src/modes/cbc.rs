//! CBC, without padding and with ciphertext stealing (SP 800-38A and its addendum).

use super::serial::{self, SerialMode};
use super::{Batch, CipherAlgorithm, CipherMode, LaneMessage, Mode, mode, sized};
use crate::Lengths;
use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, InOut};
use crate::drivers::{AesDriver, AesEncryptDriver, AesKey, BLOCK, Block, Direction};
use crate::lanes::Queue;
use crate::secret::Secret;

/// The algorithm of [`AesCbc`](crate::AesCbc).
#[derive(Clone)]
pub struct Cbc(AesKey);

mode!(Cbc.0: AesKey, "cbc(aes)", "cbc-aes");

/// The algorithm of [`AesCbcCts`](crate::AesCbcCts).
#[derive(Clone)]
pub struct CbcCts(AesKey);

mode!(CbcCts.0: AesKey, "cts(cbc(aes))", "cts-cbc-aes");

#[inline(always)]
pub(crate) fn cbc_chain(
    aes: &AesKey,
    budget: &mut Budget<'_>,
    direction: Direction,
    iv: &mut Block,
    blocks: Buffers<'_>,
) {
    blocks.walk_blocks(
        budget,
        #[inline(always)]
        move |simd, blocks| crypt_blocks(aes, simd, direction, iv, blocks),
    );
}

#[inline(always)]
pub(super) fn crypt_blocks(
    aes: &AesKey,
    simd: SimdToken<'_>,
    direction: Direction,
    iv: &mut Block,
    blocks: InOut<'_>,
) {
    match direction {
        Direction::Encrypt => aes.cbc_encrypt(simd, iv, blocks),
        Direction::Decrypt => aes.cbc_decrypt(simd, iv, blocks),
    }
}

impl CipherAlgorithm for Cbc {
    type Iv = [u8; 16];
}

impl CipherMode for Cbc {
    const TEXT_LENGTHS: &'static Lengths = &Lengths::multiple_of(BLOCK as u64);
    const FEWEST_IN_LANES: Option<usize> = Some(serial::FEWEST);

    #[inline(always)]
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        iv: &[u8],
        text: Buffers<'_>,
    ) -> Option<Block> {
        let mut iv = *sized(iv);
        cbc_chain(&self.0, budget, direction, &mut iv, text);
        Some(iv)
    }

    #[inline(always)]
    fn run_in_lanes<'k, B: Batch<'k, Key = Self>>(
        budget: &mut Budget<'_>,
        queue: &mut Queue<'_, B, B::Entry>,
    ) {
        if queue.work.direction() == Direction::Encrypt {
            serial::run(budget, queue);
        }
    }
}

impl SerialMode for Cbc {
    const IS_MAC: bool = false;
    const SHORTEST: usize = 2 * BLOCK;

    #[inline(always)]
    fn aes(&self) -> &impl AesEncryptDriver {
        &self.0
    }

    #[inline(always)]
    fn chained_len(len: usize) -> usize {
        len
    }
}

impl CipherAlgorithm for CbcCts {
    type Iv = [u8; 16];
}

impl CipherMode for CbcCts {
    const TEXT_LENGTHS: &'static Lengths = &Lengths::between(BLOCK as u64, u64::MAX);
    const FEWEST_IN_LANES: Option<usize> = Some(serial::FEWEST);

    /// CS3: CBC of the zero-padded text, with the last two blocks swapped and the padding cut off.
    #[inline]
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        iv: &[u8],
        mut text: Buffers<'_>,
    ) -> Option<Block> {
        // Decryption leaves in it the block that the ciphertext has only the start of.
        let (aes, mut iv) = (&self.0, Secret::copy_of(sized(iv)));
        if text.len() == BLOCK {
            cbc_chain(aes, budget, direction, &mut iv, text);
            return None;
        }
        let blocks = text.split_to(budget, Self::chained_len(text.len()));
        cbc_chain(aes, budget, direction, &mut iv, blocks);

        text.walk::<{ 2 * BLOCK }>(budget, |simd, ends| {
            crypt_ends(aes, simd, direction, &mut iv, ends)
        });
        None
    }

    /// The same with no walk, for which the key leaves no stack.
    #[inline(always)]
    fn crypt_once(
        budget: &mut Budget<'_>,
        tier: Self::Tier,
        key: &[u8],
        direction: Direction,
        iv: &[u8],
        mut text: InOut<'_>,
    ) {
        Self::with_key(
            budget,
            tier,
            key,
            #[inline(always)]
            |Self(aes), budget| {
                let mut iv = Secret::copy_of(sized(iv));
                let chained = match text.len() {
                    BLOCK => BLOCK,
                    len => Self::chained_len(len),
                };
                text.split_to(chained).walk(budget, |simd, blocks| {
                    crypt_blocks(aes, simd, direction, &mut iv, blocks)
                });
                if text.len() > 0 {
                    crypt_ends(aes, budget.spend(text.len()), direction, &mut iv, text);
                }
            },
        );
    }

    #[inline(always)]
    fn run_in_lanes<'k, B: Batch<'k, Key = Self>>(
        budget: &mut Budget<'_>,
        queue: &mut Queue<'_, B, B::Entry>,
    ) {
        if queue.work.direction() == Direction::Encrypt {
            serial::run(budget, queue);
        }
    }
}

impl SerialMode for CbcCts {
    const IS_MAC: bool = false;
    const SHORTEST: usize = 3 * BLOCK + 1;

    #[inline(always)]
    fn aes(&self) -> &impl AesEncryptDriver {
        &self.0
    }

    #[inline(always)]
    fn chained_len(len: usize) -> usize {
        len.saturating_sub(BLOCK + 1) / BLOCK * BLOCK
    }

    #[inline(always)]
    fn after(
        &self,
        budget: &mut Budget<'_>,
        _: Direction,
        message: LaneMessage<'_>,
        chain: &mut Block,
    ) -> bool {
        let len = message.text.len();
        let ends = message.text.into_range(Self::chained_len(len)..len);
        encrypt_ends(&self.0, budget.spend(2 * BLOCK), chain, ends);
        false
    }
}

// The ends of a text are a whole block and 1 to 16 bytes more. Those bytes are read and written as
// the end of a block that overlaps the whole one, so that every access has a fixed size.

/// The bits that the second block of `ends` lacks, and that block padded with zeros.
fn padded_last(ends: &[u8]) -> (usize, u128) {
    let padding = 8 * (2 * BLOCK - ends.len());
    let overlapping = sized(&ends[ends.len() - BLOCK..]);
    (padding, u128::from_le_bytes(*overlapping) >> padding)
}

/// Stores the start of `last` after the first block, which it spoils.
#[inline(always)]
fn store_last(ends: &mut [u8], last: u128, padding: usize) {
    if let Some(overlapping) = ends.last_chunk_mut() {
        *overlapping = (last << padding).to_le_bytes();
    }
}

#[inline(always)]
fn crypt_ends(
    aes: &AesKey,
    simd: SimdToken<'_>,
    direction: Direction,
    iv: &mut Block,
    ends: InOut<'_>,
) {
    match direction {
        Direction::Encrypt => encrypt_ends(aes, simd, iv, ends),
        Direction::Decrypt => decrypt_ends(aes, simd, iv, ends),
    }
}

#[inline]
fn encrypt_ends(aes: &AesKey, simd: SimdToken<'_>, iv: &mut Block, ends: InOut<'_>) {
    let ends = ends.into_slice();
    let mut blocks = Secret::<{ 2 * BLOCK }>::zeroed();
    blocks[..BLOCK].copy_from_slice(&ends[..BLOCK]);
    let (padding, last) = padded_last(ends);
    blocks.as_chunks_mut().0[1] = last.to_le_bytes();
    aes.cbc_encrypt(simd, iv, InOut::in_place(&mut *blocks));
    store_last(ends, u128::from_le_bytes(*sized(&blocks[..BLOCK])), padding);
    ends[..BLOCK].copy_from_slice(&blocks[BLOCK..]);
}

#[inline]
fn decrypt_ends(aes: &AesKey, simd: SimdToken<'_>, iv: &mut Block, ends: InOut<'_>) {
    let ends = ends.into_slice();
    let mut block = Secret::<BLOCK>::zeroed();
    aes.ecb_decrypt(simd, InOut::block(sized(&ends[..BLOCK]), &mut block));
    let (padding, cut) = padded_last(ends);
    // The padding was zeros, so there the last block decrypts to the bytes that were cut off.
    let decrypted = u128::from_le_bytes(*block);
    *block = (cut | decrypted & !(u128::MAX >> padding)).to_le_bytes();
    // Before the next call, so that the compiler keeps no plaintext on the stack across it.
    store_last(ends, decrypted ^ cut, padding);
    aes.cbc_decrypt(simd, iv, InOut::in_place(&mut *block));
    ends[..BLOCK].copy_from_slice(&*block);
}

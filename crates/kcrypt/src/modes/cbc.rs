//! CBC, without padding and with ciphertext stealing (SP 800-38A and its addendum).

use super::{CipherMode, aes_mode, sized};
use crate::Lengths;
use crate::algorithms::CipherAlgorithm;
use crate::buffers::{Buffers, InOut};
use crate::drivers::Work;
use crate::drivers::primitives::{Aes, BLOCK, Block, Direction};
use crate::secret::Secret;

aes_mode! {
    /// The algorithm of [`AesCbc`](crate::AesCbc).
    Cbc(KeyedAes): "cbc(aes)", "cbc-aes", AES
}

aes_mode! {
    /// The algorithm of [`AesCbcCts`](crate::AesCbcCts).
    CbcCts(KeyedAes): "cts(cbc(aes))", "cts-cbc-aes", AES
}

#[inline]
fn chain(
    aes: &dyn Aes,
    work: &mut Work<'_>,
    direction: Direction,
    iv: &mut Block,
    blocks: Buffers<'_>,
) {
    blocks.crypt::<BLOCK>(work, |permit, blocks| match direction {
        Direction::Encrypt => aes.forward().cbc_encrypt(permit, iv, blocks),
        Direction::Decrypt => aes.cbc_decrypt(permit, iv, blocks),
    });
}

impl CipherAlgorithm for Cbc {
    type Iv = [u8; 16];
}

impl CipherMode for Cbc {
    const TEXT_LENGTHS: &'static Lengths = &Lengths::multiple_of(BLOCK as u64);

    fn crypt(
        &self,
        work: &mut Work<'_>,
        direction: Direction,
        iv: &[u8],
        text: Buffers<'_>,
    ) -> Option<Block> {
        let mut iv = *sized(iv);
        chain(self.0.get(), work, direction, &mut iv, text);
        Some(iv)
    }
}

impl CipherAlgorithm for CbcCts {
    type Iv = [u8; 16];
}

impl CipherMode for CbcCts {
    const TEXT_LENGTHS: &'static Lengths = &Lengths::between(BLOCK as u64, u64::MAX);

    /// CS3: CBC of the zero-padded text, with the last two blocks swapped and the padding cut off.
    fn crypt(
        &self,
        work: &mut Work<'_>,
        direction: Direction,
        iv: &[u8],
        mut text: Buffers<'_>,
    ) -> Option<Block> {
        let (aes, mut iv) = (self.0.get(), *sized(iv));
        if text.len() == BLOCK {
            chain(aes, work, direction, &mut iv, text);
            return None;
        }
        let last_len = (text.len() - 1) % BLOCK + 1;
        chain(
            aes,
            work,
            direction,
            &mut iv,
            text.split_to(text.len() - BLOCK - last_len),
        );

        let permit = work.spend(3 * BLOCK);
        let mut ends = Secret::<{ 2 * BLOCK }>::zeroed();
        text.source().copy_to(&mut *ends);
        if direction == Direction::Encrypt {
            aes.forward()
                .cbc_encrypt(permit, &mut iv, InOut::in_place(&mut *ends));
            ends.rotate_left(BLOCK);
        } else {
            // The padding was zeros, so the last block decrypts to the bytes that were cut off.
            let mut decrypted = Secret::<BLOCK>::zeroed();
            aes.ecb_decrypt(permit, InOut::block(sized(&ends[..BLOCK]), &mut decrypted));
            ends[BLOCK + last_len..].copy_from_slice(&decrypted[last_len..]);
            ends.rotate_left(BLOCK);
            aes.cbc_decrypt(permit, &mut iv, InOut::in_place(&mut *ends));
        }
        text.store(&*ends);
        None
    }
}

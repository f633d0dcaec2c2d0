//! The block cipher and its loops.

use aes::cipher::consts::U16;
use aes::cipher::typenum::Unsigned;
use aes::cipher::{
    Array, BlockCipherDecrypt, BlockCipherEncBackend, BlockCipherEncClosure, BlockCipherEncrypt,
    BlockSizeUser, KeyInit, ParBlocks,
};

use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::{
    AesDriver, AesEncryptDriver, AesKeyBytes, BLOCK, Block, add_be32, add_le32, xor,
};
use crate::secret::{Secret, wipe};

/// Bytes handed to `aes` at once: its bit-sliced code does several blocks for the price of one.
pub(super) const GROUP: usize = 16 * BLOCK;

#[derive(Clone)]
pub(crate) enum BySize<A128, A192, A256> {
    Aes128(A128),
    Aes192(A192),
    Aes256(A256),
}

impl<A128: KeyInit, A192: KeyInit, A256: KeyInit> BySize<A128, A192, A256> {
    pub(super) fn new(key: AesKeyBytes<'_>) -> Self {
        let key = key.bytes();
        A128::new_from_slice(key)
            .map(Self::Aes128)
            .or_else(|_| A192::new_from_slice(key).map(Self::Aes192))
            .or_else(|_| A256::new_from_slice(key).map(Self::Aes256))
            .expect("an AesKeyBytes has one of the three lengths")
    }
}

pub(crate) type EncryptKey = BySize<aes::Aes128Enc, aes::Aes192Enc, aes::Aes256Enc>;
pub(crate) type DecryptKey = BySize<aes::Aes128Dec, aes::Aes192Dec, aes::Aes256Dec>;

/// `encrypt_blocks`, with one way of doing it from each backend, which halves a program's AES. A CPU
/// overlaps single blocks by itself, and a bit-sliced group costs no more than one block.
struct Encrypt<'b>(&'b mut [aes::Block]);

impl BlockSizeUser for Encrypt<'_> {
    type BlockSize = U16;
}

impl BlockCipherEncClosure for Encrypt<'_> {
    #[inline(always)]
    fn call<B: BlockCipherEncBackend<BlockSize = U16>>(self, backend: &B) {
        const BIT_SLICED: usize = 4;
        if B::ParBlocksSize::USIZE > BIT_SLICED {
            return self
                .0
                .iter_mut()
                .for_each(|block| backend.encrypt_block_inplace(block));
        }
        let mut group = ParBlocks::<B>::default();
        for blocks in self.0.chunks_mut(group.len()) {
            group[..blocks.len()].copy_from_slice(blocks);
            backend.encrypt_par_blocks_inplace(&mut group);
            blocks.copy_from_slice(&group[..blocks.len()]);
        }
        wipe(Array::slice_as_flattened_mut(&mut group));
    }
}

impl EncryptKey {
    pub(super) fn encrypt(&self, blocks: &mut [u8]) {
        let blocks = Encrypt(Array::slice_as_chunks_mut(blocks).0);
        match self {
            Self::Aes128(aes) => aes.encrypt_with_backend(blocks),
            Self::Aes192(aes) => aes.encrypt_with_backend(blocks),
            Self::Aes256(aes) => aes.encrypt_with_backend(blocks),
        }
    }

    /// XORs block `i` of `text` with the encryption of `counter(i)`.
    pub(super) fn apply_counter(&self, text: &mut [u8], counter: impl Fn(u32) -> Block) {
        let mut keystream = Secret::<GROUP>::zeroed();
        let mut index = 0u32;
        for group in text.chunks_mut(GROUP) {
            let keystream = &mut keystream[..group.len().next_multiple_of(BLOCK)];
            for block in keystream.as_chunks_mut().0 {
                *block = counter(index);
                index = index.wrapping_add(1);
            }
            self.encrypt(keystream);
            xor_into(group, keystream);
        }
    }
}

impl DecryptKey {
    pub(super) fn decrypt(&self, blocks: &mut [u8]) {
        let (blocks, _) = Array::slice_as_chunks_mut(blocks);
        match self {
            Self::Aes128(aes) => aes.decrypt_blocks(blocks),
            Self::Aes192(aes) => aes.decrypt_blocks(blocks),
            Self::Aes256(aes) => aes.decrypt_blocks(blocks),
        }
    }
}

pub(super) fn xor_into(text: &mut [u8], mask: &[u8]) {
    text.iter_mut()
        .zip(mask)
        .for_each(|(byte, mask)| *byte ^= mask);
}

impl AesEncryptDriver for EncryptKey {
    fn ecb_encrypt(&self, _: SimdToken<'_>, blocks: InOut<'_>) {
        self.encrypt(blocks.into_slice());
    }

    fn cbc_encrypt(&self, _: SimdToken<'_>, iv: &mut Block, blocks: InOut<'_>) {
        for block in blocks.into_slice().as_chunks_mut().0 {
            *block = xor(block, iv);
            self.encrypt(block);
            *iv = *block;
        }
    }

    fn cbc_mac(&self, _: SimdToken<'_>, mac: &mut Block, data: &[u8]) {
        for block in data.chunks(BLOCK) {
            xor_into(mac, block);
            self.encrypt(mac);
        }
    }

    fn ctr_be32(&self, _: SimdToken<'_>, counter: &Block, text: InOut<'_>) {
        self.apply_counter(text.into_slice(), |index| add_be32(counter, index));
    }

    fn ctr_le32(&self, _: SimdToken<'_>, counter: &Block, mask: &Block, text: InOut<'_>) {
        self.apply_counter(text.into_slice(), |index| {
            xor(&add_le32(counter, index), mask)
        });
    }
}

#[derive(Clone)]
pub(crate) struct Key {
    pub(crate) forward: EncryptKey,
    inverse: DecryptKey,
}

impl Key {
    pub(super) fn new(key: AesKeyBytes<'_>) -> Self {
        Self {
            forward: BySize::new(key),
            inverse: BySize::new(key),
        }
    }

    pub(super) fn decrypt(&self, blocks: &mut [u8]) {
        self.inverse.decrypt(blocks);
    }
}

impl AesDriver for Key {
    fn ecb_decrypt(&self, _: SimdToken<'_>, blocks: InOut<'_>) {
        self.decrypt(blocks.into_slice());
    }

    fn cbc_decrypt(&self, _: SimdToken<'_>, iv: &mut Block, blocks: InOut<'_>) {
        let mut ciphertext = [0; GROUP];
        for group in blocks.into_slice().chunks_mut(GROUP) {
            ciphertext[..group.len()].copy_from_slice(group);
            self.decrypt(group);
            for (block, chained) in group
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip(ciphertext.as_chunks().0)
            {
                *block = xor(block, iv);
                *iv = *chained;
            }
        }
    }
}

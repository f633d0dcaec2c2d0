//! ChaCha20 and ChaCha20-Poly1305 on NEON.

use core::mem::{MaybeUninit, offset_of};

use super::functions;
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::dispatch::Init;
use crate::drivers::tiers::chacha::Neon;
use crate::drivers::{
    BLOCK, Block, CHACHA_BLOCK, ChaChaDriver, ChaChaKey, Direction, KeystreamBlock,
    KeystreamBlocks, LaneKey, OneShotDriver, Poly1305, SIGMA, add_le32, chacha_iv,
};
use crate::secret::Secret;

/// The blocks that the assembly runs at once, and their bytes.
const LANES: u32 = 4;
const GROUP: usize = LANES as usize * CHACHA_BLOCK;

/// The first three rows of the input, and the constants of the assembly.
#[derive(Clone)]
#[repr(C, align(16))]
pub(crate) struct Key {
    sigma: Block,
    key: [u8; 32],
    /// The byte shuffle that rotates each word left by eight bits.
    rotate8: Block,
    lanes: [u32; LANES as usize],
}

functions! {
    files = ["common.s", "chacha.s"],
    operands = [
        rotate8 = const offset_of!(Key, rotate8),
        r = const offset_of!(Poly1305, r),
        hash = const offset_of!(Poly1305, hash),
    ];
    unsafe fn chacha(key: &Key, src: *const u8, dst: *mut u8, len: usize, iv: &Block) = "chacha hashes=0";
    unsafe fn chacha_and_hash(
        key: &Key, src: *const u8, dst: *mut u8, len: usize,
        iv: &Block, poly: &mut Poly1305, unhashed: *const u8,
    ) = "chacha hashes=1";
    unsafe fn xor_stream(stream: *const u8, src: *const u8, dst: *mut u8, len: usize) = "xor_stream";
}

functions! {
    files = ["common.s", "chacha.s", "chacha_blocks.s"],
    operands = [
        rotate8 = const offset_of!(Key, rotate8),
        r = const offset_of!(Poly1305, r),
        hash = const offset_of!(Poly1305, hash),
        job = const size_of::<KeystreamBlock>(),
        job_key = const offset_of!(KeystreamBlock, key),
        job_iv = const offset_of!(KeystreamBlock, iv),
        job_src = const offset_of!(KeystreamBlock, src),
        job_dst = const offset_of!(KeystreamBlock, dst),
        job_len = const offset_of!(KeystreamBlock, len),
    ];
    unsafe fn blocks(jobs: *const KeystreamBlock, end: *const KeystreamBlock) = "blocks";
}

impl Init<ChaChaKey> for Neon {
    type Key = Key;

    #[inline]
    fn init<'s>(
        self,
        _: SimdToken<'_>,
        slot: &'s mut MaybeUninit<Key>,
        key: &[u8; 32],
    ) -> &'s mut Key {
        let slot = slot.write(Key {
            sigma: SIGMA,
            key: [0; 32],
            rotate8: [3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14],
            lanes: [0, 1, 2, 3],
        });
        crate::secret::copy_key(&mut slot.key, key);
        slot
    }
}

impl ChaChaDriver for Key {
    fn xor(&self, _: SimdToken<'_>, iv: &Block, text: InOut<'_>) {
        // SAFETY: the key proves the features, the token a section, and `InOut` its pointers.
        unsafe { chacha(self, text.src(), text.dst(), text.len(), iv) }
    }

    #[inline(always)]
    fn lane_key(&self) -> Option<LaneKey<'_, ChaChaKey>> {
        // SAFETY: it is the key that the lanes read.
        Some(unsafe { LaneKey::new(self, Neon::PRIORITY, 0) })
    }

    /// A longer text fills over half a pass by itself.
    #[inline(always)]
    fn longest_in_blocks(&self) -> usize {
        GROUP / 2
    }

    #[inline]
    fn xor_blocks(&self, _: SimdToken<'_>, jobs: KeystreamBlocks<'_>) {
        let count = jobs.len();
        for pass in jobs
            .for_driver(self.lane_key(), count)
            .chunks(LANES as usize)
        {
            let pass = pass.as_ptr_range();
            // SAFETY: as in `xor`. The list has checked its keys and cut its texts.
            unsafe { blocks(pass.start, pass.end) }
        }
    }

    /// Hashes every group but the last beside the cipher: when decrypting the group in hand, and
    /// when encrypting the one before it.
    fn crypt(
        &self,
        simd: SimdToken<'_>,
        direction: Direction,
        iv: &Block,
        poly: &mut Poly1305,
        mut text: InOut<'_>,
    ) {
        let (src, dst, len) = (text.src(), text.dst(), text.len());
        let beside = len.saturating_sub(1) / GROUP * GROUP;
        match direction {
            Direction::Encrypt => {
                self.xor(simd, iv, text.reborrow().split_to(GROUP));
                if beside > 0 {
                    let iv = add_le32(iv, LANES);
                    // SAFETY: as in `xor`, for the text after its first group. That many bytes,
                    // rounded up to groups, are `beside`, which are hashed once they are stored.
                    unsafe {
                        let (src, rest) = (src.add(GROUP), dst.add(GROUP));
                        chacha_and_hash(self, src, rest, len - GROUP, &iv, poly, dst);
                    }
                }
                text.split_to(beside);
                poly.absorb(text.output());
            }
            Direction::Decrypt => {
                // SAFETY: as in `xor`. `beside` is whole groups, so just those bytes are hashed.
                unsafe { chacha_and_hash(self, src, dst, beside, iv, poly, src) };
                text.split_to(beside);
                poly.absorb(text.source());
                self.xor(simd, &add_le32(iv, (beside / CHACHA_BLOCK) as u32), text);
            }
        }
    }
}

impl OneShotDriver for Key {
    /// Four blocks cost no more than one, so the block that keys the hash brings the first three
    /// of the text with it.
    fn one_shot(
        &self,
        simd: SimdToken<'_>,
        direction: Direction,
        nonce: &[u8; 12],
        aad: &[u8],
        text: &mut InOut<'_>,
        tag: &mut Block,
    ) {
        let mut text = text.reborrow();
        let lengths = [aad.len() as u64, text.len() as u64];
        let mut stream = Secret::<{ GROUP + BLOCK }>::zeroed();
        self.xor(
            simd,
            &chacha_iv(0, nonce),
            InOut::in_place(&mut stream[..GROUP]),
        );
        let mut poly = Poly1305::UNKEYED;
        poly.set_key(&stream.as_chunks().0[0]);
        poly.absorb(aad);

        let head = text.split_to(GROUP - CHACHA_BLOCK);
        if direction == Direction::Decrypt {
            poly.absorb(head.source());
        }
        // SAFETY: as in `xor`, and the stream is a vector longer than the longest head.
        unsafe {
            xor_stream(
                stream[CHACHA_BLOCK..].as_ptr(),
                head.src(),
                head.dst(),
                head.len(),
            )
        };
        if direction == Direction::Encrypt {
            poly.absorb(head.output());
        }
        self.crypt(simd, direction, &chacha_iv(LANES, nonce), &mut poly, text);
        poly.finish(lengths, tag);
    }
}

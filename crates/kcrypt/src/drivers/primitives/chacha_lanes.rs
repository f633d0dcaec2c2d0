//! ChaCha20 blocks of different messages side by side, and their Poly1305 hashes likewise.

use core::marker::PhantomData;

use super::{Block, CHACHA_BLOCK, ChaChaDriver, ChaChaKey, Jobs, LaneKey};
use crate::budget::Budget;
use crate::buffers::InOut;
use crate::lanes::MOST_LANES;

/// The most hashes that a driver takes at once.
pub(crate) const POLY_LANES: usize = 8;

/// A Poly1305 key, whose first half the tag replaces.
pub(crate) type KeyThenTag = [u8; 32];

/// One lane's work: a block of keystream, for 1 to 64 bytes of text.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct KeystreamBlock {
    pub(in crate::drivers) key: *const u8,
    /// The block's last row, as little-endian words.
    pub(in crate::drivers) iv: [u64; 2],
    pub(in crate::drivers) src: *const u8,
    pub(in crate::drivers) dst: *mut u8,
    pub(in crate::drivers) len: usize,
}

pub(crate) type KeystreamBlocks<'a> = Jobs<'a, ChaChaKey, KeystreamBlock, MOST_LANES>;

impl<'a> KeystreamBlocks<'a> {
    /// [`ChaChaDriver::xor`] under `key` or else the leader, done by the time that [`Self::flush`] returns. `driver`
    /// is any key of the same kind.
    #[inline(always)]
    pub(crate) fn xor(
        &mut self,
        driver: &ChaChaKey,
        budget: &mut Budget<'_>,
        key: Option<LaneKey<'a, ChaChaKey>>,
        iv: &Block,
        mut text: InOut<'a>,
    ) {
        let iv = u128::from_le_bytes(*iv);
        let (mut counter, nonce) = (iv as u32, iv >> 32 << 32);
        while text.len() > 0 {
            if self.len() == MOST_LANES {
                self.flush(driver, budget);
            }
            let block = text.split_to(CHACHA_BLOCK);
            self.add(key, |key| KeystreamBlock {
                key,
                iv: [nonce as u64 | u64::from(counter), (nonce >> 64) as u64],
                src: block.src(),
                dst: block.dst(),
                len: block.len(),
            });
            counter = counter.wrapping_add(1);
        }
    }

    #[inline(always)]
    pub(crate) fn flush(&mut self, driver: &ChaChaKey, budget: &mut Budget<'_>) {
        #[inline(never)]
        fn run(driver: &ChaChaKey, budget: &mut Budget<'_>, blocks: KeystreamBlocks<'_>) {
            driver.xor_blocks(budget.spend(blocks.len() * CHACHA_BLOCK), blocks);
        }

        run(driver, budget, self.take());
    }
}

/// The AADs, or the ciphertexts, of the messages in [`Hashes`].
#[repr(C)]
pub(in crate::drivers) struct Strings {
    pub(in crate::drivers) starts: [*const u8; POLY_LANES],
    pub(in crate::drivers) lens: [usize; POLY_LANES],
}

/// What ChaCha20-Poly1305 hashes for several messages. Idle lanes have empty strings.
#[repr(C)]
pub(crate) struct Hashes<'a> {
    pub(in crate::drivers) strings: [Strings; 2],
    pub(in crate::drivers) count: usize,
    bytes: PhantomData<&'a [u8]>,
}

impl<'a> Hashes<'a> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        const EMPTY: Strings = Strings {
            starts: [core::ptr::null(); POLY_LANES],
            lens: [0; POLY_LANES],
        };
        Self {
            strings: [EMPTY; 2],
            count: 0,
            bytes: PhantomData,
        }
    }

    /// There must be room.
    #[inline(always)]
    pub(crate) fn push(&mut self, aad: &'a [u8], ciphertext: &'a [u8]) {
        for (strings, bytes) in self.strings.iter_mut().zip([aad, ciphertext]) {
            strings.starts[self.count] = bytes.as_ptr();
            strings.lens[self.count] = bytes.len();
        }
        self.count += 1;
    }

    /// Each message's AAD and ciphertext.
    #[inline(always)]
    pub(crate) fn messages(&self) -> impl Iterator<Item = [&'a [u8]; 2]> {
        (0..self.count).map(|lane| {
            self.strings.each_ref().map(|strings| {
                // SAFETY: `push` took the two from a slice that is borrowed for `'a`.
                unsafe { core::slice::from_raw_parts(strings.starts[lane], strings.lens[lane]) }
            })
        })
    }
}

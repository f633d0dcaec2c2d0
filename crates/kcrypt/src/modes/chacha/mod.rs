//! ChaCha20 (RFC 8439, section 2.4), and the AEADs built on it.

pub(crate) mod aead;
pub(crate) mod extended;

use super::{CipherMode, Mode, StreamMode, opaque_debug, sized};
use crate::algorithms::{CipherAlgorithm, StreamAlgorithm};
use crate::budget::{Budget, SimdToken};
use crate::buffers::{Buffers, InOut};
use crate::drivers::drivers_of;
use crate::drivers::primitives::{Block, CHACHA_BLOCK, Direction, add_le32};
use crate::drivers::{CHACHA, Keyed, KeyedChaCha, Setup};
use crate::{Driver, Error, Lengths};

const KEY_LENGTHS: &Lengths = &Lengths::one_of(&[32]);

/// The algorithm of [`ChaCha20`](crate::ChaCha20).
#[derive(Clone)]
pub struct ChaCha(KeyedChaCha);

opaque_debug!(ChaCha);

impl Mode for ChaCha {
    const ALGORITHM: &'static str = "chacha20";
    const DRIVERS: &'static [Driver] = drivers_of!("chacha20", "chacha20", CHACHA);
    const KEY_LENGTHS: &'static Lengths = KEY_LENGTHS;
    const UNKEYED: Self = Self(Keyed::empty());

    fn set_key(&mut self, simd: SimdToken<'_>, driver: &Driver, key: &[u8]) -> Result<(), Error> {
        self.0.set(Setup::select(CHACHA, driver)?, simd, sized(key));
        Ok(())
    }
}

impl CipherAlgorithm for ChaCha {
    type Iv = [u8; 16];
}

impl StreamAlgorithm for ChaCha {}

impl CipherMode for ChaCha {
    const TEXT_LENGTHS: &'static Lengths = &Lengths::ANY;

    #[inline]
    fn check(iv: &[u8], len: u64) -> Result<(), Error> {
        let counter = u128::from_le_bytes(*sized(iv)) as u32;
        let room = (u64::from(!counter) + 1) * CHACHA_BLOCK as u64;
        if len <= room {
            Ok(())
        } else {
            Err(Error::CounterExhausted { got: len, room })
        }
    }

    /// As in Linux, the IV is left as it was.
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        _: Direction,
        iv: &[u8],
        text: Buffers<'_>,
    ) -> Option<Block> {
        self.apply_at(budget, sized(iv), 0, text);
        None
    }
}

impl StreamMode for ChaCha {
    #[inline]
    fn apply_at(&self, budget: &mut Budget<'_>, iv: &Block, units: u128, text: Buffers<'_>) {
        let iv = add_le32(iv, units as u32);
        each_piece(budget, iv, text, |simd, iv, piece| {
            self.0.get().xor(simd, iv, piece)
        });
    }
}

/// Shows `step` the text's flat pieces, each with the IV of its first block.
#[inline]
fn each_piece(
    budget: &mut Budget<'_>,
    mut iv: Block,
    text: Buffers<'_>,
    mut step: impl FnMut(SimdToken<'_>, &Block, InOut<'_>),
) {
    text.crypt::<CHACHA_BLOCK>(budget, |simd, piece| {
        let blocks = piece.len() / CHACHA_BLOCK;
        step(simd, &iv, piece);
        iv = add_le32(&iv, blocks as u32);
    });
}

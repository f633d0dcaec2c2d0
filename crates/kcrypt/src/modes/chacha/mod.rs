//! ChaCha20 (RFC 8439, section 2.4), and the AEADs built on it.

pub(crate) mod aead;
pub(crate) mod extended;

use super::{CipherMode, Mode, StreamMode, opaque_debug, sized};
use crate::algorithms::{CipherAlgorithm, StreamAlgorithm};
use crate::buffers::{Buffers, InOut};
use crate::driver::drivers_of;
use crate::drivers::primitives::{Block, CHACHA_BLOCK, Direction, add_le32};
use crate::drivers::{CHACHA, Keyed, KeyedChaCha, Permit, Setup, Work};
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

    fn set_key(&mut self, permit: Permit<'_>, driver: &Driver, key: &[u8]) -> Result<(), Error> {
        self.0
            .set(Setup::select(CHACHA, driver)?, permit, sized(key));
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
        work: &mut Work<'_>,
        _: Direction,
        iv: &[u8],
        text: Buffers<'_>,
    ) -> Option<Block> {
        self.apply_at(work, sized(iv), 0, text);
        None
    }
}

impl StreamMode for ChaCha {
    #[inline]
    fn apply_at(&self, work: &mut Work<'_>, iv: &Block, units: u128, text: Buffers<'_>) {
        let iv = add_le32(iv, units as u32);
        each_piece(work, iv, text, |permit, iv, piece| {
            self.0.get().xor(permit, iv, piece)
        });
    }
}

/// Shows `step` the text's flat pieces, each with the IV of its first block.
#[inline]
fn each_piece(
    work: &mut Work<'_>,
    mut iv: Block,
    text: Buffers<'_>,
    mut step: impl FnMut(Permit<'_>, &Block, InOut<'_>),
) {
    text.crypt::<CHACHA_BLOCK>(work, |permit, piece| {
        let blocks = piece.len() / CHACHA_BLOCK;
        step(permit, &iv, piece);
        iv = add_le32(&iv, blocks as u32);
    });
}

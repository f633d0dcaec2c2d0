//! CMAC (SP 800-38B): CBC-MAC, with a subkey XORed into the last block.

use super::serial::{self, SerialMode};
use super::{Batch, HASH_STATE, HashMode, LaneMessage, Mode, opaque_debug, padded};
use crate::budget::{Budget, SimdToken};
use crate::buffers::{InOut, Input};
use crate::drivers::tiers::aes;
use crate::drivers::{
    AesEncryptDriver, AesEncryptKey, AesKeyBytes, BLOCK, Block, Direction, Primitive, drivers_of,
};
use crate::lanes::Queue;
use crate::secret::{
    Secret, load_secret_be, store_secret_be, top_bit_spread, wiping_stack, xor_word,
};
use crate::{Driver, Error, Lengths};

/// The algorithm of [`AesCmac`](crate::AesCmac).
#[derive(Clone)]
pub struct Cmac {
    aes: AesEncryptKey,
    /// K1, for a last block that is whole, and K2, for one that is padded.
    subkeys: [Secret<BLOCK>; 2],
}

opaque_debug!(Cmac);

impl Mode for Cmac {
    type Tier = aes::Tier;
    const ALGORITHM: &'static str = "cmac(aes)";
    const DRIVERS: &'static [Driver] = drivers_of!("cmac(aes)", "cmac-aes", aes::Tier);
    const KEY_LENGTHS: &'static Lengths = AesKeyBytes::LENGTHS;
    const UNKEYED: Self = Self {
        aes: Primitive::UNSET,
        subkeys: [Secret::zeroed(), Secret::zeroed()],
    };

    #[inline]
    fn set_key(&mut self, simd: SimdToken<'_>, tier: Self::Tier, key: &[u8]) -> Result<(), Error> {
        self.aes.set(simd, tier, AesKeyBytes::new(key)?);
        let [first, second] = &mut self.subkeys;
        self.aes
            .ecb_encrypt(simd, InOut::block(&[0; BLOCK], second));
        wiping_stack::<128>(|| {
            double(first, second);
            double(second, first);
        });
        Ok(())
    }
}

/// Multiplies a big-endian block by x.
#[inline(always)]
fn double(product: &mut Block, block: &Block) {
    let value = load_secret_be(block);
    store_secret_be(product, value << 1 ^ top_bit_spread(value) & 0x87);
}

impl Cmac {
    /// Writes the tag of `data`.
    #[inline(always)]
    pub(crate) fn authenticate(
        &self,
        budget: &mut Budget<'_>,
        mut data: Input<'_>,
        mac: &mut Block,
    ) {
        *mac = [0; BLOCK];
        let leading = data.split_to(budget, Self::chained_len(data.len()));
        if leading.len() > 0 {
            self.absorb(budget, mac, leading);
        }
        self.absorb_last(budget, mac, data);
    }

    #[inline(always)]
    fn absorb(&self, budget: &mut Budget<'_>, mac: &mut Block, blocks: Input<'_>) {
        blocks.walk_blocks(
            budget,
            #[inline(always)]
            move |simd, blocks| self.aes.cbc_mac(simd, mac, blocks),
        );
    }

    /// The subkey goes into the last block and not into `mac`, so it does not wait for the chain.
    #[inline(always)]
    fn absorb_last(&self, budget: &mut Budget<'_>, mac: &mut Block, last: Input<'_>) {
        let len = last.len();
        let text = padded(budget, last);
        let (text, subkey) = match len {
            BLOCK.. => (text, &self.subkeys[0]),
            _ => (text | 0x80 << (8 * len), &self.subkeys[1]),
        };
        let (simd, mut block) = (budget.spend(BLOCK), Secret::<BLOCK>::zeroed());
        let (halves, subkey) = (block.as_chunks_mut().0, subkey.as_chunks().0);
        xor_word(&mut halves[0], &subkey[0], text as u64);
        xor_word(&mut halves[1], &subkey[1], (text >> 64) as u64);
        self.aes.cbc_mac(simd, mac, &*block);
    }
}

/// A message in progress: its chain, the block that may yet be its last, and that block's length.
fn split_state(state: &mut [u8; HASH_STATE]) -> (&mut Block, &mut Block, &mut u8) {
    let [mac, held, [len, ..]] = state.as_chunks_mut::<BLOCK>().0 else {
        unreachable!("it has three blocks")
    };
    *len = (*len).min(BLOCK as u8);
    (mac, held, len)
}

impl HashMode for Cmac {
    const DIGEST_LENGTHS: &'static Lengths = &Lengths::one_of(&[BLOCK]);
    const FEWEST_IN_LANES: Option<usize> = Some(serial::FEWEST);

    #[inline]
    fn digest(&self, budget: &mut Budget<'_>, data: Input<'_>, digest: &mut [u8]) {
        let mac = digest.try_into().expect("the length was checked");
        self.authenticate(budget, data, mac);
    }

    #[inline]
    fn update(&self, budget: &mut Budget<'_>, state: &mut [u8; HASH_STATE], mut data: Input<'_>) {
        let (mac, held, held_len) = split_state(state);
        let room = &mut held[usize::from(*held_len)..];
        let end = data.split_to(budget, room.len());
        end.copy_to(budget, room);
        *held_len += end.len() as u8;
        // A full block waits too, until a later byte shows that it is not the last.
        if data.len() > 0 {
            self.aes.cbc_mac(budget.spend(BLOCK), mac, held);
            let leading = data.split_to(budget, Self::chained_len(data.len()));
            self.absorb(budget, mac, leading);
            data.copy_to(budget, held);
            *held_len = data.len() as u8;
        }
    }

    #[inline]
    fn finish(&self, budget: &mut Budget<'_>, state: &mut [u8; HASH_STATE], digest: &mut [u8]) {
        let (mac, held, held_len) = split_state(state);
        self.absorb_last(budget, mac, Input::new(&held[..usize::from(*held_len)]));
        digest.copy_from_slice(mac);
    }

    #[inline(always)]
    fn run_in_lanes<'k, B: Batch<'k, Key = Self>>(
        budget: &mut Budget<'_>,
        queue: &mut Queue<'_, B, B::Entry>,
    ) {
        serial::run(budget, queue);
    }
}

impl SerialMode for Cmac {
    const IS_MAC: bool = true;
    const SHORTEST: usize = 3 * BLOCK + 1;

    #[inline(always)]
    fn aes(&self) -> &impl AesEncryptDriver {
        &self.aes
    }

    /// All but the last block, which is empty only if the message is.
    #[inline(always)]
    fn chained_len(len: usize) -> usize {
        len.saturating_sub(1) / BLOCK * BLOCK
    }

    #[inline(always)]
    fn authenticated(_: Direction, message: LaneMessage<'_>) -> &[u8] {
        message.aad
    }

    #[inline(always)]
    fn before(&self, _: &mut Budget<'_>, _: Direction, _: LaneMessage<'_>, mac: &mut Block) {
        *mac = [0; BLOCK];
    }

    #[inline(always)]
    fn after(
        &self,
        budget: &mut Budget<'_>,
        _: Direction,
        message: LaneMessage<'_>,
        mac: &mut Block,
    ) -> bool {
        let last = &message.aad[Self::chained_len(message.aad.len())..];
        self.absorb_last(budget, mac, Input::new(last));
        true
    }
}

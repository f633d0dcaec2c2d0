//! HCTR2 (Crowley, Huckleberry and Biggers, 2021): a wide-block cipher from XCTR and POLYVAL.

use super::ctr::Counter;
use super::{CipherMode, Mode, direct, opaque_debug};
use crate::algorithms::CipherAlgorithm;
use crate::buffers::{Buffers, InOut, Input};
use crate::driver::drivers_of;
use crate::drivers::primitives::{AesKey, BLOCK, Block, Direction, xor};
use crate::drivers::{AES, Keyed, KeyedAes, KeyedPolyval, POLYVAL, Permit, Setup, Work};
use crate::secret::Secret;
use crate::{Driver, Error, Lengths};

/// The algorithm of [`AesHctr2`](crate::AesHctr2).
pub struct Hctr2 {
    aes: KeyedAes,
    polyval: KeyedPolyval,
    /// L in the paper.
    iv_mask: Secret<BLOCK>,
}

opaque_debug!(Hctr2);

impl Mode for Hctr2 {
    const ALGORITHM: &'static str = "hctr2(aes)";
    const DRIVERS: &'static [Driver] = drivers_of!("hctr2(aes)", "hctr2-aes", AES);
    const KEY_LENGTHS: &'static Lengths = AesKey::LENGTHS;
    const UNKEYED: Self = Self {
        aes: Keyed::empty(),
        polyval: Keyed::empty(),
        iv_mask: Secret::zeroed(),
    };

    fn set_key(&mut self, permit: Permit<'_>, driver: &Driver, key: &[u8]) -> Result<(), Error> {
        let polyval = Setup::select(POLYVAL, driver)?;
        self.aes
            .set(Setup::select(AES, driver)?, permit, AesKey::new(key)?);
        let aes = self.aes.get().forward();
        let mut hash_key = Secret::<BLOCK>::zeroed();
        aes.ecb_encrypt(permit, InOut::in_place(&mut *hash_key));
        self.polyval.set(polyval, permit, &hash_key);
        aes.ecb_encrypt(
            permit,
            InOut::block(&1u128.to_le_bytes(), &mut self.iv_mask),
        );
        Ok(())
    }
}

impl Hctr2 {
    #[inline(always)]
    fn absorb(&self, work: &mut Work<'_>, hash: &mut Block, data: Input<'_>) {
        direct::absorb(work, data, move |permit, data| {
            self.polyval.get().absorb(permit, hash, data)
        });
    }

    /// XORs into `block` the hash of the tweak and `bulk`, whose partial block is padded with a 1.
    #[inline(always)]
    fn add_hash(
        &self,
        work: &mut Work<'_>,
        tweak_hash: &Block,
        mut bulk: Input<'_>,
        block: &mut Block,
    ) {
        let mut hash = Secret::<BLOCK>::zeroed();
        *hash = *tweak_hash;
        self.absorb(
            work,
            &mut hash,
            bulk.split_to(bulk.len() - bulk.len() % BLOCK),
        );
        if bulk.len() > 0 {
            let mut last = Secret::<BLOCK>::zeroed();
            bulk.copy_to(&mut *last);
            last[bulk.len() % BLOCK] = 1;
            self.polyval
                .get()
                .absorb(work.spend(BLOCK), &mut hash, &*last);
        }
        *block = xor(block, &hash);
    }
}

impl CipherAlgorithm for Hctr2 {
    type Iv = [u8];
}

impl CipherMode for Hctr2 {
    const IV_LENGTHS: &'static Lengths = &Lengths::one_of(&[32]);
    const TEXT_LENGTHS: &'static Lengths = &Lengths::between(BLOCK as u64, u64::MAX);

    fn crypt(
        &self,
        work: &mut Work<'_>,
        direction: Direction,
        tweak: &[u8],
        mut text: Buffers<'_>,
    ) -> Option<Block> {
        let aes = self.aes.get();
        let [mut tweak_hash, mut before, mut after] = [const { Secret::<BLOCK>::zeroed() }; 3];
        let is_padded = !text.len().is_multiple_of(BLOCK);
        let domain = 2 * 8 * tweak.len() as u128 + 2 + u128::from(is_padded);
        self.polyval
            .get()
            .absorb(work.spend(BLOCK), &mut tweak_hash, &domain.to_le_bytes());
        self.absorb(work, &mut tweak_hash, Input::new(tweak));

        text.source().copy_to(&mut *before);
        let mut bulk = text.after(BLOCK);
        self.add_hash(work, &tweak_hash, bulk.source(), &mut before);
        let (permit, first_block) = (work.spend(BLOCK), InOut::block(&before, &mut after));
        match direction {
            Direction::Encrypt => aes.forward().ecb_encrypt(permit, first_block),
            Direction::Decrypt => aes.ecb_decrypt(permit, first_block),
        }

        let iv = &mut *before;
        *iv = xor(&xor(iv, &after), &self.iv_mask);
        Counter::xctr(iv).apply(aes.forward(), work, bulk.reborrow());
        self.add_hash(work, &tweak_hash, bulk.output().source(), &mut after);
        text.store(&*after);
        None
    }
}

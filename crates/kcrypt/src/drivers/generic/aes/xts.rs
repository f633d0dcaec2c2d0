//! XTS over whole blocks.

use super::cipher::{GROUP, xor_into};
use super::{EncryptKey, Key, init_by_new};
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::primitives::{AesKey, BLOCK, Block, Direction, Xts, times_alpha};
use crate::secret::Secret;

pub(crate) struct XtsKey {
    data: Key,
    tweak: EncryptKey,
}

impl XtsKey {
    fn new([data, tweak]: [AesKey<'_>; 2]) -> Self {
        Self {
            data: Key::new(data),
            tweak: EncryptKey::new(tweak),
        }
    }
}

init_by_new!(XtsKey: dyn Xts + 'static);

impl Xts for XtsKey {
    fn first_mask(&self, _: SimdToken<'_>, tweak: &Block, mask: &mut Block) {
        *mask = *tweak;
        self.tweak.encrypt(mask);
    }

    fn crypt(&self, _: SimdToken<'_>, direction: Direction, mask: &mut Block, blocks: InOut<'_>) {
        let mut masks = Secret::<GROUP>::zeroed();
        for group in blocks.into_slice().chunks_mut(GROUP) {
            let masks = &mut masks[..group.len() - group.len() % BLOCK];
            for slot in masks.as_chunks_mut().0 {
                *slot = *mask;
                *mask = times_alpha(mask);
            }
            xor_into(group, masks);
            match direction {
                Direction::Encrypt => self.data.forward.encrypt(group),
                Direction::Decrypt => self.data.decrypt(group),
            }
            xor_into(group, masks);
        }
    }
}

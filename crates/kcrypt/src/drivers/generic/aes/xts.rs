//! XTS over whole blocks.

use super::cipher::{EncryptKey, GROUP, Key, xor_into};
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::{AesKeyBytes, BLOCK, Block, Direction, XtsDriver, times_alpha};
use crate::secret::Secret;

#[derive(Clone)]
pub(crate) struct GenericXts {
    data: Key,
    tweak: EncryptKey,
}

impl GenericXts {
    pub(super) fn new([data, tweak]: [AesKeyBytes<'_>; 2]) -> Self {
        Self {
            data: Key::new(data),
            tweak: EncryptKey::new(tweak),
        }
    }
}

impl XtsDriver for GenericXts {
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

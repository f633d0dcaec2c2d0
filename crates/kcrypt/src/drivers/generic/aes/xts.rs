//! XTS over whole blocks.

use super::cipher::{DecryptKey, EncryptKey, GROUP, Key, xor_into};
use crate::budget::SimdToken;
use crate::buffers::InOut;
use crate::drivers::{AesKeyBytes, BLOCK, Block, Direction, XtsDataDriver, XtsDriver, times_alpha};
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
}

impl XtsDataDriver for GenericXts {
    fn crypt(&self, _: SimdToken<'_>, direction: Direction, mask: &mut Block, blocks: InOut<'_>) {
        between_masks(mask, blocks, |group| match direction {
            Direction::Encrypt => self.data.forward.encrypt(group),
            Direction::Decrypt => self.data.decrypt(group),
        });
    }
}

#[derive(Clone)]
pub(crate) enum GenericXtsData {
    Encrypt(EncryptKey),
    Decrypt(DecryptKey),
}

impl GenericXtsData {
    #[inline]
    pub(super) fn new((key, direction): (AesKeyBytes<'_>, Direction)) -> Self {
        match direction {
            Direction::Encrypt => Self::Encrypt(EncryptKey::new(key)),
            Direction::Decrypt => Self::Decrypt(DecryptKey::new(key)),
        }
    }
}

impl XtsDataDriver for GenericXtsData {
    #[inline]
    fn crypt(&self, _: SimdToken<'_>, _: Direction, mask: &mut Block, blocks: InOut<'_>) {
        between_masks(mask, blocks, |group| match self {
            Self::Encrypt(aes) => aes.encrypt(group),
            Self::Decrypt(aes) => aes.decrypt(group),
        });
    }
}

#[inline]
fn between_masks(mask: &mut Block, blocks: InOut<'_>, cipher: impl Fn(&mut [u8])) {
    let mut masks = Secret::<GROUP>::zeroed();
    for group in blocks.into_slice().chunks_mut(GROUP) {
        let masks = &mut masks[..group.len() - group.len() % BLOCK];
        for slot in masks.as_chunks_mut().0 {
            *slot = *mask;
            *mask = times_alpha(mask);
        }
        xor_into(group, masks);
        cipher(group);
        xor_into(group, masks);
    }
}

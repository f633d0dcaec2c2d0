//! How CMAC, key wrap and CTR_DRBG carry a [`Request`] out, and what they must give.

use std::cell::RefCell;

use kcrypt::algorithms::KeyWrap;
use kcrypt::{AesCmac, CtrDrbg, Driver, Error, Key};

use super::calls::Outcome;
use super::{Action, BATCH, Call, Message, Operands, Request, Slot};
use crate::reference;

fn block(tag: &mut [u8]) -> &mut [u8; 16] {
    tag.first_chunk_mut().unwrap()
}

pub(super) fn cmac(key: &AesCmac, request: Request, messages: &mut [Operands<'_>]) -> Outcome {
    let Operands { dst, tag, .. } = &mut messages[0];
    let tag = block(&mut tag[..]);
    if request.call == Call::Pieces {
        let (mut hasher, (first, second)) = (key.begin(), dst.split_at(dst.len() / 3));
        hasher.update(first)?;
        hasher.update(second)?;
        return match request.action {
            Action::Encrypt => hasher.finish().map(|computed| *tag = computed),
            _ => hasher.verify(tag),
        };
    }
    match (request.call, request.action) {
        (_, Action::Encrypt) => key
            .authenticate_message(dst)
            .map(|computed| *tag = computed),
        (Call::ShortTag, _) => key.verify_truncated(dst, &tag[..12]),
        _ => key.verify_message(dst, tag),
    }
}

/// A batch only makes tags.
pub(super) fn cmac_batch(key: &AesCmac, _: Request, messages: &mut [Operands<'_>]) -> Outcome {
    let mut tags = [[0; 16]; BATCH];
    let texts: [&[u8]; BATCH] = std::array::from_fn(|index| &*messages[index].dst);
    key.authenticate_batch(&texts, &mut tags)?;
    for (message, tag) in messages.iter_mut().zip(&tags) {
        *block(&mut message.tag[..]) = *tag;
    }
    Ok(())
}

/// A key grows as it is wrapped. So the plaintext is the key and then a filler, which the AAD repeats.
pub(super) fn key_wrap<const PADDED: bool>(
    kek: &Key<KeyWrap<PADDED>>,
    request: Request,
    messages: &mut [Operands<'_>],
) -> Outcome {
    let Operands { aad, src, dst, .. } = &mut messages[0];
    let len = src.len() - aad.len();
    match request.action {
        Action::Encrypt => assert_eq!(kek.wrap(&src[..len], dst)?.len(), src.len()),
        Action::Decrypt => {
            assert_eq!(kek.unwrap(src, dst)?.len(), len);
            dst[len..].copy_from_slice(aad);
        }
        Action::Reject => {
            assert_eq!(kek.unwrap(&src[8..], dst), Err(Error::BadWrappedKey));
            dst[src.len() - 16..].fill(0);
            return Err(Error::BadTag);
        }
    }
    Ok(())
}

/// Cuts a text of 32 bytes or more to a key's size: a longer one only repeats the one loop.
pub(super) fn complete_key_wrap<const PADDED: bool>(kek: &[u8], message: &mut Message) {
    let semiblocks = 4 + (message.plaintext.len() / 8 - 4) % 8;
    message.plaintext.truncate(8 * semiblocks);
    let len = 8 * (semiblocks - 1) - if PADDED { semiblocks % 8 } else { 0 };
    let (key, filler) = message.plaintext.split_at(len);
    (message.ciphertext, message.aad) = (reference::key_wrap(PADDED, kek, key), filler.into());
}

/// Its key is the entropy, its IV the nonce, and its AAD every other input. Each run instantiates it
/// again, generates, reseeds, and then generates over the text.
pub(super) struct Generator<const DERIVES: bool>(RefCell<CtrDrbg>);

impl<const DERIVES: bool> Generator<DERIVES> {
    pub(super) const fn new() -> Self {
        Self(RefCell::new(CtrDrbg::new()))
    }

    fn instantiate(&self, entropy: &[u8], nonce: &[u8], personalization: &[u8]) -> Outcome {
        let mut drbg = self.0.borrow_mut();
        match DERIVES {
            true => drbg.instantiate(entropy, nonce, personalization),
            false => drbg.instantiate_without_derivation(entropy, personalization),
        }
    }

    pub(super) fn complete(entropy: &[u8], message: &mut Message) {
        let longest = if DERIVES { 100 } else { 48 };
        message.aad.truncate(message.aad.len() % (longest + 1));
        message.ciphertext = generated(DERIVES, entropy, message).0;
    }
}

/// What a run of a generator gives, and the states that it goes through. Those of its set-up come first.
#[must_use]
pub fn generated(
    derives: bool,
    entropy: &[u8],
    message: &Message,
) -> (Vec<u8>, [reference::CtrDrbg; 2]) {
    let Message { iv, aad, .. } = message;
    let set_up = reference::CtrDrbg::instantiate(derives, entropy, &vec![0; iv.len()], &[]);
    let mut drbg = reference::CtrDrbg::instantiate(derives, entropy, iv, aad);
    drbg.generate(&[], 0);
    drbg.reseed(entropy, aad);
    (drbg.generate(aad, message.plaintext.len()), [set_up, drbg])
}

impl<const DERIVES: bool> Slot for Generator<DERIVES> {
    fn init(&mut self, driver: &Driver, key: &[u8]) {
        *self.0.get_mut() = CtrDrbg::with_driver(driver.name()).unwrap();
        self.rekey(driver, key);
    }

    fn rekey(&mut self, _: &Driver, key: &[u8]) {
        self.instantiate(key, &[0; 16], &[]).unwrap();
    }

    fn run(&self, _: Request, messages: &mut [Operands<'_>]) -> Outcome {
        let Operands {
            key, iv, aad, dst, ..
        } = &mut messages[0];
        self.instantiate(key, iv, aad)?;
        let mut drbg = self.0.borrow_mut();
        drbg.generate(&[], &mut [])?;
        drbg.reseed(key, aad)?;
        drbg.generate(aad, dst)
    }
}

//! How CBC with HMAC carries a [`Request`] out. Its key is the MAC key and then the cipher key.

// A slot is written to memory that its user has placed.
#![allow(unsafe_code)]

use std::alloc::Layout;

use kcrypt::{AesCbcHmac, CbcHmacPacket, Driver};

use super::calls::{Outcome, agreed, packets, shaped};
use super::{Action, Algorithm, Call, Operands, Request, Slot};
use crate::reference::AuthencReference;

/// The last MAC key is longer than any block, and so is hashed.
const KEY_LENS: &[usize] = &[20 + 16, 32 + 24, 131 + 32];

/// The MAC key and the cipher key.
#[must_use]
pub fn authenc_keys(key: &[u8]) -> [&[u8]; 2] {
    let index = KEY_LENS.iter().position(|&len| len == key.len()).unwrap();
    key.split_at(key.len() - [16, 24, 32][index]).into()
}

/// A message has an extended sequence number if its AAD has an odd length.
#[must_use]
pub fn sequence_high(aad: &[u8]) -> Option<u32> {
    (aad.len() % 2 == 1).then_some(0x0102_0304)
}

pub(super) fn algorithm<H: AuthencReference>(
    name: &'static str,
    calls: &'static [Call],
) -> Algorithm {
    Algorithm {
        name,
        drivers: AesCbcHmac::<H>::drivers(),
        key_lens: KEY_LENS,
        iv_lens: &[16],
        takes: |len| len.is_multiple_of(16),
        has_aad: true,
        authenticates: true,
        is_hash: false,
        aead: None,
        calls,
        complete: |key, it| {
            let (keys, high) = (authenc_keys(key), sequence_high(&it.aad));
            let (ciphertext, tag) = H::sealed(keys, &it.iv, &it.aad, high, &it.plaintext);
            it.ciphertext = ciphertext;
            it.tag[..16].copy_from_slice(&tag[..16]);
        },
        layout: Layout::new::<AesCbcHmac<H>>(),
        place: |memory| {
            let place = memory.cast::<AesCbcHmac<H>>();
            // SAFETY: the caller gives unused memory of this layout.
            unsafe { place.write(AesCbcHmac::new(&[], &[1; 16]).unwrap()) };
            place
        },
    }
}

impl<H: AuthencReference> Slot for AesCbcHmac<H> {
    /// Only `rekey` works in place, so a key that is no secret comes first.
    fn init(&mut self, driver: &Driver, key: &[u8]) {
        *self = Self::with_driver(driver.name(), &[], &[1; 16]).unwrap();
        Slot::rekey(self, driver, key);
    }

    fn rekey(&mut self, _: &Driver, key: &[u8]) {
        let [mac_key, cipher_key] = authenc_keys(key);
        self.rekey(mac_key, cipher_key).unwrap();
    }

    fn run(&self, Request { call, action }: Request, messages: &mut [Operands<'_>]) -> Outcome {
        if call == Call::Batch {
            return batch(self, action, messages);
        }
        let Operands {
            iv,
            aad,
            src,
            dst,
            tag,
            ..
        } = &mut messages[0];
        let (iv, high) = ((*iv).try_into().unwrap(), sequence_high(aad));
        let aad: [_; 2] = aad.split_at(aad.len() / 2).into();
        let tag = &mut tag[..if call == Call::ShortTag { 12 } else { 16 }];
        shaped(call, src, dst, &mut |text| match action {
            Action::Encrypt => self.seal_buffers(iv, &aad, high, text, tag),
            _ => self.open_buffers(iv, &aad, high, text, tag),
        })
    }
}

#[inline(never)]
fn batch<H: AuthencReference>(
    key: &AesCbcHmac<H>,
    action: Action,
    messages: &mut [Operands<'_>],
) -> Outcome {
    let mut packets = packets(messages, |iv, aad, text, tag| {
        let packet = CbcHmacPacket::new(iv.try_into().unwrap(), aad, text, tag);
        sequence_high(aad)
            .into_iter()
            .fold(packet, CbcHmacPacket::with_sequence_high)
    });
    let whole = match action {
        Action::Encrypt => key.seal_batch(&mut packets),
        _ => key.open_batch(&mut packets),
    };
    agreed(whole, packets.each_ref().map(CbcHmacPacket::result))
}

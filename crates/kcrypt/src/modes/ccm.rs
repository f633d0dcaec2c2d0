//! CCM (SP 800-38C): CBC-MAC, then counter mode.

use super::ctr::Counter;
use super::serial::{self, SerialMode};
use super::{
    AeadAlgorithm, BaseAead, Batch, EspTransform, FlatMessage, Header, LaneMessage, Limits, Mode,
    SaltedKey, mode, padded,
};
use crate::budget::Budget;
use crate::buffers::{Buffers, InOut, Input};
use crate::drivers::tiers::aes;
use crate::drivers::{AesEncryptDriver, AesEncryptKey, BLOCK, Block, Direction, drivers_of};
use crate::lanes::Queue;
use crate::{Driver, Error, Lengths};

/// The algorithm of [`AesCcm`](crate::AesCcm).
#[derive(Clone)]
pub struct Ccm(AesEncryptKey);

mode!(Ccm.0: AesEncryptKey, "ccm(aes)", "ccm-aes");

/// By nonce length, from 7 up: the text's length must fit in the bytes that the nonce leaves.
const TEXT_LENGTHS: &[Lengths; 7] = &{
    let mut lengths = [Lengths::ANY; 7];
    let mut extra = 0;
    while extra < 7 {
        lengths[extra] = Lengths::between(0, u64::MAX >> (8 * extra));
        extra += 1;
    }
    lengths
};

/// The block that B0 and the counters are made from: the size of their last field, and the nonce.
#[inline]
fn nonce_block(nonce: &[u8]) -> u128 {
    let mut block = [0; BLOCK];
    block[0] = 14 - nonce.len() as u8;
    block[1..=nonce.len()].copy_from_slice(nonce);
    u128::from_be_bytes(block)
}

/// The AAD's length as it precedes the AAD, and how many bytes that takes.
fn encode_aad_len(len: u64) -> (Block, usize) {
    let (encoded, bytes) = match len {
        0 => return ([0; BLOCK], 0),
        1..0xff00 => (u128::from(len), 2),
        0xff00..=0xffff_ffff => (0xfffe << 32 | u128::from(len), 6),
        _ => (0xffff << 64 | u128::from(len), 10),
    };
    ((encoded << (8 * (BLOCK - bytes))).to_be_bytes(), bytes)
}

/// Continues a CBC-MAC over `data`, padded with zeros.
#[inline(always)]
fn mac_padded(aes: &AesEncryptKey, budget: &mut Budget<'_>, mac: &mut Block, data: Input<'_>) {
    data.walk_blocks(budget, move |simd, data| aes.cbc_mac(simd, mac, data));
}

impl Ccm {
    #[inline(always)]
    fn crypt_any(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: &mut Buffers<'_>,
        tag: &mut Block,
    ) {
        let (nonce, direction) = (nonce_block(header.nonce), header.direction());
        if direction == Direction::Decrypt {
            self.apply_keystream(budget, nonce, text.reborrow());
        }
        self.start_mac(
            budget,
            nonce,
            *header.aad,
            [header.tag_len(), text.len()],
            tag,
        );
        let plaintext = text.side(direction == Direction::Decrypt);
        self.finish_mac(budget, nonce, plaintext, tag);
        if direction == Direction::Encrypt {
            self.apply_keystream(budget, nonce, text.reborrow());
        }
    }

    /// Starts the MAC, with all that precedes the text.
    #[inline(always)]
    fn start_mac(
        &self,
        budget: &mut Budget<'_>,
        nonce: u128,
        mut aad: Input<'_>,
        [tag_len, text_len]: [usize; 2],
        mac: &mut Block,
    ) {
        let flags = u8::from(aad.len() > 0) << 6 | (tag_len as u8 / 2 - 1) << 3;
        let first = u128::from(flags) << 120 | nonce | text_len as u128;

        // B0, and the AAD's length with as much of the AAD as fills its block. They are put together
        // in registers: a copy through memory would be a store-forwarding stall.
        let (aad_len, bytes) = encode_aad_len(aad.len() as u64);
        let aad_start = aad.split_to(budget, BLOCK - bytes);
        let second = u128::from_le_bytes(aad_len) | padded(budget, aad_start) << (8 * bytes);
        let head = [first.to_be_bytes(), second.to_le_bytes()];
        let head = head[..1 + usize::from(bytes > 0)].as_flattened();

        *mac = [0; BLOCK];
        self.0.cbc_mac(budget.spend(head.len()), mac, head);
        if aad.len() > 0 {
            mac_padded(&self.0, budget, mac, aad);
        }
    }

    /// Continues the MAC over the `rest` of the plaintext, and turns it into the tag.
    #[inline(always)]
    fn finish_mac(&self, budget: &mut Budget<'_>, nonce: u128, rest: Input<'_>, mac: &mut Block) {
        if rest.len() > 0 {
            mac_padded(&self.0, budget, mac, rest);
        }
        let simd = budget.spend(BLOCK);
        self.0
            .ctr_be32(simd, &nonce.to_be_bytes(), InOut::in_place(mac));
    }

    #[inline]
    fn apply_keystream(&self, budget: &mut Budget<'_>, nonce: u128, text: Buffers<'_>) {
        Counter::BigEndian(nonce | 1).apply(&self.0, budget, text);
    }
}

impl AeadAlgorithm for Ccm {
    type Nonce = [u8; 12];
}

impl BaseAead for Ccm {
    const LIMITS: Limits = Limits {
        nonce: &Lengths::between(7, 13),
        tag: &Lengths::one_of(&[4, 6, 8, 10, 12, 14, 16]),
        ..Limits::USUAL
    };
    const FEWEST_IN_LANES: Option<usize> = Some(serial::FEWEST);

    #[inline]
    fn check_payload(nonce_len: usize, _: u64, text_len: u64) -> Result<(), Error> {
        Error::check_text(text_len, &TEXT_LENGTHS[nonce_len - 7])
    }

    #[inline]
    fn crypt(
        &self,
        budget: &mut Budget<'_>,
        header: &Header<'_>,
        text: &mut Buffers<'_>,
        tag: &mut Block,
    ) {
        self.crypt_any(budget, header, text, tag);
    }

    /// Compiled again for a flat message, which so needs no frame of its own.
    #[inline(always)]
    fn crypt_once(
        budget: &mut Budget<'_>,
        tier: Self::Tier,
        key: &[u8],
        message: FlatMessage<'_>,
        tag: &mut Block,
    ) {
        Self::with_key(
            budget,
            tier,
            key,
            #[inline(always)]
            |ccm, budget| {
                message.in_any_shape(
                    #[inline(always)]
                    |header, text| ccm.crypt_any(budget, header, text, tag),
                )
            },
        );
    }

    #[inline]
    fn undo_open(&self, budget: &mut Budget<'_>, nonce: &[u8], _: &[u8], text: &mut Buffers<'_>) {
        self.apply_keystream(budget, nonce_block(nonce), text.reborrow());
    }

    #[inline(always)]
    fn run_in_lanes<'k, B: Batch<'k, Key = Self>>(
        budget: &mut Budget<'_>,
        queue: &mut Queue<'_, B, B::Entry>,
    ) {
        serial::run(budget, queue);
    }
}

impl SaltedKey for Ccm {
    const ESP_ALGORITHM: &'static str = "rfc4309(ccm(aes))";
    const ESP_DRIVERS: &'static [Driver] =
        drivers_of!("rfc4309(ccm(aes))", "rfc4309-ccm-aes", aes::Tier);
    const SALTED_KEY_LENGTHS: &'static Lengths = &Lengths::one_of(&[19, 27, 35]);
    const SALT_LEN: usize = 3;
}

impl EspTransform for Ccm {
    const ESP_TAG_LENGTHS: &'static Lengths = &Lengths::one_of(&[8, 12, 16]);
}

impl SerialMode for Ccm {
    const IS_MAC: bool = true;
    const SHORTEST: usize = 2 * BLOCK;

    #[inline(always)]
    fn aes(&self) -> &impl AesEncryptDriver {
        &self.0
    }

    #[inline(always)]
    fn chained_len(len: usize) -> usize {
        len - len % BLOCK
    }

    #[inline(always)]
    fn before(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        message: LaneMessage<'_>,
        mac: &mut Block,
    ) {
        let (nonce, text) = (nonce_block(message.nonce.bytes()), message.text);
        let lengths = [message.tag_len, text.len()];
        self.start_mac(budget, nonce, Input::new(message.aad), lengths, mac);
        if direction == Direction::Decrypt {
            self.apply_keystream(budget, nonce, Buffers::from_flat(text));
        }
    }

    #[inline(always)]
    fn after(
        &self,
        budget: &mut Budget<'_>,
        direction: Direction,
        message: LaneMessage<'_>,
        mac: &mut Block,
    ) -> bool {
        let (nonce, text) = (nonce_block(message.nonce.bytes()), message.text);
        let plaintext = match direction {
            Direction::Encrypt => text.source(),
            Direction::Decrypt => text.output(),
        };
        let rest = &plaintext[Self::chained_len(text.len())..];
        self.finish_mac(budget, nonce, Input::new(rest), mac);
        if direction == Direction::Encrypt {
            self.apply_keystream(budget, nonce, Buffers::from_flat(text));
        }
        true
    }
}

#[cfg(test)]
mod tests {
    /// SP 800-38C, appendix A.2.2. The last form begins at 4 GiB.
    #[test]
    fn aad_length_on_both_sides_of_each_form() {
        for (len, expected) in [
            (0, &[][..]),
            (1, &[0, 1]),
            (0xfeff, &[0xfe, 0xff]),
            (0xff00, &[0xff, 0xfe, 0, 0, 0xff, 0]),
            (0xffff_ffff, &[0xff, 0xfe, 0xff, 0xff, 0xff, 0xff]),
            (1 << 32, &[0xff, 0xff, 0, 0, 0, 1, 0, 0, 0, 0]),
        ] {
            let (block, bytes) = super::encode_aad_len(len);
            assert_eq!(&block[..bytes], expected);
        }
    }
}

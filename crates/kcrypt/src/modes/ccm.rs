//! CCM (SP 800-38C): CBC-MAC, then counter mode.

use super::ctr::Counter;
use super::{AeadMode, Header, aes_mode};
use crate::algorithms::AeadAlgorithm;
use crate::buffers::{Buffers, InOut, Input, Pending};
use crate::drivers::primitives::{BLOCK, Block};
use crate::drivers::{Permit, Work};
use crate::{Error, Lengths};

aes_mode! {
    /// The algorithm of [`AesCcm`](crate::AesCcm).
    Ccm(KeyedAesEncrypt): "ccm(aes)", "ccm-aes", AES_ENCRYPT
}

pub(crate) const NONCE_LENGTHS: &Lengths = &Lengths::between(7, 13);
pub(crate) const TAG_LENGTHS: &Lengths = &Lengths::one_of(&[4, 6, 8, 10, 12, 14, 16]);

/// By nonce length, from 7 up: the text's length must fit in the bytes that the nonce leaves.
static TEXT_LENGTHS: [Lengths; 7] = {
    let mut lengths = [Lengths::ANY; 7];
    let mut extra = 0;
    while extra < 7 {
        lengths[extra] = Lengths::between(0, u64::MAX >> (8 * extra));
        extra += 1;
    }
    lengths
};

/// A flags byte, the nonce, and `value` in the bytes that are left.
fn nonce_block(flags: u8, nonce: &[u8], value: u64) -> Block {
    let mut block = u128::from(value).to_be_bytes();
    block[0] = flags | (14 - nonce.len() as u8);
    block[1..=nonce.len()].copy_from_slice(nonce);
    block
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

impl Ccm {
    fn make_tag(
        &self,
        work: &mut Work<'_>,
        header: &Header<'_>,
        plaintext: Input<'_>,
        tag: &mut Block,
    ) {
        let aes = self.0.get();
        let flags = u8::from(header.aad.len() > 0) << 6 | (header.tag_len as u8 / 2 - 1) << 3;
        let first = nonce_block(flags, header.nonce, plaintext.len() as u64);
        aes.ecb_encrypt(work.spend(BLOCK), InOut::block(&first, tag));

        let (aad_len, bytes) = encode_aad_len(header.aad.len() as u64);
        let mut mac = |permit: Permit<'_>, blocks: &[u8]| aes.cbc_mac(permit, tag, blocks);
        let mut pending = Pending::new();
        pending.feed(work, Input::new(&aad_len[..bytes]), &mut mac);
        for padded in [header.aad, plaintext] {
            pending.feed(work, padded, &mut mac);
            pending.flush(work, &mut mac);
        }
        aes.ctr_be32(
            work.spend(BLOCK),
            &nonce_block(0, header.nonce, 0),
            InOut::in_place(tag),
        );
    }

    fn apply_keystream(&self, work: &mut Work<'_>, nonce: &[u8], text: Buffers<'_>) {
        Counter::big_endian(&nonce_block(0, nonce, 1)).apply(self.0.get(), work, text);
    }
}

impl AeadAlgorithm for Ccm {
    type Nonce = [u8; 12];
}

impl AeadMode for Ccm {
    fn check(header: &Header<'_>, text_len: u64) -> Result<(), Error> {
        Error::check_nonce(header.nonce.len(), NONCE_LENGTHS)?;
        Error::check_tag(header.tag_len, TAG_LENGTHS)?;
        Error::check_text(text_len, &TEXT_LENGTHS[header.nonce.len() - 7])
    }

    fn seal(&self, work: &mut Work<'_>, header: &Header<'_>, text: Buffers<'_>, tag: &mut Block) {
        self.make_tag(work, header, text.source(), tag);
        self.apply_keystream(work, header.nonce, text);
    }

    fn open(
        &self,
        work: &mut Work<'_>,
        header: &Header<'_>,
        mut text: Buffers<'_>,
        _: &[u8],
        tag: &mut Block,
    ) {
        self.apply_keystream(work, header.nonce, text.reborrow());
        self.make_tag(work, header, text.output().source(), tag);
    }

    fn undo_open(&self, work: &mut Work<'_>, header: &Header<'_>, text: Buffers<'_>, _: &[u8]) {
        self.apply_keystream(work, header.nonce, text);
    }
}

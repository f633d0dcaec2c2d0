//! AES-CBC with HMAC-SHA-256-128, whose IVs must be unpredictable and not just distinct.

use arrayvec::ArrayVec;
use kcrypt::{
    AesCbcHmacSha256, Buffers, CbcHmacPacket, Driver, Error, HkdfSha256, Lengths, RawAesEcb,
};
use zeroize::Zeroizing;

use super::{BATCH, Direction, Outcome, Packet};

const MAC_KEY: usize = 32;
const KEY_LENGTHS: &Lengths = &Lengths::one_of(&[16 + MAC_KEY, 24 + MAC_KEY, 32 + MAC_KEY]);

#[derive(Debug)]
pub struct CbcCipher {
    key: AesCbcHmacSha256,
    /// Turns a packet's counter into its IV. Under the text's own key, a chosen plaintext could
    /// reveal a later IV.
    ivs: RawAesEcb,
}

impl CbcCipher {
    /// The AES key comes first, as in IKE's key material.
    pub(super) fn new(key: &[u8]) -> Result<Self, Error> {
        let (got, accepted) = (key.len(), KEY_LENGTHS);
        if !accepted.contains(got as u64) {
            return Err(Error::KeyLength { got, accepted });
        }
        let (aes_key, mac_key) = key.split_at(got - MAC_KEY);
        let mut iv_key = Zeroizing::new([0; 32]);
        HkdfSha256::new(&[], key).expand(b"netstack CBC IVs", &mut *iv_key)?;
        Ok(Self {
            key: AesCbcHmacSha256::new(mac_key, aes_key)?,
            ivs: RawAesEcb::new(&*iv_key)?,
        })
    }

    pub(super) fn driver(&self) -> &'static Driver {
        self.key.driver()
    }

    /// It depends on both keys, and covers fewer bytes than any packet's tag.
    pub(super) fn tag_of_no_packet(&self) -> Result<[u8; 16], Error> {
        let mut tag = [0; 16];
        let sealed = self.key.seal(&[0xFF; 16], &[], &mut [0; 16], &mut tag);
        sealed.map(|()| tag)
    }

    pub(super) fn run_batch(
        &self,
        direction: Direction,
        batch: &mut [Packet],
    ) -> ArrayVec<Outcome, BATCH> {
        if direction == Direction::Seal && self.encrypt_ivs(batch).is_err() {
            return batch.iter().map(|_| Outcome::NotRun).collect();
        }
        let mut packets = ArrayVec::<_, BATCH>::new();
        for it in batch.iter_mut().map(Packet::parts) {
            let iv = (&*it.iv).try_into().expect("it was framed for CBC");
            let packet = CbcHmacPacket::new(iv, it.header, Buffers::in_place(it.text), it.tag);
            packets.push(match it.sequence_high {
                Some(high) => packet.with_sequence_high(high),
                None => packet,
            });
        }
        // Each packet's own result says as much, even if the whole batch was refused.
        let _ = match direction {
            Direction::Seal => self.key.seal_batch(&mut packets),
            Direction::Open => self.key.open_batch(&mut packets),
        };
        packets.iter().map(|it| it.result().into()).collect()
    }

    fn encrypt_ivs(&self, batch: &mut [Packet]) -> Result<(), Error> {
        let mut ivs: ArrayVec<_, BATCH> = batch.iter_mut().map(|it| it.parts().iv).collect();
        self.ivs.encrypt_buffers(&[], Buffers::scattered(&mut ivs))
    }
}

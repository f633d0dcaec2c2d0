//! SHA, HMAC-SHA-256 and CMAC: by direct calls, by jobs, and by bursts.

use std::mem::MaybeUninit;

use arrayvec::ArrayVec;
use kcrypt_bench::data::IV;

use super::lanes::{CIPHER_BURST, CipherBurst, WholeJob};
use super::*;
use crate::peers::hash::{Hash, Sha};
use crate::traffic::BATCH;

const CIPHER_NONE: u32 = 3;
const HASH_HMAC_SHA256: u32 = 3;
const HASH_CMAC: u32 = 12;
const HASH_SHA1: u32 = 13;
/// Where version 1.3's `IMB_MGR` has `submit_hash_burst_nocheck`.
const HASH_BURST: usize = CIPHER_BURST + 16;

type HashBurst = unsafe extern "C" fn(*mut Manager, *mut WholeJob, u32, u32) -> u32;

/// The states after the inner and the outer pad.
pub struct HmacKey([[u8; 32]; 2]);

/// Its place in ipsec-mb's lists, which go from SHA-1 to SHA-512.
fn place(sha: Sha) -> usize {
    match sha {
        Sha::Sha1 => 0,
        Sha::Sha256 => 2,
        Sha::Sha512 => 4,
    }
}

impl IpsecMb {
    pub fn sha_directly(&self, sha: Sha) -> impl Hash + use<> {
        // SAFETY: the manager is set up.
        let function = unsafe { (*self.manager).sha[place(sha)] };
        move |data: &[u8], digest: &mut [u8]| {
            assert_eq!(digest.len(), sha.digest_len());
            // SAFETY: the data has that length, and the digest the function's.
            unsafe { function(data.as_ptr(), data.len(), digest.as_mut_ptr()) };
        }
    }

    #[inline]
    pub fn sha_jobs<'a>(&self, sha: Sha, messages: impl Iterator<Item = (&'a [u8], &'a mut [u8])>) {
        let jobs = messages.map(|(data, digest)| {
            Job::hashing(
                HASH_SHA1 + place(sha) as u32,
                data,
                &mut digest[..sha.digest_len()],
            )
        });
        // SAFETY: each job points to a message and a digest, which outlive the call.
        unsafe { self.run_all(jobs) };
    }

    /// For a key of at most 64 bytes.
    pub fn hmac_key(&self, key: &[u8]) -> HmacKey {
        HmacKey([0x36, 0x5c].map(|pad| {
            let (mut block, mut state) = ([pad; 64], [0; 32]);
            block[..key.len()]
                .iter_mut()
                .zip(key)
                .for_each(|(byte, key)| *byte ^= key);
            // SAFETY: the manager is set up, and these are SHA-256's block and state.
            unsafe {
                (*self.manager).sha_block[place(Sha::Sha256)](block.as_ptr(), state.as_mut_ptr())
            };
            state
        }))
    }

    pub fn hmac(&'static self, key: &[u8]) -> impl Hash + use<> {
        let key = self.hmac_key(key);
        move |data: &[u8], tag: &mut [u8]| {
            let job = Job::hashing(HASH_HMAC_SHA256, data, &mut tag[..32]);
            // SAFETY: the job points to both states, a message and a whole tag.
            unsafe { self.run(job.with_hmac_key(&key)) }
        }
    }

    /// Under a key of 16 bytes.
    pub fn cmac(&'static self, key: &[u8]) -> impl Hash + use<> {
        assert_eq!(key.len(), 16);
        let [mut round_keys, mut first, mut second]: [RoundKeys; 3] = Default::default();
        // SAFETY: the manager is set up, and the key has the length that these entries take.
        unsafe {
            (*self.manager).expand_key[0](key.as_ptr(), &mut round_keys, &mut first);
            ((*self.manager).cmac_subkeys)(&round_keys, &mut first, &mut second);
        }
        move |data: &[u8], tag: &mut [u8]| {
            let job = Job {
                aad: (&raw const round_keys).cast(),
                aad_len: (&raw const first).expose_provenance(),
                context: (&raw mut second).cast(),
                ..Job::hashing(HASH_CMAC, data, &mut tag[..16])
            };
            // SAFETY: the job points to round keys, both subkeys, a message and a tag.
            unsafe { self.run(job) }
        }
    }

    /// Encrypts each packet from byte `header` on with CBC, and writes its HMAC's first 16 bytes.
    ///
    /// With `in_bursts`, and where their layout is known, all are encrypted before any is hashed.
    #[inline]
    pub fn authenc<'a>(
        &self,
        (cipher, mac): &(RoundKeys, HmacKey),
        in_bursts: bool,
        header: usize,
        packets: impl Iterator<Item = (&'a mut [u8], &'a mut Tag)>,
    ) {
        let jobs = packets.map(|(packet, tag)| {
            let (key, len) = (std::ptr::from_ref(cipher).cast(), packet[header..].len());
            assert!(len.is_multiple_of(16));
            let job = Job::new(CIPHER_CBC, Direction::Encrypt, key, &IV, packet);
            let job = Job {
                dst: job.dst.wrapping_add(header),
                cipher_start: header,
                cipher_len: len,
                hash: HASH_HMAC_SHA256,
                tag,
                tag_len: 16,
                ..job
            };
            job.with_hmac_key(mac)
        });
        if !(in_bursts && self.version.starts_with("1.3.")) {
            // SAFETY: each job points to both keys, an IV, a packet and a tag, which outlive the call.
            return unsafe { self.run_all(jobs) };
        }
        let mut burst = ArrayVec::<_, BATCH>::new();
        jobs.for_each(|job| burst.push(WholeJob(job, MaybeUninit::uninit())));
        let (manager, count, jobs) = (self.manager, burst.len() as u32, burst.as_mut_ptr());
        // SAFETY: likewise, and this version has those functions at those places.
        unsafe {
            let encrypt = manager.byte_add(CIPHER_BURST).cast::<CipherBurst>().read();
            let hash = manager.byte_add(HASH_BURST).cast::<HashBurst>().read();
            assert_eq!(encrypt(manager, jobs, count, CIPHER_CBC, 1, 32), count);
            assert_eq!(hash(manager, jobs, count, HASH_HMAC_SHA256), count);
        }
    }
}

impl Job {
    /// With no cipher, so nothing is written but the digest.
    #[inline]
    fn hashing(hash: u32, data: &[u8], digest: &mut [u8]) -> Self {
        Self {
            src: data.as_ptr(),
            hash,
            hash_len: data.len(),
            tag: digest.as_mut_ptr().cast(),
            tag_len: digest.len(),
            ..Self::new(CIPHER_NONE, Direction::Decrypt, null(), &[], &mut [])
        }
    }

    /// HMAC's fields share their place with an AEAD's.
    #[inline]
    fn with_hmac_key(self, HmacKey([inner, outer]): &HmacKey) -> Self {
        Self {
            aad: inner.as_ptr(),
            aad_len: outer.as_ptr().expose_provenance(),
            ..self
        }
    }
}

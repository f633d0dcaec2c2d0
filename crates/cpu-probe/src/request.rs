//! One request on any registered driver, with inputs made from a length and a seed.

use core::mem::MaybeUninit;

use kcrypt::registry::{Descriptor, Kind};
use kcrypt::{Buffers, Error, Lengths};

pub const LONGEST: usize = 2200;
const LONGEST_AAD: usize = 271;
/// The ESP algorithms, which alone have so short an IV, take only a header as AAD.
const ESP_IV: usize = 8;
const ESP_AAD: usize = 20;

/// Where requests run.
pub struct Bench<'a> {
    /// At least [`LONGEST`] bytes each. Inputs are placed against one end or the other.
    pub text: &'a mut [u8],
    pub aad: &'a mut [u8],
    /// Makes each call into kcrypt.
    pub around: &'a mut dyn FnMut(&mut dyn FnMut()),
}

impl Bench<'_> {
    /// Sets a key up, encrypts `len` bytes and checks that they decrypt again. Returns a
    /// fingerprint of the output, or `None` if the algorithm takes no such length.
    ///
    /// `seed` changes the key and the data, and no length.
    pub fn request(
        &mut self,
        descriptor: &'static Descriptor,
        len: usize,
        seed: u8,
    ) -> Option<u64> {
        let (name, sizes) = (descriptor.driver().name(), descriptor.sizes());
        let text = place(self.text, len, seed ^ 1);
        let (key, iv, tag) = (&mut [0; 64], &mut [0; 32], &mut [0; 64]);
        let key = place(
            key,
            accepted(sizes.key, 64).cycle().nth(len / 16)?,
            seed ^ 3,
        );
        let is_authenc = name.starts_with("authenc");
        if is_authenc {
            // Linux's header, for the longest AES key that fits.
            let aes_len = (key.len() as u32 / 8 * 8 - 8).min(32);
            key[..4].copy_from_slice([8, 1].map(u16::to_ne_bytes).as_flattened());
            key[4..8].copy_from_slice(&aes_len.to_be_bytes());
        }
        let iv_len = accepted(sizes.iv, 32).last()?;
        let aad_len = if iv_len == ESP_IV {
            ESP_AAD
        } else if is_authenc {
            len.is_multiple_of(16)
                .then_some(8 + len * 7 % (LONGEST_AAD - 8))?
        } else {
            len * 7 % LONGEST_AAD
        };
        let aad: &[&[u8]] = &[place(self.aad, aad_len, seed ^ 2)];
        // CCM reads the first byte as the size of a length.
        iv.fill(3);
        let tag = &mut tag[..accepted(sizes.tag, 64).last()?];

        let storage = &mut [MaybeUninit::uninit(); 2048];
        let plaintext = fingerprint(&[text]);
        let around = &mut *self.around;
        let output = match descriptor.kind() {
            Kind::Skcipher => {
                let cipher = through(around, || descriptor.skcipher_in(storage, key)).expect(name);
                let encrypt = || cipher.encrypt(&mut { *iv }[..iv_len], Buffers::in_place(text));
                through(around, encrypt).ok()?;
                let output = fingerprint(&[text]);
                let decrypt = || cipher.decrypt(&mut iv[..iv_len], Buffers::in_place(text));
                through(around, decrypt).expect(name);
                output
            }
            Kind::Aead => {
                let aead = through(around, || descriptor.aead_in(storage, key)).expect(name);
                let iv = &iv[..iv_len];
                through(around, || aead.seal(iv, aad, Buffers::in_place(text), tag)).expect(name);
                let output = fingerprint(&[text, tag]);
                through(around, || aead.open(iv, aad, Buffers::in_place(text), tag)).expect(name);
                output
            }
            _ => {
                let hash = through(around, || descriptor.hash_in(storage, key)).expect(name);
                through(around, || hash.digest(&[text], tag)).ok()?;
                fingerprint(&[tag])
            }
        };
        assert_eq!(
            fingerprint(&[text]),
            plaintext,
            "{name} does not decrypt {len} bytes"
        );
        Some(output)
    }
}

pub fn through<T>(
    around: &mut dyn FnMut(&mut dyn FnMut()),
    call: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    let (mut call, mut result) = (Some(call), None);
    around(&mut || result = call.take().map(|call| call()));
    result.expect("the call is made once")
}

fn accepted(lengths: &Lengths, most: usize) -> impl Iterator<Item = usize> + Clone {
    (0..=most).filter(|&len| lengths.contains(len as u64))
}

/// Fills `len` bytes of `room`: mostly its last, and for every fifth length its first.
pub fn place(room: &mut [u8], len: usize, seed: u8) -> &mut [u8] {
    let start = if len % 5 == 4 { 0 } else { room.len() - len };
    let bytes = &mut room[start..][..len];
    for (index, byte) in bytes.iter_mut().enumerate() {
        *byte = (index * 29 + (index >> 8) + len) as u8 ^ seed;
    }
    bytes
}

/// FNV-1a, 64 bits.
pub fn fingerprint(parts: &[&[u8]]) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for &byte in parts.iter().copied().flatten() {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    }
    hash
}

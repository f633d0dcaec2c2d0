//! CMAC, key wrap and CTR_DRBG.

use aes_kw::InnerInit;
use cmac::Mac;

use super::aes_block;
use super::any_aes::AnyAes;

/// AES-CMAC.
#[must_use]
pub fn cmac(key: &[u8], data: &[u8]) -> [u8; 16] {
    let mac = cmac::Cmac::inner_init(AnyAes::new(key)).chain_update(data);
    mac.finalize().into_bytes().into()
}

/// AES-KW, or KWP if it is `padded`.
#[must_use]
pub fn key_wrap(padded: bool, kek: &[u8], key: &[u8]) -> Vec<u8> {
    let (aes, out) = (AnyAes::new(kek), &mut vec![0; key.len() + 15]);
    match padded {
        true => aes_kw::AesKwp::inner_init(aes).wrap_key(key, out),
        false => aes_kw::AesKw::inner_init(aes).wrap_key(key, out),
    }
    .unwrap()
    .to_vec()
}

/// CTR_DRBG on AES-256, written out from SP 800-90A, sections 10.2.1 and 10.3.
#[derive(Clone, Debug)]
pub struct CtrDrbg {
    derives: bool,
    key: Vec<u8>,
    v: u128,
    /// Each key that it has made, and the block that came with it: a counter, or the derivation's X.
    pub keys: Vec<Vec<u8>>,
    /// Each seed that it has mixed in.
    pub seeds: Vec<Vec<u8>>,
}

impl CtrDrbg {
    /// With the derivation function, if it `derives`.
    #[must_use]
    pub fn instantiate(derives: bool, entropy: &[u8], nonce: &[u8], personal: &[u8]) -> Self {
        let mut drbg = Self {
            derives,
            key: vec![0; 32],
            v: 0,
            keys: Vec::new(),
            seeds: Vec::new(),
        };
        drbg.reseed(&[entropy, nonce].concat(), personal);
        drbg
    }

    /// Section 10.2.1.4.
    pub fn reseed(&mut self, entropy: &[u8], additional: &[u8]) {
        let seed = self.seed(entropy, additional);
        self.update(&seed);
    }

    /// Section 10.2.1.5.
    pub fn generate(&mut self, additional: &[u8], len: usize) -> Vec<u8> {
        let mut seed = vec![0; 48];
        if !additional.is_empty() {
            seed = self.seed(&[], additional);
            self.update(&seed);
        }
        let output = self.keystream(len);
        self.update(&seed);
        output
    }

    fn keystream(&mut self, len: usize) -> Vec<u8> {
        let next = |_| {
            self.v = self.v.wrapping_add(1);
            self.v.to_be_bytes().into()
        };
        let mut blocks: Vec<_> = (0..len.div_ceil(16)).map(next).collect();
        AnyAes::new(&self.key).encrypt(&mut blocks);
        blocks.into_iter().flatten().take(len).collect()
    }

    fn update(&mut self, provided: &[u8]) {
        let next = xor(&self.keystream(48), provided);
        self.key = next[..32].to_vec();
        self.v = u128::from_be_bytes(next[32..].try_into().unwrap());
        self.keys.push(next);
    }

    fn seed(&mut self, entropy: &[u8], additional: &[u8]) -> Vec<u8> {
        let seed = match self.derives {
            true => self.derive(&[entropy, additional].concat()),
            false => xor(&xor(&[0; 48], entropy), additional),
        };
        self.seeds.push(seed.clone());
        seed
    }

    fn derive(&mut self, input: &[u8]) -> Vec<u8> {
        let lengths = [input.len() as u32, 48].map(u32::to_be_bytes);
        let (string, key) = (
            [lengths.as_flattened(), input, &[0x80]].concat(),
            Vec::from_iter(0..32),
        );
        let bcc = |number: u32| {
            let data = [&number.to_be_bytes()[..], &[0; 12], &string].concat();
            data.chunks(16).fold([0; 16], |chain, block| {
                aes_block(&key, xor(&chain, block).try_into().unwrap())
            })
        };
        let temp: Vec<_> = (0..3).flat_map(bcc).collect();
        let mut x = temp[32..].try_into().unwrap();
        let next = |_| {
            x = aes_block(&temp[..32], x);
            x
        };
        let seed = (0..3).flat_map(next).collect();
        self.keys.push(temp);
        seed
    }
}

/// `b` is padded with zeros.
fn xor(a: &[u8], b: &[u8]) -> Vec<u8> {
    let padded = b.iter().chain(std::iter::repeat(&0));
    a.iter().zip(padded).map(|(a, b)| a ^ b).collect()
}

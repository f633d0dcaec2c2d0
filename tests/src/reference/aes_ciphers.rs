use aes::cipher::consts::U16;
use aes::cipher::{Array, BlockModeEncrypt, InnerIvInit, StreamCipher, StreamCipherCoreWrapper};
use ctr::{CtrCore, CtrFlavor, flavors};
use kcrypt::algorithms as a;
use polyval::universal_hash::UniversalHash;

use super::CipherReference;
use super::any_aes::AnyAes;

fn edited(text: &[u8], edit: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let mut text = text.to_vec();
    edit(&mut text);
    text
}

fn ecb(key: &[u8], text: &[u8]) -> Vec<u8> {
    edited(text, |text| {
        let (blocks, _) = Array::slice_as_chunks_mut(text);
        AnyAes::new(key).encrypt(blocks);
    })
}

/// One block of AES.
#[must_use]
pub fn aes_block(key: &[u8], block: [u8; 16]) -> [u8; 16] {
    ecb(key, &block).try_into().unwrap()
}

/// POLYVAL of `parts`, each padded with zeros.
#[must_use]
pub fn polyval(key: &[u8; 16], parts: &[&[u8]]) -> [u8; 16] {
    let mut hash = polyval::Polyval::new(key.into());
    parts.iter().for_each(|part| hash.update_padded(part));
    hash.finalize().into()
}

fn on_aes<M: InnerIvInit<Inner = AnyAes>>(key: &[u8], iv: &[u8]) -> M {
    M::inner_iv_slice_init(AnyAes::new(key), iv).unwrap()
}

fn ctr<F: CtrFlavor<U16>>(key: &[u8], iv: &[u8], text: &[u8]) -> Vec<u8> {
    let mut stream = StreamCipherCoreWrapper::from_core(on_aes::<CtrCore<_, F>>(key, iv));
    edited(text, |text| stream.apply_keystream(text))
}

fn xor(a: &[u8], b: &[u8]) -> Vec<u8> {
    a.iter().zip(b).map(|(a, b)| a ^ b).collect()
}

fn xctr(key: &[u8], iv: &[u8], text: &[u8]) -> Vec<u8> {
    let iv = u128::from_le_bytes(iv.try_into().unwrap());
    let counters =
        (1..=text.len().div_ceil(16) as u128).flat_map(|index| (iv ^ index).to_le_bytes());
    xor(text, &ecb(key, &counters.collect::<Vec<_>>()))
}

fn hctr2(key: &[u8], tweak: &[u8], text: &[u8]) -> Vec<u8> {
    let hash = |bulk: &[u8]| {
        let ragged = !bulk.len().is_multiple_of(16);
        let domain = 16 * tweak.len() as u128 + if ragged { 3 } else { 2 };
        let padded = [bulk, if ragged { &[1] } else { &[] }].concat();
        polyval(
            &aes_block(key, [0; 16]),
            &[&domain.to_le_bytes(), tweak, &padded],
        )
    };
    let (m, n) = text.split_at(16);
    let mm = xor(m, &hash(n));
    let uu = ecb(key, &mm);
    let v = xctr(
        key,
        &xor(&xor(&mm, &uu), &aes_block(key, 1u128.to_le_bytes())),
        n,
    );
    [xor(&uu, &hash(&v)), v].concat()
}

/// Implements [`CipherReference`] for a cipher whose IV is an array.
macro_rules! reference {
    ($mode:ty, |$key:pat_param, $iv:pat_param, $text:ident| $expected:expr $(, $item:item)*) => {
        impl CipherReference for $mode {
            $($item)*

            fn typed_iv(bytes: &[u8]) -> &Self::Iv {
                bytes.try_into().unwrap()
            }

            fn expected($key: &[u8], $iv: &[u8], $text: &[u8]) -> Vec<u8> {
                $expected
            }
        }
    };
}

reference!(
    a::Ecb,
    |key, _, text| ecb(key, text),
    const IV_LENS: &[usize] = &[0];,
    fn takes(len: usize) -> bool {
        len.is_multiple_of(16)
    }
);

reference!(
    a::Cbc,
    |key, iv, text| edited(text, |text| {
        let (blocks, _) = Array::slice_as_chunks_mut(text);
        on_aes::<cbc::Encryptor<_>>(key, iv).encrypt_blocks(blocks);
    }),
    fn takes(len: usize) -> bool {
        len.is_multiple_of(16)
    }
);

reference!(
    a::CbcEssiv,
    |key, sector, text| {
        use sha2::{Digest, Sha256};
        <a::Cbc as CipherReference>::expected(key, &ecb(&Sha256::digest(key), sector), text)
    },
    fn takes(len: usize) -> bool {
        len.is_multiple_of(16)
    }
);

// The `cts` crate would steal from a lone block, which SP 800-38A's addendum leaves as plain CBC.
reference!(
    a::CbcCts,
    |key, iv, text| match text.len() {
        16 => <a::Cbc as CipherReference>::expected(key, iv, text),
        _ => edited(text, |text| {
            use cts::Encrypt;
            on_aes::<cts::CbcCs3<_>>(key, iv).encrypt(text).unwrap();
        }),
    },
    fn takes(len: usize) -> bool {
        len >= 16
    }
);

reference!(a::Ctr, |key, iv, text| ctr::<flavors::Ctr128BE>(
    key, iv, text
));

reference!(
    a::Esp<a::Ctr>,
    |key, iv, text| {
        let (key, nonce) = key.split_at(key.len() - 4);
        ctr::<flavors::Ctr128BE>(key, &[nonce, iv, &[0, 0, 0, 1]].concat(), text)
    },
    const KEY_LENS: &[usize] = &[20, 28, 36];,
    const IV_LENS: &[usize] = &[8];
);

reference!(a::CtrLe, |key, iv, text| ctr::<flavors::Ctr128LE>(
    key, iv, text
));

reference!(a::Xctr, |key, iv, text| xctr(key, iv, text));

reference!(
    a::Xts,
    |key, tweak, text| edited(text, |text| {
        let (data_key, tweak_key) = key.split_at(key.len() / 2);
        let [data, tweaks] = [data_key, tweak_key].map(AnyAes::new);
        xts_mode::Xts128::new(data, tweaks).encrypt_sector(text, tweak.try_into().unwrap());
    }),
    const KEY_LENS: &[usize] = &[32, 48, 64];,
    fn takes(len: usize) -> bool {
        len >= 16
    }
);

impl CipherReference for a::Hctr2 {
    const IV_LENS: &[usize] = &[0, 1, 16, 32, 47, 600];

    fn takes(len: usize) -> bool {
        len >= 16
    }

    fn typed_iv(bytes: &[u8]) -> &[u8] {
        bytes
    }

    fn expected(key: &[u8], tweak: &[u8], text: &[u8]) -> Vec<u8> {
        hctr2(key, tweak, text)
    }
}

//! One contract for every algorithm: each driver, in each buffer shape, against an independent
//! implementation. The modules named after a mode add the cases that only it has.

mod aead;
mod authenc;
mod batches;
mod by_name;
mod ccm;
mod chacha;
mod cipher;
mod cmac;
mod counters;
mod crc32c;
mod drbg;
mod gcm;
mod gcm_packets;
mod gcm_siv;
mod hashes;
mod header_masks;
mod key_wrap;
mod once;
mod unwinding;
mod xts;

use kcrypt::algorithms as a;
use kcrypt_tests::erased::{Aead, Cipher};

/// Makes a module of tests for each algorithm from the functions in `$suite`.
macro_rules! contract {
    ($suite:ident $tests:tt for $($name:ident: $algorithm:expr),+ $(,)?) => {
        $(contract!(@one $suite $tests $name $algorithm);)+
    };
    (@one $suite:ident [$($test:ident),+] $name:ident $algorithm:expr) => {
        mod $name {
            use super::*;
            $(#[test]
            fn $test() {
                $suite::$test(&$algorithm);
            })+
        }
    };
}

contract! {
    aead [every_length, every_aad_length, every_shape, forgeries, batches, a_forgery_at_each_place, bad_input, once, once_with_bad_input] for
    aes_gcm: Aead::of::<a::Gcm>(),
    aes_gcm_esp: Aead::of::<a::Esp<a::Gcm>>(),
    aes_gcm_siv: Aead::of::<a::GcmSiv>(),
    aes_ccm: Aead::of::<a::Ccm>(),
    aes_ccm_esp: Aead::of::<a::Esp<a::Ccm>>(),
    chacha20_poly1305: Aead::of::<a::ChaChaPoly>(),
    chacha20_poly1305_esp: Aead::of::<a::Esp<a::ChaChaPoly>>(),
    xchacha20_poly1305: Aead::of::<a::XChaChaPoly>(),
}

contract! {
    cipher [every_length, every_shape, batches, an_odd_length_at_each_place, bad_input, once, once_with_bad_input] for
    aes_xts: Cipher::of::<a::Xts>(),
    aes_hctr2: Cipher::of::<a::Hctr2>(),
    aes_ctr: Cipher::of::<a::Ctr>(),
    aes_ctr_esp: Cipher::of::<a::Esp<a::Ctr>>(),
    aes_ctr_le: Cipher::of::<a::CtrLe>(),
    aes_xctr: Cipher::of::<a::Xctr>(),
    aes_cbc: Cipher::of::<a::Cbc>(),
    aes_cbc_cts: Cipher::of::<a::CbcCts>(),
    aes_cbc_essiv: Cipher::of::<a::CbcEssiv>(),
    aes_ecb: Cipher::of::<a::Ecb>(),
    chacha20: Cipher::of::<a::ChaCha>(),
}

contract! {
    cipher [in_pieces] for
    aes_ctr_stream: cipher::Stream::of::<a::Ctr>(),
    aes_ctr_le_stream: cipher::Stream::of::<a::CtrLe>(),
    aes_xctr_stream: cipher::Stream::of::<a::Xctr>(),
    chacha20_stream: cipher::Stream::of::<a::ChaCha>(),
}

//! One contract for every algorithm: each driver, in each buffer shape, against an independent
//! implementation. The modules named after a mode add the cases that only it has.

mod aead;
mod ccm;
mod chacha;
mod cipher;
mod counters;
mod crc32c;
mod gcm;
mod gcm_packets;
mod gcm_siv;
mod hashes;
mod unwinding;
mod xts;

use kcrypt::algorithms as a;

/// Makes a module of tests for each algorithm from the generic ones in `$suite`.
macro_rules! contract {
    ($suite:ident $tests:tt for $($name:ident: $mode:ty),+ $(,)?) => {
        $(contract!(@one $suite $tests $name $mode);)+
    };
    (@one $suite:ident [$($test:ident),+] $name:ident $mode:ty) => {
        mod $name {
            use super::*;
            $(#[test]
            fn $test() {
                $suite::$test::<$mode>();
            })+
        }
    };
}

contract! {
    aead [every_length, every_aad_length, every_shape, forgeries, batches, bad_input] for
    aes_gcm: a::Gcm,
    aes_gcm_esp: a::Esp<a::Gcm>,
    aes_gcm_siv: a::GcmSiv,
    aes_ccm: a::Ccm,
    chacha20_poly1305: a::ChaChaPoly,
    chacha20_poly1305_esp: a::Esp<a::ChaChaPoly>,
    xchacha20_poly1305: a::XChaChaPoly,
}

contract! {
    cipher [every_length, every_shape, bad_input] for
    aes_xts: a::Xts,
    aes_hctr2: a::Hctr2,
    aes_ctr: a::Ctr,
    aes_ctr_le: a::CtrLe,
    aes_xctr: a::Xctr,
    aes_cbc: a::Cbc,
    aes_cbc_cts: a::CbcCts,
    aes_ecb: a::Ecb,
    chacha20: a::ChaCha,
}

contract! {
    cipher [in_pieces] for
    aes_ctr_stream: a::Ctr,
    aes_ctr_le_stream: a::CtrLe,
    aes_xctr_stream: a::Xctr,
    chacha20_stream: a::ChaCha,
}

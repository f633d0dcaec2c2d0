//! GCM-SIV's counter, which wraps in 32 bits.

use hex_literal::hex;
use kcrypt::algorithms::GcmSiv;
use kcrypt_tests::assert_bytes;
use kcrypt_tests::erased::Aead;

/// RFC 8452, appendix C.3: a plaintext, and its ciphertext and tag under a zero key and nonce.
const WRAPS: [(&[u8], &[u8]); 2] = [
    (
        &hex!("00000000000000000000000000000000 4db923dc793ee6497c76dcc03a98e108"),
        &hex!(
            "f3f80f2cf0cb2dd9c5984fcda908456c c537703b5ba70324a6793a7bf218d3ea ffffffff000000000000000000000000"
        ),
    ),
    (
        &hex!("eb3640277c7ffd1303c7a542d02d3e4c 0000000000000000"),
        &hex!("18ce4f0b8cb4d0cac65fea8f79257b20 888e53e72299e56d ffffffff000000000000000000000000"),
    ),
];

#[test]
fn the_rfcs_counter_wrap_cases() {
    for key in (Aead::of::<GcmSiv>().on_every_driver)(&[0; 32]) {
        for (plaintext, sealed) in WRAPS {
            let mut buffer = [plaintext, &[0; 16]].concat();
            key.seal_appended(&[0; 12], b"", &mut buffer).unwrap();
            assert_bytes!(buffer, sealed, "{key:?}");
            assert_bytes!(
                key.open_appended(&[0; 12], b"", &mut buffer).unwrap(),
                plaintext,
                "{key:?}"
            );
        }
    }
}

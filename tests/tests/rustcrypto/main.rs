//! RustCrypto's traits, under their own test macros and under other crates' generic code.

use aead::Aead;
use cipher::{KeyInit, KeyIvInit, StreamCipher, StreamCipherSeek};
use kcrypt::aead_0_6::{
    Aes128Ccm, Aes128Gcm, Aes128GcmSiv, Aes192Gcm, Aes256Ccm, Aes256Gcm, Aes256GcmSiv,
    ChaCha20Poly1305, XChaCha20Poly1305,
};
use kcrypt::cipher_0_5::{
    Aes128, Aes128CbcDec, Aes128CbcEnc, Aes128Ctr, Aes128CtrLe, Aes192, Aes192CbcDec, Aes192CbcEnc,
    Aes192Ctr, Aes192CtrLe, Aes256, Aes256CbcDec, Aes256CbcEnc, Aes256Ctr, Aes256CtrLe, ChaCha20,
};

aead::new_pass_test!(aes128_gcm, "aes128-gcm", Aes128Gcm);
aead::new_pass_test!(aes192_gcm, "aes192-gcm", Aes192Gcm);
aead::new_pass_test!(aes256_gcm, "aes256-gcm", Aes256Gcm);
aead::new_pass_test!(aes128_gcm_siv, "aes128-gcm-siv", Aes128GcmSiv);
aead::new_pass_test!(aes128_ccm, "aes128-ccm", Aes128Ccm);
aead::new_pass_test!(aes256_gcm_siv, "aes256-gcm-siv", Aes256GcmSiv);
aead::new_pass_test!(aes256_ccm, "aes256-ccm", Aes256Ccm);
aead::new_pass_test!(chacha20_poly1305, "chacha20-poly1305", ChaCha20Poly1305);
aead::new_fail_test!(forgeries, "aes256-gcm-forged", Aes256Gcm);

cipher::block_cipher_test!(aes128, Aes128);
cipher::block_mode_test!(aes128_cbc_enc, "aes128-cbc", Aes128CbcEnc, encrypt);
cipher::block_mode_test!(aes128_cbc_dec, "aes128-cbc", Aes128CbcDec, decrypt);
cipher::stream_cipher_test!(aes128_ctr, "aes128-ctr", Aes128Ctr);
cipher::block_cipher_test!(aes192, Aes192);
cipher::block_mode_test!(aes192_cbc_enc, "aes192-cbc", Aes192CbcEnc, encrypt);
cipher::block_mode_test!(aes192_cbc_dec, "aes192-cbc", Aes192CbcDec, decrypt);
cipher::stream_cipher_test!(aes192_ctr, "aes192-ctr", Aes192Ctr);
cipher::block_cipher_test!(aes256, Aes256);
cipher::block_mode_test!(aes256_cbc_enc, "aes256-cbc", Aes256CbcEnc, encrypt);
cipher::block_mode_test!(aes256_cbc_dec, "aes256-cbc", Aes256CbcDec, decrypt);
cipher::stream_cipher_test!(aes256_ctr, "aes256-ctr", Aes256Ctr);
cipher::stream_cipher_test!(chacha20_stream, "chacha20", ChaCha20);
cipher::stream_cipher_seek_test!(aes_ctr_seek, Aes256Ctr);
cipher::stream_cipher_seek_test!(chacha20_seek, ChaCha20);

fn seal<A: Aead + KeyInit>() -> Vec<u8> {
    A::new(&Default::default())
        .encrypt(&Default::default(), &[5; 700][..])
        .unwrap()
}

fn keystream<C: KeyIvInit + StreamCipher>() -> [u8; 700] {
    let mut keystream = [1; 700];
    C::new(&Default::default(), &Default::default()).write_keystream(&mut keystream);
    keystream
}

#[test]
fn generic_code_moves_by_changing_a_type() {
    assert_eq!(
        seal::<XChaCha20Poly1305>(),
        seal::<chacha20poly1305::XChaCha20Poly1305>()
    );
    assert_eq!(
        keystream::<Aes128CtrLe>(),
        keystream::<ctr::Ctr128LE<aes::Aes128>>()
    );
    assert_eq!(
        keystream::<Aes192CtrLe>(),
        keystream::<ctr::Ctr128LE<aes::Aes192>>()
    );
    assert_eq!(
        keystream::<Aes256CtrLe>(),
        keystream::<ctr::Ctr128LE<aes::Aes256>>()
    );
}

#[test]
fn other_crates_modes_run_on_the_block_cipher() {
    assert_eq!(
        seal::<aes_gcm::AesGcm<Aes256, cipher::consts::U12>>(),
        seal::<aes_gcm::Aes256Gcm>()
    );
}

#[test]
fn chacha20_ends_with_its_counter() {
    let mut stream = ChaCha20::new(&[1; 32].into(), &[2; 12].into());
    stream.seek((64u64 << 32) - 3);
    assert!(stream.try_apply_keystream(&mut [0; 4]).is_err());
    assert!(stream.try_apply_keystream(&mut [0; 3]).is_ok());
    assert!(stream.try_seek((64u64 << 32) + 1).is_err());
    assert_eq!(stream.current_pos::<u64>(), 64 << 32);
}

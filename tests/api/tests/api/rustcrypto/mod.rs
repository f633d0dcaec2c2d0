//! RustCrypto's traits, under their own test macros and under other crates' generic code.

mod bounds;
mod digests;

use aead::Aead;
use cipher::{
    Array, BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, InnerIvInit,
    IvState, KeyInit, KeyIvInit, SetIvState, StreamCipher, StreamCipherSeek,
};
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
    seal_with(A::new(&Default::default()))
}

fn seal_with(aead: impl Aead) -> Vec<u8> {
    aead.encrypt(&Default::default(), &[5; 700][..]).unwrap()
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

#[test]
fn counter_modes_seek_as_far_as_rustcryptos() {
    fn keystream_at<C>(position: u128) -> ([u8; 200], Option<u128>, bool)
    where
        C: KeyIvInit + StreamCipher + StreamCipherSeek,
    {
        let mut stream = C::new_from_slices(&[1; 16], &[0xfe; 16]).unwrap();
        let mut keystream = [0; 200];
        stream.seek(position);
        keystream
            .chunks_mut(67)
            .for_each(|piece| stream.write_keystream(piece));
        (
            keystream,
            stream.try_current_pos().ok(),
            stream.try_current_pos::<u64>().is_ok(),
        )
    }

    let around = |edge: u128| [edge - 300, edge - 70, edge - 1, edge];
    for position in [1 << 36, 1 << 64, 1 << 68, 1 << 70, u128::MAX]
        .into_iter()
        .flat_map(around)
    {
        assert_eq!(
            keystream_at::<Aes128Ctr>(position),
            keystream_at::<ctr::Ctr128BE<aes::Aes128>>(position)
        );
        assert_eq!(
            keystream_at::<Aes128CtrLe>(position),
            keystream_at::<ctr::Ctr128LE<aes::Aes128>>(position)
        );
    }
    assert!(
        Aes128Ctr::new(&[1; 16].into(), &[2; 16].into())
            .try_seek(-1)
            .is_err()
    );
}

/// An SSH transport decrypts a packet's first block to learn its length, and then starts again.
#[test]
fn cbc_shows_and_takes_its_iv() {
    fn run<C: InnerIvInit<Inner: KeyInit> + SetIvState + BlockModeDecrypt>() -> Vec<Vec<u8>> {
        let aes = C::Inner::new_from_slice(&[1; 32]).unwrap();
        let mut cbc = C::inner_iv_slice_init(aes, &[2; 16]).unwrap();
        let mut text: Vec<_> = (0..48).collect();
        let mut first = text[..16].to_vec();
        cbc.peek(|cbc| cbc.decrypt_blocks(Array::slice_as_chunks_mut(&mut first).0));
        cbc.decrypt_blocks(Array::slice_as_chunks_mut(&mut text).0);
        vec![first, text, cbc.iv_state().to_vec()]
    }

    assert_eq!(run::<Aes256CbcDec>(), run::<cbc::Decryptor<aes::Aes256>>());
    let (mut cbc, mut blocks) = (
        Aes128CbcEnc::new(&[1; 16].into(), &[2; 16].into()),
        [[3; 16].into(); 2],
    );
    cbc.encrypt_blocks(&mut blocks);
    assert_eq!(cbc.iv_state(), blocks[1]);
}

#[test]
fn aeads_are_made_from_a_block_cipher() {
    let (ours, theirs) = (
        Aes256::new(&[9; 32].into()),
        aes::Aes256::new(&[9; 32].into()),
    );
    assert_eq!(
        seal_with(Aes256Gcm::from(ours.clone())),
        seal_with(aes_gcm::Aes256Gcm::from(theirs.clone()))
    );
    assert_eq!(
        seal_with(Aes256GcmSiv::from(ours)),
        seal_with(aes_gcm_siv::Aes256GcmSiv::from(theirs))
    );
}

#[test]
fn a_call_on_many_blocks_opens_one_section() {
    let (key, iv) = (&[1; 16].into(), &[2; 16].into());
    let aes = Aes128::new(key);
    let (mut encryptor, mut decryptor) = (Aes128CbcEnc::new(key, iv), Aes128CbcDec::new(key, iv));
    let (src, mut dst) = (vec![Array::default(); 1024], vec![Array::default(); 1024]);
    let driver = kcrypt::RawAesEcb::new(key).unwrap().driver();
    type Call<'a> = &'a mut dyn FnMut(&mut [aes::Block]);
    let calls: [Call<'_>; _] = [
        &mut |dst| aes.encrypt_blocks(dst),
        &mut |dst| aes.decrypt_blocks_b2b(&src, dst).unwrap(),
        &mut |dst| encryptor.encrypt_blocks(dst),
        &mut |dst| decryptor.decrypt_blocks_inout(dst.into()),
    ];
    for call in calls {
        let before = kcrypt_core::counters::read();
        call(&mut dst);
        let sections = kcrypt_core::counters::read().since(&before).sections;
        assert_eq!(sections, u64::from(!driver.requires().is_empty()));
    }
}

//! XTS's sectors and limits.

use kcrypt::algorithms::Xts;
use kcrypt::{AesXts, AesXtsAllowingEqualHalves, Buffers, Error};
use kcrypt_tests::erased::Cipher;
use kcrypt_tests::inputs::{Rng, Shape, bytes, sweep};
use kcrypt_tests::reference::CipherReference;
use kcrypt_tests::{assert_bytes, on_every_driver};

use crate::cipher::{check, for_each_key};

const XTS: &Cipher = &Cipher::of::<Xts>();

fn expected(key: &[u8], first: u64, stride: u64, sector_len: usize, plaintext: &[u8]) -> Vec<u8> {
    let sectors = plaintext
        .chunks(sector_len)
        .zip(0..)
        .flat_map(|(sector, index)| {
            <Xts>::expected(
                key,
                &u128::from(first + index * stride).to_le_bytes(),
                sector,
            )
        });
    sectors.collect()
}

#[test]
fn sectors_match_single_data_units() {
    for_each_key(XTS, 31, |rng, key, _| {
        let drivers = on_every_driver::<Xts>(key);
        let odd = [
            16, 17, 31, 32, 48, 80, 272, 520, 528, 1040, 4112, 16_384, 16_400, 20_001,
        ];
        let usual = (0..sweep(3, 40)).flat_map(|_| [512, 4096]);
        for sector_len in odd.into_iter().chain(usual) {
            let count = rng.usize(..=(sweep(20_000, 50_000) / sector_len).clamp(2, 70));
            let stride = [1, 1, 8, 1 << 33][rng.usize(..4)];
            let last_possible = u64::MAX - stride * count.saturating_sub(1) as u64;
            let first = [
                0,
                u64::from(u32::MAX) - 2,
                rng.u64(..1 << 62),
                last_possible,
            ][rng.usize(..4)];
            let plaintext = bytes(rng, count * sector_len);
            let ciphertext = expected(key, first, stride, sector_len, &plaintext);
            for (xts, shape) in drivers
                .iter()
                .flat_map(|xts| Shape::ALL.map(|shape| (xts, shape)))
            {
                let label = format!(
                    "{}, {count} of {sector_len}, {shape:?}",
                    xts.driver().name()
                );
                let encrypt = |text: Buffers<'_>| {
                    xts.encrypt_sectors_strided(first, stride, sector_len, text)
                        .unwrap()
                };
                assert_bytes!(shape.run(rng, &plaintext, encrypt).1, ciphertext, "{label}");
                let decrypt = |text: Buffers<'_>| {
                    xts.decrypt_sectors_strided(first, stride, sector_len, text)
                        .unwrap()
                };
                assert_bytes!(
                    shape.run(rng, &ciphertext, decrypt).1,
                    plaintext,
                    "{label}, decrypted"
                );
            }
        }
    });
}

#[test]
fn plain_sector_calls_count_by_one() {
    let key = bytes(&mut Rng::with_seed(32), 64);
    let (xts, mut disk) = (AesXts::new(&key).unwrap(), vec![5; 9 * 4096]);
    xts.encrypt_sectors(77, 4096, &mut disk).unwrap();
    assert_bytes!(
        disk,
        expected(&key, 77, 1, 4096, &[5; 9 * 4096]),
        "encrypted"
    );
    xts.decrypt_sectors(77, 4096, &mut disk).unwrap();
    assert_bytes!(disk, [5; 9 * 4096], "decrypted");
}

#[test]
fn stealing_under_many_tweaks() {
    for_each_key(XTS, 33, |rng, key, drivers| {
        for len in (17..=31).cycle().take(sweep(45, 900)) {
            let tweak = rng.u128(..).to_le_bytes();
            check(XTS, rng, key, drivers, &tweak, len);
        }
    });
}

#[test]
fn bad_sector_runs_are_refused_untouched() {
    let xts = AesXts::new(&bytes(&mut Rng::with_seed(34), 32)).unwrap();
    let mut disk = [7; 1024];
    assert_eq!(
        xts.encrypt_sectors(0, 1000, &mut disk),
        Err(Error::PartialSector {
            len: 1024,
            sector_len: 1000
        })
    );
    assert_eq!(
        xts.decrypt_sectors(u64::MAX, 512, &mut disk),
        Err(Error::SectorOverflow)
    );
    for (first, stride, error) in [
        (0, 0, Error::ZeroStride),
        (u64::MAX - 7, 8, Error::SectorOverflow),
    ] {
        assert_eq!(
            xts.encrypt_sectors_strided(first, stride, 512, Buffers::in_place(&mut disk)),
            Err(error)
        );
    }
    assert_eq!(xts.encrypt_sectors(0, 16 << 20, &mut []), Ok(()));
    for sector_len in [0, 15, (16 << 20) + 1] {
        assert!(matches!(
            xts.encrypt_sectors(0, sector_len, &mut disk),
            Err(Error::TextLength { .. })
        ));
    }
    assert_eq!(disk, [7; 1024]);

    let refused = xts
        .encrypt(&[0; 16], &mut vec![0; (16 << 20) + 1])
        .unwrap_err();
    assert_eq!(
        refused.to_string(),
        "the text has 16777217 bytes, but must have 16 to 16777216"
    );
}

#[test]
fn equal_halves_need_the_hazardous_name() {
    assert_eq!(AesXts::new(&[9; 64]).unwrap_err(), Error::EqualKeyHalves);
    let mut sector = [1; 40];
    AesXtsAllowingEqualHalves::new(&[9; 64])
        .unwrap()
        .encrypt(&[2; 16], &mut sector)
        .unwrap();
    assert_bytes!(
        sector,
        <Xts>::expected(&[9; 64], &[2; 16], &[1; 40]),
        "equal halves"
    );
}

//! Counters about to carry, at each position in a wide loop.

use kcrypt::algorithms::{Ctr, CtrLe, Ecb};
use kcrypt_tests::erased::Cipher;
use kcrypt_tests::inputs::sweep;
use kcrypt_tests::on_every_driver;
use kcrypt_tests::reference::aes_block;

use crate::cipher::{check, for_each_key};

fn carries(cipher: &Cipher, encode: fn(u128) -> [u8; 16]) {
    for_each_key(cipher, 21, |rng, key, drivers| {
        for bits in [8, 16, 32, 64, 128] {
            for blocks_before in (0..=70).step_by(sweep(9, 1)).chain([1023, 1024]) {
                let counter =
                    (rng.u128(..) | u128::MAX >> (128 - bits)).wrapping_sub(blocks_before as u128);
                let len = 16 * blocks_before + rng.usize(17..700);
                check(cipher, rng, key, drivers, &encode(counter), len);
            }
        }
    });
}

#[test]
fn big_endian_carries_through_all_128_bits() {
    carries(&Cipher::of::<Ctr>(), u128::to_be_bytes);
}

#[test]
fn little_endian_carries_through_all_128_bits() {
    carries(&Cipher::of::<CtrLe>(), u128::to_le_bytes);
}

#[test]
fn single_blocks_include_an_all_ones_sample() {
    for_each_key(&Cipher::of::<Ecb>(), 22, |rng, key, _| {
        for block in [[0xff; 16], [0; 16], rng.u128(..).to_le_bytes()] {
            for driver in on_every_driver::<Ecb>(key) {
                let (encrypted, mut output) = (aes_block(key, block), [7; 16]);
                driver.encrypt_block_to(&block, &mut output).unwrap();
                assert_eq!(output, encrypted);
                driver.decrypt_block_in_place(&mut output).unwrap();
                assert_eq!(output, block);
                driver.encrypt_block_in_place(&mut output).unwrap();
                assert_eq!(output, encrypted);
                driver.decrypt_block_to(&encrypted, &mut output).unwrap();
                assert_eq!(output, block);

                #[expect(deprecated)]
                let returned = driver.encrypt_block(&block);
                assert_eq!(returned, Ok(encrypted));
                #[expect(deprecated)]
                let returned = driver.decrypt_block(&encrypted);
                assert_eq!(returned, Ok(block));
            }
        }
    });
}

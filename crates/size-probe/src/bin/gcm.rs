//! Runs AES-GCM both ways, and prints its drivers.

use std::hint::black_box;

use kcrypt::AesGcm;

fn main() {
    let mut text = black_box(vec![0u8; 100]);
    let key = AesGcm::new(black_box(&[1; 32])).unwrap();
    let tag = key.seal(&[0; 12], b"header", &mut text).unwrap();
    key.open(&[0; 12], b"header", &mut text, &tag).unwrap();
    assert_eq!(text, [0; 100]);
    for driver in AesGcm::drivers() {
        println!("{}", driver.name());
    }
}

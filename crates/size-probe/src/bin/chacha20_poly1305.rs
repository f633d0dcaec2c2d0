//! Runs ChaCha20-Poly1305 both ways, and prints its drivers.

use std::hint::black_box;

use kcrypt::ChaCha20Poly1305;

fn main() {
    let mut text = black_box(vec![0u8; 100]);
    let key = ChaCha20Poly1305::new(black_box(&[1; 32])).unwrap();
    let tag = key.seal(&[0; 12], b"header", &mut text).unwrap();
    key.open(&[0; 12], b"header", &mut text, &tag).unwrap();
    assert_eq!(text, [0; 100]);
    for driver in ChaCha20Poly1305::drivers() {
        println!("{}", driver.name());
    }
}

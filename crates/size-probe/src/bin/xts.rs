//! Runs AES-XTS both ways, and prints its drivers.

use std::hint::black_box;

use kcrypt::AesXts;

fn main() {
    let mut text = black_box(vec![0u8; 100]);
    let key = AesXts::new(black_box([[1; 32], [2; 32]].as_flattened())).unwrap();
    key.encrypt(&[0; 16], &mut text).unwrap();
    key.decrypt(&[0; 16], &mut text).unwrap();
    assert_eq!(text, [0; 100]);
    for driver in AesXts::drivers() {
        println!("{}", driver.name());
    }
}

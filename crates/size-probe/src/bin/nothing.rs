//! What the other programs have in common.

use std::hint::black_box;

fn main() {
    let text = black_box(vec![0u8; 100]);
    assert_eq!(text, [0; 100]);
    println!("{}", black_box("none"));
}

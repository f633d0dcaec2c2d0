//! A program whose own assembly uses names that kcrypt's might. `cargo xtask cpus` builds it with
//! fat LTO, which gives both to one assembler.

#![allow(unsafe_code)]

use std::hint::black_box;

use kcrypt::{AesGcm, ChaCha20Poly1305};

// Macros stay defined, as in most programs. Each symbol holds its place in the list.
#[cfg(target_os = "linux")]
std::arch::global_asm!(
    r".irp name, _xor, _move, _wipe, _round, _return, _tier, _name_vector
        .macro \name
        .endm
    .endr
    .pushsection .rodata
    .irp name, DATA, KEY, START, LEN, VL, V0, NAMES_SET
        .globl \name
        \name: .byte \+
    .endr
    .Lkey: .Lframe:
    .popsection",
    options(raw)
);

#[cfg(target_os = "linux")]
fn check_symbols() {
    // SAFETY: the assembly above defines each as a byte that never changes.
    unsafe extern "C" {
        safe static DATA: u8;
        safe static KEY: u8;
        safe static START: u8;
        safe static LEN: u8;
        safe static VL: u8;
        safe static V0: u8;
        safe static NAMES_SET: u8;
    }
    let symbols = black_box([&DATA, &KEY, &START, &LEN, &VL, &V0, &NAMES_SET]);
    assert!(symbols.into_iter().copied().eq(0..7));
    println!("with fat LTO, a program's own symbols and macros keep their meaning");
}

fn main() -> Result<(), kcrypt::Error> {
    let (nonce, mut text) = ([0; 12], [7; 100]);
    let (gcm, chacha) = (AesGcm::new(&[1; 32])?, ChaCha20Poly1305::new(&[2; 32])?);
    let inner = gcm.seal(&nonce, b"", &mut text)?;
    let outer = chacha.seal(&nonce, b"", &mut text)?;
    chacha.open(&nonce, b"", &mut text, &outer)?;
    gcm.open(&nonce, b"", &mut text, &inner)?;
    assert_eq!(text, [7; 100]);
    #[cfg(target_os = "linux")]
    check_symbols();
    Ok(())
}

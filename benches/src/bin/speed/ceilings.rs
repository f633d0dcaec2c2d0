//! What this CPU's execution ports allow, from loops of the instructions that no driver can avoid.
#![allow(unsafe_code)]

use std::arch::{asm, is_x86_feature_detected as detected};
use std::hint::black_box;

use anyhow::Result;
use kcrypt::{AesCbc, AesCtr, AesGcm, AesXts, Polyval};
use kcrypt_bench::data::{self, AAD, IV, NONCE};
use kcrypt_bench::table::{Table, figure, percent};
use kcrypt_bench::timer::{self, Case, Group, case, on_text};

use crate::Setting;

const LEN: usize = 16384;

/// Runs the lines `$body` `$count` times.
macro_rules! repeat {
    ($count:expr, $($body:expr),+ $(; $($operand:tt)+)?) => {
        asm!(
            "vzeroall", ".p2align 6", "2:", $($body,)+ "dec rcx", "jnz 2b", "vzeroupper",
            $($($operand)+,)? inout("rcx") $count => _, clobber_abi("sysv64"), options(nomem, nostack),
        )
    };
}

/// For each vector of the text: `AES` rounds and `CLMUL` multiplications, none of which reads
/// another's result.
fn ports<const AES: usize, const CLMUL: usize>(zmm: bool) -> Case<'static> {
    macro_rules! at_width {
        ($mm:literal, $bytes:literal) => {
            repeat!(
                LEN / $bytes / 4,
                ".rept 4",
                // The multiplications are spread among the rounds.
                ".rept {clmul}",
                concat!("vpclmulqdq ", $mm, "2, ", $mm, "0, ", $mm, "1, 0"),
                ".rept {between}",
                concat!("vaesenc ", $mm, "3, ", $mm, "0, ", $mm, "1"),
                ".endr",
                ".endr",
                ".rept {aes} - {clmul} * {between}",
                concat!("vaesenc ", $mm, "3, ", $mm, "0, ", $mm, "1"),
                ".endr",
                ".endr";
                aes = const AES, clmul = const CLMUL, between = const AES / if CLMUL > 0 { CLMUL } else { 1 }
            )
        };
    }
    // SAFETY: `run` has checked the CPU's features, and only declared registers are written.
    case(move || unsafe {
        match zmm {
            true => at_width!("zmm", 64),
            false => at_width!("ymm", 32),
        }
    })
}

/// For each block, 14 rounds that each wait for the one before.
fn chain() -> Case<'static> {
    // SAFETY: as in `ports`.
    case(|| unsafe { repeat!(LEN / 16, ".rept 14", "vaesenc xmm0, xmm0, xmm1", ".endr") })
}

/// A CRC step for each 8 bytes, none of which waits for another.
fn crc_steps() -> Case<'static> {
    // SAFETY: as in `ports`; every CPU with AVX2 has CRC32.
    case(|| unsafe {
        repeat!(
            LEN / 8 / 16,
            ".rept 16",
            "xor eax, eax",
            "crc32 rax, rdx",
            ".endr"
        )
    })
}

pub fn run(setting: &Setting) -> Result<String> {
    if !(detected!("avx2") && detected!("vaes") && detected!("vpclmulqdq")) {
        return Ok("The ceilings are measured only on CPUs with VAES and VPCLMULQDQ.".into());
    }
    let zmm = detected!("avx512f");
    let key = &data::key(0, 64);
    let gcm = |len| -> Result<_> {
        let gcm = AesGcm::new(&key[..len])?;
        Ok(on_text(LEN, move |text| {
            _ = black_box(gcm.seal(&NONCE, AAD, text).unwrap())
        }))
    };
    let xts = |len| -> Result<_> {
        let xts = AesXts::new(&key[..len])?;
        Ok(on_text(LEN, move |text| xts.encrypt(&IV, text).unwrap()))
    };
    let ctr = |len| -> Result<_> {
        let ctr = AesCtr::new(&key[..len])?;
        Ok(on_text(LEN, move |text| ctr.encrypt(&IV, text).unwrap()))
    };
    let (cbc, polyval) = (&AesCbc::new(&key[..32])?, &Polyval::new(&key[..16])?);
    #[rustfmt::skip]
    let rows = [
        ("AES-128-GCM seal", "10 VAESENC, 3 VPCLMULQDQ", vec![ports::<10, 3>(zmm)], gcm(16)?),
        ("AES-256-GCM seal", "14 VAESENC, 3 VPCLMULQDQ", vec![ports::<14, 3>(zmm)], gcm(32)?),
        ("AES-128-XTS", "10 VAESENC", vec![ports::<10, 0>(zmm)], xts(32)?),
        ("AES-256-XTS", "14 VAESENC", vec![ports::<14, 0>(zmm)], xts(64)?),
        ("AES-128-CTR", "10 VAESENC", vec![ports::<10, 0>(zmm)], ctr(16)?),
        ("AES-256-CTR", "14 VAESENC", vec![ports::<14, 0>(zmm)], ctr(32)?),
        ("AES-256-CBC decrypt", "14 VAESENC", vec![ports::<14, 0>(zmm)], on_text(LEN, |text| cbc.decrypt(&IV, text).unwrap())),
        ("AES-256-CBC encrypt", "14 AESENC a block, chained", vec![chain()], on_text(LEN, |text| cbc.encrypt(&IV, text).unwrap())),
        ("POLYVAL", "3 VPCLMULQDQ", vec![ports::<0, 3>(zmm)], on_text(LEN, |text| _ = black_box(polyval.hash(text).unwrap()))),
        ("CRC32C", "2 VPCLMULQDQ, and CRC32 beside them", vec![ports::<0, 2>(zmm), crc_steps()], on_text(LEN, |text| _ = black_box(kcrypt::crc32c(text)))),
    ];
    let (labels, groups): (Vec<_>, _) = rows
        .into_iter()
        .filter(|(label, ..)| setting.selects(label))
        .map(|(label, mix, loops, kcrypt)| {
            (
                (label, mix),
                Group::of([kcrypt].into_iter().chain(loops).collect()),
            )
        })
        .unzip();

    let vector = format!("For each {} vector", if zmm { "zmm" } else { "ymm" });
    let mut table = Table::new(["16 KiB, GB/s", &vector, "Ceiling", "kcrypt", "Share"]);
    for ((label, mix), times) in labels
        .into_iter()
        .zip(timer::run_all(groups, setting.rounds))
    {
        let speed = |time: &f64| LEN as f64 / time;
        // Separate loops use separate units, so their speeds add up.
        let (kcrypt, ceiling) = (speed(&times[0]), times[1..].iter().map(speed).sum());
        table.row([
            label.into(),
            mix.into(),
            figure(ceiling),
            figure(kcrypt),
            percent(kcrypt / ceiling),
        ]);
    }
    Ok(table.to_string())
}

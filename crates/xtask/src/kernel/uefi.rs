//! Running the UEFI application under OVMF, and judging what it prints.

use anyhow::{Result, ensure};
use xshell::cmd;
use xtask::command::capture;
use xtask::packages;

use super::emulator::{self, QEMU_LIMIT, SERIAL};
use super::image::{self, Profile};

pub const TARGET: &str = "x86_64-unknown-uefi";
pub const PACKAGE: &str = "uefi-self-test";
const FIRMWARE: &str = "/usr/share/ovmf/OVMF.fd";
/// The ciphertext and the tag of the GCM specification's test case 2.
const SEALED: &str = "Ok([0388dace60b6a392f328c2b971b2fe78, ab6e47d42cec13bdf53a67b21257bddf])";

pub fn check(profile: Profile) -> Result<()> {
    packages::ensure_programs(&[(FIRMWARE, "ovmf")])?;
    let (cargo, products) = image::cargo(TARGET, "build", &[])?;
    capture(cargo.args(["-p", PACKAGE]).args(profile.args()))?;
    let name = profile.folder();
    let application = products.join(name).join(format!("{PACKAGE}.efi"));
    let report = emulator::run(&format!("ovmf {name}"), QEMU_LIMIT, |sh| {
        Ok(cmd!(
            sh,
            "qemu-system-x86_64 -accel tcg -cpu max -smp 2 -m 128 -nodefaults -display none
                -no-reboot -serial file:{SERIAL} -bios {FIRMWARE} -kernel {application}"
        ))
    })?;

    report.expect("enabled", "Ok(())")?;
    report.text("self-test.gcm-aes-aesni-avx")?;
    for (driver, verdict) in report.under("self-test.") {
        ensure!(verdict == "Ok(())", "{driver}'s self-test gave {verdict}");
    }
    report.expect("driver", "gcm-aes-aesni-avx")?;
    report.expect("first", SEALED)?;
    let refusal = "Ok((Err(SimdUnusable(Offline)), Err(Control(Cr4Osxsave))))";
    report.expect("second-before", refusal)?;
    report.expect("second-after", format!("Ok(Ok({SEALED}))"))?;
    println!(
        "{name}: {} self-tests pass; the second CPU is refused until it has AVX on, and then right",
        report.under("self-test.").count()
    );
    Ok(())
}

//! A UEFI application that self-tests every available driver, and then uses one key on two CPUs.
//!
//! Firmware leaves AVX off, so once the boot CPU has turned it on, the other has a smaller XCR0.
//! `cargo xtask kernel uefi` runs it under OVMF, and judges what it prints.

#![no_std]
#![no_main]

mod firmware;

use core::fmt::{self, Write};

use kcrypt::registry::Registry;
use kcrypt::{AesGcm, Error};
use kcrypt_core::adapter::{Hardware, Preemption, StackSaving};
use kcrypt_core::cpu;
use r_efi::efi::{Handle, Status, SystemTable};

use firmware::Firmware;

struct Uefi;

// SAFETY: UEFI has no tasks to switch between, and its CPUs have the same features.
unsafe impl StackSaving for Uefi {
    const HARDWARE: Hardware = Hardware::NATIVE;
    const PREEMPTION: Preemption = Preemption::KeepsRegisters;
}

kcrypt_core::bind_platform!(Uefi: StackSaving);

#[unsafe(no_mangle)]
unsafe extern "efiapi" fn efi_main(_image: Handle, table: *const SystemTable) -> Status {
    // SAFETY: the firmware calls this on the boot CPU, with its table.
    let mut firmware = unsafe { Firmware::new(table) };
    let Ok(()) = run(&mut firmware) else {
        return Status::ABORTED;
    };
    firmware.power_off();
    Status::SUCCESS
}

fn run(firmware: &mut Firmware) -> fmt::Result {
    // SAFETY: this is ring 0, and the firmware switches no state lazily.
    let enable_simd = || unsafe { cpu::enable_simd() };
    writeln!(firmware, "\nenabled={:?}", enable_simd())?;

    let registry = Registry::builtin();
    for algorithm in registry.iter().filter(|one| one.driver().is_available()) {
        let (name, verdict) = (algorithm.driver().name(), algorithm.self_test());
        writeln!(firmware, "self-test.{name}={verdict:?}")?;
    }

    let key = match AesGcm::new(&[0; 16]) {
        Ok(key) => key,
        Err(error) => return writeln!(firmware, "error={error}\nend"),
    };
    writeln!(firmware, "driver={}", key.driver().name())?;
    writeln!(firmware, "first={:032x?}", seal_zeros(&key))?;
    let before = firmware.on_second_cpu(|| (seal_zeros(&key), cpu::check()));
    writeln!(firmware, "second-before={before:?}")?;
    let after = firmware.on_second_cpu(|| enable_simd().map(|()| seal_zeros(&key)));
    writeln!(firmware, "second-after={after:032x?}\nend")
}

/// The ciphertext and the tag.
fn seal_zeros(key: &AesGcm) -> Result<[u128; 2], Error> {
    let mut text = [0; 16];
    let tag = key.seal(&[0; 12], &[], &mut text)?;
    Ok([text, tag].map(u128::from_be_bytes))
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

//! A UEFI application that self-tests every available driver. Building it links them all as COFF.

#![no_std]
#![no_main]

use kcrypt::registry::Registry;

const SUCCESS: usize = 0;
const ABORTED: usize = 1 << 63 | 21;

struct Firmware;

// SAFETY: UEFI has no tasks to switch between.
unsafe impl kcrypt_core::platform::Platform for Firmware {
    const PREEMPTIBLE_SECTIONS: bool = true;
}

kcrypt_core::bind_platform!(Firmware);

#[unsafe(no_mangle)]
extern "efiapi" fn efi_main(_image: usize, _system_table: usize) -> usize {
    let registry = Registry::builtin();
    let mut available = registry.iter().filter(|one| one.driver().is_available());
    if available.all(|one| one.self_test().is_ok()) {
        SUCCESS
    } else {
        ABORTED
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

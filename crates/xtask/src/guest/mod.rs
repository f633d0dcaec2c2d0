//! Debian's Linux kernel in QEMU, with a shell on its serial port.

mod kernel;
mod root;

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::cmd;

pub use self::kernel::{Flavour, Kernel};
pub use self::root::Root;
use crate::command::sh;
use crate::process::Process;

/// The modules that ESP needs. Its IV generator needs the first five, without saying so.
pub const ESP_MODULES: &str = "sha512_generic hmac jitterentropy_rng ctr drbg esp4 xfrm_user gcm \
    ghash-generic seqiv chacha20poly1305 chacha_generic poly1305_generic authenc authencesn echainiv cbc";

/// A running guest. Dropping it ends the emulator.
#[derive(Debug)]
pub struct Guest(Process);

impl Guest {
    /// Boots what [`Root::pack`] left in `folder`, with more `options` for Linux and more
    /// `arguments` for QEMU. Without those it has no device but the serial port.
    pub fn boot(folder: &Path, options: &str, arguments: &[&str]) -> Result<Self> {
        // On a loaded machine the emulated timer is late enough to fail the kernel's check of it.
        let options = format!("console=ttyS0 loglevel=1 panic=-1 no_timer_check {options}");
        let qemu = cmd!(
            sh(),
            "qemu-system-x86_64 -accel tcg -m 512 -nodefaults -display none -serial stdio -no-reboot
                -kernel {folder}/vmlinuz -initrd {folder}/initrd -append {options} {arguments...}"
        );
        let mut guest = Self(Process::start(qemu)?);
        guest.0.expect("the guest is ready")?;
        Ok(guest)
    }

    /// Runs a shell command, which must succeed, and returns its output.
    pub fn run(&mut self, command: &str) -> Result<String> {
        self.0.write_line(command)?;
        let (output, status) = self.0.expect("exit status ")?;
        ensure!(
            status.ends_with(" 0"),
            "`{command}` failed in the guest:\n{output}{status}"
        );
        Ok(output)
    }
}

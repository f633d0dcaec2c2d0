//! Booting the kernel in QEMU or Bochs.
//!
//! Both count time in instructions, a million to the second, so a run is the same on any host.
//! For that, QEMU runs its two CPUs in turns of a few hundred instructions.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use wait_timeout::ChildExt;
use xshell::{Cmd, Shell, cmd};
use xtask::command::capture;
use xtask::{packages, paths};

use super::adapters::Adapter;
use super::image::{self, Image, Profile};
use super::report::Report;

/// Only a hung kernel comes near these. The sweep of every length runs under Bochs.
pub const QEMU_LIMIT: Duration = Duration::from_secs(300);
const BOCHS_LIMIT: Duration = Duration::from_secs(3600);
pub const SERIAL: &str = "serial.txt";
const VGA_BIOS: &str = "/usr/share/vgabios/vgabios.bin";
const START_INFO: u64 = 0x8000;
const CYLINDER: u64 = 16 * 63 * 512;
const KERNEL: u64 = 0x10_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emulator {
    /// QEMU, as a PC with two CPUs of this model.
    Qemu(&'static str),
    /// QEMU, as its `virt` board with two Cortex-A72s.
    QemuArm,
    /// Bochs, as a Tiger Lake.
    Bochs,
}

impl Emulator {
    pub fn install(self) -> Result<()> {
        match self {
            Self::Qemu(_) => packages::ensure_qemu_system(),
            Self::QemuArm => packages::ensure_qemu_system_aarch64(),
            Self::Bochs => packages::ensure_packages(&[
                "bochs",
                "bochs-term",
                "bochsbios",
                "vgabios",
                "binutils",
            ]),
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Qemu(cpu) => format!("qemu-{cpu}"),
            Self::QemuArm => "qemu-aarch64".into(),
            Self::Bochs => "bochs".into(),
        }
    }

    /// Builds the release kernel with `adapter`, and runs it to its end.
    pub fn boot_with(self, adapter: Adapter, command_line: &str) -> Result<Report> {
        let target = match self {
            Self::QemuArm => image::ARM_TARGET,
            Self::Qemu(_) | Self::Bochs => image::TARGET,
        };
        let image = Image::build_for(target, adapter, Profile::Release, &[])?;
        self.boot(&image, command_line)
    }

    /// Runs the kernel to its end.
    pub fn boot(self, image: &Image, command_line: &str) -> Result<Report> {
        let name = format!("{} {} {command_line}", self.name(), image.name);
        let limit = match self {
            Self::Bochs => BOCHS_LIMIT,
            Self::Qemu(_) | Self::QemuArm => QEMU_LIMIT,
        };
        run(&name, limit, |sh| match self {
            Self::Qemu(cpu) => Ok(qemu(sh, cpu, image, command_line)),
            Self::QemuArm => Ok(qemu_arm(sh, image, command_line)),
            Self::Bochs => bochs(sh, image, command_line),
        })
    }
}

/// Runs an emulator in a folder of its own, and reads what it has written to [`SERIAL`] there.
pub fn run(
    name: &str,
    limit: Duration,
    emulator: impl FnOnce(&Shell) -> Result<Cmd<'_>>,
) -> Result<Report> {
    let folder = paths::scratch(&format!("kernel/runs/{}", name.replace(' ', ",")))?;
    // An emulator that fails to start must not pass on the last run's output.
    fs::write(folder.join(SERIAL), "")?;
    let sh = &Shell::new()?;
    sh.change_dir(&folder);
    let mut command = Command::from(emulator(sh)?);
    let output = File::create(folder.join("emulator.txt"))?;
    command.stdin(Stdio::null());
    command.stdout(output.try_clone()?).stderr(output);
    wait_for(&mut command, limit)
        .and_then(|()| Report::parse(&String::from_utf8_lossy(&fs::read(folder.join(SERIAL))?)))
        .with_context(|| format!("{name} (logs are in {})", folder.display()))
}

/// The exit status says nothing: neither emulator can be made to exit with 0.
fn wait_for(command: &mut Command, limit: Duration) -> Result<()> {
    let child = command.spawn();
    let mut child = child.with_context(|| format!("cannot start `{command:?}`"))?;
    if child.wait_timeout(limit)?.is_none() {
        child.kill()?;
        child.wait()?;
        bail!("still running after {limit:?}");
    }
    Ok(())
}

fn qemu<'a>(sh: &'a Shell, cpu: &str, Image { elf, .. }: &Image, command_line: &str) -> Cmd<'a> {
    cmd!(
        sh,
        "qemu-system-x86_64 -accel tcg -icount shift=10,sleep=off -rtc clock=vm,base=2000-01-01
            -cpu {cpu} -smp 2 -m 32 -nodefaults -display none -no-reboot
            -device isa-debug-exit,iobase=0xf4,iosize=4 -serial file:{SERIAL}
            -append {command_line} -kernel {elf}"
    )
}

fn qemu_arm<'a>(sh: &'a Shell, Image { elf, .. }: &Image, command_line: &str) -> Cmd<'a> {
    cmd!(
        sh,
        "qemu-system-aarch64 -accel tcg -icount shift=10,sleep=off -machine virt,gic-version=2
            -cpu cortex-a72 -smp 2 -m 32 -nodefaults -display none -no-reboot -serial file:{SERIAL}
            -append {command_line} -kernel {elf}"
    )
}

/// Bochs has no loader, so the kernel goes on a disk, and a small ROM of ours starts it.
fn bochs<'a>(sh: &'a Shell, Image { elf, .. }: &Image, command_line: &str) -> Result<Cmd<'a>> {
    capture(cmd!(sh, "objcopy -O binary {elf} disk.img"))?;
    let disk = sh.current_dir().join("disk.img");
    let disk = File::options().write(true).open(disk)?;
    let size = disk.metadata()?.len();
    disk.set_len(size.next_multiple_of(CYLINDER))?;

    sh.write_file("rom.s", include_str!("rom.s"))?;
    let symbols = [
        ("START_INFO", START_INFO),
        ("KERNEL", KERNEL),
        ("SECTORS", size.div_ceil(512)),
    ];
    let symbols = symbols.map(|(name, value)| format!("--defsym={name}={value}"));
    capture(cmd!(sh, "as --32 rom.s -o rom.o {symbols...}"))?;
    capture(cmd!(sh, "objcopy -O binary -j .text rom.o rom.bin"))?;

    // The fourth word points to the command line, which follows it.
    let header = [0, 0, 0, START_INFO + 32].map(u64::to_le_bytes);
    sh.write_file(
        "start.bin",
        [header.as_flattened(), command_line.as_bytes(), &[0]].concat(),
    )?;

    let configuration = format!(
        "megs: 32
cpu: model=tigerlake, ips=1000000, reset_on_triple_fault=0
clock: sync=none, time0=946684800
romimage: file=rom.bin
vgaromimage: file={VGA_BIOS}
ata0-master: type=disk, mode=flat, path=disk.img
optramimage1: file=start.bin, address={START_INFO:#x}
com1: enabled=1, mode=file, dev={SERIAL}
display_library: term
speaker: enabled=0
sound: driver=dummy
log: bochs.log
panic: action=fatal
"
    );
    sh.write_file("bochsrc", configuration)?;
    // Debian's build starts in its debugger.
    sh.write_file("debugger.txt", "continue\n")?;
    Ok(cmd!(sh, "bochs-bin -q -unlock -f bochsrc -rc debugger.txt").env("TERM", "dumb"))
}

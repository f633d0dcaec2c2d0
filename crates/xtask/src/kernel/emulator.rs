//! Booting the kernel in QEMU or Bochs.
//!
//! Both count time in instructions, a million to the second, so a run is the same on any host.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use xtask::command::{Run, describe};
use xtask::{packages, paths};

use super::image::Image;
use super::report::Report;

/// Only a hung kernel comes near this.
const TIME_LIMIT: Duration = Duration::from_secs(3600);
const SERIAL: &str = "serial.txt";
const VGA_BIOS: &str = "/usr/share/vgabios/vgabios.bin";
const START_INFO: u64 = 0x8000;
const CYLINDER: u64 = 16 * 63 * 512;
const KERNEL: u64 = 0x10_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emulator {
    /// QEMU, as this CPU model.
    Qemu(&'static str),
    /// Bochs, as a Tiger Lake.
    Bochs,
}

impl Emulator {
    pub fn install(self) -> Result<()> {
        match self {
            Self::Qemu(_) => packages::ensure_qemu_system(),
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
            Self::Bochs => "bochs".into(),
        }
    }

    /// Runs the kernel to its end.
    pub fn boot(self, image: &Image, command_line: &str) -> Result<Report> {
        let run = format!("{} {} {command_line}", self.name(), image.name);
        let folder = paths::scratch(&format!("kernel/runs/{}", run.replace(' ', ",")))?;
        // An emulator that fails to start must not pass on the last run's output.
        fs::write(folder.join(SERIAL), "")?;
        let mut command = match self {
            Self::Qemu(cpu) => qemu(cpu, image, command_line),
            Self::Bochs => bochs(&folder, image, command_line)?,
        };
        let output = File::create(folder.join("emulator.txt"))?;
        command.current_dir(&folder).stdin(Stdio::null());
        command.stdout(output.try_clone()?).stderr(output);
        wait_for(&mut command)
            .and_then(|()| Report::parse(&String::from_utf8_lossy(&fs::read(folder.join(SERIAL))?)))
            .with_context(|| format!("{run} (logs are in {})", folder.display()))
    }
}

/// The exit status says nothing: neither emulator can be made to exit with 0.
fn wait_for(command: &mut Command) -> Result<()> {
    let child = command.spawn();
    let mut child = child.with_context(|| format!("cannot start `{}`", describe(command)))?;
    let start = Instant::now();
    while child.try_wait()?.is_none() {
        if start.elapsed() > TIME_LIMIT {
            child.kill()?;
            child.wait()?;
            bail!("still running after {TIME_LIMIT:?}");
        }
        sleep(Duration::from_millis(20));
    }
    Ok(())
}

fn qemu(cpu: &str, image: &Image, command_line: &str) -> Command {
    let mut qemu = Command::new("qemu-system-x86_64");
    qemu.args([
        "-accel",
        "tcg",
        "-icount",
        "shift=10,sleep=off",
        "-rtc",
        "clock=vm,base=2000-01-01",
    ]);
    qemu.args([
        "-cpu",
        cpu,
        "-m",
        "32",
        "-nodefaults",
        "-display",
        "none",
        "-no-reboot",
    ]);
    qemu.args(["-device", "isa-debug-exit,iobase=0xf4,iosize=4"]);
    qemu.args([
        "-serial",
        &format!("file:{SERIAL}"),
        "-append",
        command_line,
    ]);
    qemu.arg("-kernel").arg(&image.elf);
    qemu
}

/// Bochs has no loader, so the kernel goes on a disk, and a small ROM of ours starts it.
fn bochs(folder: &Path, image: &Image, command_line: &str) -> Result<Command> {
    let in_folder = |program| {
        let mut command = Command::new(program);
        command.current_dir(folder);
        command
    };
    in_folder("objcopy")
        .args(["-O", "binary"])
        .arg(&image.elf)
        .arg("disk.img")
        .read()?;
    let disk = File::options().write(true).open(folder.join("disk.img"))?;
    let size = disk.metadata()?.len();
    disk.set_len(size.next_multiple_of(CYLINDER))?;

    fs::write(folder.join("rom.s"), include_str!("rom.s"))?;
    let symbols = [
        ("START_INFO", START_INFO),
        ("KERNEL", KERNEL),
        ("SECTORS", size.div_ceil(512)),
    ];
    let symbols = symbols.map(|(name, value)| format!("--defsym={name}={value}"));
    in_folder("as")
        .args(["--32", "rom.s", "-o", "rom.o"])
        .args(symbols)
        .read()?;
    in_folder("objcopy")
        .args(["-O", "binary", "-j", ".text", "rom.o", "rom.bin"])
        .read()?;

    // The fourth word points to the command line, which follows it.
    let header = [0, 0, 0, START_INFO + 32].map(u64::to_le_bytes);
    fs::write(
        folder.join("start.bin"),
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
    fs::write(folder.join("bochsrc"), configuration)?;
    // Debian's build starts in its debugger.
    fs::write(folder.join("debugger.txt"), "continue\n")?;
    let mut bochs = in_folder("bochs-bin");
    bochs
        .args(["-q", "-unlock", "-f", "bochsrc", "-rc", "debugger.txt"])
        .env("TERM", "dumb");
    Ok(bochs)
}

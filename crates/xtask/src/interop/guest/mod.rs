//! Debian's Linux kernel in QEMU, on a tap device, with a shell on its serial port.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::cmd;
use xtask::command::{capture, sh};
use xtask::{packages, paths};

use super::namespace::ip;
use super::process::Process;

/// The two ends of the tap.
pub const HOST: &str = "192.0.2.1";
pub const ADDRESS: &str = "192.0.2.2";

/// In the order of loading: the IV generator needs the first five, without saying so.
const MODULES: &str = "sha512_generic hmac jitterentropy_rng ctr drbg virtio_pci virtio_net esp4 \
    xfrm_user gcm ghash-generic seqiv chacha20poly1305 chacha_generic poly1305_generic";

pub struct Guest(Process);

impl Guest {
    /// Boots it, with all its traffic written to `pcap`.
    pub fn boot(pcap: &Path) -> Result<Self> {
        ip("tuntap add tap0 mode tap")?;
        ip(&format!("address add {HOST}/24 dev tap0"))?;
        ip("link set tap0 up")?;
        let (kernel, initrd) = (kernel()?, initrd()?);
        // On a loaded machine the emulated timer is late enough to fail the kernel's check of it.
        let options = "console=ttyS0 loglevel=1 panic=-1 no_timer_check cryptomgr.notests";
        let file = pcap.display().to_string().replace(',', ",,");
        let qemu = cmd!(
            sh(),
            "qemu-system-x86_64 -accel tcg -m 256 -nodefaults -display none -serial stdio -no-reboot
                -kernel {kernel}/vmlinuz -initrd {initrd} -append {options}
                -netdev tap,id=net,ifname=tap0,script=no,downscript=no
                -device virtio-net-pci,netdev=net,romfile=
                -object filter-dump,id=dump,netdev=net,file={file}"
        );

        let mut guest = Self(Process::start(qemu)?);
        guest.0.expect("the guest is ready")?;
        guest.run(&format!("/sbin/ip address add {ADDRESS}/24 dev eth0"))?;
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

/// Fetches the kernel, and builds the root file system.
pub fn prepare() -> Result<()> {
    ensure!(
        cfg!(target_arch = "x86_64"),
        "the guest borrows this machine's programs, so it must be x86-64"
    );
    packages::ensure_qemu_system()?;
    packages::ensure_programs(&[("busybox", "busybox-static"), ("modprobe", "kmod")])?;
    let (kernel, root) = (kernel()?, paths::empty_scratch("interop-guest/root")?);

    fs::write(root.join("init"), include_str!("init.sh"))?;
    capture(cmd!(sh(), "cp -r {kernel}/modules {root}"))?;
    let source = "crates/xtask/src/interop/guest/udp_encap.rs";
    let helper = root.with_file_name("udp-encap");
    cmd!(
        sh(),
        "rustc --edition=2024 -Cstrip=symbols -o {helper} {source}"
    )
    .run()?;
    add_program(&root, &helper, "bin/udp-encap")?;
    for (program, place) in [("busybox", "bin/busybox"), ("ip", "sbin/ip")] {
        let path = cmd!(sh(), "sh -c 'command -v $0' {program}").read()?;
        add_program(&root, path.as_ref(), place)?;
    }
    let pack = r#"chmod +x init && find . | busybox cpio -o -H newc >"$0""#;
    let _in_root = sh().push_dir(&root);
    capture(cmd!(sh(), "sh -c {pack}").arg(initrd()?)).map(drop)
}

fn initrd() -> Result<PathBuf> {
    Ok(paths::scratch("interop-guest")?.join("initrd"))
}

/// Copies a program, and any libraries that it needs, into the guest's `root`.
fn add_program(root: &Path, program: &Path, place: &str) -> Result<()> {
    let copy = |from: &Path, to: &str| -> Result<()> {
        let to = root.join(to);
        fs::create_dir_all(to.parent().expect("it is under the root"))?;
        fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display()))?;
        Ok(())
    };
    // `ldd` fails on a static program.
    let libraries = capture(cmd!(sh(), "ldd {program}")).unwrap_or_default();
    for library in libraries
        .split_whitespace()
        .filter(|word| word.starts_with('/'))
    {
        copy(library.as_ref(), &library[1..])?;
    }
    copy(program, place)
}

/// A folder with `vmlinuz`, and with `modules` whose names sort in the order of loading.
fn kernel() -> Result<PathBuf> {
    paths::cached("linux-guest", |folder| {
        let (unpacked, modules) = (folder.join("package"), folder.join("modules"));
        fs::create_dir_all(&modules)?;
        let version = unpack_kernel(&unpacked)?;
        fs::rename(
            unpacked.join(format!("boot/vmlinuz-{version}")),
            folder.join("vmlinuz"),
        )?;

        // From Debian 13 the modules are under /usr.
        let base = if unpacked.join("lib").exists() {
            unpacked.clone()
        } else {
            unpacked.join("usr")
        };
        capture(cmd!(sh(), "depmod -b {base} {version}"))?;
        let modprobe = cmd!(sh(), "modprobe -d {base} -S {version} --show-depends --all");
        let plan = capture(modprobe.args(MODULES.split(' ')))?;
        let files = plan.lines().filter_map(|line| line.strip_prefix("insmod "));
        // Moving a module that is listed again fails, which leaves it at its first place.
        for (index, file) in files.map(|file| Path::new(file.trim())).enumerate() {
            let name = file.file_name().unwrap_or_default().display();
            fs::rename(file, modules.join(format!("{index:02}-{name}"))).ok();
        }
        Ok(fs::remove_dir_all(unpacked)?)
    })
}

/// Unpacks Debian's current cloud kernel without installing it, and returns its version.
fn unpack_kernel(folder: &Path) -> Result<String> {
    const PREFIX: &str = "linux-image-";
    let fetch = || -> Result<String> {
        let depends = capture(cmd!(sh(), "apt-cache depends linux-image-cloud-amd64"))?;
        let mut packages = depends
            .split_whitespace()
            .filter_map(|word| word.strip_prefix(PREFIX));
        let version = packages
            .nth(1)
            .context("apt knows no linux-image-cloud-amd64")?;
        println!("fetching Linux {version}");
        let download = r#"apt-get download "$0" && dpkg-deb --extract *.deb ."#;
        let _in_folder = sh().push_dir(folder);
        capture(cmd!(sh(), "sh -c {download} {PREFIX}{version}"))?;
        Ok(version.into())
    };
    fs::create_dir_all(folder)?;
    fetch().or_else(|_| {
        // The package lists may be missing or out of date.
        packages::update_apt();
        fetch()
    })
}

//! kcrypt's XTS against a LUKS image of `qemu-img`'s, and against the `xts-mode` crate.

use std::fs;

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};
use xtask::command::{capture, sh};
use xtask::{packages, paths};

const PASSPHRASE: &str = "interop";
const DISK_LEN: usize = 1 << 20;

pub fn run() -> Result<()> {
    packages::ensure_programs(&[("qemu-img", "qemu-utils"), ("cryptsetup", "cryptsetup-bin")])?;
    for cipher in ["aes-128", "aes-256"] {
        both_ways(cipher)?;
    }
    Ok(sectors().arg("strides").run()?)
}

/// The program in `interop/luks`, awaiting its arguments.
fn sectors() -> Cmd<'static> {
    cmd!(
        sh(),
        "cargo run --quiet --manifest-path interop/luks/Cargo.toml --"
    )
    .quiet()
}

fn both_ways(cipher: &str) -> Result<()> {
    let folder = paths::empty_scratch("interop-luks")?;
    let there = Shell::new()?;
    there.change_dir(&folder);
    let disk = |seed: usize| Vec::from_iter((0..DISK_LEN).map(|at| (at * seed % 251) as u8));
    let convert = || {
        cmd!(
            there,
            "qemu-img convert --object secret,id=pass,file=passphrase"
        )
    };
    fs::write(folder.join("passphrase"), PASSPHRASE)?;
    fs::write(folder.join("theirs"), disk(3))?;
    fs::write(folder.join("ours"), disk(7))?;

    let options = format!(
        "key-secret=pass,cipher-alg={cipher},cipher-mode=xts,ivgen-alg=plain64,iter-time=10"
    );
    capture(convert().args(["-f", "raw", "-O", "luks", "-o", &options, "theirs", "image"]))?;
    let dump = capture(cmd!(
        there,
        "cryptsetup luksDump -q --dump-volume-key --volume-key-file key --key-file passphrase image"
    ))?;
    let offset = dump
        .lines()
        .find_map(|line| line.strip_prefix("Payload offset:"));
    let offset = offset.context("cryptsetup gave no payload offset")?.trim();
    let kcrypt = |verb, plain| {
        let files = ["image", "key", plain].map(|name| folder.join(name));
        sectors().args([verb, offset]).args(files).run()
    };

    kcrypt("read", "decrypted")?;
    ensure!(
        fs::read(folder.join("decrypted"))? == disk(3),
        "kcrypt misread qemu-img's {cipher} image"
    );
    kcrypt("write", "ours")?;
    let image = "driver=luks,key-secret=pass,file.filename=image";
    capture(convert().args(["--image-opts", image, "-O", "raw", "read-back"]))?;
    ensure!(
        fs::read(folder.join("read-back"))? == disk(7),
        "qemu-img misread kcrypt's {cipher} sectors"
    );
    println!("{cipher}: kcrypt read qemu-img's {DISK_LEN} bytes, and qemu-img read kcrypt's");
    Ok(())
}

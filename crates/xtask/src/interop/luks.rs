//! kcrypt against LUKS images of `qemu-img`'s and `cryptsetup`'s, and against the `xts-mode` crate.

use std::fs;

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};
use xtask::command::capture;
use xtask::{cargo, packages, paths};

const DISK_LEN: usize = 1 << 20;

const XTS: &str = "cipher-mode=xts,ivgen-alg=plain64";
const ESSIV: &str = "cipher-mode=cbc,ivgen-alg=essiv,ivgen-hash-alg=sha256";
/// `qemu-img`'s cipher and mode, and the hash that protects the key.
const VOLUMES: [[&str; 3]; 3] = [
    ["aes-128", XTS, "sha1"],
    ["aes-256", XTS, "sha512"],
    ["aes-256", ESSIV, "sha256"],
];

pub fn run() -> Result<()> {
    packages::ensure_programs(&[("qemu-img", "qemu-utils"), ("cryptsetup", "cryptsetup-bin")])?;
    for [cipher, mode, hash] in VOLUMES {
        let options = format!("cipher-alg={cipher},{mode},hash-alg={hash}");
        both_ways(&options).context(options.clone())?;
        println!(
            "{options}: kcrypt opened it from each passphrase, and qemu-img read kcrypt's sectors"
        );
    }
    Ok(cargo_run().args(["--example", "strides"]).run()?)
}

fn cargo_run() -> Cmd<'static> {
    cargo::command("interop/luks", "run").quiet()
}

fn both_ways(options: &str) -> Result<()> {
    let folder = paths::empty_scratch("interop-luks")?;
    let there = Shell::new()?;
    there.change_dir(&folder);
    let disk = |seed: usize| Vec::from_iter((0..DISK_LEN).map(|at| (at * seed % 251) as u8));
    let convert = || cmd!(there, "qemu-img convert --object secret,id=pass,file=first");
    let kcrypt = |verb, passphrase, plain| {
        let files = ["image", passphrase, plain].map(|name| folder.join(name));
        capture(cargo_run().args(["--", verb]).args(files))
    };
    fs::write(folder.join("first"), "interop")?;
    // Longer than any hash's block, so that HMAC hashes it.
    fs::write(folder.join("second"), "correct horse ".repeat(10))?;
    fs::write(folder.join("wrong"), "Interop")?;
    fs::write(folder.join("theirs"), disk(3))?;
    fs::write(folder.join("ours"), disk(7))?;

    let options = format!("key-secret=pass,iter-time=10,{options}");
    capture(convert().args(["-f", "raw", "-O", "luks", "-o", &options, "theirs", "image"]))?;
    capture(cmd!(
        there,
        "cryptsetup luksAddKey -q --pbkdf-force-iterations 1000 --key-file first image second"
    ))?;

    let refusal = kcrypt("write", "wrong", "ours").err();
    ensure!(
        refusal.is_some_and(|error| format!("{error:#}").contains("no key slot opens")),
        "a wrong passphrase was not refused as such"
    );
    kcrypt("read", "first", "decrypted")?;
    ensure!(
        fs::read(folder.join("decrypted"))? == disk(3),
        "kcrypt misread qemu-img's image"
    );
    kcrypt("write", "second", "ours")?;
    let image = "driver=luks,key-secret=pass,file.filename=image";
    capture(convert().args(["--image-opts", image, "-O", "raw", "read-back"]))?;
    ensure!(
        fs::read(folder.join("read-back"))? == disk(7),
        "qemu-img misread kcrypt's sectors"
    );
    Ok(())
}

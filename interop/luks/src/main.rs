//! Opens a LUKS1 image from its passphrase, and reads or writes its payload, with kcrypt alone.

mod cipher;
mod header;
mod unlock;

use std::process::ExitCode;
use std::{env, fs};

use cipher::SECTOR;
use header::Header;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "expected `read|write IMAGE PASSPHRASE_FILE PLAINTEXT`";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let args = Vec::from_iter(env::args().skip(1));
    let [verb, image_path, passphrase, plaintext] = &args[..] else {
        return Err(USAGE.into());
    };
    let mut image = fs::read(image_path)?;
    let header = Header::parse(&image)?;
    let cipher = unlock::unlock(&header, &image, &fs::read(passphrase)?)?;
    let payload = image.get_mut(header.payload_sector * SECTOR..);
    let payload = payload.ok_or("the image ends before its payload")?;
    match verb.as_str() {
        "read" => {
            cipher.decrypt(payload)?;
            Ok(fs::write(plaintext, payload)?)
        }
        "write" => {
            let mut text = fs::read(plaintext)?;
            if text.len() != payload.len() {
                return Err(format!("the plaintext must have {} bytes", payload.len()).into());
            }
            cipher.encrypt(&mut text)?;
            payload.copy_from_slice(&text);
            Ok(fs::write(image_path, image)?)
        }
        _ => Err(USAGE.into()),
    }
}

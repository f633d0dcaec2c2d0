//! Encrypts a disk image with AES-XTS, as dm-crypt's `aes-xts-plain64` does, and then reads and
//! rewrites one sector of it.
//!
//! `cargo run --example disk`

use kcrypt::{AesXts, Error};

const SECTOR: usize = 512;
const SECTORS: usize = 2048;

fn main() -> Result<(), Error> {
    // A real key is random. It is two AES keys, which must differ.
    let key: [u8; 64] = std::array::from_fn(|index| index as u8);
    let xts = AesXts::new(&key)?;
    println!("driver: {}", xts.driver().name());

    let mut image = vec![0; SECTORS * SECTOR];
    xts.encrypt_sectors(0, SECTOR, &mut image)?;
    // A sector's number is its tweak, so equal sectors do not look equal.
    assert_ne!(image[..SECTOR], image[SECTOR..2 * SECTOR]);

    // Any sector can be read and written without its neighbours.
    let (number, note) = (1000, b"a note in sector 1000");
    let sector = &mut image[number * SECTOR..][..SECTOR];
    xts.decrypt_sectors(number as u64, SECTOR, sector)?;
    assert_eq!(sector, [0; SECTOR]);
    sector[..note.len()].copy_from_slice(note);
    xts.encrypt_sectors(number as u64, SECTOR, sector)?;

    // XTS has no tag: a changed image would decrypt too, to other bytes.
    xts.decrypt_sectors(0, SECTOR, &mut image)?;
    let mut expected = vec![0; SECTORS * SECTOR];
    expected[number * SECTOR..][..note.len()].copy_from_slice(note);
    assert!(image == expected, "the image did not come back");
    println!("encrypted {SECTORS} sectors, rewrote sector {number}, and read them all back");
    Ok(())
}

//! Compares kcrypt's strided sectors with `xts-mode`.

use std::error::Error;

use aes::{Aes256, cipher::KeyInit};
use kcrypt::{AesXts, Buffers};
use xts_mode::{Xts128, get_tweak_default};

fn main() -> Result<(), Box<dyn Error>> {
    const SECTOR: usize = 4096;
    let key = Vec::from_iter(0..64);
    let half = |bytes| Aes256::new_from_slice(bytes).expect("it has 32 bytes");
    let peer = Xts128::new(half(&key[..32]), half(&key[32..]));
    let plaintext = Vec::from_iter((0..37 * SECTOR).map(|at| (at % 251) as u8));

    for driver in AesXts::drivers().iter().filter(|it| it.is_available()) {
        let (name, xts) = (driver.name(), AesXts::with_driver(driver.name(), &key)?);
        for (first, stride) in [(0, 1), (0, 8), ((1 << 32) - 9, 1), ((1 << 32) - 72, 8)] {
            let (mut ours, mut theirs) = (plaintext.clone(), plaintext.clone());
            let tweak = |index| get_tweak_default(u128::from(first) + index * u128::from(stride));
            peer.encrypt_area(&mut theirs, SECTOR, 0, tweak);
            xts.encrypt_sectors_strided(first, stride, SECTOR, Buffers::in_place(&mut ours))?;
            assert!(
                ours == theirs,
                "{name} encrypts wrongly from {first} at stride {stride}"
            );
            xts.decrypt_sectors_strided(first, stride, SECTOR, Buffers::in_place(&mut theirs))?;
            assert!(
                theirs == plaintext,
                "{name} decrypts wrongly from {first} at stride {stride}"
            );
        }
        println!("{name}: {SECTOR}-byte sectors match xts-mode at strides 1 and 8");
    }
    Ok(())
}

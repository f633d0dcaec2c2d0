//! Scattered texts and ragged sectors against flat calls, since bare metal walks them its own way.

use kcrypt::{AesXts, Buffers, Driver, Error};

use super::any_key::{AnyHandle, AnyKey};
use super::shapes::{AAD, SPLIT_AAD, split};
use super::{cases, pattern};

const LONGEST: usize = 608;

pub fn by_name(driver: &Driver, key: &AnyKey) -> Result<(), Error> {
    if matches!(key.handle, AnyHandle::Hash(_)) {
        return Ok(());
    }
    let (algorithm, plain) = (driver.algorithm(), pattern::bytes::<LONGEST>(1));
    // On both sides of the longest text that is copied together.
    for len in [17, 64, 256, 257, LONGEST] {
        if !cases::is_valid(algorithm, len) {
            continue;
        }
        let (iv, mut copies) = (cases::iv(algorithm, len), [plain; 3]);
        let [flat, scattered, gathered] = copies.each_mut().map(|copy| &mut copy[..len]);
        let tag = key.encrypt(iv, &[AAD], Buffers::in_place(flat))?;
        let source = &[&plain[..3], &plain[3..len]];
        let tags = [
            key.encrypt(iv, &[AAD], Buffers::scattered(&mut split(scattered, 7)))?,
            key.encrypt(
                iv,
                SPLIT_AAD,
                Buffers::gathered(source, &mut split(gathered, 9))?,
            )?,
        ];
        let is_right = tags == [tag; 2] && scattered == flat && gathered == flat;
        key.decrypt(iv, &[AAD], Buffers::scattered(&mut split(flat, 11)), &tag)?;
        assert!(
            is_right && *flat == plain[..len],
            "{}: a scattered text of {len} bytes is wrong",
            driver.name()
        );
    }
    Ok(())
}

pub fn sectors(key: &AesXts) -> Result<(), Error> {
    const FIRST: u64 = 9;
    const STRIDE: u64 = 8;
    for sector_len in [40, 64] {
        let plain = pattern::bytes::<320>(2);
        let (mut expected, mut text) = (plain, plain);
        for (index, sector) in (0..).zip(expected.chunks_mut(sector_len)) {
            key.encrypt(&u128::from(FIRST + index * STRIDE).to_le_bytes(), sector)?;
        }
        let segments = &mut split(&mut text, 70);
        key.encrypt_sectors_strided(FIRST, STRIDE, sector_len, Buffers::scattered(segments))?;
        let is_right = text == expected;
        key.decrypt_sectors_strided(FIRST, STRIDE, sector_len, Buffers::in_place(&mut text))?;
        assert!(
            is_right && text == plain,
            "{}: sectors of {sector_len} bytes are wrong",
            key.driver().name()
        );
    }
    Ok(())
}

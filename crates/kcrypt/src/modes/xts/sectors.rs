//! Many XTS data units in one request.

use super::{UNIT_LENGTHS, Xts, crypt_unit};
use crate::Error;
use crate::buffers::Buffers;
use crate::drivers::primitives::{self, BLOCK, Direction};
use crate::drivers::{SLICE, Work};
use crate::key::{Request, on_key_and_within};

/// How a run of sectors is numbered and cut.
#[derive(Clone, Copy)]
struct Sectors {
    first: u64,
    stride: u64,
    len: usize,
}

impl Sectors {
    fn check(self, text_len: usize) -> Result<(), Error> {
        Error::check_text(self.len as u64, UNIT_LENGTHS)?;
        if self.stride == 0 {
            return Err(Error::ZeroStride);
        }
        if !text_len.is_multiple_of(self.len) {
            return Err(Error::PartialSector {
                len: text_len,
                sector_len: self.len,
            });
        }
        let steps = (text_len / self.len).saturating_sub(1) as u64;
        let last = steps
            .checked_mul(self.stride)
            .and_then(|span| span.checked_add(self.first));
        last.map(drop).ok_or(Error::SectorOverflow)
    }

    fn crypt(
        self,
        xts: &dyn primitives::Xts,
        work: &mut Work<'_>,
        direction: Direction,
        mut text: Buffers<'_>,
    ) {
        let mut number = self.first;
        while !text.is_empty() {
            // As many sectors as are flat and fit in a slice go to the driver together.
            let together = if self.len.is_multiple_of(BLOCK) {
                text.flat_len().min(SLICE) / self.len
            } else {
                0
            };
            let count = together.max(1);
            let mut run = text.split_to(count * self.len);
            match run.flat() {
                Some(sectors) if together > 0 => {
                    let permit = work.spend(sectors.len());
                    xts.crypt_sectors(permit, direction, number, self.stride, self.len, sectors);
                }
                _ => crypt_unit(xts, work, direction, &u128::from(number).to_le_bytes(), run),
            }
            // Only the number after the last one can wrap.
            number = number.wrapping_add(self.stride.wrapping_mul(count as u64));
        }
    }
}

impl<const ALLOW_EQUAL_HALVES: bool> Request<'_, Xts<ALLOW_EQUAL_HALVES>> {
    fn crypt_sectors(
        self,
        direction: Direction,
        sectors: Sectors,
        text: Buffers<'_>,
    ) -> Result<(), Error> {
        sectors.check(text.len())?;
        self.run(|xts, work| sectors.crypt(xts.0.get(), work, direction, text))
    }
}

on_key_and_within! {
    impl[const ALLOW_EQUAL_HALVES: bool] Xts<ALLOW_EQUAL_HALVES> {
        /// Encrypts whole sectors in place. A sector's tweak is its number, little-endian, which
        /// rises by one a sector.
        ///
        /// # Errors
        /// As [`encrypt_sectors_strided`](Self::encrypt_sectors_strided).
        #[inline]
        pub fn encrypt_sectors(&self, first_sector: u64, sector_len: usize, buffer: &mut [u8]) -> Result<(), Error> {
            self.encrypt_sectors_strided(first_sector, 1, sector_len, Buffers::in_place(buffer))
        }

        /// Undoes [`encrypt_sectors`](Self::encrypt_sectors).
        ///
        /// # Errors
        /// As [`encrypt_sectors_strided`](Self::encrypt_sectors_strided).
        #[inline]
        pub fn decrypt_sectors(&self, first_sector: u64, sector_len: usize, buffer: &mut [u8]) -> Result<(), Error> {
            self.decrypt_sectors_strided(first_sector, 1, sector_len, Buffers::in_place(buffer))
        }

        /// Encrypts whole sectors in any buffer shape, their numbers rising by `stride`. By default
        /// dm-crypt numbers 4096-byte sectors in steps of 8.
        ///
        /// # Errors
        /// [`Error::TextLength`] unless a sector is 16 bytes to 16 MiB, [`Error::PartialSector`],
        /// [`Error::ZeroStride`], [`Error::SectorOverflow`] and [`Error::SimdUnusable`].
        #[inline]
        pub fn encrypt_sectors_strided(&self, first_sector: u64, stride: u64, sector_len: usize, text: Buffers<'_>) -> Result<(), Error> {
            let sectors = Sectors { first: first_sector, stride, len: sector_len };
            self.request().crypt_sectors(Direction::Encrypt, sectors, text)
        }

        /// Undoes [`encrypt_sectors_strided`](Self::encrypt_sectors_strided).
        ///
        /// # Errors
        /// The same.
        #[inline]
        pub fn decrypt_sectors_strided(&self, first_sector: u64, stride: u64, sector_len: usize, text: Buffers<'_>) -> Result<(), Error> {
            let sectors = Sectors { first: first_sector, stride, len: sector_len };
            self.request().crypt_sectors(Direction::Decrypt, sectors, text)
        }
    }
}

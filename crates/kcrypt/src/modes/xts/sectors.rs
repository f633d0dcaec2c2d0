//! Many XTS data units in one request.

use super::{UNIT_LENGTHS, Xts, crypt_unit};
use crate::Error;
use crate::budget::{Budget, SLICE};
use crate::buffers::Buffers;
use crate::drivers::{BLOCK, Direction, XtsDriver, XtsKey};
use crate::keys::{Request, on_key_and_within};

/// How a run of sectors is numbered and cut.
#[derive(Clone, Copy)]
struct Sectors {
    first: u64,
    stride: u64,
    len: usize,
}

impl Sectors {
    #[inline]
    fn check(self, text_len: usize) -> Result<(), Error> {
        Error::check_text(self.len as u64, UNIT_LENGTHS)?;
        if self.stride == 0 {
            return Err(Error::ZeroStride);
        }
        let count = self.count_in(text_len);
        if count * self.len != text_len {
            return Err(Error::PartialSector {
                len: text_len,
                sector_len: self.len,
            });
        }
        let last = (count.saturating_sub(1) as u64)
            .checked_mul(self.stride)
            .and_then(|span| span.checked_add(self.first));
        last.map(drop).ok_or(Error::SectorOverflow)
    }

    /// The whole sectors in `bytes`. A division would cost as much as a small sector.
    #[inline]
    fn count_in(self, bytes: usize) -> usize {
        if self.len.is_power_of_two() {
            bytes >> self.len.trailing_zeros()
        } else {
            bytes / self.len
        }
    }

    #[inline(always)]
    fn crypt(
        self,
        xts: &XtsKey,
        budget: &mut Budget<'_>,
        direction: Direction,
        mut text: Buffers<'_>,
    ) {
        match text.flat() {
            Some(sectors) if sectors.len() <= SLICE && self.len.is_multiple_of(BLOCK) => {
                let simd = budget.spend(sectors.len());
                xts.crypt_sectors(simd, direction, self.first, self.stride, self.len, sectors);
            }
            _ => self.crypt_in_runs(xts, budget, direction, text),
        }
    }

    fn crypt_in_runs(
        self,
        xts: &XtsKey,
        budget: &mut Budget<'_>,
        direction: Direction,
        mut text: Buffers<'_>,
    ) {
        let mut number = self.first;
        while !text.is_empty() {
            // As many sectors as are flat and fit in a slice go to the driver together.
            let together = if self.len.is_multiple_of(BLOCK) {
                self.count_in(text.flat_len().min(SLICE))
            } else {
                0
            };
            let count = together.max(1);
            let mut run = text.split_to(budget, count * self.len);
            match run.flat() {
                Some(sectors) if together > 0 => {
                    let simd = budget.spend(sectors.len());
                    xts.crypt_sectors(simd, direction, number, self.stride, self.len, sectors);
                }
                _ => crypt_unit(
                    xts,
                    budget,
                    direction,
                    &u128::from(number).to_le_bytes(),
                    run,
                ),
            }
            // Only the number after the last one can wrap.
            number = number.wrapping_add(self.stride.wrapping_mul(count as u64));
        }
    }
}

impl<const ALLOW_EQUAL_HALVES: bool> Request<'_, Xts<ALLOW_EQUAL_HALVES>> {
    #[inline(always)]
    fn crypt_sectors(
        self,
        direction: Direction,
        sectors: Sectors,
        text: Buffers<'_>,
    ) -> Result<(), Error> {
        sectors.check(text.len())?;
        self.run(
            #[inline(always)]
            move |xts, budget| sectors.crypt(&xts.0, budget, direction, text),
        )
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

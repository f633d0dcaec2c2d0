//! The calls of XTS on many sectors.

use super::on_key_and_within;
use crate::drivers::Direction;
use crate::modes::{Sectors, Xts};
use crate::request::Request;
use crate::{Buffers, Error};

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
        #[doc(alias("encrypt_area"))]
        #[inline]
        pub fn encrypt_sectors(&self, first_sector: u64, sector_len: usize, buffer: &mut [u8]) -> Result<(), Error> {
            self.encrypt_sectors_strided(first_sector, 1, sector_len, Buffers::in_place(buffer))
        }

        /// Undoes [`encrypt_sectors`](Self::encrypt_sectors).
        ///
        /// # Errors
        /// As [`encrypt_sectors_strided`](Self::encrypt_sectors_strided).
        #[doc(alias("decrypt_area"))]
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

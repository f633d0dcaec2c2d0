//! Many XTS data units in one request.

use super::{UNIT_LENGTHS, crypt_unit, crypt_unit_in_pieces};
use crate::Error;
use crate::budget::{Budget, SLICE};
use crate::buffers::Buffers;
use crate::drivers::{BLOCK, Direction, XtsDriver, XtsKey};
use crate::target::{BARE_METAL, inline_on_bare_metal};

/// How a run of sectors is numbered and cut.
#[derive(Clone, Copy)]
pub(crate) struct Sectors {
    pub(crate) first: u64,
    pub(crate) stride: u64,
    pub(crate) len: usize,
}

impl Sectors {
    #[inline]
    pub(crate) fn check(self, text_len: usize) -> Result<(), Error> {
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
    pub(crate) fn crypt(
        self,
        xts: &XtsKey,
        budget: &mut Budget<'_>,
        direction: Direction,
        mut text: Buffers<'_>,
    ) {
        match text.one_slice() {
            Some(sectors) if self.len.is_multiple_of(BLOCK) => {
                let simd = budget.spend(sectors.len());
                xts.crypt_sectors(simd, direction, self.first, self.stride, self.len, sectors);
            }
            _ => self.crypt_in_runs(xts, budget, direction, text),
        }
    }

    inline_on_bare_metal!(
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
                    _ if BARE_METAL => crypt_unit_in_pieces(
                        xts,
                        budget,
                        direction,
                        &u128::from(number).to_le_bytes(),
                        run,
                    ),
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
    );
}

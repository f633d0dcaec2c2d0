//! An AEAD's message in its plainest shape, for a key that is set up for it alone.

use super::{BaseAead, Header, Operation, sized};
use crate::budget::Budget;
use crate::buffers::{Buffers, InOut, Input};
use crate::drivers::{Block, OneShotDriver};

pub(crate) struct FlatMessage<'a> {
    pub(crate) operation: Operation<'a>,
    /// It has 12 bytes, except for IPsec's CCM.
    pub(crate) nonce: &'a [u8],
    pub(crate) aad: &'a [u8],
    pub(crate) text: InOut<'a>,
    /// Whether its route is one call of the mode's [`OneShotDriver`].
    pub(crate) is_one_shot: bool,
}

impl FlatMessage<'_> {
    #[inline(always)]
    pub(super) fn one_shot(
        mut self,
        driver: &impl OneShotDriver,
        budget: &mut Budget<'_>,
        tag: &mut Block,
    ) {
        let simd = budget.spend(self.aad.len() + self.text.len());
        let direction = self.operation.direction();
        // A copy, or the whole message would have to be in memory.
        let text = &mut self.text.reborrow();
        driver.one_shot(simd, direction, sized(self.nonce), self.aad, text, tag);
    }

    /// Shows `run` the message as [`BaseAead::crypt`] takes it.
    #[inline(always)]
    pub(super) fn in_any_shape(self, run: impl FnOnce(&Header<'_>, &mut Buffers<'_>)) {
        let header = &Header {
            nonce: self.nonce,
            aad: &Input::new(self.aad),
            operation: self.operation,
        };
        run(header, &mut Buffers::from_flat(self.text));
    }

    #[inline(always)]
    pub(super) fn crypt_with_whole_key<A: BaseAead>(
        self,
        budget: &mut Budget<'_>,
        tier: A::Tier,
        key: &[u8],
        tag: &mut Block,
    ) {
        A::with_key(
            budget,
            tier,
            key,
            #[inline(always)]
            |aead, budget| match aead.one_shot_driver() {
                Some(driver) if self.is_one_shot => self.one_shot(driver, budget, tag),
                _ => self.in_any_shape(
                    #[inline(always)]
                    |header, text| aead.crypt(budget, header, text, tag),
                ),
            },
        );
    }
}

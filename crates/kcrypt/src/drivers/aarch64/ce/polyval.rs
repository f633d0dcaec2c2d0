//! POLYVAL, and the table of powers that GCM shares.

use core::mem::MaybeUninit;

use super::CE;
use crate::budget::SimdToken;
use crate::drivers::aarch64::functions;
use crate::drivers::primitives::{Block, Polyval};
use crate::drivers::{Detected, Init, Tier};

/// Eight for the main loop, and one more so that GCM's lengths can join the longest tail.
pub(super) const POWERS: usize = 9;

/// The layout is described in `hash.s`.
#[repr(C, align(16))]
pub(super) struct Table(MaybeUninit<[[Block; 2]; POWERS]>);

impl Table {
    pub(super) const UNSET: Self = Self(MaybeUninit::uninit());
}

pub(crate) struct PolyvalKey(Table);

functions! {
    files = ["../common.s" as common, "hash.s" as hash],
    operands = [powers = const POWERS];
    unsafe fn fill(table: &mut Table, key: &Block) = "kcrypt_polyval_init";
    unsafe fn absorb(table: &Table, data: *const u8, len: usize, hash: &mut Block)
        = "kcrypt_absorb_into polyval";
}

impl Init<dyn Polyval> for PolyvalKey {
    const TIER: Tier = CE;

    fn init<'s>(
        slot: &'s mut MaybeUninit<Self>,
        _: Detected<Self>,
        _: SimdToken<'_>,
        key: &Block,
    ) -> &'s mut (dyn Polyval + 'static) {
        let this = slot.write(Self(Table::UNSET));
        // SAFETY: the tokens prove the features and a section.
        unsafe { fill(&mut this.0, key) };
        this
    }
}

impl Polyval for PolyvalKey {
    fn absorb(&self, _: SimdToken<'_>, hash: &mut Block, data: &[u8]) {
        // SAFETY: the key proves the features, the token a section, and `data` is only read.
        unsafe { absorb(&self.0, data.as_ptr(), data.len(), hash) }
    }
}

//! POLYVAL, and the table of powers that GCM shares.

use core::mem::MaybeUninit;

use crate::budget::SimdToken;
use crate::drivers::aarch64::functions;
use crate::drivers::dispatch::Init;
use crate::drivers::tiers::aes::Ce;
use crate::drivers::{Block, PolyvalDriver, PolyvalKey};

/// Eight for the main loop, and one more so that GCM's lengths can join the longest tail.
pub(super) const POWERS: usize = 9;

/// The layout is described in `hash.s`.
#[derive(Clone)]
#[repr(C, align(16))]
pub(super) struct Table(MaybeUninit<[[Block; 2]; POWERS]>);

impl Table {
    pub(super) const UNSET: Self = Self(MaybeUninit::uninit());
}

#[derive(Clone)]
pub(crate) struct Key(Table);

functions! {
    files = ["../common.s", "hash.s"],
    operands = [powers = const POWERS];
    unsafe fn fill(table: &mut Table, key: &Block) = "polyval_init";
    unsafe fn absorb(table: &Table, data: *const u8, len: usize, hash: &mut Block)
        = "absorb_into polyval";
}

impl Init<PolyvalKey> for Ce {
    type Key = Key;

    #[inline]
    fn init<'s>(
        self,
        _: SimdToken<'_>,
        slot: &'s mut MaybeUninit<Key>,
        key: &Block,
    ) -> &'s mut Key {
        let this = slot.write(Key(Table::UNSET));
        // SAFETY: the tokens prove the features and a section.
        unsafe { fill(&mut this.0, key) };
        this
    }
}

crate::drivers::polyval_is_compact!(Ce);

impl PolyvalDriver for Key {
    #[inline]
    fn absorb(&self, _: SimdToken<'_>, hash: &mut Block, data: &[u8]) {
        // SAFETY: the key proves the features, the token a section, and `data` is only read.
        unsafe { absorb(&self.0, data.as_ptr(), data.len(), hash) }
    }
}

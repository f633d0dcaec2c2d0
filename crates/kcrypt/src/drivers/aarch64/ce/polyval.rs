//! POLYVAL, and the table of powers that GCM shares.

use core::mem::MaybeUninit;

use crate::drivers::aarch64::functions;
use crate::drivers::asm::polyval_driver;
use crate::drivers::tiers::aes::Ce;
use crate::drivers::{Block, PolyvalOnceDriver};

/// Eight for the main loop, and one more so that GCM's lengths can join the longest tail.
pub(super) const POWERS: usize = 9;

/// The layout is described in `hash.s`.
#[derive(Clone)]
#[repr(C, align(16))]
pub(super) struct Table(MaybeUninit<[[Block; 2]; POWERS]>);

#[derive(Clone)]
#[repr(transparent)]
pub(crate) struct Key(Table);

functions! {
    files = ["../common.s", "hash.s"],
    operands = [powers = const POWERS];
    unsafe fn init(key: *mut Key, h: &Block) = "polyval_init";
    unsafe fn absorb(key: &Key, hash: &mut Block, data: *const u8, len: usize)
        = "absorb_into polyval, 0";
}

polyval_driver!(Ce, [PolyvalKey, CompactPolyvalKey],);

impl PolyvalOnceDriver for Ce {}

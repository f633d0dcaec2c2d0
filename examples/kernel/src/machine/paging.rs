//! Taking pages away and giving them back. Memory maps to itself, in small pages.
//!
//! A page that is taken away is one task's alone. So there is no shootdown: a CPU calls
//! [`flush_tlb`] as a task arrives from another.

use core::sync::atomic::{AtomicU64, Ordering::SeqCst};

pub use super::arch::flush_tlb;
use super::arch::{MEMORY_START, flush_page};

pub const PAGE: usize = 4096;
pub(super) const PAGE_COUNT: usize = (16 << 20) / PAGE;
pub const MEMORY_END: usize = MEMORY_START + PAGE_COUNT * PAGE;

const PRESENT: u64 = 1;
/// A bit that both architectures leave to the kernel.
const SWAPPED: u64 = 1 << 55;

#[repr(align(4096))]
pub(super) struct Table<const N: usize>(pub [AtomicU64; N]);

impl<const N: usize> Table<N> {
    pub const fn new() -> Self {
        Self([const { AtomicU64::new(0) }; N])
    }
}

/// The last level, which the boot code fills.
pub(super) static PAGES: Table<PAGE_COUNT> = Table::new();

/// Makes the page at `address` fault for good.
pub fn unmap(address: usize) {
    set_state(address, 0);
}

/// Makes the page at `address` fault until [`swap_in`]. Its contents stay where they are.
pub fn swap_out(address: usize) {
    set_state(address, SWAPPED);
}

/// Brings back the page at `address`, or returns false if it was not swapped out.
pub fn swap_in(address: usize) -> bool {
    let swapped = is_in_state(address, SWAPPED);
    if swapped {
        set_state(address, PRESENT);
    }
    swapped
}

pub fn is_present(address: usize) -> bool {
    is_in_state(address, PRESENT)
}

fn entry(address: usize) -> Option<&'static AtomicU64> {
    PAGES.0.get(address.wrapping_sub(MEMORY_START) / PAGE)
}

fn is_in_state(address: usize, state: u64) -> bool {
    entry(address).is_some_and(|entry| entry.load(SeqCst) & state != 0)
}

fn set_state(address: usize, state: u64) {
    let entry = entry(address).expect("the page is in memory");
    entry.store(entry.load(SeqCst) & !(PRESENT | SWAPPED) | state, SeqCst);
    flush_page(address);
}

//! Taking pages away and giving them back. `boot.s` builds the tables.

use core::sync::atomic::{AtomicU64, Ordering::SeqCst};

use x86_64::VirtAddr;
use x86_64::instructions::tlb;

pub const PAGE: usize = 4096;
pub(super) const PAGE_COUNT: usize = (16 << 20) / PAGE;

const PRESENT: u64 = 1;
/// A bit that the CPU leaves to the kernel.
const SWAPPED: u64 = 1 << 9;

#[repr(align(4096))]
pub(super) struct Entries([AtomicU64; PAGE_COUNT]);

pub(super) static PAGES: Entries = Entries([const { AtomicU64::new(0) }; PAGE_COUNT]);

/// Makes the page at `address` fault for good.
#[cfg(feature = "survey")]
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

fn is_in_state(address: usize, state: u64) -> bool {
    let entry = PAGES.0.get(address / PAGE);
    entry.is_some_and(|entry| entry.load(SeqCst) & state != 0)
}

fn set_state(address: usize, state: u64) {
    let entry = &PAGES.0[address / PAGE];
    entry.store(entry.load(SeqCst) & !(PRESENT | SWAPPED) | state, SeqCst);
    tlb::flush(VirtAddr::new(address as u64));
}

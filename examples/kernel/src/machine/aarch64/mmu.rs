//! The page tables: one block for the devices, and small pages for memory.

use core::arch::asm;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::machine::paging::{PAGE, PAGE_COUNT, PAGES, Table};

pub const MEMORY_START: usize = 0x4000_0000;

const BLOCK: u64 = 0b01;
const TABLE_OR_PAGE: u64 = 0b11;
/// The index of write-back memory in MAIR_EL1. Index 0 is for devices.
const CACHED: u64 = 1 << 2;
const USER: u64 = 1 << 6;
const READ_ONLY: u64 = 1 << 7;
const SHARED: u64 = 0b11 << 8;
const ACCESSED: u64 = 1 << 10;
const NEVER_EXECUTE: u64 = 0b11 << 53;

static ROOT: Table<4> = Table::new();
static DIRECTORY: Table<512> = Table::new();

pub fn build_tables() {
    unsafe extern "C" {
        static data_start: u8;
    }
    let link = |entry: &AtomicU64, table: &AtomicU64| {
        entry.store(table.as_ptr().addr() as u64 | TABLE_OR_PAGE, Relaxed);
    };
    ROOT.0[0].store(BLOCK | ACCESSED | NEVER_EXECUTE, Relaxed);
    link(&ROOT.0[1], &DIRECTORY.0[0]);
    for index in 0..PAGE_COUNT / 512 {
        link(&DIRECTORY.0[index], &PAGES.0[512 * index]);
    }
    for (entry, address) in PAGES.0.iter().zip((MEMORY_START..).step_by(PAGE)) {
        // EL1 cannot run what EL0 can write.
        let is_code = address < (&raw const data_start).addr();
        let access = USER | if is_code { READ_ONLY } else { 0 };
        let page = address as u64 | TABLE_OR_PAGE | CACHED | SHARED | ACCESSED;
        entry.store(page | access, Relaxed);
    }
}

pub fn enable() {
    /// 32-bit addresses from TTBR0 alone, with 4 KiB pages and shared, cached tables.
    const TRANSLATION: usize = 32 | 0x3500 | 1 << 23;
    const MMU_AND_CACHES: usize = 1 | 1 << 2 | 1 << 12;
    let control = read_register!("sctlr_el1");
    // SAFETY: the tables map everything that the kernel uses to itself.
    unsafe {
        write_register!("mair_el1", 0xff00_usize);
        write_register!("tcr_el1", TRANSLATION);
        write_register!("ttbr0_el1", ROOT.0.as_ptr());
        flush_tlb();
        write_register!("sctlr_el1", control | MMU_AND_CACHES);
    }
}

pub fn flush_tlb() {
    // SAFETY: dropping cached translations breaks nothing.
    unsafe { asm!("dsb ish", "tlbi vmalle1", "dsb nsh", "isb", options(nostack)) }
}

pub fn flush_page(address: usize) {
    // SAFETY: dropping a cached translation breaks nothing.
    unsafe {
        asm!("dsb ishst", "tlbi vaae1, {}", "dsb nsh", "isb", in(reg) address / PAGE,
            options(nostack));
    }
}

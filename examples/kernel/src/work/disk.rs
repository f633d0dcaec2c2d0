//! XTS. Each context has a disk of one sector, and encrypts it over and over under rising numbers.

use spin::Mutex;

use super::{XTS, accepted};
use crate::counters::Counter;
use crate::machine::paging::{self, PAGE};
use crate::{pattern, report, tasks};

const SECTOR: usize = 2048;

pub static TASKS: [Disk; tasks::COUNT] =
    [Disk::new("thread"), Disk::new("user1"), Disk::new("user2")];
pub static HARDIRQ: Disk = Disk::new("hardirq");
pub static NESTED: Disk = Disk::new("nested");
pub static NMI: Disk = Disk::new("nmi");
pub static PAGE_FAULT: Disk = Disk::new("page-fault");

pub struct Disk {
    name: &'static str,
    pages: Mutex<Pages>,
    writes: Counter,
    refused: Counter,
    writes_in_driver: Counter,
    refused_in_driver: Counter,
}

/// The sector's second half has a page to itself.
#[repr(C, align(4096))]
struct Pages {
    padding: [u8; PAGE - SECTOR / 2],
    sector: [u8; SECTOR],
}

impl Disk {
    const fn new(name: &'static str) -> Self {
        Self {
            name,
            pages: Mutex::new(Pages {
                padding: [0; _],
                sector: [0; _],
            }),
            writes: Counter::new(),
            refused: Counter::new(),
            writes_in_driver: Counter::new(),
            refused_in_driver: Counter::new(),
        }
    }

    /// Encrypts the sector once more, if kcrypt allows. `in_driver` says what we have interrupted.
    pub fn write(&self, in_driver: bool) {
        self.write_with(in_driver, |write| write());
    }

    /// As `write`, but `around` makes the call, once the disk is marked busy.
    pub fn write_with(&self, in_driver: bool, around: impl FnOnce(&mut dyn FnMut())) {
        let Some(mut pages) = self.pages.try_lock() else {
            return;
        };
        let xts = XTS.get().expect("keys are set up first");
        around(&mut || {
            let result = xts.encrypt_sectors(self.writes.get(), SECTOR, &mut pages.sector);
            let (all, inside) = match accepted(result) {
                Some(()) => (&self.writes, &self.writes_in_driver),
                None => (&self.refused, &self.refused_in_driver),
            };
            all.count();
            if in_driver {
                inside.count();
            }
        });
    }

    pub fn is_busy(&self) -> bool {
        self.pages.is_locked()
    }

    /// Makes the next write fault in the middle of the driver.
    pub fn swap_out_second_half(&self) {
        paging::swap_out(self.pages.lock().sector[SECTOR / 2..].as_ptr().addr());
    }
}

pub(super) fn report() {
    for disk in TASKS.iter().chain([&HARDIRQ, &NESTED, &NMI, &PAGE_FAULT]) {
        let name = disk.name;
        report!(
            "{name}.checksum={}",
            pattern::checksum(0, &disk.pages.lock().sector)
        );
        report!("{name}.writes={}", disk.writes.get());
        report!("{name}.refused={}", disk.refused.get());
        report!("{name}.writes-in-driver={}", disk.writes_in_driver.get());
        report!("{name}.refused-in-driver={}", disk.refused_in_driver.get());
    }
}

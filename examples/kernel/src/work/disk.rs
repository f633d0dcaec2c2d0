//! XTS. Each context has a small disk, and encrypts it over and over under rising sector numbers.

use core::sync::atomic::Ordering::SeqCst;

use spin::Mutex;

use super::{XTS, accepted};
use crate::counters::{Counter, SPLIT_REQUESTS};
use crate::cpus::PerCpu;
use crate::machine::paging::{self, PAGE};
use crate::{pattern, report, tasks};

const SECTOR: usize = 2048;
/// Long enough for a request to yield.
const VOLUME: usize = 10 * SECTOR;

/// These two are indexed by the task's number.
pub static TASKS: [Disk; 4] = [const { Disk::new() }; _];
static VOLUMES: [Disk<VOLUME>; 4] = [const { Disk::new() }; _];
pub static HARDIRQ: PerCpu<Disk> = PerCpu([const { Disk::new() }; _]);
pub static NESTED: PerCpu<Disk> = PerCpu([const { Disk::new() }; _]);
pub static NMI: PerCpu<Disk> = PerCpu([const { Disk::new() }; _]);
pub static PAGE_FAULT: PerCpu<Disk> = PerCpu([const { Disk::new() }; _]);

pub struct Disk<const LEN: usize = SECTOR> {
    pages: Mutex<Pages<LEN>>,
    writes: Counter,
    refused: Counter,
    writes_in_driver: Counter,
    refused_in_driver: Counter,
}

/// The first sector's second half starts a page.
#[repr(C, align(4096))]
struct Pages<const LEN: usize> {
    padding: [u8; PAGE - SECTOR / 2],
    sectors: [u8; LEN],
}

impl<const LEN: usize> Disk<LEN> {
    const fn new() -> Self {
        Self {
            pages: Mutex::new(Pages {
                padding: [0; _],
                sectors: [0; _],
            }),
            writes: Counter::new(),
            refused: Counter::new(),
            writes_in_driver: Counter::new(),
            refused_in_driver: Counter::new(),
        }
    }

    /// Encrypts the disk once more, if kcrypt allows. `in_driver` says what we have interrupted.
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
            let result = xts.encrypt_sectors(self.writes.get(), SECTOR, &mut pages.sectors);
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
        paging::swap_out(self.pages.lock().sectors[SECTOR / 2..].as_ptr().addr());
    }
}

/// Makes the current task's long request, and counts it if its driver was seen on both CPUs.
pub fn write_volume() {
    let cpus = &tasks::current().driver_cpus;
    cpus.store(0, SeqCst);
    VOLUMES[tasks::current_number()].write(false);
    if cpus.load(SeqCst).count_ones() > 1 {
        SPLIT_REQUESTS.count();
    }
}

pub(super) fn report() {
    report_each("task", &TASKS);
    report_each("volume", &VOLUMES);
    report_each("hardirq", &HARDIRQ.0);
    report_each("nested", &NESTED.0);
    report_each("nmi", &NMI.0);
    report_each("page-fault", &PAGE_FAULT.0);
}

fn report_each<const LEN: usize>(name: &str, disks: &[Disk<LEN>]) {
    for (index, disk) in disks.iter().enumerate() {
        // Held throughout, so that no interrupt's write can come between the checksum and the counts.
        let pages = disk.pages.lock();
        for (what, value) in [
            ("checksum", pattern::checksum(0, &pages.sectors)),
            ("writes", disk.writes.get()),
            ("refused", disk.refused.get()),
            ("writes-in-driver", disk.writes_in_driver.get()),
            ("refused-in-driver", disk.refused_in_driver.get()),
        ] {
            report!("{name}{index}.{what}={value}");
        }
    }
}

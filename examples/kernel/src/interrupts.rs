//! What the kernel does on each trap. It encrypts wherever it can, to be as awkward as possible.

use core::sync::atomic::{AtomicBool, AtomicU16, AtomicU64, Ordering::SeqCst};
use core::time::Duration;

use x86_64::instructions::interrupts;
use x86_64::registers::control::Cr2;

use crate::counters::{Counter, THREAD_SWITCHES, TICKS_IN_DRIVER, UNLOADED_SWITCHES};
use crate::machine::registers::Registers;
use crate::machine::traps::{self, Frame};
use crate::machine::{paging, timers};
use crate::work::{self, disk};
use crate::{adapter, system_calls, tasks};

/// About this many instructions pass between ticks, at the speed the emulators are set to.
static PERIOD: AtomicU16 = AtomicU16::new(0);
static SWITCH_WANTED: AtomicBool = AtomicBool::new(false);
/// The ticks' periods, added up.
static UPTIME_NANOS: AtomicU64 = AtomicU64::new(0);

#[allow(dead_code, reason = "only the adapter on kcrypt's model asks")]
pub fn uptime() -> Duration {
    Duration::from_nanos(UPTIME_NANOS.load(SeqCst))
}

pub fn advance_clock(nanos: u64) {
    UPTIME_NANOS.fetch_add(nanos, SeqCst);
}

pub fn switch_wanted() -> bool {
    SWITCH_WANTED.load(SeqCst)
}

pub fn want_switch(wanted: bool) {
    SWITCH_WANTED.store(wanted, SeqCst);
}

pub fn start_ticks(period: u16) {
    PERIOD.store(period, SeqCst);
    timers::start_ticks(period);
    interrupts::enable();
}

pub fn stop_ticks() {
    interrupts::disable();
    timers::stop();
}

/// Every trap arrives here, with interrupts off.
pub extern "sysv64" fn handle(frame: &mut Frame) {
    match frame.vector as u8 {
        traps::TIMER => tick(frame),
        traps::PAGE_FAULT => page_fault(frame),
        traps::SYSTEM_CALL => {
            interrupts::enable();
            system_calls::serve(frame);
            interrupts::disable();
        }
        traps::NMI => {
            adapter::nmi(|| disk::NMI.write(frame.in_driver()));
            // An NMI returns to exactly what it stopped: it neither switches nor reloads.
            return timers::acknowledge_nmi();
        }
        _ => panic!("unexpected trap: {frame:x?}"),
    }
    if frame.in_ring_3() {
        tasks::prepare_for_ring_3();
    }
}

fn tick(frame: &Frame) {
    let in_driver = frame.in_driver();
    if in_driver {
        TICKS_IN_DRIVER.count();
    }
    adapter::hardirq(|| {
        timers::acknowledge_tick();
        advance_clock(u64::from(PERIOD.load(SeqCst)) * timers::PIT_NANOS);
        if disk::HARDIRQ.is_busy() {
            disk::NESTED.write(in_driver);
        } else if !work::packets::is_busy() {
            start_periodic_work(in_driver);
        }
        timers::tick_after(PERIOD.load(SeqCst));
    });
    if switch_wanted() && adapter::preemptible() {
        want_switch(false);
        if in_driver && tasks::current_number() == 0 {
            THREAD_SWITCHES.count();
        } else if in_driver && tasks::current().switched_out.load(SeqCst) {
            UNLOADED_SWITCHES.count();
        }
        tasks::yield_now();
    }
}

/// Only ticks that interrupt a task count here, so that tasks progress on however slow a CPU.
fn start_periodic_work(in_driver: bool) {
    static TICKS: Counter = Counter::new();
    let ticks = TICKS.count();
    if ticks.is_multiple_of(11) {
        adapter::raise_softirq();
    }
    if ticks.is_multiple_of(23) {
        want_switch(true);
    }
    if ticks.is_multiple_of(17) {
        // With interrupts on, so that the next tick nests inside this one.
        disk::HARDIRQ.write_with(in_driver, |write| {
            timers::tick_after(300 + ticks as u16 % 701);
            interrupts::enable();
            write();
            interrupts::disable();
        });
    }
}

fn page_fault(frame: &mut Frame) {
    let address = Cr2::read_raw() as usize;
    let handled = Registers::abandon_store(frame) || page_in(address, frame.in_driver());
    assert!(handled, "page fault at {address:#x}: {frame:x?}");
}

/// Brings a page back, running a cipher on the way as encrypted swap would.
pub fn page_in(address: usize, in_driver: bool) -> bool {
    disk::PAGE_FAULT.write(in_driver);
    paging::swap_in(address)
}

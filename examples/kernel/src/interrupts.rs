//! What the kernel does on each trap. It encrypts wherever it can, to be as awkward as possible.

use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};
use core::time::Duration;

use spin::Once;

use crate::counters::{self, Counter};
use crate::cpus::{self, PerCpu};
use crate::hooks::hooks;
use crate::machine::registers::Registers;
use crate::machine::traps::Frame;
use crate::machine::{Trap, cpu, paging, timers};
use crate::work::{disk, packets};
use crate::{system_calls, tasks};

/// About this many instructions pass between a CPU's ticks.
static PERIOD: AtomicU32 = AtomicU32::new(0);
/// The ticks' periods, added up. The emulators run an instruction in a microsecond.
static UPTIME_NANOS: PerCpu<AtomicU64> = PerCpu([const { AtomicU64::new(0) }; _]);

/// What NMIs do instead of encrypting, if a scenario sets it.
pub(crate) static NMI_WORK: Once<fn()> = Once::new();

pub fn uptime() -> Duration {
    Duration::from_nanos(UPTIME_NANOS.get().load(SeqCst))
}

pub(crate) fn advance_clock(nanos: u64) {
    UPTIME_NANOS.get().fetch_add(nanos, SeqCst);
}

/// Starts this CPU's ticks.
pub(crate) fn start_ticks(period: u32) {
    PERIOD.store(period, SeqCst);
    tick_after(period);
    cpu::enable_interrupts();
}

/// Stops this CPU's ticks. NMIs and the other CPU go on.
pub(crate) fn stop_ticks() {
    cpu::disable_interrupts();
}

/// The emulator's CPUs take turns on one clock, so each gets only its share of the instructions.
fn tick_after(instructions: u32) {
    timers::tick_after(instructions * cpus::running() as u32);
}

/// Every trap arrives here, with interrupts off.
pub(crate) extern "C" fn handle(frame: &mut Frame) {
    match frame.trap() {
        Trap::Tick => tick(frame.in_driver()),
        Trap::PageFault { address } => page_fault(frame, address),
        Trap::SystemCall => {
            cpu::enable_interrupts();
            system_calls::serve(frame);
            cpu::disable_interrupts();
        }
        // An NMI returns to exactly what it stopped: it neither switches nor reloads.
        Trap::Nmi => return nmi(frame.in_driver()),
        Trap::Unexpected => panic!("unexpected trap: {frame:x?}"),
    }
    if frame.in_user_mode() {
        // SAFETY: interrupts are off again, and the frame is resumed next.
        unsafe { tasks::prepare_for_user_mode() };
    }
}

fn nmi(in_driver: bool) {
    hooks().nmi(&mut || match NMI_WORK.get() {
        Some(work) => work(),
        None => disk::NMI.get().write(in_driver),
    });
    timers::acknowledge_nmi(cpus::running());
}

fn tick(in_driver: bool) {
    if in_driver {
        counters::TICKS_IN_DRIVER.count();
    }
    let mut handler = || {
        timers::acknowledge_tick();
        advance_clock(u64::from(PERIOD.load(SeqCst)) * 1000);
        if disk::HARDIRQ.get().is_busy() {
            disk::NESTED.get().write(in_driver);
        } else if !packets::is_busy() || crate::own::softirq_thread::exists() {
            if in_driver {
                let cpus = &tasks::current().driver_cpus;
                cpus.fetch_or(1 << cpu::number(), SeqCst);
            }
            start_periodic_work(in_driver);
        }
        tick_after(PERIOD.load(SeqCst));
    };
    // SAFETY: a tick comes only with interrupts on, and the handler acknowledges it.
    unsafe { hooks().hardirq(&mut handler) };
    if in_driver {
        preempt_driver();
    } else {
        tasks::preempt();
    }
}

/// Only ticks that interrupt a task count here, so that tasks progress on however slow a CPU.
fn start_periodic_work(in_driver: bool) {
    static TICKS: PerCpu<Counter> = PerCpu([const { Counter::new() }; _]);
    let ticks = TICKS.get().count();
    if ticks.is_multiple_of(11) {
        hooks().raise_softirq();
    }
    // The CPUs differ, so that they do not settle into passing the same tasks round.
    if ticks.is_multiple_of([23, 19][cpu::number()]) {
        tasks::want_switch(true);
    }
    if ticks.is_multiple_of(17) {
        // With interrupts on, so that the next tick nests inside this one.
        disk::HARDIRQ.get().write_with(in_driver, |write| {
            tick_after(250 + ticks as u32 % 587);
            cpu::enable_interrupts();
            write();
            cpu::disable_interrupts();
        });
    }
}

/// As [`tasks::preempt`], counting what is switched out in the middle of a section.
fn preempt_driver() {
    if !(tasks::switch_wanted() && hooks().preemptible()) {
        return;
    }
    let is_user = tasks::USERS.contains(&tasks::current_number());
    if !is_user {
        counters::THREAD_SWITCHES.count();
    } else if tasks::current().switched_out.load(SeqCst) {
        counters::UNLOADED_SWITCHES.count();
    }
    let before = cpu::number();
    tasks::yield_now();
    if cpu::number() != before {
        counters::MIGRATIONS_IN_DRIVER.count();
    }
}

fn page_fault(frame: &mut Frame, address: usize) {
    let handled = Registers::abandon_store(frame) || page_in(address, frame.in_driver());
    assert!(handled, "page fault at {address:#x}: {frame:x?}");
}

/// Brings a page back, running a cipher on the way as encrypted swap would.
pub(crate) fn page_in(address: usize, in_driver: bool) -> bool {
    disk::PAGE_FAULT.get().write(in_driver);
    paging::swap_in(address)
}

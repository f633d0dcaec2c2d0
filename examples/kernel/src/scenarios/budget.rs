//! A softirq that always raises itself. The timer is off and the handler moves the clock, so every
//! count is exact.

use kcrypt_core::counters;
use kcrypt_core::softirq::{self, Handler, Vector};

use crate::counters::Counter;
use crate::interrupts::advance_clock;
use crate::machine::cpu;
use crate::report;
use crate::tasks::want_switch;

const FLOOD: Vector = Vector::new(1);

pub fn run() {
    cpu::enable_interrupts();
    flood("quick", |_| ());
    flood("just-under-2ms", |_| advance_clock(1_999_999));
    flood("2ms", |_| advance_clock(2_000_000));
    flood("task-waits", |pass| want_switch(pass >= 3));
    want_switch(false);
}

/// Reports on one run of a handler that does `work`, which is told the number of the pass.
fn flood(name: &str, work: impl Fn(u64) + Sync) {
    let passes = Counter::new();
    let handler = || {
        work(passes.count());
        softirq::raise(FLOOD);
    };
    let one_run = || {
        let before = counters::read();
        softirq::raise(FLOOD);
        report!("{name}.work-left={}", softirq::run_pending());
        let counted = counters::read().since(&before);
        report!("{name}.passes={}", counted.softirqs_run);
        report!("{name}.early-stops={}", counted.early_stops);
    };
    softirq::with_handler(FLOOD, Handler::new(&handler), one_run).expect("the vector is free");
}

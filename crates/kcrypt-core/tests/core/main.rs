//! Core on the hosted platform. Each test has a thread, and so a CPU, of its own.

#![allow(unsafe_code)]

mod budget;
mod detection;
#[cfg(all(target_arch = "x86_64", not(miri)))]
mod float;
#[cfg(miri)]
mod miri;
#[cfg(all(target_arch = "x86_64", not(miri)))]
mod moved_tasks;
mod policies;
mod sections;
#[cfg(all(unix, not(miri)))]
mod signals;
mod softirqs;
#[cfg(all(target_arch = "x86_64", not(miri)))]
mod tasks;

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use kcrypt_core::softirq::{self, Handler, Vector};

const FIRST: Vector = Vector::new(0);
const SECOND: Vector = Vector::new(1);

/// A count that handlers can share.
#[derive(Default)]
struct Count(AtomicUsize);

impl Count {
    fn add(&self) {
        self.0.fetch_add(1, SeqCst);
    }

    fn get(&self) -> usize {
        self.0.load(SeqCst)
    }
}

fn with_handler<R>(vector: Vector, handler: impl Fn() + Sync, body: impl FnOnce() -> R) -> R {
    softirq::with_handler(vector, Handler::new(&handler), body).unwrap()
}

/// Runs `test` on a new thread, whose CPU is as the first call finds it.
fn on_new_cpu(test: impl FnOnce() + Send) {
    std::thread::scope(|scope| scope.spawn(test).join().unwrap());
}

fn panics<R>(f: impl FnOnce() -> R) -> bool {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(f)).is_err()
}

//! Queueing from a softirq never reaches the allocator.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use kcrypt_legacy::{Cryptd, Submitted};

use crate::support::*;

thread_local!(static CALLS: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: both calls go to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        CALLS.set(CALLS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn no_answer_allocates_or_waits_for_a_stalled_worker() {
    let cryptd = Cryptd::start().unwrap();
    let (helper, (completion, _seen)) = (gcm(&cryptd), recorder());
    let stalled = stall(&helper);
    let mut answers = [0; 3];
    for number in 0..1200 {
        let mut request = packet(number);
        request.may_backlog = number % 2 == 0;
        let (answer, calls) = in_collision(|| {
            let before = CALLS.get();
            (helper.submit(request, &completion), CALLS.get() - before)
        });
        assert_eq!(calls, 0);
        answers[match answer {
            Submitted::InProgress => 0,
            Submitted::Busy => 1,
            _ => 2,
        }] += 1;
    }
    assert_eq!(answers, [1000, 100, 100]);
    drop((stalled, cryptd));
}

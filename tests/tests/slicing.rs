//! A pending softirq waits for at most 16 KiB of a long request.
//!
//! Progress is counted in pages, not time. The request's memory starts out locked. The first touch
//! of a page unlocks it and raises a softirq, whose handler counts the pages and locks them again.

#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use std::{
    ptr,
    sync::{
        Mutex,
        atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst},
    },
};

use kcrypt::{AesGcm, AesXts, Buffers, Key, Packet, algorithms::Algorithm};
use kcrypt_core::softirq::{self, Handler, Vector};
use kcrypt_tests::{inputs::sweep, on_every_driver};

const SLICE: usize = 16 * 1024;
const LONG: usize = 1 << 20;
const WAITING: Vector = Vector::new(0);
const NONCE: [u8; 12] = [1; 12];
const KEY: [u8; 32] = *b"sixteen for data, as many: tweak";

/// The fault handler belongs to the process, so the tests take turns.
static TURN: Mutex<()> = Mutex::new(());
static MEMORY: AtomicPtr<u8> = AtomicPtr::new(ptr::null_mut());
static LEN: AtomicUsize = AtomicUsize::new(0);
static PAGE: AtomicUsize = AtomicUsize::new(0);
static UNLOCKED: AtomicUsize = AtomicUsize::new(0);

fn protect(offset: usize, len: usize, access: i32) {
    // SAFETY: the range is part of the test's own mapping, and `on_fault` undoes any lock.
    let result = unsafe { libc::mprotect(MEMORY.load(SeqCst).add(offset).cast(), len, access) };
    assert_eq!(result, 0);
}

extern "C" fn on_fault(_: i32, info: &libc::siginfo_t, _: *mut libc::c_void) {
    // SAFETY: a SIGSEGV carries an address.
    let offset = unsafe { info.si_addr() }
        .addr()
        .wrapping_sub(MEMORY.load(SeqCst).addr());
    if offset >= LEN.load(SeqCst) {
        std::process::abort();
    }
    let page = PAGE.load(SeqCst);
    protect(
        offset / page * page,
        page,
        libc::PROT_READ | libc::PROT_WRITE,
    );
    UNLOCKED.fetch_add(page, SeqCst);
    softirq::raise(WAITING);
}

/// Runs `request` on `len` bytes, and returns how many it touched in all, and the most that it
/// touched while one softirq waited.
fn watch(len: usize, request: impl FnOnce(&mut [u8])) -> (usize, usize) {
    let _turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    // SAFETY: zeros are a valid `sigaction`, and the new mapping is this function's alone.
    let memory = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_fault as extern "C" fn(_, _, _) as usize;
        action.sa_flags = libc::SA_SIGINFO;
        assert_eq!(libc::sigaction(libc::SIGSEGV, &action, ptr::null_mut()), 0);
        PAGE.store(libc::sysconf(libc::_SC_PAGESIZE) as usize, SeqCst);
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        libc::mmap(ptr::null_mut(), len, libc::PROT_NONE, kind, -1, 0)
    };
    assert_ne!(memory, libc::MAP_FAILED);
    MEMORY.store(memory.cast(), SeqCst);
    LEN.store(len, SeqCst);

    let (total, most) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let handler = || {
        let touched = UNLOCKED.swap(0, SeqCst);
        total.fetch_add(touched, SeqCst);
        most.fetch_max(touched, SeqCst);
        protect(0, len, libc::PROT_NONE);
    };
    // SAFETY: every access to the mapping succeeds in the end, and the slice does not outlive it.
    unsafe {
        let body = || request(std::slice::from_raw_parts_mut(memory.cast(), len));
        softirq::with_handler(WAITING, Handler::new(&handler), body).unwrap();
        libc::munmap(memory, len);
    }
    (total.into_inner(), most.into_inner())
}

/// Checks a request that goes over its `len` bytes `passes` times, on each driver that opens a
/// section.
fn check<A: Algorithm>(len: usize, passes: usize, request: impl Fn(&Key<A>, &mut [u8])) {
    for key in on_every_driver::<A>(&KEY) {
        let driver = key.driver();
        if !driver.requires().is_empty() {
            let (total, most) = watch(len, |memory| request(&key, memory));
            let page = PAGE.load(SeqCst);
            assert!(
                total >= passes * len - page,
                "{}: only {total} bytes were seen",
                driver.name()
            );
            // A slice that starts in mid-page touches one page more.
            let limit = SLICE.next_multiple_of(page) + page;
            assert!(
                most <= limit,
                "{}: a softirq waited for {most} bytes",
                driver.name()
            );
        }
    }
}

#[test]
fn xts() {
    check(sweep(LONG, 64 << 20), 1, |xts: &AesXts, memory| {
        xts.encrypt_sectors(0, 4096, memory).unwrap();
    });
    check(LONG, 1, |xts: &AesXts, memory| {
        xts.decrypt(&[2; 16], &mut memory[1..]).unwrap()
    });
}

#[test]
fn gcm_with_long_aad() {
    check(LONG, 1, |gcm: &AesGcm, memory| {
        let (aad, text) = memory.split_at_mut(LONG / 2 + 10_000);
        gcm.seal(&NONCE, aad, text).unwrap();
    });
}

#[test]
fn a_batch() {
    for packet_len in [64, 1420, 40_000] {
        check(LONG, 1, |gcm: &AesGcm, memory| {
            let mut tags = vec![[0; 16]; LONG.div_ceil(packet_len)];
            let mut packets: Vec<_> = (memory.chunks_mut(packet_len).zip(&mut tags))
                .map(|(text, tag)| Packet::new(NONCE, &[], Buffers::in_place(text), tag))
                .collect();
            gcm.seal_batch(&mut packets).unwrap();
        });
    }
}

#[test]
fn the_undoing_of_a_bad_open() {
    check(LONG, 2, |gcm: &AesGcm, memory| {
        gcm.open(&NONCE, &[], memory, &[0; 16]).unwrap_err();
    });
    check(LONG, 2, |gcm: &AesGcm, memory| {
        gcm.open_or_wipe(&NONCE, &[], memory, &[0; 16]).unwrap_err();
    });
}

/// Shows too that a request which did not yield would be seen.
#[test]
fn a_caller_who_holds_the_section_decides_when_to_yield() {
    let xts = AesXts::new(&KEY).unwrap();
    let (_, most) = watch(LONG, |memory| {
        let body = |section: kcrypt::Section<'_>| {
            for half in memory.chunks_mut(LONG / 2) {
                xts.within(&section).encrypt_sectors(0, 512, half).unwrap();
                section.yield_now();
            }
        };
        kcrypt::with_section(body).unwrap();
    });
    assert_eq!(most, LONG / 2);
}

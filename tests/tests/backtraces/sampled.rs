//! A profiler's view: signals at arbitrary moments. Unlike stepping, this works on AArch64.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{mem, ptr, thread};

use kcrypt::{AesGcm, ChaCha20Poly1305};

use crate::{functions, unwinder};

const WANTED: u64 = 100;

/// An address in the test's own frame.
static TEST_FRAME: AtomicU64 = AtomicU64::new(0);
static SAMPLES: AtomicU64 = AtomicU64::new(0);
static LOST: AtomicU64 = AtomicU64::new(0);

extern "C" fn sample(_: libc::c_int, _: *mut libc::siginfo_t, context: &libc::ucontext_t) {
    #[cfg(target_arch = "x86_64")]
    let address = context.uc_mcontext.gregs[libc::REG_RIP as usize] as u64;
    #[cfg(target_arch = "aarch64")]
    let address = context.uc_mcontext.pc;
    if functions::at(address).is_some() {
        let test = TEST_FRAME.load(SeqCst);
        let beyond_test = unwinder::find(|frame| (frame.stack_pointer() > test).then_some(()));
        LOST.fetch_add(beyond_test.is_none().into(), SeqCst);
        SAMPLES.fetch_add(1, SeqCst);
    }
}

#[test]
fn every_sample_in_a_driver_has_a_whole_stack() {
    let gcm = AesGcm::new(&[1; 32]).unwrap();
    let chacha = ChaCha20Poly1305::new(&[2; 32]).unwrap();
    let mut text = [0; 5000];
    TEST_FRAME.store(text.as_ptr().addr() as u64, SeqCst);
    std::sync::LazyLock::force(&functions::ALL);
    // SAFETY: zeros are a valid action, and the handler has the signature that its flag promises.
    // It unwinds only from inside a driver, which holds no lock.
    let this_thread = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = sample as *const () as libc::sighandler_t;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        assert_eq!(libc::sigaction(libc::SIGPROF, &action, ptr::null_mut()), 0);
        libc::pthread_self()
    };
    thread::scope(|scope| {
        let profiler = scope.spawn(|| {
            let start = Instant::now();
            while SAMPLES.load(SeqCst) < WANTED && start.elapsed().as_secs() < 60 {
                // SAFETY: that thread outlives this scope, and handles the signal.
                unsafe { libc::pthread_kill(this_thread, libc::SIGPROF) };
                thread::sleep(Duration::from_micros(200));
            }
        });
        while !profiler.is_finished() {
            gcm.seal(&[0; 12], b"", &mut text).unwrap();
            chacha.seal(&[0; 12], b"", &mut text).unwrap();
        }
    });
    let samples = SAMPLES.load(SeqCst);
    assert!(samples >= WANTED, "only {samples} samples were in a driver");
    assert_eq!(LOST.load(SeqCst), 0, "stacks lost, of {samples}");
}

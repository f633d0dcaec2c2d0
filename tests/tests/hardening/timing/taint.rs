//! Secrets are marked undefined, so valgrind reports each branch and address that depends on one.
//!
//! The library declassifies one byte, in `secret::verdict`, when built with `--cfg kcrypt_valgrind`.

use std::arch::asm;
use std::collections::BTreeSet;
use std::process::Command;

use kcrypt_tests::guarded::Side;
use kcrypt_tests::harness::{Case, Harness, Observer, Position};
use kcrypt_tests::inputs::Rng;

use super::{branch_on, for_budget, index_by};
use crate::report;

const RUNNING_ON_VALGRIND: usize = 0x1001;
const COUNT_ERRORS: usize = 0x1201;
const MAKE_MEM_UNDEFINED: usize = 0x4d43_0001;
const MAKE_MEM_DEFINED: usize = 0x4d43_0002;

/// Makes a client request about `bytes`. Without valgrind the answer is 0.
fn ask(code: usize, bytes: &mut [u8]) -> usize {
    let request = [
        code,
        bytes.as_mut_ptr().expose_provenance(),
        bytes.len(),
        0,
        0,
        0,
    ];
    let mut answer = 0;
    // SAFETY: the rotations add up to none. Valgrind takes the sequence as the request in rax.
    unsafe {
        asm!(
            "rol rdi, 3; rol rdi, 13; rol rdi, 61; rol rdi, 51; xchg rbx, rbx",
            in("rax") &request,
            inout("rdx") answer,
        );
    }
    answer
}

fn leaks(step: &mut dyn FnMut()) -> bool {
    let before = ask(COUNT_ERRORS, &mut []);
    step();
    ask(COUNT_ERRORS, &mut []) > before
}

#[derive(Default)]
struct Taint {
    calls: u64,
    drivers: BTreeSet<&'static str>,
}

impl Observer for Taint {
    fn observe(&mut self, position: Position, step: &mut dyn FnMut()) {
        assert!(!leaks(step), "{position} depends on a secret");
        self.calls += 1;
        self.drivers.insert(position.driver.name());
    }

    fn secret(&mut self, bytes: &mut [u8]) {
        ask(MAKE_MEM_UNDEFINED, bytes);
    }

    fn public(&mut self, bytes: &mut [u8]) {
        ask(MAKE_MEM_DEFINED, bytes);
    }
}

#[test]
fn valgrind_sees_no_use_of_a_secret() {
    if ask(RUNNING_ON_VALGRIND, &mut []) == 0 {
        let mut valgrind = Command::new("valgrind");
        valgrind.args(["--quiet", "--error-limit=no", "--leak-check=no"]);
        valgrind.arg(std::env::current_exe().unwrap());
        let status = valgrind
            .args(["valgrind_sees_no_use_of_a_secret", "--nocapture"])
            .status();
        return assert!(status.expect("valgrind is needed").success());
    }

    let (mut harness, mut taint) = (Harness::default(), Taint::default());
    let mut secret = [0; 16];
    taint.secret(&mut secret);
    assert!(leaks(&mut || branch_on(&secret)) && leaks(&mut || index_by(&secret)));
    // Taint must also come through the drivers, or nothing after them would be checked.
    let gcm = kcrypt::AesGcm::new(&secret).unwrap();
    let tag = gcm.seal(&[0; 12], &[], &mut []).unwrap();
    assert!(leaks(&mut || index_by(&tag)));
    eprintln!("The reports above are of planted leaks.");

    let fixed = [
        (0, 0),
        (1, 13),
        (16, 16),
        (33, 8),
        (64, 70),
        (129, 1),
        (300, 300),
        (1100, 12),
    ];
    for_budget(&fixed, |algorithm, len, aad_len, seed| {
        let [mut public, mut secret] = [seed, !seed].map(Rng::with_seed);
        let case = Case::random(algorithm, len, aad_len, &mut public, &mut secret);
        for driver in algorithm.available() {
            harness.run(&case, driver, Side::End, &mut taint);
        }
    });
    report(format_args!(
        "{} calls on {} drivers with secrets tainted",
        taint.calls,
        taint.drivers.len()
    ));
}

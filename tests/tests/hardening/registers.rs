//! Each call keeps the callee-saved registers, and leaves the upper halves of the vectors clear.
//!
//! Rust code between here and a driver can hide a fault, so `timing::trace` checks again at every
//! return instruction.

use std::arch::asm;

use kcrypt_tests::catalogue;
use kcrypt_tests::harness::{Harness, Observer, Position};

use crate::probe::{CANARY, Probe};
use crate::{assembly_drivers, case, each_path, report, side_for};

/// The bits of XINUSE that `vzeroupper` clears.
const UPPER_HALVES: u32 = 1 << 2 | 1 << 6;

struct Canaries {
    probe: Probe,
    /// A driver wipes its vectors, so only XINUSE shows that `vzeroupper` is missing. Emulators
    /// leave it set, and there only the values are checked.
    xinuse_works: bool,
    faults: Vec<String>,
}

impl Canaries {
    fn new() -> Self {
        let mut probe = Probe::new();
        probe.run(&mut || ());
        let xinuse_works =
            probe.registers.in_use != 0 && probe.registers.in_use & UPPER_HALVES == 0;
        Self {
            probe,
            xinuse_works,
            faults: Vec::new(),
        }
    }

    fn fault_in(&mut self, step: &mut dyn FnMut()) -> Option<&'static str> {
        self.probe.run(step);
        let registers = &self.probe.registers;
        if registers.callee_saved.iter().any(|&value| value != CANARY) {
            return Some("a callee-saved register changed");
        }
        let in_use = self.xinuse_works && registers.in_use & UPPER_HALVES != 0;
        let dirty = registers.vectors[..16].iter().any(|it| it[16..] != [0; 48]);
        (in_use || dirty).then_some("vzeroupper is missing")
    }
}

impl Observer for Canaries {
    fn observe(&mut self, position: Position, step: &mut dyn FnMut()) {
        let fault = self.fault_in(step);
        self.faults
            .extend(fault.map(|fault| format!("{position}: {fault}")));
    }
}

#[test]
fn every_call_keeps_the_calling_convention() {
    let (mut harness, mut canaries, mut cases) = (Harness::default(), Canaries::new(), 0);
    for algorithm in catalogue::all() {
        for (len, aad_len) in each_path() {
            let case = case(algorithm, len, aad_len);
            for driver in assembly_drivers(&algorithm) {
                // A task switch may set XINUSE. A real fault shows every time.
                let clean = (0..5).any(|_| {
                    canaries.faults.clear();
                    harness.run(&case, driver, side_for(len + aad_len), &mut canaries);
                    canaries.faults.is_empty()
                });
                assert!(clean, "{:#?}", canaries.faults);
                cases += 1;
            }
        }
    }
    report(format_args!("{cases} cases between register canaries"));
}

#[test]
fn planted_faults_are_caught() {
    let mut canaries = Canaries::new();
    // SAFETY: the only frames between here and the probe do nothing after this returns, and the
    // probe expects any callee-saved register to change.
    let clobber = &mut || unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("not r14");
        #[cfg(target_arch = "aarch64")]
        asm!("movi d9, #0");
    };
    assert_eq!(
        canaries.fault_in(clobber),
        Some("a callee-saved register changed")
    );

    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx") {
        // SAFETY: the CPU has AVX, and the register is declared.
        let dirty = &mut || unsafe { asm!("vcmptrueps ymm3, ymm3, ymm3", out("xmm3") _) };
        assert_eq!(canaries.fault_in(dirty), Some("vzeroupper is missing"));
        // SAFETY: the same.
        let zeros = &mut || unsafe { asm!("vaddps ymm3, ymm3, ymm4", out("xmm3") _) };
        assert!(!canaries.xinuse_works || canaries.fault_in(zeros).is_some());
    }
}

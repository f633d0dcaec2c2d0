//! Each call keeps the callee-saved registers, and leaves the upper halves of the vectors clear.
//!
//! Rust code between here and a driver can hide a fault, so `timing::trace` checks again at every
//! return instruction.

use std::arch::asm;

use kcrypt_tests::catalogue;
use kcrypt_tests::guarded::Side;
use kcrypt_tests::rig::{Observer, Position, Rig};

use crate::probe::{CANARY, Probe};
use crate::{assembly_drivers, case, each_path, report};

fn fault_in(probe: &mut Probe, step: &mut dyn FnMut()) -> Option<&'static str> {
    probe.run(step);
    let registers = &probe.registers;
    if registers.callee_saved.iter().any(|&value| value != CANARY) {
        return Some("a callee-saved register changed");
    }
    let dirty = registers.vectors[..16]
        .iter()
        .any(|vector| vector[16..] != [0; 48]);
    dirty.then_some("vzeroupper is missing")
}

struct Canaries(Probe, u64);

impl Observer for Canaries {
    fn observe(&mut self, position: Position, step: &mut dyn FnMut()) {
        assert_eq!(fault_in(&mut self.0, step), None, "{position}");
        self.1 += 1;
    }
}

#[test]
fn every_call_keeps_the_calling_convention() {
    let (mut rig, mut canaries) = (Rig::default(), Canaries(Probe::new(), 0));
    for subject in catalogue::all() {
        for (len, aad_len) in each_path() {
            let case = case(subject, len, aad_len);
            for driver in assembly_drivers(&subject) {
                rig.run(&case, driver, Side::End, &mut canaries);
            }
        }
    }
    report(format_args!(
        "{} calls between register canaries",
        canaries.1
    ));
}

#[test]
fn planted_faults_are_caught() {
    let mut probe = Probe::new();
    assert_eq!(fault_in(&mut probe, &mut || ()), None);
    // SAFETY: the only frames between here and the probe do nothing after this returns, and the
    // probe expects any callee-saved register to change.
    let clobber = &mut || unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("not r14");
        #[cfg(target_arch = "aarch64")]
        asm!("movi d9, #0");
    };
    assert_eq!(
        fault_in(&mut probe, clobber),
        Some("a callee-saved register changed")
    );

    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx") {
        // SAFETY: the CPU has AVX, and the register is declared.
        let dirty = &mut || unsafe { asm!("vcmptrueps ymm3, ymm3, ymm3", out("xmm3") _) };
        assert_eq!(fault_in(&mut probe, dirty), Some("vzeroupper is missing"));
    }
}

//! MXCSR and the x87 unit. No test here does floating point while they are unusual.

use std::arch::asm;

use kcrypt_core::{
    fpu::{self, FloatInit, Policy},
    softirq,
};

use super::{FIRST, with_handler};

pub const DEFAULT_MXCSR: u32 = 0x1f80;
/// Every exception unmasked, and rounding towards zero.
pub const ODD_MXCSR: u32 = 0x6000;
const DEFAULT_X87: u16 = 0x037f;
const ODD_X87: u16 = 0x0c7f;

pub fn mxcsr() -> u32 {
    let mut value = 0;
    // SAFETY: it writes four bytes to `value`.
    unsafe { asm!("stmxcsr [{}]", in(reg) &mut value) };
    value
}

pub fn set_mxcsr(value: u32) {
    // SAFETY: no reserved bit is set, and no floating point is done until it is put back.
    unsafe { asm!("ldmxcsr [{}]", in(reg) &value) };
}

fn controls() -> (u32, u16) {
    let mut x87 = 0;
    // SAFETY: it writes two bytes to `x87`.
    unsafe { asm!("fnstcw [{}]", in(reg) &mut x87) };
    (mxcsr(), x87)
}

fn set_controls((mxcsr, x87): (u32, u16)) {
    set_mxcsr(mxcsr);
    // SAFETY: as for MXCSR.
    unsafe { asm!("fldcw [{}]", in(reg) &x87) };
}

#[test]
fn controls_are_reset_only_on_request_and_come_back() {
    const ODD: (u32, u16) = (ODD_MXCSR, ODD_X87);
    let cases = [
        (FloatInit::Mxcsr, (DEFAULT_MXCSR, ODD_X87)),
        (FloatInit::X87, (ODD_MXCSR, DEFAULT_X87)),
        (FloatInit::Both, (DEFAULT_MXCSR, DEFAULT_X87)),
    ];
    set_controls(ODD);
    for &policy in Policy::ALL {
        fpu::set_policy(policy).unwrap();
        assert_eq!(fpu::with_section(|_| controls()), Ok(ODD));
        for (init, inside) in cases {
            let body = |section: fpu::Section<'_>| {
                assert_eq!(controls(), inside);
                softirq::raise(FIRST);
                section.yield_now();
                assert_eq!((controls(), softirq::pending()), (inside, false));
            };
            let handler = || assert_eq!(controls(), ODD);
            with_handler(FIRST, handler, || fpu::with_float_section(init, body)).unwrap();
            assert_eq!(controls(), ODD);
        }
    }
    set_controls((DEFAULT_MXCSR, DEFAULT_X87));
}

#[test]
fn nested_save_brings_the_outer_sections_state_back() {
    fpu::set_policy(Policy::NestedSave).unwrap();
    let outer = fpu::with_section(|_| {
        fpu::with_section(|_| set_mxcsr(ODD_MXCSR)).unwrap();
        mxcsr()
    });
    assert_eq!(outer, Ok(DEFAULT_MXCSR));
}

//! The cost of a section alone.

use std::hint::black_box;

use kcrypt::kcrypt_core::fpu::{FloatInit, Policy, with_float_section, with_section};
use kcrypt_bench::table::{Table, figure, verdict};
use kcrypt_bench::timer::{Case, Group, case};

use crate::{DISTINCT_POLICIES, under};

const SAVE_ON_STACK_LIMIT_NS: f64 = 15.0;

pub fn run(rounds: usize) -> Table {
    let mut rows: Vec<_> = DISTINCT_POLICIES
        .iter()
        .map(|&policy| (policy, false))
        .collect();
    if fill_upper_registers(false) {
        rows.push((Policy::SaveOnStack, true));
    }
    let cases = rows.iter().flat_map(|&(policy, in_use)| {
        let float = |init| case(move || with_float_section(init, |_| black_box(())).unwrap());
        let plain = case(|| with_section(|_| black_box(())).unwrap());
        [plain, float(FloatInit::Mxcsr), float(FloatInit::Both)].map(|mut case| {
            let prepared: Case = Box::new(move |repetitions| {
                fill_upper_registers(in_use);
                case(repetitions);
            });
            under(policy, prepared)
        })
    });
    let times = Group::of(cases.collect()).run(rounds);

    let limit = format!("Plain within {SAVE_ON_STACK_LIMIT_NS} ns");
    let mut table = Table::new([
        "An empty section, ns",
        "Plain",
        "With MXCSR",
        "With MXCSR and x87",
        &limit,
    ]);
    for ((policy, in_use), times) in rows.into_iter().zip(times.as_chunks::<3>().0) {
        let state = if in_use {
            ", zmm16 to zmm31 in use"
        } else {
            ""
        };
        let mut cells = vec![format!("`{policy:?}`{state}")];
        cells.extend(times.map(figure));
        cells.push(match policy {
            Policy::SaveOnStack => verdict(times[0] <= SAVE_ON_STACK_LIMIT_NS),
            _ => String::new(),
        });
        table.row(cells);
    }
    table
}

/// Sets zmm16 to zmm31 to all ones or all zeros, and says whether the CPU has them.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
fn fill_upper_registers(ones: bool) -> bool {
    let present = is_x86_feature_detected!("avx512f");
    if present {
        // SAFETY: the CPU has the instruction, and the ABI's clobbers cover these registers.
        unsafe {
            std::arch::asm!(
                ".irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
                r"vpbroadcastd zmm\n, eax",
                ".endr",
                in("eax") -i32::from(ones),
                clobber_abi("sysv64"),
                options(nomem, nostack),
            );
        }
    }
    present
}

#[cfg(not(target_arch = "x86_64"))]
fn fill_upper_registers(_: bool) -> bool {
    false
}

//! The cost of a section alone.

use std::hint::black_box;

use kcrypt::kcrypt_core::fpu::{FloatInit, Policy, with_float_section, with_section};
use kcrypt_bench::table::{Table, figure, verdict};
use kcrypt_bench::timer::{Contest, case};

use crate::under;

const SAVE_ON_STACK_LIMIT_NS: f64 = 15.0;

pub fn run(rounds: usize) -> String {
    let cases = Policy::ALL.iter().flat_map(|&policy| {
        let float = |init| case(move || with_float_section(init, |_| black_box(())).unwrap());
        let plain = case(|| with_section(|_| black_box(())).unwrap());
        [plain, float(FloatInit::Mxcsr), float(FloatInit::Both)].map(|case| under(policy, case))
    });
    let times = Contest::of(cases.collect()).run(rounds);

    let mut table = Table::new([
        "An empty section, ns",
        "Plain",
        "With MXCSR",
        "With MXCSR and x87",
    ]);
    let mut is_met = false;
    for (&policy, &times) in Policy::ALL.iter().zip(times.as_chunks::<3>().0) {
        table.row(
            [format!("`{policy:?}`")]
                .into_iter()
                .chain(times.map(figure)),
        );
        is_met |= policy == Policy::SaveOnStack && times[0] <= SAVE_ON_STACK_LIMIT_NS;
    }
    format!(
        "{table}\nA plain `SaveOnStack` section may cost {SAVE_ON_STACK_LIMIT_NS} ns: {}.",
        verdict(is_met)
    )
}

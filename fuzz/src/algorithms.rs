//! Every call of every algorithm, on every driver, against the independent implementations and
//! against guard pages.

#![no_main]

use kcrypt_tests::catalogue;
use kcrypt_tests::guarded::Side;
use kcrypt_tests::harness::{Case, Harness};
use kcrypt_tests::inputs::Rng;
use libfuzzer_sys::arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;

thread_local! {
    static HARNESS: std::cell::RefCell<Harness> = Default::default();
}

fuzz_target!(|data: &[u8]| {
    _ = check(Unstructured::new(data));
});

fn check(mut input: Unstructured<'_>) -> Result<()> {
    let algorithm = *input.choose(&catalogue::all())?;
    let longest = *input.choose(&[80, 80, 300, 300, 1100, 1100, 4400, 17_000])?;
    let len = input.int_in_range(0..=longest)?;
    let aad_len = input.int_in_range(0..=longest / 4)?;
    let side = *input.choose(&[Side::Start, Side::End])?;
    let mut rng = Rng::with_seed(input.arbitrary::<u16>()?.into());
    let mut case = Case::random(algorithm, len, aad_len, &mut rng.fork(), &mut rng);

    // Random bytes never make a counter wrap or a sum carry, so the fuzzer writes over them.
    let first = &mut case.messages[0];
    for field in [
        &mut first.iv,
        &mut case.key,
        &mut first.aad,
        &mut first.plaintext,
    ] {
        let pattern: &[u8] = input.arbitrary()?;
        field
            .iter_mut()
            .zip(pattern.iter().cycle())
            .for_each(|(byte, new)| *byte = *new);
    }
    let (data_key, tweak_key) = case.key.split_at(case.key.len() / 2);
    if algorithm.name.starts_with("aes-xts") && data_key == tweak_key {
        case.key[0] ^= 1;
    }
    for message in &mut case.messages {
        (algorithm.complete)(&case.key, message);
    }
    for driver in algorithm.available() {
        HARNESS.with_borrow_mut(|harness| harness.run(&case, driver, side, &mut ()));
    }
    Ok(())
}

//! Every call of every algorithm, on every driver, against the independent implementations and
//! against guard pages.

#![no_main]

use kcrypt_tests::catalogue;
use kcrypt_tests::guarded::Side;
use kcrypt_tests::inputs::Rng;
use kcrypt_tests::rig::{Case, Rig};
use libfuzzer_sys::arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;

thread_local! {
    static RIG: std::cell::RefCell<Rig> = Default::default();
}

fuzz_target!(|data: &[u8]| {
    _ = check(Unstructured::new(data));
});

fn check(mut input: Unstructured<'_>) -> Result<()> {
    let subject = *input.choose(&catalogue::all())?;
    let longest = *input.choose(&[80, 80, 300, 300, 1100, 1100, 4400, 17_000])?;
    let len = input.int_in_range(0..=longest)?;
    let aad_len = input.int_in_range(0..=longest / 4)?;
    let side = *input.choose(&[Side::Start, Side::End])?;
    let mut rng = Rng::with_seed(input.arbitrary::<u16>()?.into());
    let mut case = Case::random(subject, len, aad_len, &mut rng.fork(), &mut rng);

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
    if subject.name.starts_with("aes-xts") && data_key == tweak_key {
        case.key[0] ^= 1;
    }
    for message in &mut case.messages {
        (subject.complete)(&case.key, message);
    }
    for driver in subject.available() {
        RIG.with_borrow_mut(|rig| rig.run(&case, driver, side, &mut ()));
    }
    Ok(())
}

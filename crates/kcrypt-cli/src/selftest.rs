//! `kcrypt selftest`.

use std::io::{self, Write};

use kcrypt::Error;
use kcrypt::registry::Registry;

/// Returns whether every available driver passed.
pub fn run(out: &mut impl Write) -> io::Result<bool> {
    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    for descriptor in Registry::builtin().iter() {
        let (count, verdict) = match descriptor.self_test() {
            Ok(()) => (&mut passed, "ok".to_owned()),
            Err(Error::MissingFeatures(missing)) => {
                (&mut skipped, format!("skipped: needs {missing}"))
            }
            Err(error) => (&mut failed, format!("FAILED: {error}")),
        };
        *count += 1;
        writeln!(out, "{:44} {verdict}", descriptor.driver().name())?;
    }
    writeln!(out, "{passed} passed, {failed} failed, {skipped} skipped")?;
    Ok(passed > 0 && failed == 0)
}

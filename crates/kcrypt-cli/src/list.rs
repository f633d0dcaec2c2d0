//! `kcrypt list`.

use std::io::{self, Write};

use kcrypt::registry::Registry;

pub fn run(out: &mut impl Write) -> io::Result<()> {
    let registry = Registry::builtin();
    let width = |name: fn(&kcrypt::Driver) -> &'static str| {
        registry
            .iter()
            .map(|one| name(one.driver()).len())
            .max()
            .unwrap_or(0)
    };
    let (algorithms, drivers) = (
        width(kcrypt::Driver::algorithm),
        width(kcrypt::Driver::name),
    );
    writeln!(
        out,
        "{:algorithms$}  {:8}  {:drivers$}  priority  status",
        "algorithm", "kind", "driver"
    )?;
    for descriptor in registry.iter() {
        let (kind, driver) = (descriptor.kind(), descriptor.driver());
        let status = match registry.find(kind, driver.algorithm()) {
            Ok(best) if best.driver() == driver => "chosen".to_owned(),
            _ if driver.is_available() => "available".to_owned(),
            _ => format!("unavailable: needs {}", driver.missing_features()),
        };
        let (algorithm, name, priority) = (driver.algorithm(), driver.name(), driver.priority());
        writeln!(
            out,
            "{algorithm:algorithms$}  {kind:8}  {name:drivers$}  {priority:8}  {status}"
        )?;
    }
    Ok(())
}

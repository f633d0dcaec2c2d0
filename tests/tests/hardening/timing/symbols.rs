//! The functions of the running program, as `nm` lists them.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::LazyLock;

static FUNCTIONS: LazyLock<BTreeMap<u64, String>> = LazyLock::new(|| {
    let mut nm = Command::new("nm");
    nm.args(["--demangle", "--defined-only"]);
    let listing = nm
        .arg(std::env::current_exe().unwrap())
        .output()
        .expect("nm is needed");
    let listing = String::from_utf8(listing.stdout).unwrap();
    let symbols = listing.lines().filter_map(|line| {
        let (offset, kind_and_name) = line.split_once(' ')?;
        Some((
            u64::from_str_radix(offset, 16).ok()?,
            kind_and_name.get(2..)?,
        ))
    });
    let symbols: Vec<_> = symbols.collect();
    let anchor = symbols
        .iter()
        .find(|(_, name)| name.ends_with("symbols::function_at"));
    let base = function_at as *const () as u64 - anchor.expect("the program is stripped").0;
    symbols
        .into_iter()
        .map(|(offset, name)| (base + offset, name.into()))
        .collect()
});

/// The name of the function that holds `address`, and the offset within it.
#[inline(never)]
pub fn function_at(address: u64) -> (&'static str, u64) {
    let (start, name) = FUNCTIONS.range(..=address).next_back().unwrap();
    (name, address - start)
}

/// `address` in the form that a debugger takes.
pub fn place(address: u64) -> String {
    let (name, offset) = function_at(address);
    format!("{name}+{offset:#x}")
}

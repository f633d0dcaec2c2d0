//! Holds a crate's references to a list of layers.

use crate::scan::{Crate, Files, ROOT};

/// Each breach of `layers`, which names the top-level modules from the lowest up.
///
/// What `lib.rs` itself defines lies below them all.
pub fn violations(files: &Files, layers: &[&str]) -> Vec<String> {
    let krate = Crate::scan(files);
    let height = |module: &str| match module {
        ROOT => Some(0),
        _ => layers.iter().position(|&it| it == module).map(|at| at + 1),
    };
    let mut found = Vec::new();
    for (module, place) in &krate.modules {
        if height(module).is_none() {
            found.push(format!("{place}: `{module}` is not in the list of layers"));
        }
    }
    for layer in layers {
        if !krate.modules.contains_key(*layer) {
            found.push(format!("{ROOT}: `{layer}` is listed, but is no module"));
        }
    }
    for reference in &krate.references {
        let (place, from) = (&reference.place, &reference.from);
        let Some(name) = &reference.name else {
            found.push(format!("{place}: `{from}` imports the whole crate"));
            continue;
        };
        for to in krate.homes(name) {
            if height(from).is_some_and(|from| Some(from) < height(to)) {
                found.push(format!("{place}: `{from}` refers to `{to}` above it"));
            }
        }
    }
    found.dedup();
    found
}

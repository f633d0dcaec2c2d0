//! The check itself, on small crates of two modules: `low` and `high`.

use crate::check::violations;

const LIB: &str = "mod low; mod high;";

fn check(files: &[(&str, &str)]) -> Vec<String> {
    let files = [("lib.rs", LIB)].iter().chain(files);
    let files = files.map(|&(path, text)| (path.into(), text.into()));
    violations(&files.collect(), &["low", "high"])
}

/// The crate's one fault must be a reference from `low` to `high` at `place`.
#[track_caller]
fn caught(place: &str, files: &[(&str, &str)]) {
    let expected = format!("{place}: `low` refers to `high` above it");
    assert_eq!(check(files), [expected]);
}

#[track_caller]
fn caught_in_low(text: &str) {
    caught("low.rs:1", &[("low.rs", text)]);
}

#[track_caller]
fn allowed(files: &[(&str, &str)]) {
    assert_eq!(check(files), [""; 0]);
}

#[test]
fn references_down_and_within_a_module_are_allowed() {
    allowed(&[
        ("high.rs", "use crate::{high::A, low::B};"),
        ("low.rs", "mod high; use self::high::A; use other::high;"),
        ("low/high.rs", "pub(crate) use super::{high, *};"),
    ]);
}

#[test]
fn use_trees() {
    caught_in_low("use crate::high;");
    caught_in_low("pub(crate) use crate::high::A as B;");
    caught_in_low("use {core::fmt, crate::{low::{A, B}, {high::{self, C}}}};");
    let lines = "use crate::{\n    low::A,\n    high::*,\n};";
    caught("low.rs:3", &[("low.rs", lines)]);
}

#[test]
fn inline_paths() {
    caught_in_low("fn f() { g::<crate::high::A>() }");
    caught_in_low("fn f(a: <A as crate::high::B>::C) {}");
    caught_in_low("struct A(pub (crate::high::B, u8));");
    caught_in_low("static A: &'static crate::high::B = &C;");
    caught_in_low("type A = *const crate::high::B;");
    caught_in_low("#[derive(crate::high::A)] struct B;");
}

#[test]
fn macro_calls_and_definitions() {
    caught_in_low(r#"fn f() { asm!("{}", const crate::high::A) }"#);
    caught_in_low("macro_rules! m { () => { $crate::high::f() } }");
    caught_in_low("macro_rules! m { ($a:ident) => { use $crate::{high::$a}; } }");
}

#[test]
fn super_paths_that_reach_the_root() {
    caught_in_low("use super::high::A;");
    caught_in_low("mod a { fn f() { self::super::super::high::f() } }");
    for (file, text) in [
        ("low/a.rs", "use super::super::high::A;"),
        ("low/a/mod.rs", "use super::{super::high::A, B};"),
    ] {
        caught(&format!("{file}:1"), &[("low.rs", "mod a;"), (file, text)]);
    }
    allowed(&[("low.rs", "mod a { use super::high::A; }")]);
}

#[test]
fn names_that_the_root_re_exports() {
    for export in [
        "pub use high::A;",
        "pub use crate::{high::b::{B as A}, low::C};",
        "use self::high::A::{self};",
        "use high::b; pub use b::A;",
        "pub use high::*;",
        "pub use {high::*, low::*};",
    ] {
        let lib = ("lib.rs", &*format!("{LIB} {export}"));
        let high = ("high.rs", "pub struct A;");
        caught("low.rs:1", &[lib, high, ("low.rs", "use crate::A;")]);
    }
}

#[test]
fn a_glob_is_the_home_of_names_that_have_no_other() {
    let lib = "mod low; mod high; pub use {high::*, low::*, other::B}; const C: u8 = 0;";
    let low = ("low.rs", "pub struct A; use crate::{A, B, C};");
    allowed(&[("lib.rs", lib), low]);
    caught("low.rs:1", &[("lib.rs", lib), ("low.rs", "use crate::D;")]);
}

#[test]
fn exported_macros() {
    let high = ("high.rs", "#[macro_export] macro_rules! m { () => {} }");
    caught("low.rs:1", &[high, ("low.rs", "crate::m!();")]);
}

#[test]
fn code_behind_any_cfg() {
    caught_in_low("#[cfg(windows)] mod a { use crate::high; }");
    caught_in_low("#[cfg(not(test))] use crate::high;");
    caught_in_low("#[cfg(any(test, miri))] use crate::high;");
    caught_in_low(r#"#[cfg(feature = "test")] use crate::high;"#);
    let low = ("low.rs", "cfg_select! { miri => { mod a; } _ => {} }");
    caught("low/a.rs:1", &[low, ("low/a.rs", "use crate::high;")]);
}

#[test]
fn modules_with_a_path() {
    for attribute in [
        r#"#[path = "elsewhere/b/c.rs"]"#,
        r#"#[cfg_attr(unix, path = "d.rs")] #[cfg_attr(miri, path = "./elsewhere/b/c.rs")]"#,
    ] {
        let low = ("low.rs", &*format!("{attribute} pub mod a;"));
        let file = ("elsewhere/b/c.rs", "use super::super::high;");
        caught("elsewhere/b/c.rs:1", &[low, file]);
    }
}

#[test]
fn files_that_nothing_plainly_declares() {
    caught("low/a/b.rs:1", &[("low/a/b.rs", "use crate::high;")]);
}

#[test]
fn comments_and_strings_are_ignored() {
    let text = r##"
        //! [`crate::high`]
        /// [`A`](crate::high::A)
        const A: [&str; 2] = ["crate::high", r#"" crate::high"#]; // crate::high
        /* /* */ crate::high */
    "##;
    allowed(&[("low.rs", text)]);
}

#[test]
fn tests_are_ignored() {
    let upward = "use crate::high;";
    allowed(&[("low.rs", "#[cfg(test)] mod tests { use crate::high; }")]);
    allowed(&[("low.rs", "#![cfg(test)] use crate::high;")]);
    allowed(&[("low.rs", "#[cfg(test)] #[test] fn f() { crate::high::f() }")]);
    allowed(&[
        ("lib.rs", "mod low; mod high; #[cfg(test)] mod tests;"),
        ("tests.rs", upward),
        ("low.rs", "#[cfg(all(unix, test))] pub(crate) mod a;"),
        ("low/a.rs", "mod b; use crate::high;"),
        ("low/a/b.rs", upward),
    ]);
}

#[test]
fn code_after_a_test_is_checked() {
    caught_in_low("#[cfg(test)] mod tests {} use crate::high;");
    caught_in_low("#[cfg(test)] use a::{b, c}; use crate::high;");
    caught_in_low("struct A { #[cfg(test)] a: u8, b: crate::high::B }");
}

#[test]
fn importing_the_whole_crate_is_refused() {
    for text in [
        "use super::*;",
        "use crate as k;",
        "use crate::{self as k};",
    ] {
        let expected = "low.rs:1: `low` imports the whole crate";
        assert_eq!(check(&[("low.rs", text)]), [expected]);
    }
}

#[test]
fn the_roots_own_items_are_lowest() {
    let lib = "mod low; mod high; fn f() { core::mem::drop(high::f()) }";
    let expected = "lib.rs:1: `lib.rs` refers to `high` above it";
    assert_eq!(check(&[("lib.rs", lib)]), [expected]);
}

#[test]
fn the_list_has_every_module_and_no_other() {
    assert_eq!(
        check(&[
            ("lib.rs", "mod low;\n#[cfg(miri)] mod a {}"),
            ("b/c.rs", "")
        ]),
        [
            "lib.rs:2: `a` is not in the list of layers",
            "b/c.rs:1: `b` is not in the list of layers",
            "lib.rs: `high` is listed, but is no module",
        ]
    );
}

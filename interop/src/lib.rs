//! Compiles and runs the examples of the migration guide, which need the libraries being left.

#[cfg(doctest)]
#[doc = include_str!("../../docs/migrating.md")]
struct MigrationGuide;

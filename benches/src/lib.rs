//! What the benchmarks share: the timer, test data, tables, charts and the way into the docs.

pub mod chart;
pub mod data;
pub mod machine;
pub mod report;
pub mod table;
pub mod timer;

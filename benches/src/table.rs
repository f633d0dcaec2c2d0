//! Tables that read well both on a terminal and as Markdown.

use std::fmt;

use comfy_table::{CellAlignment, Row, presets};

/// A heading and rows. The first column is set left and the others right.
pub struct Table(comfy_table::Table);

impl Table {
    pub fn new(heading: impl Into<Row>) -> Self {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::ASCII_MARKDOWN);
        for column in table.set_header(heading).column_iter_mut().skip(1) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        Self(table)
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0.add_row(cells);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Markdown takes the alignment from colons in the rule, which comfy-table does not draw.
        let table = self.0.to_string().replace("-|", ":|");
        writeln!(f, "{}", table.replacen(":|", "-|", 1))
    }
}

/// A measurement, to at least three figures.
pub fn figure(value: f64) -> String {
    match value.abs() {
        100.0.. => format!("{value:.0}"),
        10.0.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

pub fn ratio(value: f64) -> String {
    format!("{value:.2}×")
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn verdict(met: bool) -> String {
    if met { "met" } else { "MISSED" }.into()
}

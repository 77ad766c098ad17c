//! Columns of text.

use heapsets_formats::text::printable;

/// Lays out a table. The last cell of each row is a label of any length, and the other cells are aligned right.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, |row| row.len() - 1)).map(width).collect();
    let line = |row: &Vec<String>| {
        let figures: String =
            row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:>width$}")).collect();
        format!("{figures}  {}", printable(&row[widths.len()])).trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

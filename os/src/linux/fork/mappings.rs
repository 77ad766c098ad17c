//! The memory mappings of this process.

use std::io;
use std::ops::Range;

pub struct Mapping {
    pub addresses: Range<usize>,
    pub is_writable: bool,
    /// Whether a write to it reaches the other processes that have it, even after a fork.
    pub is_shared: bool,
    /// Whether its pages come from the fixed pool of huge pages.
    pub is_from_huge_page_pool: bool,
}

pub fn all() -> io::Result<Vec<Mapping>> {
    Ok(parse(&String::from_utf8_lossy(&std::fs::read("/proc/self/maps")?)))
}

pub fn parse(text: &str) -> Vec<Mapping> {
    text.lines().filter_map(parse_line).collect()
}

fn parse_line(line: &str) -> Option<Mapping> {
    let mut columns = line.split_whitespace();
    let ((start, end), access) = (columns.next()?.split_once('-')?, columns.next()?);
    let address = |text| usize::from_str_radix(text, 16).ok();
    Some(Mapping {
        addresses: address(start)?..address(end)?,
        is_writable: access.contains('w'),
        is_shared: access.contains('s'),
        is_from_huge_page_pool: columns.nth(3) == Some("/anon_hugepage"),
    })
}

//! A heap dump that can be read gives a report in every format, and one that cannot is refused for its own fault.

#![no_main]

use std::sync::LazyLock;

use heapsets_analysis::{Origin, Query};
use heapsets_engine::language::{SetDefinition, parse};
use heapsets_formats::options::Format;
use heapsets_hprof::{Error, LayoutChoice, Request};
use tempfile::NamedTempFile;

const SETS: &str = "<sets>
    <set name='all' max-objects='3'><objects class='*'/></set>
    <set name='some' max-objects='3'><objects class='a.*'><where field='next.number' at-least='2'/></objects></set>
    </sets>";

static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());
static DEFINITIONS: LazyLock<Vec<SetDefinition>> = LazyLock::new(|| parse(SETS, "").unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    std::fs::write(FILE.path(), bytes).unwrap();
    let query = Query { retainers: true, holders: true, values: true, ..Query::new(&DEFINITIONS) };
    let request = Request { query: &query, number: None, layout: LayoutChoice::default(), progress: &|_, _| {} };
    match heapsets_hprof::read(FILE.path(), &request) {
        Ok(dump) => {
            let origin = Origin::of_heap_dump(dump.file, dump.jvm);
            let report = heapsets_analysis::report(&origin, &dump.snapshot, &query).unwrap().report;
            assert!(!report.render(Format::Text).contains('\u{1b}'));
            report.render(Format::Html);
        }
        Err(error) => assert!(!matches!(error, Error::Build(_) | Error::Changed), "{error}"),
    }
});

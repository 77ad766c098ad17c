//! Option strings as they reach the agent. The JVM takes about a kilobyte of options through attach, so the
//! `heapsets` command writes them to a file, and sends `request=FILE`.

use std::path::Path;

use heapsets_formats::options::Options;
use heapsets_formats::protocol::{REQUEST_FILE_NAME, REQUEST_HEADER};
use heapsets_formats::set_files;
use heapsets_formats::text::printable;

use crate::capture::Cancellation;

/// Returns the options that could be read, and a message for each of the others.
pub fn parse(text: &[u8]) -> (Options, Vec<String>) {
    let refused = |problem: String| (Options::default(), vec![printable(&problem)]);
    let Some(text) = heapsets_os::text::decode(text) else {
        let encoding = if cfg!(windows) { "in the system's code page" } else { "UTF-8" };
        return refused(format!("the options are not valid {encoding}"));
    };
    let (options, problems) = Options::parse(&text);
    let Some(file) = options.request.as_ref().filter(|_| problems.is_empty()) else {
        return (options, problems);
    };
    if options != (Options { request: Some(file.clone()), ..Options::default() }) {
        return refused("`request` stands alone; put the other options in its file".to_owned());
    }
    match set_files::read(Path::new(file)).as_ref().map(|content| content.split_once('\n')) {
        Ok(Some((REQUEST_HEADER, text))) => {
            let (options, problems) = Options::parse(text);
            (Options { request: Some(file.clone()), ..options }, problems)
        }
        Ok(_) => refused(format!("the request {file} does not start with the line `{REQUEST_HEADER}`")),
        Err(error) => {
            let (_, problems) = refused(format!("cannot read the request {file}: {error}"));
            (options, problems)
        }
    }
}

/// Whether the `heapsets` command has taken this request back. Nobody waits for a message then.
pub fn is_withdrawn(options: &Options) -> bool {
    let file = options.request.as_deref().filter(|file| Path::new(file).ends_with(REQUEST_FILE_NAME));
    Cancellation::of_request(file).is_cancelled()
}

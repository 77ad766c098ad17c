//! Writes the small dumps from which `scripts/fuzz` starts, into the folder that its argument names.

#[allow(dead_code, reason = "it also has what the tests read dumps with")]
#[path = "../tests/dumps/writer.rs"]
mod writer;

use std::path::PathBuf;

use writer::{Writer, gzip};

fn main() -> std::io::Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).expect("the argument is a folder"));
    let seeds = [4, 8].into_iter().flat_map(|id_size| {
        let writer = Writer { id_size };
        [writer.file(4), gzip(&writer.file(4), 0), writer.file_with_thread()]
    });
    seeds
        .enumerate()
        .try_for_each(|(number, seed)| std::fs::write(folder.join(format!("seed-{number}")), seed))
}

//! What the `heapsets` command costs a server: its pauses, its time and its memory.
//!
//! Arguments narrow the run to some of the parts. With `small`, it only tries them out at toy sizes, which say
//! nothing about the targets.

mod memory;
mod overview;
mod programs;
mod server;
mod threads;

use heapsets_bench::say;
use heapsets_java_tests::{agent_library, command};
use programs::Size;

type Part = fn(Size);

const PARTS: [(&str, Part); 5] = [
    ("overview", overview::ten_million),
    ("large", overview::fifty_million),
    ("server", server::steady_load),
    ("pool", threads::blocked_pool),
    ("virtual", threads::virtual_threads),
];

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let names = PARTS.map(|(name, _)| name);
    if let Some(unknown) = arguments.iter().find(|&word| word != "small" && !names.contains(&word.as_str())) {
        eprintln!("unknown argument `{unknown}`; give small, or some of {}", names.join(", "));
        std::process::exit(2);
    }
    let given = |word: &str| arguments.iter().any(|argument| argument == word);
    let size = if given("small") { Size::Small } else { Size::Full };
    // The first use builds the command, which must not count as its time.
    drop(command());
    say(&format!("Library: {}", agent_library().display()));
    if given("small") {
        say("These are toy sizes. The targets are not meant for them.");
    }
    for (name, part) in PARTS {
        if given(name) || !names.into_iter().any(given) {
            part(size);
        }
    }
}

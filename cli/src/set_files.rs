//! Reads and checks the set files that the user has named.

use std::path::Path;

use heapsets_engine::language::{SetDefinition, parse};
use heapsets_formats::set_files;
use heapsets_formats::text::shortened;

/// Set files that have no mistakes.
pub struct CheckedSets {
    pub files: Vec<SetFile>,
    /// All sets in the files.
    pub definitions: Vec<SetDefinition>,
}

/// The content of a set file. A predefined set is sent as a file too, so that neither a file in the JVM's
/// folder nor an older agent can change what its name means.
pub struct SetFile {
    /// The file's name without its folder and extension.
    pub stem: String,
    pub text: String,
}

/// Each source is a file, or the name of a predefined set.
pub fn read(sources: &[String]) -> Result<CheckedSets, Vec<String>> {
    let definitions = set_files::load(sources)?;
    let read = |source: &String| {
        let stem = Path::new(source).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(SetFile { stem, text: set_files::text(source)? })
    };
    let files = sources.iter().map(read).collect::<Result<_, String>>().map_err(|problem| vec![problem])?;
    Ok(CheckedSets { files, definitions })
}

impl CheckedSets {
    pub fn names(&self) -> Vec<String> {
        self.definitions.iter().map(|set| set.name.clone()).collect()
    }

    /// Adds a set of the instances of the classes that match a pattern. The pattern is also its name.
    pub fn add_class(&mut self, pattern: &str) -> Result<(), String> {
        let escaped = quick_xml::escape::escape(pattern);
        let text = format!("<set name=\"{escaped}\"><objects class=\"{escaped}\"/></set>");
        if self.files.iter().any(|file| file.text == text) {
            return Ok(());
        }
        let bad = |reason: &str| format!("bad --class `{}`: {reason}", shortened(pattern));
        let sets = parse(&text, "").map_err(|problems| {
            bad(&format!("{}; write a name such as com.example.Session or '*.Session'", problems[0].message))
        })?;
        if self.names().contains(&sets[0].name) {
            return Err(bad("there is another set of that name"));
        }
        self.definitions.extend(sets);
        self.files.push(SetFile { stem: "class".to_owned(), text });
        Ok(())
    }
}

//! The files through which the command and a JVM pass the library, the sets and the results.

use std::fs::File;
use std::io;
use std::path::{MAIN_SEPARATOR, Path};

use heapsets_formats::protocol::{REQUEST_FILE_NAME, REQUEST_HEADER};
use heapsets_os::files::try_lock;

use super::system::PrivateFolder;
use crate::agent_log::AgentLog;
use crate::library;
use crate::option_list::OptionList;
use crate::set_files::SetFile;

/// A temporary folder with those files. All paths that it returns are paths as the JVM sees them.
pub struct Exchange(PrivateFolder);

impl Exchange {
    pub fn new(folder: PrivateFolder) -> Self {
        Self(folder)
    }

    /// Leaves the folder in place, and returns its path. Otherwise the folder is removed on drop.
    pub fn keep(self) -> String {
        self.0.keep()
    }

    /// Leaves the folder in place until a later command removes it.
    pub fn abandon(mut self) {
        self.0.leave_for_later();
    }

    pub fn path(&self) -> &str {
        self.0.path()
    }

    /// Whether the request file is still there. If not, someone has removed the folder or its content.
    pub fn is_intact(&self) -> bool {
        self.0.contains(REQUEST_FILE_NAME)
    }

    /// The value for an option such as `out`. Placeholders work in `name`, but not in the folder's path.
    pub fn file_pattern(&self, name: &str) -> String {
        format!("{}{MAIN_SEPARATOR}{name}", self.0.path().replace('%', "%%"))
    }

    /// Writes the agent's options to a file, and returns the one option that names it. A JVM takes only about a
    /// kilobyte of options when it is attached to, and JDK 8 no more from the environment.
    pub fn write_request(&self, options: &OptionList) -> Result<String, String> {
        let mut request = OptionList::default();
        request.add(
            "request",
            self.write(REQUEST_FILE_NAME, format!("{REQUEST_HEADER}\n{options}").as_bytes())?,
        );
        Ok(request.to_string())
    }

    /// Writes the agent's library, and returns its path.
    pub fn write_library(&self, content: &[u8]) -> Result<String, String> {
        if !self.0.allows_libraries() {
            let parent = Path::new(self.0.path()).parent().unwrap_or(Path::new("/")).display();
            return Err(format!(
                "{parent} is mounted noexec, so the JVM cannot load the agent from it; name another folder with --tmpdir"
            ));
        }
        let name = library::file_name();
        self.path_of_written(&name, self.0.write_shared(&name, content))
    }

    /// Writes copies of set files, and returns their paths. Each copy keeps the stem of its name, because an
    /// expression without a `<set>` around it is named after its file.
    pub fn write_sets(&self, files: &[SetFile]) -> Result<Vec<String>, String> {
        let write = |(number, file): (usize, &SetFile)| {
            self.write(&format!("{}.{number}", file.stem), file.text.as_bytes())
        };
        files.iter().enumerate().map(write).collect()
    }

    /// Makes a file, and returns it with its path. It is locked until it is closed, or until this process ends.
    pub fn create_locked(&self, name: &str) -> Result<(File, String), String> {
        let file = self.0.create_file(name).inspect(|file| _ = try_lock(file));
        self.with_path(name, file)
    }

    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.0.read(name)
    }

    pub fn remove(&self, name: &str) {
        self.0.remove(name);
    }

    /// A log that the agent has not written is empty.
    pub fn read_log(&self, name: &str) -> AgentLog {
        AgentLog::new(&self.read(name).unwrap_or_default())
    }

    /// The names of all files, the oldest first.
    pub fn file_names(&self) -> Vec<String> {
        let mut entries: Vec<_> =
            std::fs::read_dir(self.0.own_path()).into_iter().flatten().flatten().collect();
        entries.sort_by_cached_key(|entry| entry.metadata().and_then(|file| file.modified()).ok());
        entries.iter().filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// Writes a new file, and returns its path.
    fn write(&self, name: &str, content: &[u8]) -> Result<String, String> {
        self.path_of_written(name, self.0.write(name, content))
    }

    fn path_of_written(&self, name: &str, written: io::Result<()>) -> Result<String, String> {
        self.with_path(name, written).map(|((), path)| path)
    }

    fn with_path<T>(&self, name: &str, written: io::Result<T>) -> Result<(T, String), String> {
        let path = format!("{}{MAIN_SEPARATOR}{name}", self.0.path());
        match written {
            Ok(value) => Ok((value, path)),
            Err(error) => Err(format!("cannot write {path}: {error}; name another folder with --tmpdir")),
        }
    }
}

//! Access to one running JVM, for the duration of a request.

use std::io;
use std::path::{Path, PathBuf};

use heapsets_os::other_processes::Process;

use super::jvm::Jvm;
use super::mechanism::{self, Reply};
use super::private_folder::PrivateFolder;
use crate::attach::progress::Progress;
use crate::attach::protocol::{self, Answer, Operation};
use crate::library::Build;
use crate::outcome::Problem;

/// A JVM that can be attached to.
pub struct Attachment(Jvm);

/// Where the JVM is to load the library from.
pub enum LibraryPlace {
    /// The path of a copy that it has loaded before.
    File(String),
    /// A folder that the library has to be written to.
    Folder(PrivateFolder),
}

/// An operation that the JVM has got.
pub struct Connection<'a> {
    process: &'a Process,
    reply: Reply,
}

/// The folder in which files are exchanged with a running JVM, unless the user names another.
pub fn default_tmpdir() -> PathBuf {
    std::env::temp_dir()
}

impl Attachment {
    /// Checks the process, and waits for it if its JVM is still starting. Nothing is sent to it yet.
    pub fn open(pid: u32, progress: &mut Progress) -> Result<Self, Problem> {
        Jvm::find(pid, progress).map(Self)
    }

    /// Creates a folder with a new name in `parent`.
    pub fn create_folder(&self, parent: &Path) -> io::Result<PrivateFolder> {
        PrivateFolder::create_for_jvm(parent, &self.0.process)
    }

    /// Chooses the place so that the JVM does not load a second copy of the library. The file stays for as long as
    /// the JVM runs. Windows would not let it be removed in any case.
    pub fn library_place(&self, tmpdir: &Path) -> io::Result<LibraryPlace> {
        let mut loaded = self.0.libraries.agents().filter(|file| file.is_file()).filter_map(Path::to_str);
        if let Some(file) = loaded.next() {
            return Ok(LibraryPlace::File(file.to_owned()));
        }
        let mut folder = self.create_folder(tmpdir)?;
        folder.leave_for_later();
        Ok(LibraryPlace::Folder(folder))
    }

    pub fn agent_build(&self) -> Build {
        Build::Own
    }

    /// Waits until the JVM is ready to take the operation, and sends it.
    ///
    /// The listener serves one caller at a time, and an operation that waits for it cannot be taken back. So a
    /// harmless one does the waiting.
    pub fn send(&self, operation: Operation<'_>, progress: &mut Progress) -> Result<Connection<'_>, Problem> {
        let process = &self.0.process;
        let reply = mechanism::send(process, protocol::HARMLESS_OPERATION, progress)?;
        let mut harmless = Connection { process, reply };
        while harmless.read_reply()?.is_none() {
            progress.tick(&format!("waiting for JVM {} to take the request", process.pid()))?;
            mechanism::check_running(process)?;
        }
        Ok(Connection { process, reply: mechanism::send(process, operation, progress)? })
    }
}

impl Connection<'_> {
    /// Waits a moment for the answer to a `load` operation.
    pub fn poll(&mut self) -> Result<Answer, String> {
        match self.read_reply()? {
            Some(reply) => protocol::answer_to_load(self.process.pid(), &reply),
            None => {
                Ok(mechanism::check_running(self.process).map_or_else(Answer::Stalled, |()| Answer::NotYet))
            }
        }
    }

    fn read_reply(&mut self) -> Result<Option<String>, String> {
        // This comes first, because a JVM may reply and then end.
        let had_ended = self.process.has_ended();
        match self.reply.poll()? {
            None if had_ended => Err(format!("JVM {} {}", self.process.pid(), protocol::NO_ANSWER)),
            reply => Ok(reply),
        }
    }
}

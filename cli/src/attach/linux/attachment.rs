//! Access to one running JVM, for the duration of a request.

use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;

use super::connection::Connection;
use super::descriptors::FOLDER;
use super::identity::OriginalIdentity;
use super::jvm::Jvm;
use super::listener::Listener;
use super::mappings::Mapping;
use super::private_folder::{LIBRARY_PREFIX, PrivateFolder};
use crate::attach::progress::Progress;
use crate::attach::protocol::Operation;
use crate::library::{self, Build};
use crate::outcome::Problem;

/// The folder in which files are exchanged with a running JVM, unless the user names another.
pub fn default_tmpdir() -> PathBuf {
    "/tmp".into()
}

/// A JVM that can be attached to. While this exists, the current thread acts as the JVM's user.
pub struct Attachment {
    jvm: Jvm,
    listener: Listener,
    _original_identity: Option<OriginalIdentity>,
}

/// Where the JVM is to load the library from.
pub enum LibraryPlace {
    /// The path of a copy that it has loaded before, and that is not this command's to remove.
    File(String),
    /// A folder that the library has to be written to, unless it is there already.
    Folder(PrivateFolder),
}

impl Attachment {
    /// Checks the process, and waits for it if its JVM is still starting. Nothing is sent to it yet.
    pub fn open(pid: u32, progress: &mut Progress) -> Result<Self, Problem> {
        let jvm = Jvm::find(pid, progress)?;
        let _original_identity = OriginalIdentity::switch_to_owner(&jvm.status)?;
        let listener = Listener::of(&jvm)?;
        Ok(Self { jvm, listener, _original_identity })
    }

    /// Creates a folder with a new name in `parent`, which is a path as the JVM sees it.
    pub fn create_folder(&self, parent: &Path) -> io::Result<PrivateFolder> {
        let parent = std::path::absolute(parent)?;
        PrivateFolder::create(self.jvm.root.open(&parent, FOLDER)?, &parent)
    }

    /// Chooses the place so that the JVM never maps a second copy of the library.
    ///
    /// The dynamic linker recognises a library by the path that it was loaded from, even if the file has been
    /// removed and written again. So all commands use the same path. Before the first load they agree on it through
    /// a name that depends only on the JVM.
    ///
    /// musl goes by the file, and not by its path. There the file stays for as long as the JVM runs.
    pub fn library_place(&self, tmpdir: &Path) -> io::Result<LibraryPlace> {
        let tmpdir = std::path::absolute(tmpdir)?;
        if let Some(place) = self.jvm.mappings.agents().find_map(|agent| self.place_of(agent, &tmpdir)) {
            return Ok(place);
        }
        let start_time = self.jvm.process.statistics()?.start_time;
        let name = format!("{LIBRARY_PREFIX}{}-{start_time}", self.jvm.status.namespace_pid);
        let folder = self.share_folder(&tmpdir, &name).or_else(|_| self.create_folder(&tmpdir));
        folder.map(|folder| self.place_in(folder))
    }

    /// The build of the agent that is for this JVM's C library.
    pub fn agent_build(&self) -> Build {
        if self.jvm.mappings.uses_musl() == cfg!(target_env = "musl") {
            Build::Own
        } else {
            Build::OtherCLibrary
        }
    }

    /// Waits until the JVM is ready to take the operation, and sends it.
    pub fn send(&self, operation: Operation<'_>, progress: &mut Progress) -> Result<Connection<'_>, Problem> {
        Connection::open(&self.listener, &self.jvm, operation, progress)
    }

    /// Returns `None` if the path of this copy cannot be used again.
    fn place_of(&self, agent: &Mapping, tmpdir: &Path) -> Option<LibraryPlace> {
        let is_present = !agent.is_deleted && self.jvm.root.open(&agent.path, OFlags::PATH).is_ok();
        let shared = || {
            let folder = agent.path.parent().filter(|_| agent.path.ends_with(library::file_name()))?;
            let (parent, name) = (folder.parent()?, folder.file_name()?.to_str()?);
            if !PrivateFolder::is_own_name(name) || (is_present && PrivateFolder::is_name_of_run(name)) {
                return None;
            }
            // The linker knows the path as it was given, and the kernel shows it with symbolic links resolved.
            self.share_folder(if self.is_same_folder(parent, tmpdir) { tmpdir } else { parent }, name).ok()
        };
        let file = || agent.path.to_str().filter(|_| is_present).map(str::to_owned);
        shared().map(|folder| self.place_in(folder)).or_else(|| file().map(LibraryPlace::File))
    }

    fn place_in(&self, mut folder: PrivateFolder) -> LibraryPlace {
        if self.jvm.mappings.uses_musl() {
            folder.leave_for_later();
        }
        LibraryPlace::Folder(folder)
    }

    fn share_folder(&self, parent: &Path, name: &str) -> io::Result<PrivateFolder> {
        PrivateFolder::share(self.jvm.root.open(parent, FOLDER)?, parent, name)
    }

    fn is_same_folder(&self, first: &Path, second: &Path) -> bool {
        let identity = |path| {
            let folder = rustix::fs::fstat(self.jvm.root.open(path, FOLDER).ok()?).ok()?;
            Some((folder.st_dev, folder.st_ino))
        };
        identity(first).is_some_and(|first| Some(first) == identity(second))
    }
}

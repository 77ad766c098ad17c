//! Access to one running JVM, for the duration of a request.

use std::io;
use std::path::Path;

use rustix::fs::OFlags;

use super::descriptors::FOLDER;
use super::identity::OriginalIdentity;
use super::jvm::Jvm;
use super::listener::Listener;
use super::private_folder::PrivateFolder;
use crate::attach::progress::Progress;
use crate::outcome::Problem;

/// The folder in which files are exchanged with a running JVM, unless the user names another.
pub const DEFAULT_TMPDIR: &str = "/tmp";

/// A JVM that can be attached to. While this exists, the current thread acts as the JVM's user.
pub struct Attachment {
    jvm: Jvm,
    listener: Listener,
    _original_identity: Option<OriginalIdentity>,
}

impl Attachment {
    /// Checks the process, and waits for it if its JVM is still starting. Nothing is sent to it yet.
    pub fn open(pid: u32, progress: &mut Progress) -> Result<Self, Problem> {
        let jvm = Jvm::find(pid, progress)?;
        let _original_identity = OriginalIdentity::switch_to_owner(&jvm.status)?;
        let listener = Listener::of(&jvm)?;
        Ok(Self { jvm, listener, _original_identity })
    }

    /// Creates a folder in `parent`, which is a path as the JVM sees it.
    ///
    /// If an earlier command has loaded the library from such a folder, the new folder gets the same name. The
    /// dynamic linker then recognises the library's path, and does not map one more copy for every command.
    pub fn create_folder(&self, parent: &Path) -> io::Result<PrivateFolder> {
        let parent = std::path::absolute(parent)?;
        let deleted_agents = self.jvm.mappings.agents().filter(|agent| agent.is_deleted);
        let earlier_folder = deleted_agents.filter_map(|agent| agent.path.parent()).last();
        let earlier_name = earlier_folder.and_then(|folder| folder.file_name()?.to_str());
        PrivateFolder::create(self.jvm.root.open(&parent, FOLDER)?, &parent, earlier_name)
    }

    /// The path of a copy of the agent that the JVM has loaded, and whose file is still there.
    pub fn loaded_agent(&self) -> Option<String> {
        let agents = self.jvm.mappings.agents().filter(|agent| !agent.is_deleted);
        let mut present = agents.filter(|agent| self.jvm.root.open(&agent.path, OFlags::PATH).is_ok());
        present.find_map(|agent| agent.path.to_str()).map(str::to_owned)
    }

    /// Has the JVM load an agent, and returns what the agent's `Agent_OnAttach` returned.
    pub fn load_agent(&self, library: &str, options: &str, progress: &mut Progress) -> Result<i32, Problem> {
        self.listener.load_agent(&self.jvm, library, options, progress)
    }
}

//! A temporary folder that only its owner can enter.
//!
//! Each command that uses such a folder holds a shared lock on it, and the last one removes it. A command that is
//! killed cannot do that, but the kernel drops its lock. So each new command removes the folders that nobody has
//! locked. The sticky bit tells these folders from any that the user has given a similar name.

use std::fs::{File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, FlockOperation, Mode, OFlags, StatVfsMountFlags, flock};
use rustix::io::Errno;
use rustix::process::geteuid;

use super::descriptors::{FOLDER, fd_path};
use super::mappings::Mapping;
use super::process::Process;

/// The start of every folder's name. The folder of a request has only random characters after it.
const PREFIX: &str = "heapsets-";
/// The folder of `heapsets run`.
const RUN_PREFIX: &str = "heapsets-run-";
/// The folder that has the library for one JVM.
pub const LIBRARY_PREFIX: &str = "heapsets-library-";
const RANDOM_CHARACTERS: usize = 8;
/// The mode of a folder that may be removed when nobody has it locked.
const TEMPORARY: Mode = Mode::RWXU.union(Mode::SVTX);
/// How often to try to join a folder that other commands are removing at the same moment.
const ATTEMPTS: usize = 100;

/// The folder is removed on drop. The JVM can write to it and is not trusted, so files are opened relative to
/// the folder's descriptor, and never through a symbolic link.
pub struct PrivateFolder {
    entry: Entry,
    path: String,
    is_removed_on_drop: bool,
}

impl PrivateFolder {
    /// Creates the folder of `heapsets run`, whose JVMs see the same file system as this process.
    pub fn create_for_run(parent: &Path) -> io::Result<Self> {
        let folder = rustix::fs::open(parent, FOLDER, Mode::empty())?;
        Self::create_with_prefix(folder, &parent.canonicalize()?, RUN_PREFIX)
    }

    /// Creates a folder with a new name in `parent`, which the JVM sees at `parent_path`.
    pub(super) fn create(parent: OwnedFd, parent_path: &Path) -> io::Result<Self> {
        Self::create_with_prefix(parent, parent_path, PREFIX)
    }

    /// Creates the folder `name`, or joins the commands that are using it. It fails if the name is taken by anything
    /// but a temporary folder of this user, because another user could have put a library there.
    pub(super) fn share(parent: OwnedFd, parent_path: &Path, name: &str) -> io::Result<Self> {
        for _ in 0..ATTEMPTS {
            match rustix::fs::mkdirat(&parent, name, TEMPORARY) {
                Ok(()) | Err(Errno::EXIST) => {}
                Err(error) => return Err(error.into()),
            }
            let entry = match Entry::open(&parent, name) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                entry => entry?,
            };
            if !entry.is_temporary() {
                break;
            }
            entry.lock_shared();
            if entry.is_in_place() {
                return Self::new(entry, parent_path);
            }
        }
        Err(ErrorKind::AlreadyExists.into())
    }

    /// Whether a command of this or an earlier release could have given a folder this name.
    pub(super) fn is_own_name(name: &str) -> bool {
        let is_random = |rest: &str| {
            rest.len() == RANDOM_CHARACTERS && rest.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        name.starts_with(LIBRARY_PREFIX)
            || Self::is_name_of_run(name)
            || name.strip_prefix(PREFIX).is_some_and(is_random)
    }

    pub(super) fn is_name_of_run(name: &str) -> bool {
        name.starts_with(RUN_PREFIX)
    }

    /// The folder's path as the JVM sees it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Leaves the folder in place for good, and returns its path.
    pub fn keep(mut self) -> String {
        let _ = rustix::fs::fchmod(&self.entry.folder, Mode::RWXU);
        self.is_removed_on_drop = false;
        std::mem::take(&mut self.path)
    }

    /// Leaves the folder in place until a later command removes it.
    pub fn leave_for_later(&mut self) {
        self.is_removed_on_drop = false;
    }

    /// Returns false if the file system is mounted `noexec`.
    pub fn allows_libraries(&self) -> bool {
        !rustix::fs::fstatvfs(&self.entry.folder)
            .is_ok_and(|mount| mount.f_flag.contains(StatVfsMountFlags::NOEXEC))
    }

    /// Writes a file that does not exist yet.
    pub fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        self.create_file(name)?.write_all(content)
    }

    /// Makes an empty file that does not exist yet, and returns it open.
    pub fn create_file(&self, name: &str) -> io::Result<File> {
        self.open(name, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL)
    }

    /// Writes a file unless another command has done so. Nobody sees it before it is complete.
    pub fn write_shared(&self, name: &str, content: &[u8]) -> io::Result<()> {
        if self.contains(name) {
            return Ok(());
        }
        let folder = fd_path(&self.entry.folder);
        let mut file = tempfile::NamedTempFile::new_in(&folder).map_err(|error| error.kind())?;
        file.as_file_mut().write_all(content)?;
        file.persist(folder.join(name)).map(drop).map_err(|error| error.error)
    }

    pub fn contains(&self, name: &str) -> bool {
        rustix::fs::statat(&self.entry.folder, name, AtFlags::SYMLINK_NOFOLLOW).is_ok()
    }

    pub fn remove(&self, name: &str) {
        let _ = rustix::fs::unlinkat(&self.entry.folder, name, AtFlags::empty());
    }

    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        self.open(name, OFlags::RDONLY)?.read_to_end(&mut content)?;
        Ok(content)
    }

    /// A path by which this process can list the folder.
    pub fn own_path(&self) -> PathBuf {
        fd_path(&self.entry.folder)
    }

    fn create_with_prefix(parent: OwnedFd, parent_path: &Path, prefix: &str) -> io::Result<Self> {
        remove_abandoned(&parent);
        let mut builder = tempfile::Builder::new();
        builder.prefix(prefix).rand_bytes(RANDOM_CHARACTERS).permissions(Permissions::from_mode(0o700));
        // Only the kind of error is kept, because its text has a path under /proc that would confuse the user.
        let mut created = builder.tempdir_in(fd_path(&parent)).map_err(|error| error.kind())?;
        let entry = Entry::open(&parent, &created.path().file_name().unwrap_or_default().to_string_lossy())?;
        // The lock comes before the mode, or another command could take the folder for an abandoned one.
        entry.lock_shared();
        let _ = rustix::fs::fchmod(&entry.folder, TEMPORARY);
        let folder = Self::new(entry, parent_path)?;
        created.disable_cleanup(true);
        Ok(folder)
    }

    fn new(entry: Entry, parent_path: &Path) -> io::Result<Self> {
        let path = parent_path.join(&entry.name).into_os_string();
        let path = path.into_string().map_err(|_| io::Error::other("its name is not valid UTF-8"))?;
        Ok(Self { entry, path, is_removed_on_drop: true })
    }

    fn open(&self, name: &str, access: OFlags) -> io::Result<File> {
        let flags = access | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(&self.entry.folder, name, flags, Mode::RUSR | Mode::WUSR)?.into())
    }
}

impl Drop for PrivateFolder {
    fn drop(&mut self) {
        // If two commands end at once, each gives up its own lock first, so that one of them finds none.
        let _ = flock(&self.entry.folder, FlockOperation::Unlock);
        if self.is_removed_on_drop && self.entry.lock_alone() != Err(Errno::WOULDBLOCK) {
            self.entry.remove();
        }
    }
}

/// Removes the folders that this user's killed commands have left in `parent`.
fn remove_abandoned(parent: &OwnedFd) {
    let names = std::fs::read_dir(fd_path(parent)).into_iter().flatten().flatten();
    let names = names.filter_map(|entry| entry.file_name().into_string().ok());
    for name in names.filter(|name| PrivateFolder::is_own_name(name)) {
        let Ok(entry) = Entry::open(parent, &name) else { continue };
        // The processes of a run can outlive it. They have the folder in their environment, and no JVM that they
        // start would come up without it.
        let names_folder = |process: &Process| {
            PrivateFolder::is_name_of_run(&name) && process.environment().iter().any(|it| it.contains(&name))
        };
        // A JVM with musl would map the library again if its file were written again.
        let needs_library = |process: &Process| {
            let is_here = |agent: &Mapping| {
                !agent.is_deleted && agent.path.parent().is_some_and(|it| it.ends_with(&name))
            };
            process.mappings().is_ok_and(|mappings| mappings.uses_musl() && mappings.agents().any(is_here))
        };
        let is_needed = || Process::all().any(|process| names_folder(&process) || needs_library(&process));
        if entry.is_temporary() && entry.lock_alone().is_ok() && !is_needed() {
            entry.remove();
        }
    }
}

/// An open folder, and the place where it was found.
struct Entry {
    parent: OwnedFd,
    name: String,
    folder: OwnedFd,
}

impl Entry {
    fn open(parent: impl AsFd, name: &str) -> io::Result<Self> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let folder = rustix::fs::openat(&parent, name, flags, Mode::empty())?;
        Ok(Self { parent: parent.as_fd().try_clone_to_owned()?, name: name.to_owned(), folder })
    }

    /// Whether it is this user's, and has the mode [`TEMPORARY`].
    fn is_temporary(&self) -> bool {
        rustix::fs::fstat(&self.folder).is_ok_and(|folder| {
            // A folder inherits the set-group-id bit from its parent.
            folder.st_uid == geteuid().as_raw()
                && Mode::from_raw_mode(folder.st_mode) - Mode::SGID == TEMPORARY
        })
    }

    /// Whether the name still leads to this folder.
    fn is_in_place(&self) -> bool {
        let named = rustix::fs::statat(&self.parent, &self.name, AtFlags::SYMLINK_NOFOLLOW);
        let both = named.ok().zip(rustix::fs::fstat(&self.folder).ok());
        both.is_some_and(|(named, open)| (named.st_dev, named.st_ino) == (open.st_dev, open.st_ino))
    }

    /// On a file system without locks, no command can lock the folder alone either, so none takes it for abandoned.
    fn lock_shared(&self) {
        let _ = flock(&self.folder, FlockOperation::LockShared);
    }

    fn lock_alone(&self) -> Result<(), Errno> {
        flock(&self.folder, FlockOperation::NonBlockingLockExclusive)
    }

    fn remove(&self) {
        if self.is_in_place() {
            let _ = std::fs::remove_dir_all(fd_path(&self.parent).join(&self.name));
        }
    }
}

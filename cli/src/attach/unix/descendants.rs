//! What `heapsets run` can learn of the processes around it. Linux tells more than macOS does.

use std::ffi::OsStr;
use std::io;
use std::process::{Child, Command};

/// The processes that a command has started.
#[derive(Default)]
pub struct Descendants {
    /// The value of a variable that they all inherit.
    #[cfg(target_os = "macos")]
    mark: String,
    /// They inherit the other end of this pipe too.
    #[cfg(target_os = "macos")]
    pipe: Option<io::PipeReader>,
}

#[cfg(target_os = "linux")]
impl Descendants {
    /// Processes that the command leaves running become children of this one.
    pub fn spawn(&mut self, command: &mut Command, _inherited: &OsStr) -> io::Result<Child> {
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        command.spawn()
    }

    pub fn any_is_running(&self) -> bool {
        loop {
            match rustix::process::wait(rustix::process::WaitOptions::NOHANG) {
                Ok(Some(_ended)) => {}
                Ok(None) => return true,
                Err(_no_children) => return false,
            }
        }
    }
}

#[cfg(target_os = "macos")]
impl Descendants {
    /// Each of the two signs misses some. macOS hides the environment of its own programs, such as the shells, and Java
    /// passes no descriptor on to the programs that it starts.
    pub fn spawn(&mut self, command: &mut Command, inherited: &OsStr) -> io::Result<Child> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        rustix::io::fcntl_setfd(&writer, rustix::io::FdFlags::empty())?;
        (self.mark, self.pipe) = (inherited.to_string_lossy().into_owned(), Some(reader));
        command.spawn()
    }

    pub fn any_is_running(&self) -> bool {
        use heapsets_os::other_processes::{Process, ids};
        if self.pipe.as_ref().is_some_and(|pipe| rustix::io::read(pipe, &mut [0]) != Ok(0)) {
            return true;
        }
        let processes = ids().unwrap_or_default().into_iter().flat_map(Process::open);
        let mut environments =
            processes.filter(Process::has_same_user).map(|it| it.arguments_and_environment().1);
        environments.any(|variables| variables.iter().any(|variable| variable.contains(&self.mark)))
    }
}

/// Whether a SIGINT or SIGQUIT with this `si_code` comes from a key that was pressed at the terminal.
#[cfg(target_os = "linux")]
pub fn is_from_keyboard(code: i32) -> bool {
    const SI_KERNEL: i32 = 0x80;
    code == SI_KERNEL
}

/// macOS does not say where a signal comes from. The keyboard is the likely source if this process has the terminal.
#[cfg(target_os = "macos")]
pub fn is_from_keyboard(_code: i32) -> bool {
    let terminal = std::fs::File::open("/dev/tty");
    terminal.is_ok_and(|terminal| rustix::termios::tcgetpgrp(terminal) == Ok(rustix::process::getpgrp()))
}

//! The fork itself, and what each side has of the other.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::panic::catch_unwind;
use std::ptr::null_mut;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

use super::isolation::isolate;

/// The exit status of a copy that could not be cut off from the original.
const NOT_ISOLATED: i32 = 3;

const NONE: usize = 0;

/// What [`fork`] returns, once in each process.
#[derive(Debug)]
pub enum Forked {
    /// This is the original.
    Original(Child),
    /// This is the copy. It has only the calling thread.
    Copy(Parent),
}

/// The copy, as the original sees it. Dropping it ends the copy, and leaves no zombie.
#[derive(Debug)]
pub struct Child {
    pid: Pid,
    output: File,
    ending: Option<Ending>,
}

/// The original, as the copy sees it. What is written to it can be read from the [`Child`].
#[derive(Debug)]
pub struct Parent(File);

/// How a copy has ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// With this exit status.
    Exited(i32),
    /// By the signal with this number.
    Signalled(i32),
    /// Something else in the process has collected its status.
    Unknown,
}

/// Makes a copy of this process.
///
/// It asks the kernel itself, because the C library's `fork` can harm the original. That function waits for locks
/// that the program's threads may hold, and runs other libraries' fork handlers, some of which stop their own threads.
/// In the copy it also frees the stacks of all other threads, where the caller's data lies.
///
/// The price is that the copy hangs if it needs a lock that another thread had, such as one of `malloc`.
///
/// The copy's end sends no signal, and a program that waits for any of its children does not get this one.
///
/// # Safety
/// There is no [`obstacle`](super::obstacle). The copy ends by [`Parent::exit`]. Until then it uses no descriptor
/// and no shared mapping from before the fork.
pub unsafe fn fork() -> io::Result<Forked> {
    let ((reader, writer), parent) = (io::pipe()?, getpid());
    let (mut all, mut before) = (MaybeUninit::zeroed(), MaybeUninit::zeroed());
    // SAFETY: the calls fill and read those two sets. Signals are blocked so that the copy runs none of the
    // original's handlers. With no flags and no new stack, `clone` is a fork.
    let pid = unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
        let (pid, error) = (
            libc::syscall(libc::SYS_clone, NONE, NONE, NONE, NONE, NONE) as libc::pid_t,
            io::Error::last_os_error(),
        );
        if pid == 0 {
            std::mem::forget(reader);
            return match catch_unwind(|| isolate(parent, writer.into())) {
                Ok(Ok(channel)) => Ok(Forked::Copy(Parent(channel))),
                _ => libc::_exit(NOT_ISOLATED),
            };
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), null_mut());
        Pid::from_raw(pid.max(0)).ok_or(error)?
    };
    Ok(Forked::Original(Child { pid, output: OwnedFd::from(reader).into(), ending: None }))
}

impl Child {
    /// Reads what the copy has written. It gives `None` if nothing comes in time, and zero once the copy has ended.
    pub fn read(&mut self, bytes: &mut [u8], patience: Duration) -> io::Result<Option<usize>> {
        let patience = Timespec::try_from(patience).map_err(io::Error::other)?;
        match poll(&mut [PollFd::new(&self.output, PollFlags::IN)], Some(&patience)) {
            Ok(0) | Err(Errno::INTR) => Ok(None),
            Ok(_) => self.output.read(bytes).map(Some),
            Err(error) => Err(error.into()),
        }
    }

    /// The processor time that all its threads have used.
    pub fn processor_time(&self) -> Option<Duration> {
        let (mut clock, mut time) = (0, MaybeUninit::<libc::timespec>::zeroed());
        // SAFETY: each call fills one value, and zeros are a valid time.
        let time = unsafe {
            (libc::clock_getcpuclockid(self.pid.as_raw_pid(), &mut clock) == 0
                && libc::clock_gettime(clock, time.as_mut_ptr()) == 0)
                .then(|| time.assume_init())?
        };
        Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }

    /// Whether its first thread waits for something, and not only for its turn on a processor.
    pub fn is_asleep(&self) -> bool {
        let status = std::fs::read(format!("/proc/{}/stat", self.pid.as_raw_pid())).unwrap_or_default();
        // The state follows the name, which is in parentheses.
        status.rsplit(|&byte| byte == b')').next().is_some_and(|rest| rest.starts_with(b" S"))
    }

    /// Kills the copy unless it has ended, and waits until it is gone.
    pub fn end(&mut self) -> Ending {
        // If something else has collected the status, the id may be another process's by now. So look before killing.
        let ending = self.ending.or_else(|| self.wait(WaitOptions::NOHANG)).unwrap_or_else(|| {
            let _ = kill_process(self.pid, Signal::KILL);
            self.wait(WaitOptions::empty()).unwrap_or(Ending::Unknown)
        });
        *self.ending.insert(ending)
    }

    fn wait(&self, options: WaitOptions) -> Option<Ending> {
        let options = options | WaitOptions::from_bits_retain(libc::__WALL as u32);
        let Ok(changed) = rustix::io::retry_on_intr(|| waitpid(Some(self.pid), options)) else {
            return Some(Ending::Unknown);
        };
        let (_, status) = changed?;
        let signalled = status.terminating_signal().map(Ending::Signalled);
        Some(signalled.or(status.exit_status().map(Ending::Exited)).unwrap_or(Ending::Unknown))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end();
    }
}

impl Parent {
    /// Ends the copy at once. It runs no exit handler, and writes no buffer of the original's.
    pub fn exit(&self) -> ! {
        // SAFETY: it may be called at any time.
        unsafe { libc::_exit(0) }
    }

    /// Ends the copy if the original no longer listens.
    pub fn send(&self, bytes: &[u8]) {
        if (&self.0).write_all(bytes).is_err() {
            self.exit();
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exited(NOT_ISOLATED) => write!(formatter, "could not be cut off from the JVM"),
            Self::Exited(status) => write!(formatter, "ended with status {status}"),
            Self::Signalled(libc::SIGKILL) => write!(formatter, "was killed, perhaps for a lack of memory"),
            Self::Signalled(libc::SIGPIPE) => write!(formatter, "tried to print a message or an error"),
            Self::Signalled(signal) => write!(formatter, "was ended by signal {signal}"),
            Self::Unknown => write!(formatter, "ended early"),
        }
    }
}

//! The first steps of a new copy. After them nothing that it does, not even a crash, reaches the original.

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{FromRawFd, IntoRawFd, OwnedFd, RawFd};
use std::ptr::{null_mut, with_exposed_provenance_mut};

use rustix::process::{self, Pid, Resource, Rlimit, Signal};

use super::mappings;

/// The name under which tools such as `top` show a copy.
const COPY_NAME: &CStr = c"heapsets-copy";
/// Its threads get about a tenth of a core that the program's threads want too.
const NICENESS: i32 = 10;
/// The only descriptor that the copy keeps.
const CHANNEL: RawFd = 0;
/// The kernel has this many signals, and its set of them has this many bits.
const SIGNALS: libc::c_int = 64;

/// Returns the channel to the parent.
///
/// # Safety
/// This process has just been forked. It never again uses a descriptor or a shared mapping that it has inherited.
pub unsafe fn isolate(parent: Pid, channel: OwnedFd) -> io::Result<File> {
    // SAFETY: the caller vouches for it.
    let channel = unsafe {
        reset_signals();
        keep_only(channel)?
    };
    // This is tied to the thread that has forked, which in a JVM ends last.
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    if process::getppid() != Some(parent) {
        return Err(io::ErrorKind::BrokenPipe.into());
    }
    // These three may be forbidden, and the copy is safe without them.
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    let _ = rustix::thread::set_name(COPY_NAME);
    let _ = process::nice(NICENESS);
    // A limit of one byte also stops a core dump that would go to a program, which a limit of zero does not.
    let maximum = process::getrlimit(Resource::Core).maximum;
    process::setrlimit(Resource::Core, Rlimit { current: Some(maximum.unwrap_or(1).min(1)), maximum })?;
    for mapping in mappings::all()?.into_iter().filter(|it| it.is_shared && it.is_writable) {
        // SAFETY: the caller vouches that their content is not needed.
        unsafe { replace(mapping.addresses, libc::PROT_READ | libc::PROT_WRITE) }?;
    }
    Ok(channel)
}

/// Gives up the pages of a range. The original can then write to them without a copy being made.
///
/// # Safety
/// This process is a copy, and never uses the range again.
pub unsafe fn release(addresses: Range<usize>) -> io::Result<()> {
    // SAFETY: the caller vouches for it.
    unsafe { replace(addresses, libc::PROT_NONE) }
}

/// Puts private, empty memory in the place of a range.
unsafe fn replace(addresses: Range<usize>, access: libc::c_int) -> io::Result<()> {
    let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    let start = with_exposed_provenance_mut(addresses.start);
    // SAFETY: the caller gives up what was there.
    let result = unsafe { libc::mmap(start, addresses.len(), access, flags, -1, 0) };
    if result == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Takes away the JVM's handlers, which would write a crash report and run `-XX:OnError`.
///
/// It asks the kernel itself, because the JDK's library for signal chaining ignores `sigaction` for these signals.
unsafe fn reset_signals() {
    // In every processor's form of these two records, zeros mean the default action and the empty set.
    let (zeros, set_size) = ([0_u64; 8], SIGNALS as usize / 8);
    // SAFETY: the calls only read the records, which are large enough.
    unsafe {
        for signal in 1..=SIGNALS {
            libc::syscall(libc::SYS_rt_sigaction, signal, &zeros, null_mut::<u8>(), set_size);
        }
        libc::syscall(libc::SYS_rt_sigprocmask, libc::SIG_SETMASK, &zeros, null_mut::<u8>(), set_size);
    }
}

/// Closes the program's files and sockets, which would otherwise stay open after the program has closed them.
///
/// Standard output and error become a pipe that nobody reads, so the first write to them ends the copy. HotSpot
/// prints a fatal error before it writes a crash report or removes the JVM's files, so it never gets that far.
unsafe fn keep_only(channel: OwnedFd) -> io::Result<File> {
    let check = |result| if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) };
    // SAFETY: the caller gives up all descriptors. The lowest free ones go to the pipe, whose reading end is 1.
    unsafe {
        check(libc::dup2(channel.into_raw_fd(), CHANNEL))?;
        // The listing needs a free descriptor.
        libc::close(1);
        let number = |entry: std::fs::DirEntry| entry.file_name().to_str()?.parse::<RawFd>().ok();
        let open: Vec<_> = std::fs::read_dir("/proc/self/fd")?.flatten().filter_map(number).collect();
        for descriptor in open.into_iter().filter(|&descriptor| descriptor != CHANNEL) {
            libc::close(descriptor);
        }
        check(libc::pipe([0; 2].as_mut_ptr()))?;
        check(libc::dup2(2, 1))?;
        Ok(File::from_raw_fd(CHANNEL))
    }
}

//! Looks at other processes, which has no effect on them.

use std::ffi::{CStr, OsStr, c_int};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::sysctl;

/// The parts of `struct kinfo_proc` that are needed, with the offsets of `<sys/sysctl.h>`.
mod record {
    pub const SIZE: usize = 648;
    pub const START_SECONDS: usize = 0;
    pub const START_MICROSECONDS: usize = 8;
    pub const STATE: usize = 36;
    pub const CAUGHT_SIGNALS: usize = 236;
    pub const NAME: usize = 243;
    pub const USER: usize = 420;
}

/// `struct proc_regionwithpathinfo` of `<sys/proc_info.h>`, which has 1,272 bytes.
#[repr(C)]
struct Region {
    _figures: [u32; 20],
    address: u64,
    size: u64,
    _file: [u8; 152],
    path: [u8; 1024],
}

const PROC_PIDREGIONPATHINFO: c_int = 8;

/// One process. It cannot be confused with a later one that gets the same id.
#[derive(Debug)]
pub struct Process {
    pid: u32,
    at_opening: Status,
}

/// What the kernel has on record of a process at one moment.
#[derive(Debug)]
pub struct Status(Vec<u8>);

/// The ids of all processes.
pub fn ids() -> io::Result<Vec<u32>> {
    // No process has an id above 99,999.
    let mut ids = vec![0_u32; 100_000];
    // SAFETY: the call writes at most so many bytes.
    let count = unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), size_of_val(&ids[..]) as c_int) };
    ids.truncate(usize::try_from(count).map_err(|_| io::Error::last_os_error())?);
    Ok(ids)
}

/// The temporary folder that the system has made for this user. Only that user can enter it. `$TMPDIR` usually names it.
pub fn temporary_folder() -> io::Result<PathBuf> {
    let mut path = [0_u8; libc::PATH_MAX as usize];
    // SAFETY: the call writes at most so many bytes.
    match unsafe { libc::confstr(libc::_CS_DARWIN_USER_TEMP_DIR, path.as_mut_ptr().cast(), path.len()) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(before_zero(&path).into()),
    }
}

impl Process {
    /// Fails with `NotFound` if there is no such process.
    pub fn open(pid: u32) -> io::Result<Self> {
        Ok(Self { pid, at_opening: Status::of(pid)? })
    }

    /// Gives `None` once the process has ended.
    pub fn status(&self) -> Option<Status> {
        let now = Status::of(self.pid).ok()?;
        (now.start_time() == self.start_time() && u32::from(now.0[record::STATE]) != libc::SZOMB)
            .then_some(now)
    }

    /// Its id.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Whether it has ended.
    pub fn has_ended(&self) -> bool {
        self.status().is_none()
    }

    /// When it started.
    pub fn start_time(&self) -> SystemTime {
        self.at_opening.start_time()
    }

    /// The file name of its program, cut to 16 bytes.
    pub fn name(&self) -> String {
        before_zero(&self.at_opening.0[record::NAME..]).to_string_lossy().into_owned()
    }

    /// Its effective user.
    pub fn user(&self) -> u32 {
        self.at_opening.number(record::USER)
    }

    /// Whether it belongs to the user of this process.
    pub fn has_same_user(&self) -> bool {
        self.user() == rustix::process::geteuid().as_raw()
    }

    /// The files that it has mapped, among them its libraries.
    pub fn libraries(&self) -> io::Result<Vec<PathBuf>> {
        let (mut files, mut address) = (Vec::new(), 0);
        loop {
            let mut region =
                Region { _figures: [0; 20], address: 0, size: 0, _file: [0; 152], path: [0; 1024] };
            let (to, size) = ((&raw mut region).cast(), size_of::<Region>() as c_int);
            // SAFETY: the call writes at most so many bytes. It describes the first region at or after the address.
            if unsafe { libc::proc_pidinfo(self.pid as c_int, PROC_PIDREGIONPATHINFO, address, to, size) }
                != size
            {
                files.dedup();
                return if address == 0 { Err(io::Error::last_os_error()) } else { Ok(files) };
            }
            files.extend((region.path[0] != 0).then(|| before_zero(&region.path).into()));
            address = region.address + region.size.max(1);
        }
    }

    /// Its arguments, which start with the program, and its environment as `NAME=VALUE`. Both are empty if they cannot
    /// be read.
    pub fn arguments_and_environment(&self) -> (Vec<String>, Vec<String>) {
        let capacity = sysctl::number(c"kern.argmax").unwrap_or(0) as usize;
        let bytes = sysctl::bytes([libc::CTL_KERN, libc::KERN_PROCARGS2, self.pid as c_int], capacity);
        // After the number of arguments comes the path of the program, and then any number of zeros.
        let Some((&count, rest)) = bytes.as_deref().unwrap_or_default().split_first_chunk() else {
            return (Vec::new(), Vec::new());
        };
        let texts = rest.split(|&byte| byte == 0).skip(1).skip_while(|text| text.is_empty());
        let mut texts = texts.map(|text| String::from_utf8_lossy(text).into_owned());
        (texts.by_ref().take(u32::from_ne_bytes(count) as usize).collect(), texts.collect())
    }
}

impl Status {
    fn of(pid: u32) -> io::Result<Self> {
        let bytes = sysctl::bytes(
            [libc::CTL_KERN, libc::KERN_PROC, libc::KERN_PROC_PID, pid as c_int],
            record::SIZE,
        )?;
        // For an id that is not in use, the answer is empty.
        if bytes.len() == record::SIZE { Ok(Self(bytes)) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    /// Whether a signal or a debugger has stopped the process.
    pub fn is_stopped(&self) -> bool {
        u32::from(self.0[record::STATE]) == libc::SSTOP
    }

    /// Whether the process has a handler for the signal with this number.
    pub fn catches(&self, signal: i32) -> bool {
        self.number(record::CAUGHT_SIGNALS) >> (signal - 1) & 1 == 1
    }

    fn start_time(&self) -> SystemTime {
        let [seconds, microseconds] =
            [record::START_SECONDS, record::START_MICROSECONDS].map(|at| self.number(at));
        SystemTime::UNIX_EPOCH
            + Duration::from_secs(seconds.into())
            + Duration::from_micros(microseconds.into())
    }

    fn number(&self, at: usize) -> u32 {
        u32::from_ne_bytes(std::array::from_fn(|index| self.0[at + index]))
    }
}

fn before_zero(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes))
}

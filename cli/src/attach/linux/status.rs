//! The state, the owner and the signal handling of a process, from `/proc/PID/status`.

use rustix::process::Signal;

pub struct Status {
    /// The program's file name, cut to 15 bytes.
    pub name: String,
    /// `R`, `S`, `T`, `Z` and so on.
    state: char,
    /// The id of the process. The status of a thread has the id of the process that the thread belongs to.
    pub pid: u32,
    /// The id that the process has in its own pid namespace, such as a container's.
    pub namespace_pid: u32,
    /// The effective user.
    pub user: u32,
    /// The effective group.
    pub group: u32,
    pub other_groups: Vec<u32>,
    /// Those of one thread, also in the status of a process.
    pub context_switches: u64,
    /// One bit for each signal.
    caught: u64,
}

impl Status {
    pub fn parse(text: &str) -> Option<Self> {
        let value =
            |key: &str| text.lines().find_map(|line| Some(line.strip_prefix(key)?.strip_prefix(':')?.trim()));
        let numbers = |key: &str| -> Vec<u32> {
            value(key).unwrap_or_default().split_whitespace().filter_map(|word| word.parse().ok()).collect()
        };
        // Only the first 64 signals matter, and some machines have more.
        let signals =
            |key: &str| value(key).and_then(|mask| u128::from_str_radix(mask, 16).ok()).unwrap_or(0) as u64;
        let pid = *numbers("Tgid").first()?;
        Some(Self {
            name: value("Name")?.to_owned(),
            state: value("State")?.chars().next()?,
            pid,
            namespace_pid: numbers("NSpid").pop().unwrap_or(pid),
            user: *numbers("Uid").get(1)?,
            group: *numbers("Gid").get(1)?,
            other_groups: numbers("Groups"),
            context_switches: ["voluntary_ctxt_switches", "nonvoluntary_ctxt_switches"]
                .into_iter()
                .filter_map(|key| value(key)?.parse::<u64>().ok())
                .sum(),
            caught: signals("SigCgt"),
        })
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.state, 'Z' | 'X')
    }

    pub fn is_stopped(&self) -> bool {
        matches!(self.state, 'T' | 't')
    }

    pub fn catches(&self, signal: Signal) -> bool {
        self.caught >> (signal.as_raw() - 1) & 1 == 1
    }
}

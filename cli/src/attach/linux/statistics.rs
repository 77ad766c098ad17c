//! The parent and the times of a process, from `/proc/PID/stat`.

/// The kernel's PF_FORKNOEXEC.
const FORKED_WITHOUT_EXEC: u64 = 0x40;

pub struct Statistics {
    pub parent: u32,
    /// Whether it still runs the program of the process that it was forked from.
    pub is_fork: bool,
    /// What all its threads have used, in clock ticks.
    pub processor_time: u64,
    /// In clock ticks since the machine started.
    pub start_time: u64,
}

impl Statistics {
    pub fn parse(text: &str) -> Option<Self> {
        // The manual counts the fields from 1. The second is the program's name in brackets, and may hold anything.
        let fields: Vec<_> = text.rsplit_once(')')?.1.split_whitespace().collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            parent: field(4)?.try_into().ok()?,
            is_fork: field(9)? & FORKED_WITHOUT_EXEC != 0,
            processor_time: field(14)? + field(15)?,
            start_time: field(22)?,
        })
    }
}

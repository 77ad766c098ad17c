//! Stands in for `linux/fork/` on the other systems. Windows has no fork. That of macOS runs other libraries' fork
//! handlers, and most of the system's own libraries do not work in the copy.
//!
//! There is always an [`Obstacle`], and no [`Child`] or [`Parent`] can exist. So the code for a copy compiles, and
//! is never reached.

#![allow(missing_docs)]

use std::ops::Range;
use std::time::Duration;
use std::{fmt, io};

#[derive(Debug, Clone, Copy)]
pub enum Obstacle {
    NotLinux,
    SharedMemory,
}

#[derive(Debug)]
pub enum Forked {
    Original(Child),
    Copy(Parent),
}

#[derive(Debug)]
pub struct Child(Never);

#[derive(Debug)]
pub struct Parent(Never);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ending(Never);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Never {}

#[derive(Debug)]
pub struct Physical;

pub fn system_obstacle() -> Option<Obstacle> {
    Some(Obstacle::NotLinux)
}

pub fn obstacle(_heap: &Range<usize>) -> Option<Obstacle> {
    system_obstacle()
}

/// # Safety
/// As on Linux.
pub unsafe fn fork() -> io::Result<Forked> {
    Err(io::ErrorKind::Unsupported.into())
}

/// # Safety
/// As on Linux.
pub unsafe fn release(_addresses: Range<usize>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn resident_bytes() -> Option<u64> {
    None
}

/// Nothing is ever copied.
pub fn touched_bytes() -> u64 {
    0
}

impl Physical {
    pub fn find() -> Self {
        Self
    }

    pub fn bytes(&self) -> u64 {
        crate::system::memory_left::bytes()
    }
}

impl Child {
    pub fn read(&mut self, _bytes: &mut [u8], _patience: Duration) -> io::Result<Option<usize>> {
        match self.0 {}
    }

    pub fn processor_time(&self) -> Option<Duration> {
        match self.0 {}
    }

    pub fn is_asleep(&self) -> bool {
        match self.0 {}
    }

    pub fn end(&mut self) -> Ending {
        match self.0 {}
    }
}

impl Parent {
    pub fn exit(&self) -> ! {
        match self.0 {}
    }

    pub fn send(&self, _bytes: &[u8]) {
        match self.0 {}
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("only Linux can fork a JVM")
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {}
    }
}

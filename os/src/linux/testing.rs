//! What tests and benchmarks need from the system: facts about the processes that they start, and containers
//! to start them in. The product does not use this module.

use std::io;
use std::path::PathBuf;
use std::process::Command;

/// Names that tie a source file to this system. A test checks that portable files have none of them.
pub const SYSTEM_NAMES: [&str; 3] = ["/proc", "libc", ".so"];

/// A measure of the memory of a process.
#[derive(Debug, Clone, Copy)]
pub enum Memory {
    /// What it has in physical memory now.
    Resident,
    /// The most that was resident since it started, or since [`reset_peak_memory`].
    PeakResident,
    /// All the addresses that it has reserved.
    AddressSpace,
    /// The private memory that it may write to, which is what `ulimit -d` limits.
    Data,
}

/// The memory of a process, in bytes.
pub fn memory(pid: u32, measure: Memory) -> io::Result<u64> {
    let key = match measure {
        Memory::Resident => "VmRSS:",
        Memory::PeakResident => "VmHWM:",
        Memory::AddressSpace => "VmSize:",
        Memory::Data => "VmData:",
    };
    let status = std::fs::read_to_string(process_file(pid, "status"))?;
    let value = |line: &str| line.strip_prefix(key)?.split_whitespace().next()?.parse::<u64>().ok();
    let kilobytes = status.lines().find_map(value).ok_or_else(|| io::Error::other(format!("no {key}")))?;
    Ok(kilobytes * 1024)
}

/// Lowers [`Memory::PeakResident`] to what is resident now.
pub fn reset_peak_memory(pid: u32) -> io::Result<()> {
    std::fs::write(process_file(pid, "clear_refs"), "5")
}

/// The system's numbers for the threads of a process.
pub fn thread_ids(pid: u32) -> io::Result<Vec<u32>> {
    let threads = std::fs::read_dir(process_file(pid, "task"))?;
    threads.map(|thread| thread?.file_name().to_string_lossy().parse().map_err(io::Error::other)).collect()
}

/// The files whose code a process has loaded, deleted ones included. A file that was loaded twice is there twice.
pub fn loaded_code(pid: u32) -> io::Result<Vec<String>> {
    let mappings = std::fs::read_to_string(process_file(pid, "maps"))?;
    let file = |line: &str| Some(line[line.find('/')?..].trim_end_matches(" (deleted)").to_owned());
    Ok(mappings.lines().filter(|line| line.contains(" r-xp ")).filter_map(file).collect())
}

/// A path to the working folder of a process, with the mounts that only that process has.
pub fn working_folder(pid: u32) -> PathBuf {
    process_file(pid, "cwd")
}

/// Whether this user can run [`container`] and [`with_own_mounts`].
pub fn can_make_containers() -> bool {
    container("true").output().is_ok_and(|run| run.status.success())
}

/// Runs a shell script as root and as process 1 of a container, which has its own mounts and process ids.
///
/// The first line of its output is the script's process id as seen from outside. Further arguments of the
/// command become `$0`, `$1` and so on. Killing the command ends everything in the container.
pub fn container(script: &str) -> Command {
    // The process table is still the host's until the mount, so it gives the outer id.
    let prelude = "read -r pid _ </proc/self/stat && echo $pid && mount -t proc none /proc || exit";
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--mount", "--pid", "--fork", "--kill-child"]);
    command.args(["sh", "-c", &format!("{prelude}\n{script}")]);
    command
}

/// Runs the program in the command's further arguments inside the [`container`] of a process.
pub fn enter_container(pid: u32) -> Command {
    let mut command = Command::new("nsenter");
    command.args(["--preserve-credentials", "--user", "--mount", "--pid", "--target", &pid.to_string()]);
    command
}

/// The words to put before a command line, so that the program has its own mounts, which `script` sets up.
/// The program keeps the process id that the command starts with.
pub fn with_own_mounts(script: &str) -> Vec<String> {
    let script = format!("{script}; exec \"$@\"");
    ["unshare", "--map-root-user", "--mount", "sh", "-ec", &script, "sh"].map(str::to_owned).into()
}

/// A script for [`with_own_mounts`]. The program then reads that its container may use `limit` bytes and has
/// used `used`. Nothing enforces the limit.
pub fn pretend_memory_limit(limit: u64, used: u64) -> String {
    // These are the files of both versions of control groups.
    format!(
        "mount -t tmpfs none /sys/fs/cgroup; (cd /sys/fs/cgroup; mkdir memory
        echo {limit} | tee memory.max >memory/memory.limit_in_bytes
        echo {used} | tee memory.current >memory/memory.usage_in_bytes)"
    )
}

fn process_file(pid: u32, name: &str) -> PathBuf {
    format!("/proc/{pid}/{name}").into()
}

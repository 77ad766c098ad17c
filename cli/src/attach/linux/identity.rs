//! A JVM answers only its own user, so root switches to that user for the duration of a request. The files that
//! the command creates then belong to the JVM's user, and nothing in the JVM's folders is touched as root.

use rustix::process::{Gid, Uid, getegid, geteuid, getgroups};
use rustix::thread::{set_thread_groups, set_thread_res_gid, set_thread_res_uid};

use super::status::Status;
use crate::attach::unix::users::user_name;

/// The caller's own user and groups. The thread switches back to them when this is dropped.
pub struct OriginalIdentity {
    user: Uid,
    group: Gid,
    other_groups: Vec<Gid>,
}

impl OriginalIdentity {
    /// Switches to the user and groups of a process. Returns `None` if the caller already has them.
    pub fn switch_to_owner(status: &Status) -> Result<Option<Self>, String> {
        let (user, group) = (Uid::from_raw(status.user), Gid::from_raw(status.group));
        if (user, group) == (geteuid(), getegid()) {
            return Ok(None);
        }
        let original =
            Self { user: geteuid(), group: getegid(), other_groups: getgroups().unwrap_or_default() };
        let other_groups: Vec<_> = status.other_groups.iter().map(|&group| Gid::from_raw(group)).collect();
        // A user namespace may forbid this call, and attaching works without it.
        let _ = set_thread_groups(&other_groups);
        let switched =
            set_thread_res_gid(None, group, None).and_then(|()| set_thread_res_uid(None, user, None));
        switched.map(|()| Some(original)).map_err(|_| permission_denied(status))
    }
}

impl Drop for OriginalIdentity {
    fn drop(&mut self) {
        let _ = set_thread_res_uid(None, self.user, None);
        let _ = set_thread_res_gid(None, self.group, None);
        let _ = set_thread_groups(&self.other_groups);
    }
}

/// The message that says why the caller may not attach to this process, and who may.
pub fn permission_denied(status: &Status) -> String {
    let (pid, group) = (status.pid, status.group);
    let (owner, for_sudo) = match user_name(status.user) {
        Some(name) => (name.clone(), name),
        None => (format!("user {}", status.user), format!("'#{}'", status.user)),
    };
    let reason = if geteuid().is_root() {
        format!(
            "process {pid} belongs to {owner}, and root lacks the rights to act for it here; run heapsets as that \
             user, or give the container the capabilities SYS_PTRACE, SETUID and SETGID"
        )
    } else if status.user != geteuid().as_raw() {
        format!(
            "process {pid} belongs to {owner}; run heapsets as that user (sudo -u {for_sudo} heapsets …) or as root"
        )
    } else if group != getegid().as_raw() {
        format!(
            "process {pid} runs in group {group}; run heapsets in that group (sudo -g '#{group}' heapsets …) or as root"
        )
    } else {
        format!(
            "process {pid} is yours, but the kernel shields it, as it does after setuid or setcap and under some \
             security modules; run heapsets as root"
        )
    };
    format!("permission denied: {reason}")
}

//! A JVM answers only its own user, so root becomes that user for the length of a request. The files that it
//! makes meanwhile are then the JVM's, and nothing in the JVM's folders is touched with root's rights.

use rustix::process::{Gid, Uid, getegid, geteuid, getgroups};
use rustix::thread::{set_thread_groups, set_thread_res_gid, set_thread_res_uid};

use super::jvm::Jvm;
use crate::process::{Status, user_name};

/// The caller's own, which this thread gets back when it is dropped.
pub struct Identity {
    user: Uid,
    group: Gid,
    other_groups: Vec<Gid>,
}

impl Identity {
    /// Gives nothing if the caller is the JVM's user already.
    pub fn assume(jvm: &Jvm) -> Result<Option<Self>, String> {
        let (user, group) = (Uid::from_raw(jvm.status.user), Gid::from_raw(jvm.status.group));
        if (user, group) == (geteuid(), getegid()) {
            return Ok(None);
        }
        let own = Self { user: geteuid(), group: getegid(), other_groups: getgroups().unwrap_or_default() };
        let other_groups: Vec<_> =
            jvm.status.other_groups.iter().map(|&group| Gid::from_raw(group)).collect();
        // A user namespace may bar this much, and attaching does not depend on it.
        let _ = set_thread_groups(&other_groups);
        let assumed =
            set_thread_res_gid(None, group, None).and_then(|()| set_thread_res_uid(None, user, None));
        assumed.map(|()| Some(own)).map_err(|_| denial(&jvm.status))
    }
}

impl Drop for Identity {
    fn drop(&mut self) {
        let _ = set_thread_res_uid(None, self.user, None);
        let _ = set_thread_res_gid(None, self.group, None);
        let _ = set_thread_groups(&self.other_groups);
    }
}

/// Why the caller may not attach to this process, and who may.
pub fn denial(status: &Status) -> String {
    let (pid, group) = (status.process, status.group);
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

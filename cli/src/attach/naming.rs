//! Finds the JVM that the user names by its process id or by its main class.

use std::path::Path;
use std::str::FromStr;

use heapsets_formats::text::{printable, shortened};

use super::listing::ListedJvm;
use super::system::list_jvms;
use crate::outcome::Problem;

#[derive(Debug, Clone)]
pub enum JvmName {
    Pid(u32),
    /// A main class, jar or module, or a part of one.
    Main(String),
}

impl FromStr for JvmName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if !text.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(Self::Main(text.to_owned()));
        }
        let pid = text.parse().ok().filter(|&pid| pid > 0);
        pid.map(Self::Pid).ok_or("write a process id or a main class, as `heapsets ps` shows them")
    }
}

impl JvmName {
    /// Fails unless exactly one JVM has the name. A JVM with the whole name comes before those that contain it.
    pub fn pid(&self) -> Result<u32, Problem> {
        let name = match self {
            Self::Pid(pid) => return Ok(*pid),
            Self::Main(name) => name.as_str(),
        };
        let mut jvms = list_jvms(&[])?;
        jvms.retain(|jvm| jvm.names().any(|main| main.contains(name)));
        let has_whole_name = |jvm: &ListedJvm| jvm.names().any(|main| main == name);
        if jvms.iter().any(has_whole_name) {
            jvms.retain(has_whole_name);
        }
        match &jvms[..] {
            [] if Path::new(name).is_file() => {
                Err(format!("`{name}` is a file, and no JVM; read a heap dump with `heapsets analyze`")
                    .into())
            }
            [] => {
                Err(format!("no JVM has `{name}` in its main class or jar; `heapsets ps` lists the JVMs")
                    .into())
            }
            [jvm] => Ok(jvm.pid),
            _ => {
                let title = format!("{} JVMs match `{name}`; name one by its process id:", jvms.len());
                let row = |jvm: &ListedJvm| format!("{:>9}  {}  {}", jvm.pid, jvm.user, shortened(&jvm.main));
                let lines = [title].into_iter().chain(jvms.iter().map(row)).map(|line| printable(&line));
                Err(vec![lines.collect::<Vec<_>>().join("\n")].into())
            }
        }
    }
}

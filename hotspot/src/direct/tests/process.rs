//! A JVM inside the test's own process.

use std::path::Path;
use std::process::Command;

use heapsets_bindings::{Capability, Env, Vm};
use heapsets_java_tests::{Jdk, jdks};
use heapsets_os::libraries::file_name;
use jni::{InitArgsBuilder, JavaVM};

const JDK_TO_START: &str = "HEAPSETS_JDK_TO_START";
const DONE: &str = "every check has passed";

/// A process can have only one JVM. So for each JDK, the calling test is started again in a process of its own,
/// and `check` runs there.
pub fn in_each_jvm(check: impl FnOnce(&Jdk)) {
    if let Some(home) = std::env::var_os(JDK_TO_START) {
        check(jdks().iter().find(|jdk| jdk.home() == home).unwrap());
        return eprintln!("{DONE}");
    }
    for jdk in jdks() {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
        let output = child.env(JDK_TO_START, jdk.home()).env_remove("JAVA_TOOL_OPTIONS").output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && errors.contains(DONE), "JDK {}: {errors}", jdk.version);
    }
}

/// The calling thread stays attached.
pub fn start_jvm(jdk: &Jdk, flags: &[&str]) -> (JavaVM, Env) {
    let mut files = walkdir::WalkDir::new(jdk.home()).follow_links(true).into_iter().flatten();
    let library =
        files.find(|file| file.path().ends_with(Path::new("server").join(file_name("jvm")))).unwrap();
    let flags = ["-Xmx64m"].iter().chain(flags);
    let arguments = flags.fold(InitArgsBuilder::new(), |arguments, &flag| arguments.option(flag));
    let jvm = JavaVM::with_libjvm(arguments.build().unwrap(), || Ok(library.path())).unwrap();
    let open = |_: &mut jni::Env<'_>| {
        // SAFETY: the pointer is the JVM's own, and this thread stays attached.
        let vm = unsafe { Vm::from_raw(jvm.get_raw().cast()) };
        Ok::<_, jni::errors::Error>(Env::new(vm, &[Capability::TagObjects]).unwrap())
    };
    let env = jvm.attach_current_thread(open).unwrap();
    (jvm, env)
}

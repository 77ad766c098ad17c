//! `heapsets run`.

use std::ffi::OsStr;

use heapsets_java_tests::*;

use crate::workplace::*;

fn run(place: &Workplace, command: &[&OsStr]) -> Ran {
    place.command_with_tmpdir("run --sets items.xml").arg("--").args(command).output().unwrap().into()
}

#[test]
fn the_status_is_the_verdict() {
    let (place, classes) = (Workplace::new(), classes().join("app"));
    for jdk in jdks() {
        for (items, status, words) in [("2", 4, HOLDER), ("0", 0, "items: ")] {
            let java = jdk.tool("java");
            let command = [java.as_ref(), "-cp".as_ref(), classes.as_ref(), "Hoard".as_ref(), items.as_ref()];
            run(&place, &command).expect(status, words);
        }
    }
    // Under qemu, a new process cannot tell its parent why its program did not start.
    let words = if is_emulated() { "status 127" } else { "cannot run no-such-program" };
    run(&place, &["no-such-program".as_ref()]).expect(127, words);
    assert_eq!(place.left_behind(), [""; 0]);
}

#[test]
fn a_script_is_run_as_in_a_shell_and_keeps_its_status() {
    let place = Workplace::new();
    let (java, classes) = (newest_jdk().tool("java"), classes().join("app"));
    let line = format!("\"{}\" -cp \"{}\" Hoard 1", java.display(), classes.display());
    std::fs::write(place.path("serve.cmd"), format!("@{line}\r\n@exit /b 256\r\n")).unwrap();
    std::fs::write(place.path("serve.sh"), format!("{line}\nexit 255\n")).unwrap();
    // Windows has statuses of 32 bits, and this one must not be cut to zero.
    let command: &[&str] = if cfg!(windows) { &["serve"] } else { &["sh", "serve.sh"] };
    run(&place, &Vec::from_iter(command.iter().map(OsStr::new))).expect(255, HOLDER);
}

//! The frames of a busy JVM can be read in every pause. Each walk checks them against what the JVM reports.

use std::process::Command;

use heapsets_bindings::{Env, Flow};
use heapsets_java_tests::{Jdk, repository};
use jni::{JavaVM, jni_sig, jni_str};
use tempfile::TempDir;

use super::process::{in_each_jvm, start_jvm};
use crate::deoptimisation::Deoptimise;
use crate::direct::walker::{DirectWalker, Request};
use crate::frames::{FrameReader, OptimisedFrames};
use crate::heap_walk;

/// The test goes on until so many pauses have met the program in optimised frames.
const ROUNDS: usize = 8;

#[test]
fn frames_are_read_while_the_jvm_compiles_and_deoptimises() {
    in_each_jvm(|jdk| {
        let classes = compile(jdk);
        let class_path = format!("-Djava.class.path={}", classes.path().display());
        let has_virtual_threads = format!("-Dvirtual={}", jdk.version >= 21);
        let (jvm, env) =
            start_jvm(jdk, &[&class_path, &has_virtual_threads, "-XX:Tier4InvocationThreshold=1000"]);
        call(&jvm, jni_str!("start"));
        let is_ours = |name: &str| name.starts_with("Deoptimising.");
        for _ in 0..ROUNDS {
            walk(&env);
            while !optimised_frames(&env).references.iter().any(|reference| is_ours(&reference.method)) {
                walk(&env);
            }
            call(&jvm, jni_str!("deoptimise"));
        }
    });
}

fn compile(jdk: &Jdk) -> TempDir {
    let classes = TempDir::new().unwrap();
    let source = repository().join("java-tests/programs/app/Deoptimising.java");
    let mut javac = Command::new(jdk.tool("javac"));
    assert!(
        javac
            .args(["-J-XX:TieredStopAtLevel=1", "-d"])
            .arg(classes.path())
            .arg(source)
            .status()
            .unwrap()
            .success()
    );
    classes
}

fn call(jvm: &JavaVM, method: &jni::strings::JNIStr) {
    let call = |jni: &mut jni::Env<'_>| {
        jni.call_static_method(jni_str!("Deoptimising"), method, jni_sig!("()V"), &[]).map(drop)
    };
    jvm.attach_current_thread(call).unwrap();
}

fn walk(env: &Env) {
    let request = Request { paths: &[], pins: 0, running: None, deoptimise: Deoptimise::IfUnavoidable };
    let found = DirectWalker::of(env).unwrap().walk(env, request, &mut |_, _| true, &mut || {});
    let found = found.unwrap().unwrap();
    assert_eq!((found.frames_read, found.continuations_read), (true, true));
}

fn optimised_frames(env: &Env) -> OptimisedFrames {
    let (reader, mut found) = (FrameReader::of(env).unwrap(), None);
    heap_walk::follow_references(env, Deoptimise::IfUnavoidable, |visit| {
        if visit.addresses.unwrap().holder.is_none() {
            return Flow::Follow;
        }
        found = reader.optimised_frames(visit.reference.safepoint);
        Flow::Stop
    })
    .unwrap();
    found.expect("the frames are read")
}

//! The frames of a busy JVM can be read in every pause, and agree with what the JVM reports.

use std::collections::HashSet;
use std::process::Command;

use heapsets_bindings::{Env, Flow};
use heapsets_java_tests::{Jdk, repository};
use jni::{JavaVM, jni_sig, jni_str};
use tempfile::TempDir;

use super::process::{in_each_jvm, start_jvm};
use crate::deoptimisation::Deoptimise;
use crate::direct::walker::{DirectWalker, Request};
use crate::frames::{FrameReader, FrameReference};
use crate::heap_walk;
use crate::jvm::HotSpot;

/// A test goes on until so many pauses have met the program in optimised frames.
const ROUNDS: usize = 6;

/// The walker itself looks for each variable that the JVM reports among those that it has decoded. With a
/// wrong picture of the frames it leaves them unread, and still walks the heap.
#[test]
fn the_direct_walker_reads_frames_while_the_jvm_compiles_and_deoptimises() {
    in_each_jvm(|jdk| {
        let (jvm, env, _classes) = start(jdk, &["-XX:+UseG1GC"]);
        let walker = DirectWalker::of(&env).unwrap();
        for _ in 0..ROUNDS {
            while optimised_references(&env).0.is_empty() {
                assert!(reads_frames(&env, walker));
            }
            call(&jvm, jni_str!("deoptimise"));
            assert!(reads_frames(&env, walker));
        }
        for (damage, frames) in walker.frames.as_ref().unwrap().damaged_copies() {
            let mut misled = DirectWalker::new(HotSpot::of(&env).unwrap()).unwrap();
            misled.frames = Some(frames);
            // Some damage shows only in a pause that meets a compiled frame.
            assert!((0..200).any(|_| !reads_frames(&env, &misled)), "a wrong {damage} is not noticed");
        }
    });
}

#[test]
fn the_addresses_in_frames_are_those_of_callbacks_while_a_collector_moves_objects() {
    in_each_jvm(|jdk| {
        let flags: &[_] = match jdk.version {
            ..17 => &["-XX:+UseParallelGC"],
            21..23 => &["-XX:+UseZGC", "-XX:+ZGenerational", "-XX:ZCollectionInterval=0.05"],
            _ => &["-XX:+UseZGC", "-XX:ZCollectionInterval=0.05"],
        };
        let (_jvm, env, _classes) = start(jdk, flags);
        let pauses = std::iter::repeat_with(|| optimised_references(&env));
        let mut variables = 0;
        for (references, roots) in pauses.filter(|(references, _)| !references.is_empty()).take(ROUNDS) {
            assert!(references.iter().all(|reference| roots.contains(&reference.thread)));
            variables += references.iter().filter(|reference| roots.contains(&reference.object)).count();
        }
        assert_ne!(variables, 0);
    });
}

/// Starts the threads of the program `Deoptimising`, whose classes are in the folder.
fn start(jdk: &Jdk, flags: &[&str]) -> (JavaVM, Env, TempDir) {
    let classes = TempDir::new().unwrap();
    let source = repository().join("java-tests/programs/app/Deoptimising.java");
    let mut javac = Command::new(jdk.tool("javac"));
    javac.args(["-J-XX:TieredStopAtLevel=1", "-d"]).arg(classes.path()).arg(source);
    assert!(javac.status().unwrap().success());
    let class_path = format!("-Djava.class.path={}", classes.path().display());
    let has_virtual_threads = format!("-Dvirtual={}", jdk.version >= 21);
    let common = [class_path.as_str(), &has_virtual_threads, "-XX:Tier4InvocationThreshold=1000"];
    let (jvm, env) = start_jvm(jdk, &[&common, flags].concat());
    call(&jvm, jni_str!("start"));
    (jvm, env, classes)
}

fn call(jvm: &JavaVM, method: &jni::strings::JNIStr) {
    let call = |jni: &mut jni::Env<'_>| {
        jni.call_static_method(jni_str!("Deoptimising"), method, jni_sig!("()V"), &[]).map(drop)
    };
    jvm.attach_current_thread(call).unwrap();
}

fn reads_frames(env: &Env, walker: &DirectWalker) -> bool {
    let request = Request {
        paths: &[],
        wanted: Default::default(),
        named: Default::default(),
        running: None,
        deoptimise: Deoptimise::IfUnavoidable,
    };
    let found = walker.walk(env, request, &mut |_, _| true);
    let found = found.unwrap().unwrap();
    found.frames_read && found.continuations_read
}

/// The references from the program's optimised frames, and the addresses of all roots that the JVM has reported.
fn optimised_references(env: &Env) -> (Vec<FrameReference>, HashSet<usize>) {
    let (reader, mut found, mut roots) = (FrameReader::of(env).unwrap(), None, HashSet::new());
    heap_walk::follow_references(env, Deoptimise::IfUnavoidable, |visit| {
        let addresses = visit.addresses.unwrap();
        if addresses.holder.is_none() {
            roots.insert(addresses.object);
            return Flow::Follow;
        }
        found = reader.optimised_frames(visit.reference.safepoint);
        Flow::Stop
    })
    .unwrap();
    let mut references = found.expect("the frames are read").references;
    references.retain(|reference| reference.method.starts_with("Deoptimising."));
    (references, roots)
}

//! Dumps as people have them: of an `OutOfMemoryError`, compressed, joined, cut short, or too large.

use std::path::{Path, PathBuf};
use std::process::Command;

use heapsets_formats::report::{Code, Report, Verdict};
use heapsets_java_tests::*;

use crate::command::*;

/// The dump of a shop with 5,003 sessions has several segments.
fn start(jdk: &'static Jdk) -> Jvm {
    let mut jvm = jdk.launch("Shop").start();
    jvm.order("add 5000");
    jvm
}

fn write_beside(dump: &Path, name: &str, content: &[u8]) -> PathBuf {
    let file = dump.with_file_name(name);
    std::fs::write(&file, content).unwrap();
    file
}

fn gzip(file: &Path) -> Vec<u8> {
    Command::new("gzip").args(["--stdout", "--fast"]).arg(file).output().unwrap().stdout
}

fn sessions(dump: &Path, flags: &str) -> Report {
    evaluate(dump, &budget(5003, &objects("Shop$Session")), flags)
}

#[test]
fn the_dump_of_an_out_of_memory_error_leads_to_the_holder() {
    for jdk in jdks() {
        let flags =
            "-Xmx32m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=oom.hprof -XX:+DisplayVMOutputToStderr";
        let mut jvm = jdk.launch("Shop").flags(flags).start();
        jvm.order("exhaust");
        let files = || std::fs::read_dir(jvm.path("")).unwrap().count();
        let before = files();
        let (status, text, _) = run("analyze", &[&jvm.path("oom.hprof")], "");
        let top: Vec<_> =
            text.lines().skip_while(|line| !line.starts_with("What retains")).skip(2).take(4).collect();
        assert!(status == 0 && top.concat().contains("java.lang.Object[]"), "{text}");
        assert!(["static held", "Shop.fill"].iter().any(|holder| top.concat().contains(holder)), "{text}");
        assert_eq!(files(), before);
    }
}

#[test]
fn a_gzipped_dump_gives_the_same_report() {
    for jdk in jdks() {
        let mut jvm = start(jdk);
        let plain = jvm.heap_dump("heap.hprof", "");
        let mut compressed = vec![write_beside(&plain, "no extension", &gzip(&plain))];
        compressed.extend((jdk.version >= 15).then(|| jvm.heap_dump("heap.hprof.gz", "-gz=1")));
        let expected = sessions(&plain, "--values");
        assert_eq!((expected.only().verdict, expected.counts()), (Verdict::Pass, vec![5003]));
        for file in compressed {
            let report = sessions(&file, "--values");
            assert_eq!((&report.sets, &report.jvm), (&expected.sets, &expected.jvm));
        }
        jvm.finish();
    }
}

#[test]
fn a_dump_that_is_cut_short_says_so_at_the_top_and_passes_no_budget() {
    for jdk in jdks() {
        let mut jvm = start(jdk);
        let dump = jvm.heap_dump("heap.hprof", "");
        let (plain, compressed) = (std::fs::read(&dump).unwrap(), gzip(&dump));
        for cut in
            [&plain[..plain.len() - 10], &plain[..plain.len() * 3 / 4], &compressed[..compressed.len() - 100]]
        {
            let file = write_beside(&dump, "cut.hprof", cut);
            let report = sessions(&file, "");
            assert_eq!(verdict(&report), inconclusive(Code::PartialDump));
            assert!(report.only().tally.objects > 1000);
            let (status, text, _) = run("analyze", &[&file], "");
            assert!(status == 0 && text.lines().nth(2).unwrap().contains("this dump is partial"), "{text}");
        }
        let nearly_whole = write_beside(&dump, "cut.hprof", &plain[..plain.len() - 10]);
        assert_eq!(
            evaluate(&nearly_whole, &budget(5000, &objects("Shop$Session")), "").only().verdict,
            Verdict::Fail
        );
        jvm.finish();
    }
}

#[test]
fn of_joined_dumps_the_last_is_read_unless_a_flag_names_another() {
    let mut jvm = start(&jdks()[0]);
    let first = jvm.heap_dump("first.hprof", "");
    jvm.order("clear");
    let both = [&first, &jvm.heap_dump("second.hprof", "")].map(|file| std::fs::read(file).unwrap()).concat();
    let both = write_beside(&first, "both.hprof", &both);
    assert_eq!((sessions(&both, "").counts(), sessions(&both, "--dump 1").counts()), (vec![0], vec![5003]));
    assert!(run("analyze", &[&both], "").1.starts_with("heapsets report of dump 2 of 2 in "));
    assert!(run("analyze", &[&both], "--dump 3").2.ends_with("there is no dump 3 in it; it has 2\n"));
    jvm.finish();
}

#[test]
fn too_little_memory_is_refused_with_an_amount_that_is_enough() {
    let mut jvm = jdks()[0].launch("Heaps customers 1000000").start();
    let dump = jvm.heap_dump("heap.hprof", "");
    let (status, _, error) = run("analyze", &[&dump], "--max-memory 12M");
    assert!(status == 1 && error.contains("the dump is too large"), "{error}");
    let enough = error.rsplit_once("max-memory=").unwrap().1.split(' ').next().unwrap();
    assert!(
        run("analyze", &[&dump], &format!("--max-memory {enough}"))
            .1
            .contains("What retains the most memory")
    );
    jvm.finish();
}

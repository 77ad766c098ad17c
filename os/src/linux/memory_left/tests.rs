//! Control groups made of plain files.

use tempfile::TempDir;

use super::control_groups::{self, Group};

const VERSION_1: &str = "cgroup cgroup rw,cpu,memory";
const VERSION_2: &str = "cgroup2 cgroup2 rw,nsdelegate";
const NO_LIMIT: &str = "9223372036854771712\n";

fn tree(files: &[(&str, &str)]) -> TempDir {
    let top = TempDir::new().unwrap();
    for (name, content) in files {
        let path = top.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    top
}

/// Each mount is its root, its place within `top`, and its kind.
fn groups(top: &TempDir, membership: &str, mounts: &[(&str, &str, &str)]) -> Vec<Group> {
    let mut mountinfo = b"20 1 8:1 / /not-utf-8-\xff rw - ext4 /dev/sda1 rw,memory\n".to_vec();
    for (root, point, kind) in mounts {
        mountinfo.extend(
            format!("30 20 0:26 {root} {}/{point} rw shared:9 - {kind}\n", top.path().display()).bytes(),
        );
    }
    control_groups::find(membership.as_bytes(), &mountinfo)
}

fn left(membership: &str, mounts: &[(&str, &str, &str)], files: &[(&str, &str)]) -> Option<u64> {
    groups(&tree(files), membership, mounts).iter().filter_map(Group::left).min()
}

#[test]
fn the_tightest_limit_above_the_process_counts() {
    let with_high = |high| {
        let files = [
            ("m/a/b/memory.max", "max\n"),
            ("m/a/b/memory.high", high),
            ("m/a/b/memory.current", "5\n"),
            ("m/a/memory.max", "1000\n"),
            ("m/a/memory.current", "900\n"),
            ("memory.max", "1"),
            ("memory.current", "1"),
        ];
        left("0::/a/b\n", &[("/", "m", VERSION_2)], &files)
    };
    assert_eq!(["max\n", "50\n", "4\n"].map(with_high), [Some(100), Some(45), Some(0)]);
}

#[test]
fn file_cache_is_free_but_shared_and_locked_memory_are_not() {
    let statistics = "anon 400\nfile 1590\nshmem 100\nunevictable 50\ninactive_file 40\nactive_file 1400\n";
    let files = [("m/memory.max", "2000"), ("m/memory.current", "1990"), ("m/memory.stat", statistics)];
    assert_eq!(left("0::/\n", &[("/", "m", VERSION_2)], &files), Some(1450));

    let statistics = "active_file 1\ntotal_cache 1590\ntotal_inactive_file 40\ntotal_active_file 1400\n";
    let files = [
        ("m/memory.limit_in_bytes", "2000"),
        ("m/memory.usage_in_bytes", "1990"),
        ("m/memory.stat", statistics),
    ];
    assert_eq!(left("2:cpu,memory:/\n", &[("/", "m", VERSION_1)], &files), Some(1450));
}

#[test]
fn version_1_tells_of_a_parents_limit_and_of_one_that_includes_swap() {
    let container = |inherited: &str, with_swap| {
        let statistics = format!("hierarchical_memory_limit {inherited}");
        let files = [
            ("m/memory.limit_in_bytes", NO_LIMIT),
            ("m/memory.usage_in_bytes", "900"),
            ("m/memory.memsw.limit_in_bytes", with_swap),
            ("m/memory.memsw.usage_in_bytes", "1170"),
            ("m/memory.stat", &statistics),
        ];
        left("3:pids:/x\n2:cpu,memory:/pod/1\n", &[("/pod/1", "m", VERSION_1)], &files)
    };
    let found = [container("1000", NO_LIMIT), container("1000", "1200"), container(NO_LIMIT, NO_LIMIT)];
    assert_eq!(found, [Some(100), Some(30), None]);
}

#[test]
fn a_parent_that_does_not_account_for_its_children_does_not_bind_them() {
    let with_hierarchy = |flag| {
        let files = [
            ("m/a/memory.usage_in_bytes", "1"),
            ("m/memory.limit_in_bytes", "1000"),
            ("m/memory.usage_in_bytes", "900"),
            ("m/memory.use_hierarchy", flag),
        ];
        left("2:memory:/a\n", &[("/", "m", VERSION_1)], &files)
    };
    assert_eq!(["1", "0"].map(with_hierarchy), [Some(100), None]);
}

#[test]
fn a_group_is_found_from_the_root_of_its_mount() {
    let files = [
        ("my groups/memory.current", "0"),
        ("my groups/memory.max", "500"),
        ("my groups/app:1/memory.current", "0"),
        ("my groups/app:1/memory.max", "70"),
    ];
    let mounts = [(r"/a\134x2db.scope", r"my\040groups", VERSION_2)];
    assert_eq!(left("0::/a\\x2db.scope/app:1\n", &mounts, &files), Some(70));
    for elsewhere in ["0::/a\\x2db.scope2/app:1\n", "0::/../app:1\n"] {
        assert_eq!(left(elsewhere, &mounts, &files), Some(500), "only the top of the mount is left to go by");
    }
}

#[test]
fn of_several_mounts_the_one_that_shows_most_is_used() {
    let files = [
        ("other/memory.current", "0"),
        ("other/memory.max", "1"),
        ("own/memory.current", "0"),
        ("all/a/memory.current", "0"),
        ("all/a/memory.max", "70"),
        ("all/a/b/memory.current", "0"),
    ];
    let mounts = [("/c", "other", VERSION_2), ("/", "all", VERSION_2), ("/a/b", "own", VERSION_2)];
    assert_eq!(left("0::/a/b\n", &mounts, &files), Some(70));
}

#[test]
fn a_group_is_searched_for_in_a_mount_from_outside_the_namespace() {
    let processes = format!("0\n{}\n", std::process::id());
    let files = [
        ("m/pods/1/app/cgroup.procs", "0\n"),
        ("m/pods/1/app/memory.current", "0"),
        ("m/pods/1/app/memory.max", "1"),
        ("m/pods/2/app/cgroup.procs", &processes),
        ("m/pods/2/memory.current", "0"),
        ("m/pods/2/memory.max", "70"),
    ];
    assert_eq!(left("0::/app\n", &[("/../..", "m", VERSION_2)], &files), Some(70));
}

#[test]
fn a_group_that_was_found_once_gives_the_figures_of_the_moment() {
    let top = tree(&[("m/memory.max", "max"), ("m/memory.current", "900")]);
    let groups = groups(&top, "0::/\n", &[("/", "m", VERSION_2)]);
    assert_eq!(groups[0].left(), None);
    std::fs::write(top.path().join("m/memory.max"), "1000").unwrap();
    std::fs::write(top.path().join("m/memory.current"), "990").unwrap();
    assert_eq!(groups[0].left(), Some(10));
}

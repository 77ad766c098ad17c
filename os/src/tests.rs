//! What must hold on every system.

use std::ffi::c_void;
use std::fs::File;
use std::io::Write;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use crate::guarded_reads::GuardedReader;
use crate::{files, libraries, memory_left, process, text};

#[test]
fn a_guarded_read_gives_the_bytes_or_an_error() {
    let (reader, mut bytes) = (GuardedReader::open().unwrap(), [0; 4]);
    reader.read("heap".as_ptr().expose_provenance(), &mut bytes).unwrap();
    assert_eq!(&bytes, b"heap");
    assert!(reader.read(8, &mut bytes).is_err() && reader.read(usize::MAX / 2, &mut bytes).is_err());
}

#[test]
fn the_memory_that_is_left_is_a_real_amount() {
    assert!((1 << 20..1 << 46).contains(&memory_left::bytes()), "{}", memory_left::bytes());
}

#[test]
fn writable_data_has_the_variables_and_not_the_code() {
    static ZERO: AtomicU32 = AtomicU32::new(0);
    static ONE: AtomicU32 = AtomicU32::new(1);
    let code = libraries::file_name as *const c_void;
    let is_writable = |address| libraries::writable_data(code).iter().any(|range| range.contains(&address));
    assert_eq!(
        [ZERO.as_ptr().addr(), ONE.as_ptr().addr(), code.addr()].map(is_writable),
        [true, true, false]
    );
}

#[test]
fn a_locked_file_can_be_read_and_cut_back_but_not_locked_again() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.log");
    let mut file = files::open_for_appending(&path, false).unwrap();
    assert!(files::try_lock(&file));
    file.write_all(b"one\ntw").unwrap();
    files::cut_back(&file, 4).unwrap();
    file.write_all(b"three\n").unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "one\nthree\n");
    let other = File::open(&path).unwrap();
    assert!(!files::try_lock(&other));
    drop(file);
    files::wait_until_unlocked(&other);
}

#[test]
fn threads_have_their_own_ids_and_the_process_an_age() {
    assert_ne!(process::thread_id(), std::thread::spawn(process::thread_id).join().unwrap());
    assert!(process::age().unwrap() < Duration::from_secs(3600));
}

#[test]
fn text_comes_back_as_it_was_or_is_refused() {
    for original in ["", r"C:\Users\Jose", "José", "Ōta 😀"] {
        let encoded = text::encode(original);
        assert!(encoded.is_some() || !original.is_ascii());
        assert!(encoded.is_none_or(|bytes| text::decode(&bytes).unwrap() == original));
    }
}

/// The Java API removes its copy of the library, and a second copy has to find that one.
#[cfg(unix)]
#[test]
#[ignore = "scripts/test --platforms runs it, with the agent in HEAPSETS_LIBRARY"]
fn the_agent_loads_and_is_found_when_its_file_is_gone() {
    let (folder, marker) = (tempfile::tempdir().unwrap(), c"Java_dev_heapsets_Native_call");
    let entry_points = ["first", "second", "first"].map(|name| {
        let path = folder.path().join(libraries::file_name(name));
        std::fs::copy(std::env::var_os("HEAPSETS_LIBRARY").unwrap(), &path).unwrap();
        let file = std::ffi::CString::new(path.to_str().unwrap()).unwrap();
        // SAFETY: both names end in a zero, and loading the agent runs none of its code.
        let entry_point = unsafe {
            let library = libc::dlopen(file.as_ptr(), libc::RTLD_NOW);
            assert!(!library.is_null(), "{:?}", std::ffi::CStr::from_ptr(libc::dlerror()));
            libc::dlsym(library, c"Agent_OnAttach".as_ptr())
        };
        std::fs::remove_file(path).unwrap();
        std::ptr::NonNull::new(entry_point).unwrap()
    });
    for entry_point in entry_points {
        let library = libraries::Library::containing(entry_point.as_ptr()).unwrap();
        assert_eq!(library.symbol(c"Agent_OnAttach"), Some(entry_point));
    }
    let first = libraries::Library::all().find(|library| library.symbol(marker).is_some()).unwrap();
    assert_eq!(first.symbol(c"Agent_OnAttach"), Some(entry_points[0]));
    assert_eq!(libraries::named("second").unwrap().symbol(c"Agent_OnAttach"), Some(entry_points[1]));
}

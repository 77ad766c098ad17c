//! A handle of the dynamic loader.

use std::ffi::{CStr, CString, c_void};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

/// A library that is loaded, whether or not its symbols are visible to the whole process.
#[derive(Debug)]
pub struct Library(NonNull<c_void>);

impl Library {
    /// The library that has this function or variable.
    pub fn containing(address: *const c_void) -> Option<Self> {
        let record = locate(address)?;
        // With musl, two libraries can come from one path, if its file was replaced in between.
        #[cfg(target_env = "musl")]
        let handle = find_entry(|base, _| base == record.dli_fbase.addr());
        #[cfg(not(target_env = "musl"))]
        // SAFETY: the loader's record of a library has a file name that ends in a zero.
        let handle = open(unsafe { CStr::from_ptr(record.dli_fname) });
        NonNull::new(handle).map(Self)
    }

    /// The address of an exported function or variable. It is valid until the library is unloaded.
    pub fn symbol(&self, name: &CStr) -> Option<NonNull<c_void>> {
        // SAFETY: the handle is open, and the name ends in a zero.
        NonNull::new(unsafe { libc::dlsym(self.0.as_ptr(), name.as_ptr()) })
    }

    /// In the order of their loading.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        loaded_files().into_iter().filter_map(|file| Self::open(&file))
    }

    pub(crate) fn with_file_name(name: &str) -> Option<Self> {
        let has_name =
            |file: &CStr| file.to_bytes().rsplit(|&byte| byte == b'/').next() == Some(name.as_bytes());
        Self::open(loaded_files().iter().find(|file| has_name(file))?)
    }

    fn open(file: &CStr) -> Option<Self> {
        NonNull::new(open(file)).map(Self)
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is not used again.
        unsafe { libc::dlclose(self.0.as_ptr()) };
    }
}

/// The loader's record of the library that has this function or variable.
pub fn locate(address: *const c_void) -> Option<libc::Dl_info> {
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: dladdr only compares the address, and fills the record.
    unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }
}

/// A handle for the library that was loaded from `file`, or null. The file need not exist any more.
#[cfg(not(target_env = "musl"))]
fn open(file: &CStr) -> *mut c_void {
    // SAFETY: the name ends in a zero, and RTLD_NOLOAD loads nothing new. Without RTLD_LOCAL, macOS would make the
    // library's symbols visible to the whole process.
    unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_LAZY | libc::RTLD_LOCAL | libc::RTLD_NOLOAD) }
}

#[cfg(target_env = "musl")]
fn open(file: &CStr) -> *mut c_void {
    find_entry(|_, loaded_from| loaded_from == file)
}

/// The handle of the first library with a wanted start address or file, or null.
///
/// musl's `dlopen` finds a library only while its file exists, and the Java API removes that. But its handles are the
/// entries in the loader's list, and it never unloads a library.
#[cfg(target_env = "musl")]
fn find_entry(is_wanted: impl Fn(usize, &CStr) -> bool) -> *mut c_void {
    /// The start of `struct link_map`.
    #[repr(C)]
    struct Entry {
        base: usize,
        file: *const std::ffi::c_char,
        _dynamic_section: usize,
        next: *mut Entry,
    }
    // SAFETY: the handle of the program is the first entry, and each entry has a name that ends in a zero.
    unsafe {
        let mut entry = libc::dlopen(std::ptr::null(), libc::RTLD_LAZY).cast::<Entry>();
        while !entry.is_null() && !is_wanted((*entry).base, CStr::from_ptr((*entry).file)) {
            entry = (*entry).next;
        }
        entry.cast()
    }
}

/// The files of all libraries, in the order of their loading.
#[cfg(target_os = "linux")]
fn loaded_files() -> Vec<CString> {
    unsafe extern "C" fn note(info: *mut libc::dl_phdr_info, _: usize, names: *mut c_void) -> libc::c_int {
        // SAFETY: the loader passes a valid record, whose name is null or ends in a zero, and the list below.
        unsafe {
            if (*info).dlpi_name.as_ref().is_some_and(|&first| first != 0) {
                (*names.cast::<Vec<CString>>()).push(CStr::from_ptr((*info).dlpi_name).to_owned());
            }
        }
        0
    }
    let mut names = Vec::<CString>::new();
    // SAFETY: the list outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(note), (&raw mut names).cast()) };
    names
}

/// The files of all libraries, in the order of their loading.
#[cfg(target_os = "macos")]
fn loaded_files() -> Vec<CString> {
    use mach2::dyld::{_dyld_get_image_name, _dyld_image_count};
    // SAFETY: a name is null if the list has become shorter, and otherwise ends in a zero.
    unsafe {
        let names = (0.._dyld_image_count()).map(|index| _dyld_get_image_name(index));
        names.filter(|name| !name.is_null()).map(|name| CStr::from_ptr(name).to_owned()).collect()
    }
}

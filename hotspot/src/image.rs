//! The JDK's runtime image, `lib/modules`, read through the JDK's own library so that compressed ones work.

use std::ffi::{CStr, CString, c_char, c_void};
use std::fs::File;
use std::io::Read;
use std::mem::transmute;
use std::path::Path;
use std::ptr::NonNull;

use heapsets_bindings::Env;
use heapsets_os::{libraries, text};

/// An image starts with these two numbers: its magic number, and version 1.0 of its format. The functions have had
/// the signatures below for as long as the format has had that version. JDK-8377070 changes both.
const HEADER: [u32; 2] = [0xCAFE_DADA, 0x0001_0000];
const CLASS_FILE_MAGIC: [u8; 4] = [0xCA, 0xFE, 0xBA, 0xBE];

type Open = unsafe extern "C" fn(*const c_char, *mut i32) -> *mut c_void;
type Find = unsafe extern "C" fn(*mut c_void, *const c_char, *const c_char, *const c_char, *mut i64) -> i64;
type Get = unsafe extern "C" fn(*mut c_void, i64, *mut u8, i64) -> i64;
type Iterate = unsafe extern "C" fn(*mut c_void, Visit, *mut c_void);
/// It gets the image, a file's module, version, folder, name and extension, and the caller's pointer.
type Visit = unsafe extern "C" fn(*mut c_void, Text, Text, Text, Text, Text, *mut c_void) -> bool;
type Text = *const c_char;

/// The image that the JVM has open. Using it never enters the JVM.
#[derive(Debug)]
pub struct RuntimeImage {
    image: *mut c_void,
    find: Find,
    get: Get,
    iterate: Option<Iterate>,
}

// SAFETY: the JVM itself reads the image from many threads at once, and it is never closed.
unsafe impl Send for RuntimeImage {}
// SAFETY: as above.
unsafe impl Sync for RuntimeImage {}

impl RuntimeImage {
    /// Returns `None` if this JDK has none, or one of another format, or one that does not give the file of `Object`.
    pub fn of(env: &Env) -> Option<Self> {
        let is_class_file = |file: Vec<u8>| file.starts_with(&CLASS_FILE_MAGIC);
        let image = Self::open(&Path::new(&env.property(c"java.home")?).join("lib").join("modules"))?;
        image.read("java.base", "java/lang/Object.class").is_some_and(is_class_file).then_some(image)
    }

    fn open(path: &Path) -> Option<Self> {
        let mut header = [[0; 4]; 2];
        File::open(path).ok()?.read_exact(header.as_flattened_mut()).ok()?;
        let path = CString::new(text::encode(path.to_str()?)?).ok();
        let path = path.filter(|_| header.map(u32::from_ne_bytes) == HEADER)?;
        let library = libraries::named("jimage")?;
        let symbol = |name: &CStr| library.symbol(name).map(NonNull::as_ptr);
        // SAFETY: the JVM never unloads that library, with this format the functions have these signatures,
        // and the path ends in a zero.
        unsafe {
            let open = transmute::<*mut c_void, Option<Open>>(symbol(c"JIMAGE_Open")?)?;
            let find = transmute::<*mut c_void, Option<Find>>(symbol(c"JIMAGE_FindResource")?)?;
            let get = transmute::<*mut c_void, Option<Get>>(symbol(c"JIMAGE_GetResource")?)?;
            let iterate = symbol(c"JIMAGE_ResourceIterator").map(|it| transmute::<*mut c_void, Iterate>(it));
            let image = open(path.as_ptr(), &mut 0);
            (!image.is_null()).then_some(Self { image, find, get, iterate })
        }
    }

    /// Whether a module has a file, such as `java/lang/Object.class`.
    pub fn contains(&self, module: &str, file: &str) -> bool {
        self.locate(module, file).is_some()
    }

    /// The content of a module's file.
    pub fn read(&self, module: &str, file: &str) -> Option<Vec<u8>> {
        let (location, size) = self.locate(module, file)?;
        let mut bytes = vec![0; size.try_into().ok()?];
        // SAFETY: the location is this image's, and the buffer has the size that it gave.
        (unsafe { (self.get)(self.image, location, bytes.as_mut_ptr(), size) } == size).then_some(bytes)
    }

    /// The names of all class files, such as `java/lang/Object.class`.
    pub fn class_files(&self) -> Vec<String> {
        unsafe extern "C" fn visit(
            _image: *mut c_void,
            _module: Text,
            _version: Text,
            folder: Text,
            name: Text,
            extension: Text,
            files: *mut c_void,
        ) -> bool {
            // SAFETY: the library passes strings that end in a zero, and the list below.
            unsafe {
                if CStr::from_ptr(extension) == c"class" {
                    let [folder, name] = [folder, name].map(|text| CStr::from_ptr(text).to_string_lossy());
                    (*files.cast::<Vec<String>>()).push(format!("{folder}/{name}.class"));
                }
            }
            true
        }
        let mut files = Vec::<String>::new();
        if let Some(iterate) = self.iterate {
            // SAFETY: the image is open, and the list outlives the call.
            unsafe { iterate(self.image, visit, (&raw mut files).cast()) };
        }
        files
    }

    fn locate(&self, module: &str, file: &str) -> Option<(i64, i64)> {
        let (module, file, mut size) = (CString::new(module).ok()?, CString::new(file).ok()?, 0);
        // SAFETY: the image is open, the strings end in a zero, and the call writes one size.
        let location =
            unsafe { (self.find)(self.image, module.as_ptr(), c"9.0".as_ptr(), file.as_ptr(), &mut size) };
        (location != 0).then_some((location, size))
    }
}

//! Calls a function in another process, on a new thread there.
//!
//! A thread's function has one argument, so a few instructions are copied into the process that unpack five. They come
//! with all that they need, in one block of memory:
//!
//! ```text
//! │ GetProcAddress │ library │ 6 pointers to the texts │ function's name │ 5 arguments │ instructions │
//! ```

use std::ffi::{CStr, c_void};
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::WAIT_OBJECT_0;
use windows_sys::Win32::System::Diagnostics::Debug::WriteProcessMemory;
use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_EXECUTE_READ, PAGE_READWRITE, VirtualAllocEx, VirtualFreeEx,
    VirtualProtectEx,
};
use windows_sys::Win32::System::SystemInformation::IMAGE_FILE_MACHINE_AMD64;
use windows_sys::Win32::System::Threading::{
    CreateRemoteThread, GetExitCodeThread, PROCESS_CREATE_THREAD, PROCESS_QUERY_INFORMATION,
    PROCESS_VM_OPERATION, PROCESS_VM_READ, PROCESS_VM_WRITE, WaitForSingleObject,
};

use super::guarded_reads::read_from;
use super::loader::Library;
use super::other_processes::Process;
use super::results::{owned, succeeded};

/// The result of a call if the library does not export the function.
pub const NO_SUCH_FUNCTION: u32 = u32::MAX;
/// The two addresses and the six pointers.
const HEADER_BYTES: usize = size_of::<[usize; 8]>();
/// The instructions are padded to this length.
const CODE_BYTES: usize = 64;
/// The place in a library that has the offset of its header, in which the processor comes after a signature.
const HEADER_OFFSET: usize = 0x3c;

/// The thread's function. It gets the address of the block.
#[unsafe(naked)]
unsafe extern "win64" fn unpack_and_call(_block: *mut c_void) -> u32 {
    std::arch::naked_asm!(
        "2:",
        "push rbx",
        "sub rsp, 48",
        "mov rbx, rcx",
        // Look the function up.
        "mov rcx, [rbx + 8]",
        "mov rdx, [rbx + 16]",
        "call qword ptr [rbx]",
        "sub rax, 1",
        "jc 3f",
        "inc rax",
        // The first four arguments go in registers, and the fifth on the stack.
        "push qword ptr [rbx + 56]",
        "pop qword ptr [rsp + 32]",
        "mov rcx, [rbx + 24]",
        "mov rdx, [rbx + 32]",
        "mov r8, [rbx + 40]",
        "mov r9, [rbx + 48]",
        "call rax",
        "3:",
        "add rsp, 48",
        "pop rbx",
        "ret",
        ".org 2b + {bytes}",
        bytes = const CODE_BYTES,
    )
}

/// A call that has been started. If it is dropped before it has returned, its block stays in the process.
#[derive(Debug)]
pub struct RemoteCall {
    process: OwnedHandle,
    block: *mut c_void,
    thread: Option<OwnedHandle>,
}

impl RemoteCall {
    /// Starts a function that takes five C strings and returns an `int`. `library` is the name of its file.
    pub fn start(
        process: &Process,
        library: &str,
        function: &CStr,
        arguments: [&[u8]; 5],
    ) -> io::Result<Self> {
        let mut modules = process.modules()?.into_iter();
        let library =
            modules.find(|(_, path)| path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(library)));
        let (library, _) = library.ok_or(io::ErrorKind::NotFound)?;
        let memory = PROCESS_VM_OPERATION | PROCESS_VM_READ | PROCESS_VM_WRITE;
        let process = process.with_rights(PROCESS_CREATE_THREAD | PROCESS_QUERY_INFORMATION | memory)?;
        if processor_of(&process, library)? != IMAGE_FILE_MACHINE_AMD64 {
            return Err(io::Error::other("it is not a program for x86-64"));
        }
        let texts: Vec<&[u8]> = [function.to_bytes()].into_iter().chain(arguments).collect();
        let code_offset = HEADER_BYTES + texts.iter().map(|text| text.len() + 1).sum::<usize>();
        let (code_offset, handle) = (code_offset.next_multiple_of(16), process.as_raw_handle());
        let size = code_offset + CODE_BYTES;
        // SAFETY: new memory in another process touches nothing.
        let block = unsafe { VirtualAllocEx(handle, null(), size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE) };
        succeeded((!block.is_null()).into())?;
        let mut call = Self { process, block, thread: None };
        let content = content(block.addr(), library, &texts, code_offset)?;
        // SAFETY: the block has that size. Its instructions start at that offset, and use no address outside it.
        call.thread = Some(unsafe {
            succeeded(WriteProcessMemory(handle, block, content.as_ptr().cast(), size, null_mut()))?;
            succeeded(VirtualProtectEx(handle, block, size, PAGE_EXECUTE_READ, &mut 0))?;
            type Start = unsafe extern "system" fn(*mut c_void) -> u32;
            let start = std::mem::transmute::<*mut c_void, Start>(block.wrapping_byte_add(code_offset));
            owned(CreateRemoteThread(handle, null(), 0, Some(start), block, 0, null_mut()))?
        });
        Ok(call)
    }

    /// What the function has returned, or `None` if it does not return in time.
    pub fn result_within(&self, patience: Duration) -> Option<u32> {
        let (thread, mut result) = (self.thread.as_ref()?.as_raw_handle(), 0);
        // SAFETY: the handle is open, and the second call writes one number.
        let has_returned = unsafe {
            WaitForSingleObject(thread, patience.as_millis() as u32) == WAIT_OBJECT_0
                && GetExitCodeThread(thread, &mut result) != 0
        };
        has_returned.then_some(result)
    }
}

impl Drop for RemoteCall {
    fn drop(&mut self) {
        if self.thread.is_none() || self.result_within(Duration::ZERO).is_some() {
            // SAFETY: the block is ours, and no thread uses it.
            unsafe { VirtualFreeEx(self.process.as_raw_handle(), self.block, 0, MEM_RELEASE) };
        }
    }
}

fn processor_of(process: &OwnedHandle, library: usize) -> io::Result<u16> {
    let (mut header, mut processor) = ([0; 4], [0; 2]);
    read_from(process.as_raw_handle(), library + HEADER_OFFSET, &mut header)?;
    read_from(process.as_raw_handle(), library + u32::from_le_bytes(header) as usize + 4, &mut processor)?;
    Ok(u16::from_le_bytes(processor))
}

/// The content of a block that will lie at `address`.
fn content(address: usize, library: usize, texts: &[&[u8]], code_offset: usize) -> io::Result<Vec<u8>> {
    // Windows puts this library at the same address in every process for the same processor.
    let look_up = Library::with_file_name("kernel32.dll").and_then(|it| it.symbol(c"GetProcAddress"));
    let mut words = vec![look_up.ok_or(io::ErrorKind::NotFound)?.addr().get(), library];
    let mut content = vec![0; HEADER_BYTES];
    for text in texts {
        words.push(address + content.len());
        content.extend(text.iter().chain([&0]));
    }
    content.splice(..HEADER_BYTES, words.into_iter().flat_map(usize::to_le_bytes));
    content.resize(code_offset, 0);
    // SAFETY: the function has that length, and code can be read.
    content.extend(unsafe { std::slice::from_raw_parts(unpack_and_call as *const u8, CODE_BYTES) });
    Ok(content)
}

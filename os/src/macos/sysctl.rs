//! Asks the kernel for a value.

use std::ffi::{CStr, c_int};
use std::io;
use std::ptr::null_mut;

/// The value with this path of numbers. It is cut off after `capacity` bytes.
pub fn bytes<const N: usize>(mut path: [c_int; N], capacity: usize) -> io::Result<Vec<u8>> {
    let (mut value, mut length) = (vec![0_u8; capacity], capacity);
    // SAFETY: the call reads the path, and writes at most `length` bytes.
    match unsafe {
        libc::sysctl(path.as_mut_ptr(), N as u32, value.as_mut_ptr().cast(), &mut length, null_mut(), 0)
    } {
        0 => Ok(value[..length].to_vec()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// A value of 32 or 64 bits. Both processors have the low bits first.
pub fn number(name: &CStr) -> Option<u64> {
    let (mut value, mut length) = (0_u64, size_of::<u64>());
    // SAFETY: the name ends in a zero, and the call writes at most `length` bytes.
    let result =
        unsafe { libc::sysctlbyname(name.as_ptr(), (&raw mut value).cast(), &mut length, null_mut(), 0) };
    (result == 0).then_some(value)
}

//! Unix sockets.

use std::ffi::c_int;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

/// Whether the other end has read all that was written to the socket, or has closed it.
pub fn peer_has_read_all(socket: &UnixStream) -> io::Result<bool> {
    let mut unread: c_int = 0;
    // SAFETY: the descriptor is open, and this request writes one int. For a socket it is also called SIOCOUTQ.
    match unsafe { libc::ioctl(socket.as_raw_fd(), libc::TIOCOUTQ, &raw mut unread) } {
        0 => Ok(unread == 0),
        _ => Err(io::Error::last_os_error()),
    }
}

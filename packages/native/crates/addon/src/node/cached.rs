//! Reads parts of a file that the operating system holds in memory.
//!
//! A job that reads its own pages decodes them while they are in the processor's cache, and frees them with no
//! collection. It never waits for a disk, which would idle a core; the caller then reads in its own way.

use crate::requests::{ByteRange, size};
use varve_kernels::{Buffer, Result};

/// Keeps the last file open for the next read.
#[derive(Default)]
pub struct Reader(Option<(String, system::File)>);

impl Reader {
    /// The ranges end to end, or `None` if for any reason they cannot be had at once.
    pub fn read(&mut self, path: &str, ranges: &[ByteRange]) -> Result<Option<Buffer>> {
        if self.0.as_ref().is_none_or(|(open, _)| open != path) {
            self.0 = system::open(path).map(|file| (path.to_owned(), file));
        }
        let Some((_, file)) = &self.0 else { return Ok(None) };
        let total = ranges.iter().try_fold(0usize, |total, range| Ok(total.saturating_add(size(range.length)?)))?;
        let mut bytes = Buffer::with_capacity(total);
        for range in ranges {
            if !system::fill(file, size(range.offset)?, bytes.grow(size(range.length)?)) {
                return Ok(None);
            }
        }
        Ok(Some(bytes))
    }
}

#[cfg(target_os = "linux")]
mod system {
    pub use std::fs::File;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;

    pub fn open(path: &str) -> Option<File> {
        // Without O_NONBLOCK, opening a named pipe would hang the thread.
        File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path).ok()
    }

    pub fn fill(file: &File, offset: usize, out: &mut [u8]) -> bool {
        let Ok(offset) = libc::c_long::try_from(offset) else { return false };
        let target = libc::iovec { iov_base: out.as_mut_ptr().cast(), iov_len: out.len() };
        let (descriptor, flags) = (libc::c_long::from(file.as_raw_fd()), libc::c_long::from(libc::RWF_NOWAIT));
        // SAFETY: the descriptor is open, and the kernel writes only within `out`. Not every C library wraps this call.
        let count = unsafe { libc::syscall(libc::SYS_preadv2, descriptor, &target, 1usize, offset, 0usize, flags) };
        usize::try_from(count) == Ok(out.len())
    }
}

/// No other system can be asked for a read that does not wait.
#[cfg(not(target_os = "linux"))]
mod system {
    pub enum File {}

    pub fn open(_path: &str) -> Option<File> {
        None
    }

    pub fn fill(file: &File, _offset: usize, _out: &mut [u8]) -> bool {
        match *file {}
    }
}

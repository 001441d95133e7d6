//! Large zeroed regions from the operating system.

pub const HUGE_PAGE: usize = 2 << 20;

/// Owns `len` readable and writable bytes at `start`.
pub struct Region {
    pub start: usize,
    pub len: usize,
    allocation: usize,
}

#[cfg(target_os = "linux")]
impl Region {
    pub fn new(len: usize) -> Option<Self> {
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: a new anonymous mapping aliases nothing.
        let mapping = unsafe { libc::mmap(std::ptr::null_mut(), len + HUGE_PAGE, access, flags, -1, 0) };
        if mapping == libc::MAP_FAILED {
            return None;
        }
        let start = (mapping as usize).next_multiple_of(HUGE_PAGE);
        // SAFETY: the range lies in the mapping, and this advice does not change its contents.
        unsafe { libc::madvise(start as *mut _, len, libc::MADV_HUGEPAGE) };
        Some(Self { start, len, allocation: mapping as usize })
    }

    /// Gives a huge page's memory back, leaving it mapped and zeroed.
    ///
    /// # Safety
    /// The page must lie in the region, and nothing may be using it.
    pub unsafe fn discard(&self, page: usize) {
        // SAFETY: the caller promises that the page is ours and unused.
        unsafe { libc::madvise((self.start + page * HUGE_PAGE) as *mut _, HUGE_PAGE, libc::MADV_DONTNEED) };
    }
}

#[cfg(target_os = "linux")]
impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made, and the arena drops a region only when it is unused.
        unsafe { libc::munmap(self.allocation as *mut _, self.len + HUGE_PAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
impl Region {
    pub fn new(len: usize) -> Option<Self> {
        let layout = std::alloc::Layout::from_size_align(len, 8).ok()?;
        // SAFETY: regions are never empty.
        let start = unsafe { std::alloc::alloc_zeroed(layout) } as usize;
        (start != 0).then(|| Self { start, len, allocation: start })
    }

    /// Does nothing: on this platform memory goes back only by whole regions.
    ///
    /// # Safety
    /// As on Linux.
    pub unsafe fn discard(&self, _page: usize) {}
}

#[cfg(not(target_os = "linux"))]
impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: `new` allocated with this layout, and the arena drops a region only when it is unused.
        unsafe {
            let layout = std::alloc::Layout::from_size_align_unchecked(self.len, 8);
            std::alloc::dealloc(self.allocation as *mut u8, layout);
        }
    }
}

// WebAssembly turns the pool off with a threshold that no size reaches.
#![cfg_attr(target_family = "wasm", allow(clippy::absurd_extreme_comparisons, clippy::unnecessary_min_or_max))]

use super::arena::{self, UNIT};
use crate::error::{Error, ErrorCode};
use bytemuck::Pod;
use std::alloc::{Layout, alloc, alloc_zeroed, dealloc};
use std::hint::black_box;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// A sanitizer sees overruns only in blocks of the system allocator, so fuzzing leaves the pool out.
/// So does WebAssembly, whose one memory is already a pool.
const POOLED_FROM: usize = if cfg!(any(fuzzing, target_family = "wasm")) { usize::MAX } else { 32 << 10 };

/// A growable array on an 8-byte boundary. Large ones come from the pool.
///
/// Its whole capacity is always initialised, though perhaps stale, so it grows without being cleared.
/// When memory runs out it unwinds with an error that `catch_panic` returns.
pub struct Buffer<T: Pod = u8> {
    start: NonNull<u64>,
    len: usize,
    capacity_bytes: usize,
    element: PhantomData<T>,
}

// SAFETY: a buffer alone owns its memory, which holds plain data.
unsafe impl<T: Pod> Send for Buffer<T> {}

#[cold]
fn out_of_memory() -> ! {
    if cfg!(target_family = "wasm") {
        std::process::abort();
    }
    let error = Error::new(ErrorCode::LimitExceeded, "The addon ran out of memory. Work on fewer rows at a time.");
    std::panic::resume_unwind(Box::new(error))
}

impl<T: Pod> Buffer<T> {
    pub const fn new() -> Self {
        const { assert!(align_of::<T>() <= 8 && size_of::<T>() > 0) };
        Self { start: NonNull::dangling(), len: 0, capacity_bytes: 0, element: PhantomData }
    }

    pub fn with_capacity(capacity: usize) -> Self {
        let mut buffer = Self::new();
        buffer.reserve(capacity);
        buffer
    }

    pub fn filled(len: usize, value: T) -> Self {
        let mut buffer = Self::new();
        buffer.grow(len).fill(value);
        buffer
    }

    #[inline]
    pub fn reserve(&mut self, more: usize) {
        if more > self.capacity_bytes / size_of::<T>() - self.len {
            self.reallocate(more);
        }
    }

    #[cold]
    fn reallocate(&mut self, more: usize) {
        let bytes = self.len.saturating_add(more).saturating_mul(size_of::<T>()).max(self.capacity_bytes * 2).max(64);
        if bytes > isize::MAX as usize / 2 {
            out_of_memory();
        }
        let (start, capacity_bytes) = if bytes >= POOLED_FROM {
            let bytes = bytes.next_multiple_of(UNIT);
            (arena::allocate(bytes).unwrap_or(0) as *mut u8, bytes)
        } else if cfg!(target_family = "wasm") {
            // SAFETY: the size is as below. All of a linear memory is initialised, and `black_box` keeps the compiler
            // from assuming otherwise.
            (black_box(unsafe { alloc(Layout::from_size_align_unchecked(bytes, 8)) }), bytes)
        } else {
            // SAFETY: the size is neither zero nor near `isize::MAX`.
            (unsafe { alloc_zeroed(Layout::from_size_align_unchecked(bytes, 8)) }, bytes)
        };
        let Some(start) = NonNull::new(start.cast()) else { out_of_memory() };
        let mut larger = Self { start, len: self.len, capacity_bytes, element: PhantomData };
        larger.copy_from_slice(self);
        *self = larger;
    }

    /// Appends `count` elements of unspecified value, for the caller to overwrite.
    #[inline]
    pub fn grow(&mut self, count: usize) -> &mut [T] {
        self.grow_padded(count, 0)
    }

    /// As `grow`, but the slice runs on for `padding` elements that do not become part of the buffer.
    #[inline]
    pub fn grow_padded(&mut self, count: usize, padding: usize) -> &mut [T] {
        self.reserve(count.saturating_add(padding));
        let from = self.len;
        self.len += count;
        // SAFETY: the capacity covers the range, and is initialised.
        unsafe { std::slice::from_raw_parts_mut(self.start.cast::<T>().as_ptr().add(from), count + padding) }
    }

    /// Replaces the contents with `count` elements of unspecified value.
    pub fn reset(&mut self, count: usize) -> &mut [T] {
        self.clear();
        self.grow(count)
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        self.grow(1)[0] = value;
    }

    #[inline]
    pub fn append(&mut self, values: &[T]) {
        self.grow(values.len()).copy_from_slice(values);
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// The same memory as bytes, with its spare capacity returned to the pool.
    pub fn into_bytes(self) -> Buffer<u8> {
        let (start, len, mut capacity_bytes) = (self.start, self.len * size_of::<T>(), self.capacity_bytes);
        std::mem::forget(self);
        if capacity_bytes > POOLED_FROM {
            let kept = len.max(POOLED_FROM).next_multiple_of(UNIT);
            if kept < capacity_bytes {
                // SAFETY: this is the tail of our block, and the new capacity leaves it out.
                unsafe { arena::release(start.as_ptr() as usize + kept, capacity_bytes - kept) };
                capacity_bytes = kept;
            }
        }
        Buffer { start, len, capacity_bytes, element: PhantomData }
    }
}

impl<T: Pod> Default for Buffer<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: `len` elements are allocated, aligned and initialised, and any bytes make a `Pod`.
        unsafe { std::slice::from_raw_parts(self.start.cast().as_ptr(), self.len) }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start.cast().as_ptr(), self.len) }
    }
}

impl<T: Pod> Drop for Buffer<T> {
    fn drop(&mut self) {
        if self.capacity_bytes >= POOLED_FROM {
            // SAFETY: a capacity this large is a block of the arena, which dies with the buffer.
            unsafe { arena::release(self.start.as_ptr() as usize, self.capacity_bytes) };
        } else if self.capacity_bytes > 0 {
            // SAFETY: `reallocate` made the block with this layout.
            unsafe { dealloc(self.start.as_ptr().cast(), Layout::from_size_align_unchecked(self.capacity_bytes, 8)) };
        }
    }
}

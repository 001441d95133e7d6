use crate::error::{Result, ensure};
use crate::memory::Buffer;
use std::ops::Range;

/// Short values are copied as one block of this size, so their destination needs this much to spare.
pub const OVERCOPY: usize = 32;

/// Copies `len` bytes, and perhaps more after them where both sides have room.
#[inline(always)]
pub fn copy_short(from: &[u8], start: usize, len: usize, to: &mut [u8], at: usize) {
    if len <= OVERCOPY
        && let Some(source) = from.get(start..start + OVERCOPY)
        && let Some(target) = to.get_mut(at..at + OVERCOPY)
    {
        target.copy_from_slice(source);
    } else {
        copy_exact(&from[start..start + len], &mut to[at..at + len]);
    }
}

/// Out of line, or the compiler merges both copies above into one call of `memcpy`.
#[inline(never)]
fn copy_exact(from: &[u8], to: &mut [u8]) {
    to.copy_from_slice(from);
}

/// The offsets of `length` slots, if they never fall and none is negative.
pub fn checked_offsets(offsets: Option<&[i32]>, length: usize) -> Result<&[i32]> {
    let offsets = offsets.and_then(|offsets| offsets.get(..=length)).unwrap_or(&[-1]);
    let rising = offsets.iter().zip(&offsets[1..]).fold(offsets[0] >= 0, |rising, (a, b)| rising & (a <= b));
    ensure!(rising, InvalidValue, "A column's offsets are missing, negative or falling.");
    Ok(offsets)
}

/// Byte arrays end to end. Offsets start at 0, never fall, and fit a signed 32-bit integer.
pub struct ByteArrays {
    pub offsets: Buffer<u32>,
    pub data: Buffer,
}

impl Default for ByteArrays {
    fn default() -> Self {
        Self { offsets: Buffer::filled(1, 0), data: Buffer::new() }
    }
}

impl ByteArrays {
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn range(&self, index: usize) -> Range<usize> {
        self.offsets[index] as usize..self.offsets[index + 1] as usize
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.data[self.range(index)]
    }

    /// Refuses growth that 32-bit offsets cannot describe.
    #[inline]
    pub fn check_room(&self, more: usize) -> Result<()> {
        let fits = more <= i32::MAX as usize - self.data.len();
        ensure!(fits, ColumnTooLarge, "The column holds over 2 GiB of bytes. Take fewer rows at a time.");
        Ok(())
    }

    /// Appends the value at `range` of `source`.
    #[inline]
    pub fn push(&mut self, source: &[u8], range: Range<usize>) -> Result<()> {
        self.check_room(range.len())?;
        copy_short(source, range.start, range.len(), self.data.grow_padded(range.len(), OVERCOPY), 0);
        self.offsets.push(self.data.len() as u32);
        Ok(())
    }
}

/// Repeats of a few long values may add up to more than WebAssembly's 32 bits can count.
#[inline]
pub fn total_size(sizes: impl Iterator<Item = usize>) -> usize {
    usize::try_from(sizes.map(|size| size as u64).sum::<u64>()).unwrap_or(usize::MAX)
}

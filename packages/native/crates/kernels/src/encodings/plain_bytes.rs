//! PLAIN byte arrays: each value after its four-byte length.

use super::cursor::cut_short;
use crate::bits::Bits;
use crate::byte_arrays::{ByteArrays, OVERCOPY, copy_short};
use crate::error::Result;
use crate::memory::Buffer;
use std::ops::Range;

pub fn decode(input: &[u8], count: usize, out: &mut ByteArrays) -> Result<()> {
    decode_where(input, count, out, |_| true)
}

/// Copies every value, and lets the next one overwrite any that is not kept, so that no branch depends on which are.
#[inline(always)]
fn decode_where(input: &[u8], count: usize, out: &mut ByteArrays, is_kept: impl Fn(usize) -> bool) -> Result<()> {
    let most = input.len().checked_sub(count * 4).ok_or_else(cut_short)?;
    out.check_room(most)?;
    let (base, first) = (out.data.len(), out.offsets.len());
    let data = out.data.grow_padded(most, OVERCOPY);
    let offsets = out.offsets.grow(count);
    let (mut read, mut written, mut taken) = (0, 0, 0);
    for index in 0..count {
        // Values take at most `most` bytes in all, so each length is inside the input.
        let len = u32::from_le_bytes(input[read..read + 4].try_into().expect("four bytes")) as usize;
        if len > most - (read - 4 * index) {
            return Err(cut_short());
        }
        copy_short(input, read + 4, len, data, written);
        read += 4 + len;
        written += len * usize::from(is_kept(index));
        offsets[taken] = (base + written) as u32;
        taken += usize::from(is_kept(index));
    }
    out.offsets.truncate(first + taken);
    out.data.truncate(base + written);
    Ok(())
}

/// Appends the values that `kept` marks, stepping over the others.
pub fn decode_kept(input: &[u8], kept: &Bits, out: &mut ByteArrays) -> Result<()> {
    if kept.count() > kept.len() / 2 && out.check_room(input.len()).is_ok() {
        let words = kept.words();
        return decode_where(input, kept.len(), out, |index| words[index / 64] >> (index % 64) & 1 == 1);
    }
    let mut read = 0;
    let mut next = || {
        let len = u32::from_le_bytes(*input.get(read..)?.first_chunk()?) as usize;
        read = (read + 4).saturating_add(len);
        (read <= input.len()).then(|| read - len..read)
    };
    let mut passed = 0;
    for position in kept.ones().chain([kept.len()]) {
        for _ in passed..position {
            next().ok_or_else(cut_short)?;
        }
        if position < kept.len() {
            out.push(input, next().ok_or_else(cut_short)?)?;
        }
        passed = position + 1;
    }
    Ok(())
}

pub fn encode(values: &ByteArrays, range: Range<usize>, out: &mut Buffer) {
    let offsets = &values.offsets[range.start..=range.end];
    let room = out.grow_padded((offsets[range.len()] - offsets[0]) as usize + 4 * range.len(), OVERCOPY);
    let (data, mut at) = (&values.data[..], 0);
    for pair in offsets.windows(2) {
        let len = pair[1] - pair[0];
        room[at..at + 4].copy_from_slice(&len.to_le_bytes());
        copy_short(data, pair[0] as usize, len as usize, room, at + 4);
        at += 4 + len as usize;
    }
}

//! Snappy streams with one match a value.

use super::{GOLDEN, MAX_OFFSET, MIN_COPY, Shape, shared_bytes};
use crate::bits::load_u64;
use crate::byte_arrays::copy_short;
use crate::encodings::bit_packing::width_of;
use crate::encodings::cursor::{Cursor, put_varint};
use crate::error::Result;
use crate::memory::Buffer;
use std::hint::select_unpredictable;

/// Appends a stream of `len` bytes: what the stream `levels` holds, then `values`.
pub fn put(shape: Shape, len: usize, levels: &[u8], values: &[u8], out: &mut Buffer) -> Result<()> {
    let mut elements = Cursor(levels);
    elements.size()?;
    put_varint(out, len as u64);
    out.append(elements.0);
    match shape {
        Shape::Longs => put_longs(values, out),
        Shape::ByteArrays => put_byte_arrays(values, out),
    }
    Ok(())
}

/// Appends each value as its low bytes, then a copy of the high bytes that it shares with the one before.
fn put_longs(values: &[u8], out: &mut Buffer) {
    let (longs, rest) = values.as_chunks::<8>();
    assert!(rest.is_empty(), "a page holds whole values");
    let (start, mut written) = (out.len(), 0);
    let room = out.grow(longs.len() * 9 + 2);
    let mut before = !load_u64(values, 0);
    for bytes in longs {
        let value = u64::from_le_bytes(*bytes);
        let shared = ((value ^ before) | 1).leading_zeros() as usize / 8;
        let own = select_unpredictable(shared >= MIN_COPY, 8 - shared, 8);
        let element = &mut room[written..written + 11];
        element[0] = (own as u8 - 1) << 2;
        element[1..9].copy_from_slice(bytes);
        element[1 + own..3 + own].copy_from_slice(&[(1 | shared.wrapping_sub(MIN_COPY) << 2) as u8, 8]);
        written += own + select_unpredictable(shared >= MIN_COPY, 3, 1);
        before = value;
    }
    out.truncate(start + written);
}

/// Appends each value as a copy of the start of an earlier one, then the rest of it. The last may be cut short.
fn put_byte_arrays(values: &[u8], out: &mut Buffer) {
    const MAX_COPY: usize = 64;
    // The latest value with each hash of its first eight bytes, by the low bits of its place.
    let mut latest = [0u16; 1 << 12];
    let (start, mut written) = (out.len(), 0);
    // A value has four bytes at least, and its tags five at most.
    let room = out.grow(values.len() * 9 / 4 + 64);
    let (mut at, mut before) = (0, 0);
    while at < values.len() {
        let head = load_u64(values, at);
        let size = (4 + head as u32 as usize).min(values.len() - at);
        let slot = &mut latest[(head.wrapping_mul(GOLDEN) >> 52) as usize];
        let alike = at - usize::from((at as u16).wrapping_sub(*slot));
        *slot = at as u16;
        let from = select_unpredictable((load_u64(values, alike) == head) & (alike < at), alike, before);
        let mut shared = shared_bytes(values, from, at);
        while shared.is_multiple_of(16) && (16..MAX_COPY.min(size)).contains(&shared) {
            match shared_bytes(values, from + shared, at + shared) {
                0 => break,
                more => shared += more,
            }
        }
        let (shared, offset) = (shared.min(size), at - from);
        let copied = select_unpredictable((shared >= MIN_COPY) & (offset.wrapping_sub(1) < MAX_OFFSET), shared, 0);
        let is_near = (copied < 12) & (offset < 2048);
        let near = 1 | copied.wrapping_sub(MIN_COPY) << 2 | offset >> 8 << 5 | (offset & 0xff) << 8;
        let tag = select_unpredictable(is_near, near, 2 | copied.wrapping_sub(1) << 2 | offset << 8);
        room[written..written + 4].copy_from_slice(&(tag as u32).to_le_bytes());
        written += select_unpredictable(copied > 0, 3 - usize::from(is_near), 0);

        let own = size - copied;
        if own <= 60 {
            room[written] = (own as u8).wrapping_sub(1) << 2;
            written += usize::from(own > 0);
        } else {
            let extra = width_of(own as u64 - 1).div_ceil(8);
            room[written] = (59 + extra as u8) << 2;
            room[written + 1..written + 5].copy_from_slice(&(own as u32 - 1).to_le_bytes());
            written += 1 + extra;
        }
        copy_short(values, at + copied, own, room, written);
        written += own;
        (before, at) = (at, at + size);
    }
    out.truncate(start + written);
}

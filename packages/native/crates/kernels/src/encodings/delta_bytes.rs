//! DELTA_LENGTH_BYTE_ARRAY and DELTA_BYTE_ARRAY.

use super::cursor::Cursor;
use super::delta;
use crate::byte_arrays::{ByteArrays, OVERCOPY, copy_short};
use crate::error::{Result, ensure};
use crate::memory::Buffer;

fn read_lengths(input: &mut Cursor, count: usize) -> Result<Buffer<u32>> {
    let mut lengths = Buffer::new();
    delta::decode::<4>(input, bytemuck::cast_slice_mut(lengths.grow(count)))?;
    Ok(lengths)
}

fn total(lengths: &[u32]) -> usize {
    crate::byte_arrays::total_size(lengths.iter().map(|&len| len as usize))
}

pub fn decode_lengths(input: &[u8], count: usize, out: &mut ByteArrays) -> Result<()> {
    let mut input = Cursor(input);
    let lengths = read_lengths(&mut input, count)?;
    let data = input.take(total(&lengths))?;
    out.check_room(data.len())?;
    let mut end = out.data.len() as u32;
    for (offset, len) in out.offsets.grow(count).iter_mut().zip(lengths.iter()) {
        end += len;
        *offset = end;
    }
    out.data.append(data);
    Ok(())
}

/// Shared prefixes let a small page hold a great deal, so `allow` is asked about the decoded size first.
pub fn decode_prefixes(
    input: &[u8],
    count: usize,
    out: &mut ByteArrays,
    allow: impl FnOnce(usize) -> Result<()>,
) -> Result<()> {
    let mut input = Cursor(input);
    let (prefixes, suffixes) = (read_lengths(&mut input, count)?, read_lengths(&mut input, count)?);
    let source = input.take(total(&suffixes))?;
    let mut previous_len = 0;
    for (&prefix, &suffix) in prefixes.iter().zip(suffixes.iter()) {
        ensure!(prefix as usize <= previous_len, CorruptData, "A prefix is longer than the value before it.");
        previous_len = prefix as usize + suffix as usize;
    }
    let size = total(&prefixes).saturating_add(source.len());
    out.check_room(size)?;
    allow(size)?;

    let base = out.data.len();
    let data = out.data.grow_padded(size, OVERCOPY);
    let (mut previous, mut at, mut read) = (0, 0, 0);
    for ((offset, &prefix), &suffix) in out.offsets.grow(count).iter_mut().zip(prefixes.iter()).zip(suffixes.iter()) {
        let (prefix, suffix) = (prefix as usize, suffix as usize);
        data.copy_within(previous..previous + prefix, at);
        copy_short(source, read, suffix, data, at + prefix);
        (previous, at, read) = (at, at + prefix + suffix, read + suffix);
        *offset = (base + at) as u32;
    }
    Ok(())
}

pub fn encode_lengths<'a>(values: impl Iterator<Item = &'a [u8]> + Clone, out: &mut Buffer) {
    let mut lengths = Buffer::new();
    values.clone().for_each(|value| lengths.push((value.len() as u32).to_le_bytes()));
    delta::encode(&lengths, out);
    values.for_each(|value| out.append(value));
}

pub fn encode_prefixes<'a>(values: impl Iterator<Item = &'a [u8]> + Clone, out: &mut Buffer) {
    let mut prefixes = Buffer::<u32>::new();
    let mut previous: &[u8] = &[];
    for value in values.clone() {
        prefixes.push(value.iter().zip(previous).take_while(|(a, b)| a == b).count() as u32);
        previous = value;
    }
    delta::encode::<4>(bytemuck::cast_slice(&prefixes), out);
    encode_lengths(values.zip(prefixes.iter()).map(|(value, &prefix)| &value[prefix as usize..]), out);
}

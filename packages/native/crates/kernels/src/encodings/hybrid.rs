//! The hybrid of run-length encoding and bit packing, which holds levels, dictionary indices and booleans.

use super::bit_packing::{pack, unpack};
use super::cursor::{Cursor, cut_short, put_varint};
use crate::bits::{self, Bits, load_u64, low_bits};
use crate::error::{Result, ensure};
use crate::memory::Buffer;
use crate::simd::vectorized;
use std::ops::Range;

enum Run<'a> {
    Repeated(u32),
    /// The input from the run's first byte on.
    Packed(&'a [u8]),
}

/// Visits the runs that hold the first `count` values, each with the positions that it covers.
#[inline]
fn for_each_run(input: &[u8], width: usize, count: usize, mut visit: impl FnMut(Run, Range<usize>)) -> Result<()> {
    let mut input = Cursor(input);
    let mut done = 0;
    while done < count {
        let header = input.size()?;
        let len = (if header & 1 == 1 { (header / 2).saturating_mul(8) } else { header / 2 }).min(count - done);
        if header & 1 == 1 {
            // Some writers leave out the padding of the last group.
            let rest = input.0;
            input.take(len.saturating_mul(width).div_ceil(8))?;
            visit(Run::Packed(rest), done..done + len);
        } else {
            let value = load_u64(input.0, 0) & low_bits(width.next_multiple_of(8));
            input.take(width.div_ceil(8))?;
            ensure!(value <= low_bits(width), CorruptData, "A run repeats {value}, which is wider than {width} bits.");
            visit(Run::Repeated(value as u32), done..done + len);
        }
        done += len;
    }
    Ok(())
}

/// Decodes a page's dictionary indices, which follow their bit width, and checks them against the dictionary's size.
pub fn decode_indices(input: &[u8], dictionary_len: usize, out: &mut [u32]) -> Result<()> {
    if out.is_empty() {
        return Ok(());
    }
    let (width, input) = split_width(input)?;
    for_each_run(input, width, out.len(), |run, range| match run {
        Run::Repeated(value) => out[range].fill(value),
        Run::Packed(bytes) => unpack(bytes, width, &mut out[range]),
    })?;
    check_indices(out, dictionary_len)
}

/// As `decode_indices` for the few that `kept` marks, which fill `out`.
pub fn pick_indices(input: &[u8], dictionary_len: usize, kept: &Bits, out: &mut [u32]) -> Result<()> {
    let (width, input) = split_width(input)?;
    let mut wanted = kept.ones().zip(out.iter_mut()).peekable();
    for_each_run(input, width, kept.len(), |run, range| {
        while let Some((position, index)) = wanted.next_if(|(position, _)| *position < range.end) {
            *index = match run {
                Run::Repeated(value) => value,
                Run::Packed(bytes) => (bits::word_at(bytes, (position - range.start) * width) & low_bits(width)) as u32,
            };
        }
    })?;
    drop(wanted);
    check_indices(out, dictionary_len)
}

fn split_width(input: &[u8]) -> Result<(usize, &[u8])> {
    let (&width, input) = input.split_first().ok_or_else(cut_short)?;
    ensure!(width <= 32, CorruptData, "Dictionary indices cannot be {width} bits wide.");
    Ok((width.into(), input))
}

fn check_indices(indices: &[u32], dictionary_len: usize) -> Result<()> {
    let greatest = vectorized(
        #[inline(always)]
        || indices.iter().fold(0, |greatest, &index| index.max(greatest)),
    );
    let is_within = indices.is_empty() || (greatest as usize) < dictionary_len;
    ensure!(is_within, CorruptData, "An index lies beyond the {dictionary_len} values of the dictionary.");
    Ok(())
}

/// Decodes levels of up to eight bits.
pub fn decode_levels(input: &[u8], width: usize, out: &mut [u8]) -> Result<()> {
    let lanes = low_bits(width) * 0x0101_0101_0101_0101;
    for_each_run(input, width, out.len(), |run, range| match run {
        Run::Repeated(value) => out[range].fill(value as u8),
        Run::Packed(bytes) => {
            let group = |index: usize| bits::deposit(load_u64(bytes, index * width), lanes).to_le_bytes();
            let (groups, rest) = out[range].as_chunks_mut::<8>();
            groups.iter_mut().enumerate().for_each(|(index, levels)| *levels = group(index));
            rest.iter_mut().zip(group(groups.len())).for_each(|(level, value)| *level = value);
        }
    })
}

/// Appends `count` values of one bit.
pub fn decode_bits(input: &[u8], count: usize, out: &mut Bits) -> Result<()> {
    for_each_run(input, 1, count, |run, range| match run {
        Run::Repeated(value) => out.push_run(value == 1, range.len()),
        Run::Packed(bytes) => out.append(bytes, 0..range.len()),
    })
}

fn put_repeated(value: u64, count: usize, width: usize, out: &mut Buffer) {
    put_varint(out, count as u64 * 2);
    out.append(&value.to_le_bytes()[..width.div_ceil(8)]);
}

fn put_packed_header(count: usize, out: &mut Buffer) {
    put_varint(out, count.div_ceil(8) as u64 * 2 + 1);
}

/// Appends values that each fit `width` bits, which is at least 1.
pub fn encode<T: Copy + Default + Eq + Into<u64>>(values: &[T], width: usize, out: &mut Buffer) {
    let put_packed = |values: &[T], out: &mut Buffer| {
        if !values.is_empty() {
            put_packed_header(values.len(), out);
            pack(values, width, out);
        }
    };
    // A run must save more than its own header and value, and the header of the packed run that follows.
    let shortest_run = ((3 + width.div_ceil(8)) * 8 / width).max(8);
    let (mut packed_from, mut at) = (0, 0);
    while let Some(group) = values[at..].first_chunk::<8>() {
        let is_run = |group: &[T; 8], value: T| group.iter().fold(true, |same, &other| same & (other == value));
        let value = group[0];
        if !is_run(group, value) {
            at += 8;
            continue;
        }
        let whole = 8 * values[at..].as_chunks().0.iter().take_while(|group| is_run(group, value)).count();
        let len = whole + values[at + whole..].iter().take_while(|&&other| other == value).count();
        if len >= shortest_run {
            put_packed(&values[packed_from..at], out);
            put_repeated(value.into(), len, width, out);
            at += len;
            packed_from = at;
        } else {
            at += whole;
        }
    }
    put_packed(&values[packed_from..], out);
}

/// Appends a range of a bitmap as values of one bit.
pub fn encode_bits(bytes: &[u8], range: Range<usize>, out: &mut Buffer) {
    const SHORTEST_RUN: usize = 64;
    let put_packed = |range: Range<usize>, out: &mut Buffer| {
        if !range.is_empty() {
            put_packed_header(range.len(), out);
            put_bits(bytes, range, out);
        }
    };
    let (mut packed_from, mut at) = (range.start, range.start);
    while at < range.end {
        let value = bits::get(bytes, at);
        let end = bits::run_end(bytes, at..range.end, value);
        if end - at >= SHORTEST_RUN || (at == packed_from && end == range.end) {
            put_packed(packed_from..at, out);
            put_repeated(value.into(), end - at, 1, out);
            (packed_from, at) = (end, end);
        } else {
            at += 32;
        }
    }
    put_packed(packed_from..range.end, out);
}

/// Appends a range of a bitmap, padded with zeros to a byte.
pub fn put_bits(bytes: &[u8], range: Range<usize>, out: &mut Buffer) {
    for (word, count) in bits::words(bytes, range) {
        out.grow_padded(count.div_ceil(8), 8)[..8].copy_from_slice(&word.to_le_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn k3_runs_take_whole_bytes_and_padding_is_dropped() {
        let decoded = |input: &[u8], count| {
            let mut out = vec![0; count];
            decode_indices(input, u32::MAX as usize, &mut out).ok().map(|()| out)
        };
        assert_eq!(decoded(&[0, 6], 3).unwrap(), [0, 0, 0]);
        assert_eq!(decoded(&[9, 4, 1, 1], 2).unwrap(), [257, 257]);
        assert_eq!(decoded(&[17, 2, 1, 0, 1], 1).unwrap(), [65537]);
        assert_eq!(decoded(&[32, 2, 0, 0, 0, 0x80], 1).unwrap(), [1 << 31]);
        assert_eq!(decoded(&[3, 3, 0x88, 0xc6, 0xfa], 6).unwrap(), [0, 1, 2, 3, 4, 5]);
        assert_eq!(decoded(&[3, 3, 0x88], 6), None);
    }

    #[test]
    fn mixed_runs_round_trip() {
        let mut random = fastrand::Rng::with_seed(4);
        for width in 1..=8 {
            let mut levels = Vec::new();
            for _ in 0..200 {
                let len = if random.bool() { 1 } else { random.usize(..90) };
                levels.extend(std::iter::repeat_n(random.u8(..) >> (8 - width), len));
            }
            let (mut encoded, mut decoded) = (Buffer::new(), vec![0; levels.len()]);
            encode(&levels, width, &mut encoded);
            decode_levels(&encoded, width, &mut decoded).unwrap();
            assert_eq!(decoded, levels);

            let (mut encoded, mut decoded) = (Buffer::new(), Bits::default());
            encode_bits(&levels, 3..levels.len() * 8, &mut encoded);
            decode_bits(&encoded, levels.len() * 8 - 3, &mut decoded).unwrap();
            assert!((0..decoded.len()).all(|at| bits::get(decoded.bytes(), at) == bits::get(&levels, at + 3)));
        }
    }
}

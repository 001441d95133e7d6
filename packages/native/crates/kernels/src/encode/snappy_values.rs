//! Snappy for pages of PLAIN values, which looks for one match a value.
//!
//! A general compressor hashes every position. In a column of rising keys or times, all it ever finds is that a value
//! shares its high bytes with its neighbour; in one of codes or names, that it starts as an earlier one did. Looking
//! only there is several times as fast. A trial against the general compressor tells whether a column is of that kind.

use crate::bits::load_u64;
use crate::byte_arrays::copy_short;
use crate::codec::{Codec, compress};
use crate::encodings::bit_packing::width_of;
use crate::encodings::cursor::{Cursor, put_varint};
use crate::error::Result;
use crate::memory::Buffer;
use std::hint::select_unpredictable;

const TRIAL_BYTES: usize = 24 << 10;
const PAGES_PER_TRIAL: usize = 8;
/// A sample that barely shrinks says nothing of the values after it, and would let any page pass.
const MAX_TRIAL_RATIO: f64 = 0.8;
/// Longer byte arrays have more to gain than one match can find.
pub const MAX_MEAN_BYTES: usize = 48;
const MIN_COPY: usize = 4;

#[derive(Clone, Copy)]
pub enum Shape {
    /// Eight bytes each.
    Longs,
    /// Each after its four-byte length.
    ByteArrays,
}

impl Shape {
    /// How much larger than the general compressor's the result may be.
    fn tolerance(self) -> f64 {
        match self {
            Self::Longs => 1.03,
            Self::ByteArrays => 1.125,
        }
    }

    /// Appends the Snappy elements of some values, and returns their size.
    fn put(self, values: &[u8], out: &mut Buffer) -> usize {
        match self {
            Self::Longs => put_longs(values, out),
            Self::ByteArrays => put_byte_arrays(values, out),
        }
    }
}

/// Compresses the pages of one chunk, each in the way that the last trial favoured.
pub struct ValueCompressor {
    shape: Shape,
    pages_until_trial: usize,
    /// The most bytes that a byte of values may become, unless the general compressor won the trial.
    allowed_ratio: Option<f64>,
    scratch: Buffer,
}

impl ValueCompressor {
    pub fn new(shape: Shape) -> Self {
        Self { shape, pages_until_trial: 0, allowed_ratio: None, scratch: Buffer::new() }
    }

    /// Appends the Snappy stream of a page that holds whole values from `values_start` on.
    pub fn compress(&mut self, page: &[u8], values_start: usize, out: &mut Buffer) -> Result<()> {
        let (levels, values) = page.split_at(values_start);
        if self.pages_until_trial == 0 && values.len() >= 2 * TRIAL_BYTES {
            self.allowed_ratio = self.trial(&values[..TRIAL_BYTES])?;
            self.pages_until_trial = PAGES_PER_TRIAL;
        }
        self.pages_until_trial = self.pages_until_trial.saturating_sub(1);
        if let Some(allowed_ratio) = self.allowed_ratio {
            let start = out.len();
            put_varint(out, page.len() as u64);
            self.scratch.clear();
            compress(Codec::Snappy, None, levels, &mut self.scratch)?;
            let mut elements = Cursor(&self.scratch);
            elements.size()?;
            out.append(elements.0);
            if self.shape.put(values, out) as f64 <= values.len() as f64 * allowed_ratio {
                return Ok(());
            }
            out.truncate(start);
            (self.allowed_ratio, self.pages_until_trial) = (None, 0);
        }
        compress(Codec::Snappy, None, page, out)
    }

    fn trial(&mut self, sample: &[u8]) -> Result<Option<f64>> {
        self.scratch.clear();
        compress(Codec::Snappy, None, sample, &mut self.scratch)?;
        let allowed = self.scratch.len() as f64 * self.shape.tolerance();
        let own = self.shape.put(sample, &mut self.scratch) as f64;
        Ok((own <= allowed.min(sample.len() as f64 * MAX_TRIAL_RATIO)).then_some(allowed / sample.len() as f64))
    }
}

/// Appends each value as its low bytes, then a copy of the high bytes that it shares with the one before.
/// Returns the size of that.
fn put_longs(values: &[u8], out: &mut Buffer) -> usize {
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
    written
}

/// Appends each value as a copy of the start of an earlier one, then the rest of it. The last may be cut short.
/// Returns the size of that.
fn put_byte_arrays(values: &[u8], out: &mut Buffer) -> usize {
    const MAX_COPY: usize = 64;
    const MAX_OFFSET: usize = u16::MAX as usize;
    // The latest value with each hash of its first eight bytes, by the low bits of its place.
    let mut latest = [0u16; 1 << 12];
    let (start, mut written) = (out.len(), 0);
    // A value has four bytes at least, and its tags five at most.
    let room = out.grow(values.len() * 9 / 4 + 64);
    let (mut at, mut before) = (0, 0);
    while at < values.len() {
        let head = load_u64(values, at);
        let size = (4 + head as u32 as usize).min(values.len() - at);
        let slot = &mut latest[(head.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52) as usize];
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
    written
}

/// How many of the 16 bytes at two places are the same before the first that is not. Zeros follow the end.
#[inline(always)]
fn shared_bytes(bytes: &[u8], a: usize, b: usize) -> usize {
    let load = |at: usize| match bytes.get(at..at + 16) {
        Some(block) => u128::from_le_bytes(block.try_into().expect("sixteen bytes")),
        None => u128::from(load_u64(bytes, at + 8)) << 64 | u128::from(load_u64(bytes, at)),
    };
    (load(a) ^ load(b)).trailing_zeros() as usize / 8
}

#[cfg(test)]
mod tests {
    use super::*;

    fn longs(count: u64, next: impl FnMut(u64) -> u64) -> Vec<u8> {
        (0..count).map(next).flat_map(u64::to_le_bytes).collect()
    }

    #[test]
    fn the_snap_crate_reads_the_elements_of_any_values() {
        let mut random = fastrand::Rng::with_seed(11);
        for round in 0..2000 {
            let (base, spread) = (random.u64(..), random.u32(..64));
            let values = longs(random.u64(..100), |_| base.wrapping_add(random.u64(..) >> spread));
            let mut stream = Buffer::new();
            put_varint(&mut stream, values.len() as u64);
            put_longs(&values, &mut stream);
            assert_eq!(snap::raw::Decoder::new().decompress_vec(&stream).unwrap(), values, "round {round}");
        }
    }

    #[test]
    fn the_snap_crate_reads_the_elements_of_any_byte_arrays() {
        let mut random = fastrand::Rng::with_seed(14);
        for round in 0..1500 {
            let (mut values, longest) = (Vec::new(), [3, 14, 100, 400, 70_000][round % 5]);
            let noise = random.u32(1..200);
            for _ in 0..random.usize(..(150_000 / longest).min(if round % 50 < 5 { 20_000 } else { 100 }) + 2) {
                let len = random.usize(longest - 3..=longest) * random.usize(..20).min(1);
                values.extend((len as u32).to_le_bytes());
                values.extend((0..len).map(|_| u8::from(random.u32(..noise) == 0)));
            }
            values.truncate(values.len().saturating_sub(round % 3));
            let mut stream = Buffer::new();
            put_varint(&mut stream, values.len() as u64);
            put_byte_arrays(&values, &mut stream);
            assert!(snap::raw::Decoder::new().decompress_vec(&stream).unwrap() == values, "round {round}");
        }
    }

    #[test]
    fn noise_at_the_start_of_a_page_does_not_keep_the_rest_from_shrinking() {
        let (mut random, mut page) = (fastrand::Rng::with_seed(15), Vec::new());
        for row in 0..20_000 {
            page.extend(32u32.to_le_bytes());
            page.extend((0..32).map(|at| if row < 1000 || at < 2 { random.u8(..) } else { at }));
        }
        let mut stream = Buffer::new();
        ValueCompressor::new(Shape::ByteArrays).compress(&page, 0, &mut stream).unwrap();
        assert!(stream.len() <= snap::raw::Encoder::new().compress_vec(&page).unwrap().len());
    }

    #[test]
    fn pages_stay_about_as_small_as_the_snap_crate_makes_them() {
        let mut random = fastrand::Rng::with_seed(12);
        let rising = longs(20_000, |row| (1 << 50) + row);
        let (cycle, noise) = (longs(20_000, |row| row % 100), longs(20_000, |_| random.u64(..)));
        let mut compressor = ValueCompressor::new(Shape::Longs);
        for (index, (values, is_rising)) in [(&rising, true), (&noise, false), (&cycle, false)].into_iter().enumerate()
        {
            let (page, mut stream) = ([&[7; 100], &values[..]].concat(), Buffer::new());
            compressor.compress(&page, 100, &mut stream).unwrap();
            assert_eq!(snap::raw::Decoder::new().decompress_vec(&stream).unwrap(), page);
            assert_eq!(compressor.allowed_ratio.is_some(), is_rising, "page {index}");
            let general = snap::raw::Encoder::new().compress_vec(&page).unwrap().len();
            assert!(stream.len() as f64 <= general as f64 * 1.03, "page {index}: {} for {general}", stream.len());
        }
    }
}

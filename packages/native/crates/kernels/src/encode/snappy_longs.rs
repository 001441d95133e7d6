//! Snappy for pages of PLAIN eight-byte values, which looks for a match only in the value before.
//!
//! A general compressor hashes every position. In a column of rising keys or times, all it ever finds is that a value
//! shares its high bytes with its neighbour. Looking only there is several times as fast. A trial against the general
//! compressor tells whether a column is of that kind.

use crate::bits::load_u64;
use crate::codec::{Codec, compress};
use crate::encodings::cursor::{Cursor, put_varint};
use crate::error::Result;
use crate::memory::Buffer;
use std::hint::select_unpredictable;

const TRIAL_BYTES: usize = 24 << 10;
const PAGES_PER_TRIAL: usize = 16;
/// How much larger than the general compressor's the result may be.
const TOLERANCE: f64 = 1.03;
const MIN_COPY: usize = 4;

/// Compresses the pages of one chunk, each in the way that the last trial favoured.
#[derive(Default)]
pub struct LongCompressor {
    pages_until_trial: usize,
    /// The most bytes that a byte of values may become, unless the general compressor won the trial.
    allowed_ratio: Option<f64>,
    scratch: Buffer,
}

impl LongCompressor {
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
            if put_elements(values, out) as f64 <= values.len() as f64 * allowed_ratio {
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
        let allowed = self.scratch.len() as f64 * TOLERANCE;
        let own = put_elements(sample, &mut self.scratch) as f64;
        Ok((own <= allowed).then_some(allowed / sample.len() as f64))
    }
}

/// Appends each value as its low bytes, then a copy of the high bytes that it shares with the one before.
/// Returns the size of that.
fn put_elements(values: &[u8], out: &mut Buffer) -> usize {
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
            put_elements(&values, &mut stream);
            assert_eq!(snap::raw::Decoder::new().decompress_vec(&stream).unwrap(), values, "round {round}");
        }
    }

    #[test]
    fn pages_stay_about_as_small_as_the_snap_crate_makes_them() {
        let mut random = fastrand::Rng::with_seed(12);
        let rising = longs(20_000, |row| (1 << 50) + row);
        let (cycle, noise) = (longs(20_000, |row| row % 100), longs(20_000, |_| random.u64(..)));
        let mut compressor = LongCompressor::default();
        for (index, (values, is_rising)) in [(&rising, true), (&noise, false), (&cycle, false)].into_iter().enumerate()
        {
            let (page, mut stream) = ([&[7; 100], &values[..]].concat(), Buffer::new());
            compressor.compress(&page, 100, &mut stream).unwrap();
            assert_eq!(snap::raw::Decoder::new().decompress_vec(&stream).unwrap(), page);
            assert_eq!(compressor.allowed_ratio.is_some(), is_rising, "page {index}");
            let general = snap::raw::Encoder::new().compress_vec(&page).unwrap().len();
            assert!(stream.len() as f64 <= general as f64 * TOLERANCE, "page {index}: {} for {general}", stream.len());
        }
    }
}

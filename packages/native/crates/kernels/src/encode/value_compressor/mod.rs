//! Compresses pages of PLAIN values by looking for one match a value.
//!
//! A general compressor hashes every position. In a column of rising keys or times, all it ever finds is that a value
//! shares its high bytes with its neighbour; in one of codes or names, that it starts as an earlier one did. Looking
//! only there is several times as fast. A trial against the general compressor tells whether a column is of that kind.

mod snappy;
#[cfg(test)]
mod tests;
mod zstd;

use super::EncodeRequest;
use super::values::Values;
use crate::bits::load_u64;
use crate::codec::{Codec, compress};
use crate::error::Result;
use crate::header::Encoding;
use crate::memory::Buffer;

const SAMPLE_BYTES: usize = 24 << 10;
/// A sample that barely shrinks says nothing of the values after it, and would let any page pass.
const MAX_TRIAL_RATIO: f64 = 0.8;
/// How much larger than the general compressor's a page may be.
const MAX_LOSS: f64 = 1.05;
/// Snappy finds no match outside a block of this size.
const SNAPPY_BLOCK_BYTES: usize = 64 << 10;
/// Longer byte arrays have more to gain than one match can find.
const MAX_MEAN_BYTES: usize = 48;
/// A trial of zstd costs a whole page, which a chunk with fewer bytes of values does not repay.
const MIN_ZSTD_CHUNK_BYTES: usize = 1 << 20;
/// The multiplier of a Fibonacci hash.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
const MIN_COPY: usize = 4;
const MAX_OFFSET: usize = u16::MAX as usize;

#[derive(Clone, Copy)]
enum Shape {
    /// Eight bytes each.
    Longs,
    /// Each after its four-byte length.
    ByteArrays,
}

/// Compresses the pages of one chunk, each in the way that the last trial favoured.
pub struct ValueCompressor {
    /// Snappy or Zstd.
    codec: Codec,
    shape: Shape,
    pages_until_trial: usize,
    /// The most bytes that a byte of values may become, unless the general compressor won the trial.
    allowed_ratio: Option<f64>,
    scratch: Buffer,
}

impl ValueCompressor {
    /// `None` unless the codec and the values suit it. A level that the caller chose is the library's to honour.
    pub fn suiting(request: &EncodeRequest, values: &Values) -> Option<Self> {
        let shape = match values {
            Values::Bytes(all) => (all.data.len() <= all.len() * MAX_MEAN_BYTES).then_some(Shape::ByteArrays),
            _ => matches!(values.fixed(), Some((_, 8))).then_some(Shape::Longs),
        }?;
        let has_codec = match request.codec {
            Codec::Zstd => values.plain_bytes(0..values.len()) >= MIN_ZSTD_CHUNK_BYTES,
            codec => codec == Codec::Snappy,
        };
        let suits = has_codec && request.compression_level.is_none() && request.encoding == Encoding::Plain;
        suits.then(|| Self::new(request.codec, shape))
    }

    fn new(codec: Codec, shape: Shape) -> Self {
        Self { codec, shape, pages_until_trial: 0, allowed_ratio: None, scratch: Buffer::new() }
    }

    /// Appends the compressed form of a page that holds whole values from `values_start` on.
    pub fn compress(&mut self, page: &[u8], values_start: usize, out: &mut Buffer) -> Result<()> {
        let values = &page[values_start..];
        if self.pages_until_trial == 0 && values.len() >= 2 * SAMPLE_BYTES {
            if self.codec == Codec::Zstd {
                // Zstd finds matches a whole page apart, which no sample would show, so its trials are dearer and rarer.
                self.pages_until_trial = 15;
                return self.trial(page, values_start, out);
            }
            self.pages_until_trial = 8;
            self.trial(&values[..SAMPLE_BYTES], 0, &mut Buffer::new())?;
        }
        self.pages_until_trial = self.pages_until_trial.saturating_sub(1);
        if let Some(allowed_ratio) = self.allowed_ratio.filter(|_| !values.is_empty()) {
            let start = out.len();
            let ratio = self.put(page, values_start, out)? / values.len() as f64;
            if ratio <= allowed_ratio
                && (self.codec == Codec::Zstd || ratio <= self.best_block_ratio(values)? * MAX_LOSS)
            {
                return Ok(());
            }
            out.truncate(start);
            (self.allowed_ratio, self.pages_until_trial) = (None, 0);
        }
        compress(self.codec, None, page, out)
    }

    /// The least that the general compressor makes of one block in eight, spread over the page, for each byte.
    fn best_block_ratio(&mut self, values: &[u8]) -> Result<f64> {
        let mut best = f64::INFINITY;
        for stretch in values.chunks(values.len().div_ceil(values.len().div_ceil(8 * SNAPPY_BLOCK_BYTES))) {
            let block = &stretch[stretch.len().saturating_sub(SNAPPY_BLOCK_BYTES)..];
            self.scratch.clear();
            compress(self.codec, None, block, &mut self.scratch)?;
            best = best.min(self.scratch.len() as f64 / block.len() as f64);
        }
        Ok(best)
    }

    /// Appends a page, and returns by how much it is larger than its levels are from the general compressor.
    /// That is infinite if the page is better left to the general compressor. The levels' stream stays in `scratch`.
    fn put(&mut self, page: &[u8], values_start: usize, out: &mut Buffer) -> Result<f64> {
        let ((levels, values), start) = (page.split_at(values_start), out.len());
        self.scratch.clear();
        compress(self.codec, None, levels, &mut self.scratch)?;
        if self.codec == Codec::Snappy {
            snappy::put(self.shape, page.len(), &self.scratch, values, out)?;
        } else if zstd::put(self.shape, page, values_start, out).is_none() {
            return Ok(f64::INFINITY);
        }
        Ok((out.len() - start).saturating_sub(self.scratch.len()) as f64)
    }

    /// Compresses a page both ways, appends the result that wins, and sets the allowed ratio.
    fn trial(&mut self, page: &[u8], values_start: usize, out: &mut Buffer) -> Result<()> {
        let (start, value_bytes) = (out.len(), (page.len() - values_start) as f64);
        let own = self.put(page, values_start, out)?;
        let level_bytes = self.scratch.len();
        self.scratch.clear();
        compress(self.codec, None, page, &mut self.scratch)?;
        let tolerance =
            if matches!((self.codec, self.shape), (Codec::Snappy, Shape::ByteArrays)) { MAX_LOSS } else { 1.03 };
        let allowed = self.scratch.len().saturating_sub(level_bytes) as f64 * tolerance;
        self.allowed_ratio = (own <= allowed.min(value_bytes * MAX_TRIAL_RATIO)).then_some(allowed / value_bytes);
        if self.allowed_ratio.is_none() {
            out.truncate(start);
            out.append(&self.scratch);
        }
        Ok(())
    }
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

//! The split-block bloom filter.

use super::dictionary::Dictionary;
use super::values::Values;
use crate::memory::Buffer;
use xxhash_rust::xxh64::xxh64;

const BLOCK_BYTES: usize = 32;
const MAX_FILTER_BYTES: usize = 128 << 20;
const SALTS: [u32; 8] =
    [0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31];

/// A filter of a chunk's values, sized for those that are distinct. `values` starts at value number `skipped`.
pub fn build(dictionary: Option<&Dictionary>, values: &Values, skipped: usize, rate: f64) -> Buffer {
    let indexed = dictionary.map_or(0, |dictionary| dictionary.indices.len());
    let entries =
        dictionary.iter().flat_map(|dictionary| (0..dictionary.values.len()).map(|at| dictionary.values.get(at)));
    let others = (indexed - skipped..values.len()).map(|at| values.get(at));
    let mut hashes: Vec<u64> = entries.chain(others).map(|value| xxh64(value, 0)).collect();
    hashes.sort_unstable();
    hashes.dedup();

    // Some readers require a power of two.
    let needed = -(hashes.len() as f64) / (1.0 - rate.powf(1.0 / 8.0)).ln();
    let bytes = (needed.ceil() as usize).clamp(BLOCK_BYTES, MAX_FILTER_BYTES).next_power_of_two();
    let mut blocks = Buffer::filled(bytes / BLOCK_BYTES, [0u32; 8]);
    for hash in hashes {
        let block = ((hash >> 32) * blocks.len() as u64) >> 32;
        for (lane, salt) in blocks[block as usize].iter_mut().zip(SALTS) {
            *lane |= 1 << ((hash as u32).wrapping_mul(salt) >> 27);
        }
    }
    blocks.into_bytes()
}

//! Numbers distinct values in order of first use.

use crate::bits::load_u64;
use crate::byte_arrays::ByteArrays;
use crate::memory::Buffer;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// What `intern` gives for a new value that there is no room for.
pub const FULL: u32 = u32::MAX;

/// A value of up to `SHORT` bytes, padded with zeros and ended by its length; or a longer one's hash, then `LONG`.
type Key = [u64; 2];

const SHORT: usize = 15;
const LONG: u64 = 0xfe << 56;
/// What an empty slot points to. No value has this key.
const NO_KEY: Key = [0, !0];

/// For each short length, the bits of that many bytes.
static MASKS: [Key; SHORT + 1] = {
    let (mut masks, mut len) = ([[0; 2]; SHORT + 1], 0);
    while len <= SHORT {
        let mask = (1u128 << (8 * len)) - 1;
        masks[len] = [mask as u64, (mask >> 64) as u64];
        len += 1;
    }
    masks
};

#[inline(always)]
fn short_key(low: u64, high: u64, len: usize) -> Key {
    [low & MASKS[len][0], high & MASKS[len][1] | (len as u64) << 56]
}

#[inline(always)]
fn home([low, high]: Key, seed: u64) -> usize {
    let (low, high) = (low ^ seed, high ^ !seed.rotate_left(29));
    // WebAssembly has no product of 128 bits.
    let mixed = if cfg!(target_family = "wasm") {
        let first = low.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let second = (first ^ first >> 32 ^ high).wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
        second ^ second >> 32
    } else {
        let product = u128::from(low) * u128::from(high);
        (product >> 64) as u64 ^ product as u64
    };
    (mixed.wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as usize
}

/// An open-addressed table.
pub struct Interner {
    /// Places in `keys`. Their count is a power of two.
    slots: Buffer<u32>,
    /// `NO_KEY`, then the key of each entry.
    keys: Buffer<Key>,
    /// Random, so that no data is slow by design. The numbering does not depend on it.
    seed: u64,
    pub entries: ByteArrays,
    room: usize,
    bytes_per_entry: usize,
}

impl Interner {
    /// Each entry takes its own length and `bytes_per_entry` of the room.
    pub fn new(room: usize, bytes_per_entry: usize) -> Self {
        let (seed, room) = (RandomState::new().hash_one(0), room.min(1 << 30));
        let (slots, keys) = (Buffer::filled(2048, 0), Buffer::filled(1, NO_KEY));
        Self { slots, keys, seed, entries: ByteArrays::default(), room, bytes_per_entry }
    }

    /// Numbers the values at `ranges` of `data` until there is no room, and returns how many that is.
    #[inline(always)]
    pub fn intern_all(&mut self, data: &[u8], ranges: impl Iterator<Item = Range<usize>>, out: &mut [u32]) -> usize {
        let mut work = ranges.zip(out.iter_mut());
        let mut count = 0;
        while let Some((range, number)) = self.number_known(data, &mut work, &mut count) {
            *number = self.intern(data, range);
            if *number == FULL {
                break;
            }
            count += 1;
        }
        count
    }

    /// Numbers short values that lie in their home slots, and returns the first other one.
    #[inline(always)]
    fn number_known<'a>(
        &self,
        data: &[u8],
        work: &mut impl Iterator<Item = (Range<usize>, &'a mut u32)>,
        count: &mut usize,
    ) -> Option<(Range<usize>, &'a mut u32)> {
        let (slots, keys, seed) = (&self.slots[..], &self.keys[..], self.seed);
        let (mask, loadable) = (slots.len() - 1, data.len().saturating_sub(15));
        for (range, number) in work {
            let len = range.end.wrapping_sub(range.start);
            if len > SHORT || range.start >= loadable {
                return Some((range, number));
            }
            // SAFETY: 16 bytes follow the value's start, the mask keeps a slot in range, and slots hold places in `keys`.
            let (key, place, found) = unsafe {
                let [low, high] = data.as_ptr().add(range.start).cast::<Key>().read_unaligned();
                let key = short_key(u64::from_le(low), u64::from_le(high), len);
                let place = *slots.get_unchecked(home(key, seed) & mask);
                (key, place, *keys.get_unchecked(place as usize))
            };
            if (found[0] ^ key[0]) | (found[1] ^ key[1]) != 0 {
                return Some((range, number));
            }
            *number = place - 1;
            *count += 1;
        }
        None
    }

    /// The number of the value at `range` of `data`.
    #[inline(never)]
    pub fn intern(&mut self, data: &[u8], range: Range<usize>) -> u32 {
        let (value, len) = (&data[range.clone()], range.len());
        let key = match len {
            ..=SHORT => short_key(load_u64(data, range.start), load_u64(data, range.start + 8), len),
            _ => [xxh3_64_with_seed(value, self.seed), LONG],
        };
        let mut at = home(key, self.seed);
        loop {
            at &= self.slots.len() - 1;
            let place = self.slots[at] as usize;
            if place == 0 {
                return self.insert(at, key, data, range);
            }
            if self.keys[place] == key && (len <= SHORT || self.entries.get(place - 1) == value) {
                return place as u32 - 1;
            }
            at += 1;
        }
    }

    fn insert(&mut self, at: usize, key: Key, data: &[u8], range: Range<usize>) -> u32 {
        let len = range.len();
        if len + self.bytes_per_entry > self.room || self.entries.push(data, range).is_err() {
            return FULL;
        }
        self.room -= len + self.bytes_per_entry;
        let count = self.entries.len();
        self.keys.push(key);
        self.slots[at] = count as u32;
        // A collision costs a mispredicted branch, so the table stays sparse while it still fits the cache.
        let sparseness = if self.slots.len() < 1 << 17 { 24 } else { 3 };
        if count * sparseness > self.slots.len() {
            self.grow();
        }
        count as u32 - 1
    }

    #[cold]
    fn grow(&mut self) {
        let size = self.slots.len() * if self.slots.len() < 1 << 17 { 4 } else { 2 };
        self.slots = Buffer::filled(size, 0);
        for (place, &key) in self.keys.iter().enumerate().skip(1) {
            let mut at = home(key, self.seed) & (size - 1);
            while self.slots[at] != 0 {
                at = (at + 1) & (size - 1);
            }
            self.slots[at] = place as u32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_agree_with_a_map() {
        let mut random = fastrand::Rng::with_seed(13);
        let (mut data, mut ranges) = (Vec::new(), Vec::new());
        for _ in 0..30_000 {
            let start = data.len();
            data.extend((0..random.usize(..20)).map(|_| if random.u8(..8) == 0 { 0xff } else { 0 }));
            ranges.push(start..data.len());
        }
        let mut numbers = vec![0; ranges.len()];
        assert_eq!(Interner::new(usize::MAX, 4).intern_all(&data, ranges.iter().cloned(), &mut numbers), ranges.len());
        let mut model = std::collections::HashMap::new();
        for (range, number) in ranges.into_iter().zip(numbers) {
            let next = model.len() as u32;
            assert_eq!(number, *model.entry(&data[range]).or_insert(next));
        }
    }
}

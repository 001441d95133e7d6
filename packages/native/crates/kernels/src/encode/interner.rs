//! Numbers distinct values in order of first use.

use crate::bits::load_u64;
use crate::byte_arrays::ByteArrays;
use crate::memory::Buffer;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// What `intern` gives for a new value that there is no room for.
pub const FULL: u32 = u32::MAX;

/// For each length, the bits of that many bytes.
const MASKS: [u64; 9] = [0, !0 >> 56, !0 >> 48, !0 >> 40, !0 >> 32, !0 >> 24, !0 >> 16, !0 >> 8, !0];

#[inline(always)]
fn mix(word: u64, seed: u64) -> u64 {
    let product = u128::from(word ^ seed) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

#[inline(always)]
fn home(key: u64, seed: u64) -> usize {
    (mix(key, seed).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as usize
}

/// An open-addressed table. A value of up to 8 bytes is its own key; a longer one is keyed by its hash.
pub struct Interner {
    /// Each slot is a key, then the value's length above its number plus one. An empty slot is zero.
    slots: Buffer<[u64; 2]>,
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
        Self { slots: Buffer::filled(256, [0; 2]), seed, entries: ByteArrays::default(), room, bytes_per_entry }
    }

    /// The number of the value at `range` of `data`.
    pub fn intern(&mut self, data: &[u8], range: Range<usize>) -> u32 {
        let mut number = [FULL];
        self.intern_all(data, [range].into_iter(), &mut number);
        number[0]
    }

    /// Numbers the values at `ranges` of `data` until there is no room, and returns how many that is.
    #[inline(never)]
    pub fn intern_all(
        &mut self,
        data: &[u8],
        mut ranges: impl Iterator<Item = Range<usize>>,
        out: &mut [u32],
    ) -> usize {
        let mut count = 0;
        loop {
            // The table is only read between new values, which lets it stay in registers.
            let (slots, seed) = (&self.slots[..], self.seed);
            let (at, key, range) = 'known: loop {
                let Some(range) = ranges.next() else { return count };
                let len = range.end - range.start;
                let key = match len {
                    ..=8 => load_u64(data, range.start) & MASKS[len],
                    9..=16 => mix(load_u64(data, range.start), seed) ^ load_u64(data, range.end - 8),
                    _ => xxh3_64_with_seed(&data[range.clone()], seed),
                };
                let mut at = home(key, seed);
                out[count] = loop {
                    at &= slots.len() - 1;
                    let [found, tag] = slots[at];
                    if tag == 0 {
                        break 'known (at, key, range);
                    }
                    let number = tag as u32 - 1;
                    let same_bytes = || match self.entries.get(number as usize) {
                        // With the same key and the same first word, the last word is the same too.
                        entry if len <= 16 => load_u64(entry, 0) == load_u64(data, range.start),
                        entry => *entry == data[range.clone()],
                    };
                    if found == key && tag >> 32 == len as u64 && (len <= 8 || same_bytes()) {
                        break number;
                    }
                    at += 1;
                };
                count += 1;
            };
            match self.insert(at, key, data, range) {
                FULL => return count,
                number => out[count] = number,
            }
            count += 1;
        }
    }

    #[inline(never)]
    fn insert(&mut self, at: usize, key: u64, data: &[u8], range: Range<usize>) -> u32 {
        let len = range.len();
        if len + self.bytes_per_entry > self.room || self.entries.push(data, range).is_err() {
            return FULL;
        }
        self.room -= len + self.bytes_per_entry;
        let count = self.entries.len();
        self.slots[at] = [key, (len as u64) << 32 | count as u64];
        // A collision costs a mispredicted branch, so the table stays sparse while it still fits the cache.
        let sparseness = if self.slots.len() < 1 << 15 { 16 } else { 2 };
        if count * sparseness > self.slots.len() {
            let size = self.slots.len() * 2;
            let old = std::mem::replace(&mut self.slots, Buffer::filled(size, [0; 2]));
            for &slot in old.iter().filter(|slot| slot[1] != 0) {
                let mut at = home(slot[0], self.seed) & (size - 1);
                while self.slots[at][1] != 0 {
                    at = (at + 1) & (size - 1);
                }
                self.slots[at] = slot;
            }
        }
        count as u32 - 1
    }
}

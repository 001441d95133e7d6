//! Numbers the distinct values of a column of 4 or 8 bytes, in order of first use.

use crate::interner::FULL;
use crate::memory::Buffer;
use crate::simd::vectorized;
use std::hash::{BuildHasher, RandomState};

/// The entries, and the indices up to where they would take more than `room` bytes.
pub fn number_words<const N: usize>(data: &[u8], room: usize) -> (Buffer, Buffer<u32>) {
    let values = data.as_chunks::<N>().0;
    let most = (room / N).min(values.len());
    let (mut entries, mut indices) = (Buffer::new(), Buffer::new());
    let (slots, out) = (entries.grow(most * N).as_chunks_mut().0, indices.grow(values.len()));
    let (least, greatest) = vectorized(
        #[inline(always)]
        || values.iter().map(read).fold((i64::MAX, i64::MIN), |(least, most), it| (least.min(it), most.max(it))),
    );
    let (distinct, count) = match usize::try_from(greatest.abs_diff(least)) {
        Ok(range) if range < MAX_RANGE.min(8 * values.len()) => by_distance(values, least, range, slots, out),
        _ => by_hash(values, slots, out),
    };
    entries.truncate(distinct * N);
    indices.truncate(count);
    (entries, indices)
}

const MAX_RANGE: usize = 1 << 18;

#[inline(always)]
fn read<const N: usize>(value: &[u8; N]) -> i64 {
    let mut word = [0; 8];
    word[8 - N..].copy_from_slice(value);
    i64::from_le_bytes(word) >> (64 - 8 * N)
}

/// For integers that lie close together. Gives the counts of entries and of indices.
fn by_distance<const N: usize>(
    values: &[[u8; N]],
    least: i64,
    range: usize,
    entries: &mut [[u8; N]],
    out: &mut [u32],
) -> (usize, usize) {
    let (mut known, mut distinct) = (Buffer::filled(range + 1, FULL), 0);
    let numbers = &mut known[..];
    for (count, (index, value)) in out.iter_mut().zip(values).enumerate() {
        let number = &mut numbers[(read(value) - least) as usize];
        if *number == FULL {
            let Some(entry) = entries.get_mut(distinct) else { return (distinct, count) };
            (*entry, *number) = (*value, distinct as u32);
            distinct += 1;
        }
        *index = *number;
    }
    (distinct, values.len())
}

/// The same for any values, in an open-addressed table.
fn by_hash<const N: usize>(values: &[[u8; N]], entries: &mut [[u8; N]], out: &mut [u32]) -> (usize, usize) {
    // Random, so that no data is slow by design. The numbering does not depend on it.
    let seed = RandomState::new().hash_one(0);
    let home = |value: &[u8; N]| {
        let mixed = (read(value) as u64 ^ seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as usize
    };
    let (mut table, mut distinct, mut count) = (Buffer::new(), 0, 0);
    // A collision costs a mispredicted branch, so the table stays sparse while it still fits the cache.
    let (mut size, mut capacity) = (1 << 12, 1 << 8);
    loop {
        let slots = table.reset(size);
        slots.fill(FULL);
        let find = |slots: &[u32], entries: &[[u8; N]], value: &[u8; N]| {
            let mut at = home(value) & (size - 1);
            while entries.get(slots[at] as usize).is_some_and(|entry| entry != value) {
                at = (at + 1) & (size - 1);
            }
            at
        };
        for (number, value) in entries[..distinct].iter().enumerate() {
            slots[find(slots, entries, value)] = number as u32;
        }
        let most = entries.len().min(capacity);
        for (index, value) in out[count..].iter_mut().zip(&values[count..]) {
            let at = find(slots, entries, value);
            if slots[at] == FULL {
                if distinct == most {
                    break;
                }
                (entries[distinct], slots[at]) = (*value, distinct as u32);
                distinct += 1;
            }
            *index = slots[at];
            count += 1;
        }
        if count == values.len() || most == entries.len() {
            return (distinct, count);
        }
        capacity *= 8;
        size = (16 * capacity).min(1 << 17).max((3 * capacity.min(entries.len())).next_power_of_two());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_agree_with_a_map() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let (kinds, step) = (1 << random.u32(..15), [1, 977, i64::MAX / 20_000][random.usize(..3)]);
            let values: Vec<i64> = (0..random.usize(..9000)).map(|_| random.i64(-kinds..kinds) * step).collect();
            let room = 8 << random.u32(..15);
            let (entries, indices) = number_words::<8>(bytemuck::cast_slice(&values), room);
            let (mut model, mut order, mut expected) = (std::collections::HashMap::new(), Vec::new(), Vec::new());
            for value in values {
                if !model.contains_key(&value) {
                    if order.len() == room {
                        break;
                    }
                    model.insert(value, model.len() as u32);
                    order.extend(value.to_le_bytes());
                }
                expected.push(model[&value]);
            }
            assert_eq!((&entries[..], &indices[..]), (&order[..], &expected[..]));
        }
    }
}

//! Moves fixed-width values between their slots and a run with no gaps.

use crate::bits::Bits;
use crate::leaf::by_width;
use crate::memory::Buffer;
use bytemuck::Pod;

/// With no more gaps than this in 64 values, the runs between them are copied whole.
const FEW_GAPS: u32 = 4;

/// Appends the values that `marks` marks.
pub fn compact(values: &[u8], width: usize, marks: &Bits, out: &mut Buffer) {
    compact_into(values, width, marks, out.grow(marks.count() * width));
}

/// Fills `out` with the values that `marks` marks.
pub fn compact_into(values: &[u8], width: usize, marks: &Bits, out: &mut [u8]) {
    fn run<const N: usize>(values: &[u8], width: usize, marks: &Bits, out: &mut [u8]) {
        let width = if N == 0 { width } else { N };
        let mut at = 0;
        for (&word, block) in marks.words().iter().zip(values.chunks(64 * width)) {
            if word.count_zeros() <= FEW_GAPS {
                let mut start = 0;
                for gap in crate::bits::ones(!word).chain([64]) {
                    let run = &block[start.min(block.len())..(gap * width).min(block.len())];
                    out[at..at + run.len()].copy_from_slice(run);
                    (at, start) = (at + run.len(), (gap + 1) * width);
                }
                continue;
            }
            for slot in crate::bits::ones(word) {
                out[at..at + width].copy_from_slice(&block[slot * width..][..width]);
                at += width;
            }
        }
    }
    by_width!(width, run(values, width, marks, out));
}

/// Appends the dictionary's value for each index. The indices are in range.
pub fn gather(dictionary: &[u8], width: usize, indices: &[u32], out: &mut Buffer) {
    fn run<const N: usize>(dictionary: &[u8], indices: &[u32], out: &mut [u8]) {
        let entries = dictionary.as_chunks::<N>().0;
        let Some(last) = entries.len().checked_sub(1) else { return };
        // Clamping changes no index, but leaves the loop without a branch.
        for (slot, &index) in out.as_chunks_mut().0.iter_mut().zip(indices) {
            *slot = entries[last.min(index as usize)];
        }
    }
    let out = out.grow(indices.len().saturating_mul(width));
    match width {
        1 => run::<1>(dictionary, indices, out),
        2 => run::<2>(dictionary, indices, out),
        4 => run::<4>(dictionary, indices, out),
        8 => run::<8>(dictionary, indices, out),
        16 => run::<16>(dictionary, indices, out),
        _ => {
            for (slot, &index) in out.chunks_exact_mut(width).zip(indices) {
                slot.copy_from_slice(&dictionary[index as usize * width..][..width]);
            }
        }
    }
}

/// Moves values to the slots that `present` marks, in place, and zeroes the other slots.
pub fn spread(values: &mut Buffer, width: usize, present: &Bits) {
    let count = values.len() / width;
    values.grow((present.len() - count).saturating_mul(width));
    match width {
        1 => spread_words::<u8, false>(values, count, present),
        2 => spread_words::<u16, false>(bytemuck::cast_slice_mut(values), count, present),
        4 => spread_words::<u32, false>(bytemuck::cast_slice_mut(values), count, present),
        8 => spread_words::<u64, false>(bytemuck::cast_slice_mut(values), count, present),
        16 => spread_words::<[u64; 2], false>(bytemuck::cast_slice_mut(values), count, present),
        _ => {
            let mut unmoved = count;
            for slot in (0..present.len()).rev() {
                if crate::bits::get(present.bytes(), slot) {
                    unmoved -= 1;
                    values.copy_within(unmoved * width..(unmoved + 1) * width, slot * width);
                } else {
                    values[slot * width..][..width].fill(0);
                }
            }
        }
    }
}

pub fn spread_indices(indices: &mut Buffer<u32>, present: &Bits) {
    let count = indices.len();
    indices.grow(present.len() - count);
    spread_words::<u32, false>(indices, count, present);
}

/// As `spread` for the offsets of byte arrays: a slot with no value becomes an empty one.
pub fn spread_offsets(offsets: &mut Buffer<u32>, present: &Bits) {
    let (count, end) = (offsets.len() - 1, offsets[offsets.len() - 1]);
    offsets.grow(present.len() - count);
    offsets[present.len()] = end;
    spread_words::<u32, true>(offsets, count, present);
}

/// Works from the end, so that nothing is overwritten before it moves. With `FILL`, a gap takes the value after it.
fn spread_words<T: Pod, const FILL: bool>(slots: &mut [T], count: usize, present: &Bits) {
    let mut unmoved = count;
    for (index, &word) in present.words().iter().enumerate().rev() {
        let start = index * 64;
        let end = present.len().min(start + 64);
        if unmoved == end {
            return;
        }
        let from = unmoved - word.count_ones() as usize;
        if word == u64::MAX {
            slots.copy_within(from..unmoved, start);
        } else {
            let mut dense = [T::zeroed(); 128];
            dense[..=unmoved - from].copy_from_slice(&slots[from..=unmoved]);
            let (mut rest, mut next) = (word, 0);
            for slot in &mut slots[start..end] {
                let is_present = rest & 1 == 1;
                *slot = std::hint::select_unpredictable(FILL || is_present, dense[next & 127], T::zeroed());
                next += usize::from(is_present);
                rest >>= 1;
            }
        }
        unmoved = from;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bits;

    #[test]
    fn values_reach_their_slots_and_come_back() {
        let mut random = fastrand::Rng::with_seed(5);
        for width in [1, 2, 3, 4, 8, 16, 32].repeat(20) {
            let mut present = Bits::default();
            for _ in 0..random.usize(1..40) {
                let longest = if random.bool() { 3 } else { 150 };
                present.push_run(random.bool(), random.usize(1..longest));
            }
            let dense: Vec<u8> = (0..present.count() * width).map(|_| random.u8(1..)).collect();
            let (mut expected, mut expected_offsets, mut taken) = (Vec::new(), vec![0], 0);
            for slot in 0..present.len() {
                let has_value = bits::get(present.bytes(), slot);
                expected.extend((0..width).map(|byte| if has_value { dense[taken * width + byte] } else { 0 }));
                taken += usize::from(has_value);
                expected_offsets.push(taken as u32);
            }
            let (mut values, mut offsets, mut back) = (Buffer::new(), Buffer::new(), Buffer::new());
            values.append(&dense);
            spread(&mut values, width, &present);
            assert_eq!(&values[..], expected);
            compact(&values, width, &present, &mut back);
            assert_eq!(&back[..], dense);
            (0..=taken as u32).for_each(|offset| offsets.push(offset));
            spread_offsets(&mut offsets, &present);
            assert_eq!(&offsets[..], expected_offsets);
        }
    }
}

//! Bitmaps, least significant bit first, handled a word at a time.

use crate::memory::Buffer;
use crate::simd::vectorized;
use std::ops::Range;

/// A word whose lowest `count` bits are set.
#[inline]
pub fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// The 8 bytes from `at`, reading zeros past the end.
#[inline]
pub fn load_u64(bytes: &[u8], at: usize) -> u64 {
    match bytes.get(at..at + 8) {
        Some(word) => u64::from_le_bytes(word.try_into().expect("eight bytes")),
        None => bytes.iter().skip(at).rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// The 64 bits from bit `at`, reading zeros past the end.
#[inline]
pub fn word_at(bytes: &[u8], at: usize) -> u64 {
    let next = u128::from(bytes.get(at / 8 + 8).copied().unwrap_or(0));
    ((next << 64 | u128::from(load_u64(bytes, at / 8))) >> (at % 8)) as u64
}

#[inline]
pub fn get(bytes: &[u8], at: usize) -> bool {
    bytes[at / 8] >> (at % 8) & 1 == 1
}

/// A range of bits as words, each with how many of its bits count. The others are zero.
#[inline]
pub fn words(bytes: &[u8], range: Range<usize>) -> impl Iterator<Item = (u64, usize)> {
    let end = range.end;
    range.step_by(64).map(move |at| (word_at(bytes, at) & low_bits(end - at), (end - at).min(64)))
}

pub fn count(bytes: &[u8], range: Range<usize>) -> usize {
    let by_word = |range| words(bytes, range).map(|(word, _)| word.count_ones() as usize).sum::<usize>();
    let (first, end) = (range.start.div_ceil(64), range.end / 64);
    match bytes.as_chunks().0.get(first..end) {
        Some(whole) => by_word(range.start..first * 64) + count_whole(whole) + by_word(end * 64..range.end),
        None => by_word(range),
    }
}

fn count_whole(words: &[[u8; 8]]) -> usize {
    vectorized(
        #[inline(always)]
        || words.iter().map(|&word| u64::from_le_bytes(word).count_ones() as usize).sum(),
    )
}

/// The positions of a word's set bits.
#[inline]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        position
    })
}

/// The end of the run of bits equal to `value` that starts the range.
#[inline]
pub fn run_end(bytes: &[u8], range: Range<usize>, value: bool) -> usize {
    let mut at = range.start;
    while at < range.end {
        let run = (word_at(bytes, at) ^ if value { u64::MAX } else { 0 }).trailing_zeros() as usize;
        at += run;
        if run < 64 {
            break;
        }
    }
    at.min(range.end)
}

/// Gathers the bits of `word` that `mask` marks into the low bits.
#[inline]
pub fn extract(word: u64, mask: u64) -> u64 {
    if word & mask == mask {
        return low_bits(mask.count_ones() as usize);
    }
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("bmi2") {
        // SAFETY: the processor has BMI2.
        return unsafe { std::arch::x86_64::_pext_u64(word, mask) };
    }
    if mask == u64::MAX {
        return word;
    }
    ones(mask).enumerate().fold(0, |out, (to, from)| out | (word >> from & 1) << to)
}

/// Scatters the low bits of `word` to the places that `mask` marks.
#[inline]
pub fn deposit(word: u64, mask: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("bmi2") {
        // SAFETY: the processor has BMI2.
        return unsafe { std::arch::x86_64::_pdep_u64(word, mask) };
    }
    ones(mask).enumerate().fold(0, |out, (from, to)| out | (word >> from & 1) << to)
}

/// One bit for each of up to 64 levels, set where the level is at least `least`.
#[inline]
pub fn at_least(levels: &[u8], least: u8) -> u64 {
    let mut flags = [0u8; 64];
    for (flag, &level) in flags.iter_mut().zip(levels) {
        *flag = u8::from(level >= least);
    }
    pack(&flags)
}

/// One bit for each flag, which is 0 or 1.
#[inline(always)]
pub fn pack(flags: &[u8; 64]) -> u64 {
    // The multiplication moves the low bit of each byte into the top byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |word, eight| word << 8 | gather(eight))
}

/// A growing bitmap. Bits past its length are zero.
#[derive(Default)]
pub struct Bits {
    words: Buffer<u64>,
    len: usize,
}

impl Bits {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Whole words, so perhaps more bytes than the length needs.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    pub fn count(&self) -> usize {
        count_whole(self.bytes().as_chunks().0)
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.len = 0;
    }

    /// Appends the low `count` bits of `word`, whose other bits must be zero.
    #[inline]
    pub fn push(&mut self, word: u64, count: usize) {
        let used = self.len % 64;
        if used > 0 {
            self.words[self.len / 64] |= word << used;
        }
        self.len += count;
        if self.len > self.words.len() * 64 {
            self.words.push(word >> ((64 - used) % 64));
        }
    }

    #[inline]
    pub fn push_run(&mut self, value: bool, count: usize) {
        let word = if value { u64::MAX } else { 0 };
        let head = count.min(64 - self.len % 64);
        self.push(word & low_bits(head), head);
        if count > head {
            let (whole, tail) = ((count - head) / 64, (count - head) % 64);
            self.words.grow(whole).fill(word);
            self.len += whole * 64;
            self.push(word & low_bits(tail), tail);
        }
    }

    #[inline]
    pub fn append(&mut self, bytes: &[u8], range: Range<usize>) {
        let mut at = range.start;
        if self.len.is_multiple_of(64)
            && at.is_multiple_of(8)
            && let Some(whole) = bytes.get(at / 8..at / 8 + range.len() / 64 * 8)
        {
            bytemuck::cast_slice_mut(self.words.grow(whole.len() / 8)).copy_from_slice(whole);
            self.len += whole.len() * 8;
            at += whole.len() * 8;
        }
        while at < range.end {
            let count = (range.end - at).min(64);
            self.push(word_at(bytes, at) & low_bits(count), count);
            at += 64;
        }
    }

    /// Appends the bits of `bytes` that `mask` marks.
    pub fn append_marked(&mut self, bytes: &[u8], mask: &Bits) {
        if mask.count() == mask.len {
            return self.append(bytes, 0..mask.len);
        }
        for (index, &marks) in mask.words.iter().enumerate().filter(|(_, marks)| **marks != 0) {
            self.push(extract(load_u64(bytes, index * 8), marks), marks.count_ones() as usize);
        }
    }

    /// The position of the set bit that has `skipped` set bits between `from` and itself, or else the length.
    pub fn select(&self, from: usize, mut skipped: usize) -> usize {
        for (index, (word, _)) in words(self.bytes(), from..self.len).enumerate() {
            let count = word.count_ones() as usize;
            if skipped < count {
                return from + index * 64 + deposit(1 << skipped, word).trailing_zeros() as usize;
            }
            skipped -= count;
        }
        self.len
    }

    #[inline]
    pub fn ones(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(index, &word)| ones(word).map(move |bit| index * 64 + bit))
    }

    pub fn into_bytes(self) -> Buffer {
        let mut bytes = self.words.into_bytes();
        bytes.truncate(self.len.div_ceil(8));
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bitmap_agrees_with_a_list_of_booleans() {
        let mut random = fastrand::Rng::with_seed(2);
        let (mut bits, mut model) = (Bits::default(), Vec::new());
        for _ in 0..400 {
            let (value, count, from) = (random.bool(), random.usize(..200), random.usize(..70));
            bits.push_run(value, count);
            model.extend(std::iter::repeat_n(value, count));
            let source: Vec<u8> = (0..40).map(|_| random.u8(..)).collect();
            bits.append(&source, from..from + count);
            model.extend((from..from + count).map(|at| get(&source, at)));
        }
        assert_eq!((0..bits.len()).map(|at| get(bits.bytes(), at)).collect::<Vec<_>>(), model);
        let set: Vec<usize> = (100..model.len()).filter(|&at| model[at]).collect();
        assert_eq!(count(bits.bytes(), 100..model.len()), set.len());
        assert_eq!(bits.select(100, 5000), set[5000]);
        assert_eq!(bits.select(100, set.len()), model.len());
    }

    #[test]
    fn levels_become_masks() {
        assert_eq!(at_least(&[0, 2, 1, 3, 255, 0, 0, 0, 2], 2), 0b1_0001_1010);
        assert_eq!(extract(0b1010_0110, 0b1111_0000), 0b1010);
        assert_eq!(deposit(0b101, 0b1_0100_1000), 0b1_0000_1000);
    }
}

use crate::bits::{self, deposit, low_bits, ones, pack, word_at};
use crate::simd::vectorized;

/// One bit for each row. Bits past the last row are zero.
#[derive(Clone)]
pub struct Mask {
    words: Vec<u64>,
    len: usize,
}

impl Mask {
    fn from_words(mut words: Vec<u64>, len: usize) -> Self {
        if let Some(last) = words.last_mut() {
            *last &= low_bits(len - (len - 1) / 64 * 64);
        }
        Self { words, len }
    }

    pub fn filled(len: usize, value: bool) -> Self {
        Self::from_words(vec![if value { u64::MAX } else { 0 }; len.div_ceil(64)], len)
    }

    pub fn from_bytes(bytes: &[u8], len: usize) -> Option<Self> {
        let words = (0..len.div_ceil(64)).map(|index| bits::load_u64(bytes, index * 8));
        (bytes.len() >= len.div_ceil(8)).then(|| Self::from_words(words.collect(), len))
    }

    pub fn from_fn(len: usize, mut test: impl FnMut(usize) -> bool) -> Self {
        let word = |start: usize| {
            (start..len.min(start + 64)).fold(0, |word, row| word | u64::from(test(row)) << (row - start))
        };
        Self { words: (0..len).step_by(64).map(word).collect(), len }
    }

    /// Tests pairs of values, without a branch. Either side may be one value for every row.
    #[inline(always)]
    pub fn from_pairs<T: Copy>(left: &[T], right: &[T], test: impl Fn(T, T) -> bool) -> Self {
        match (left, right) {
            (_, &[only]) => Self::from_values(left, |value| test(value, only)),
            (&[only], _) => Self::from_values(right, |value| test(only, value)),
            _ => Self::from_blocks(
                left.len(),
                #[inline(always)]
                |start, flags| {
                    for (flag, (&a, &b)) in flags.iter_mut().zip(left[start..].iter().zip(&right[start..])) {
                        *flag = u8::from(test(a, b));
                    }
                },
            ),
        }
    }

    #[inline(always)]
    pub fn from_values<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> Self {
        Self::from_blocks(
            values.len(),
            #[inline(always)]
            |start, flags| {
                for (flag, &value) in flags.iter_mut().zip(&values[start..]) {
                    *flag = u8::from(test(value));
                }
            },
        )
    }

    #[inline(always)]
    fn from_blocks(len: usize, fill: impl Fn(usize, &mut [u8])) -> Self {
        let mut words = Vec::with_capacity(len.div_ceil(64));
        vectorized(
            #[inline(always)]
            || {
                let mut flags = [0; 1024];
                for start in (0..len).step_by(flags.len()) {
                    fill(start, &mut flags);
                    words.extend(flags.as_chunks().0.iter().take((len - start).div_ceil(64)).map(pack));
                }
            },
        );
        Self::from_words(words, len)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Whole words, so perhaps more bytes than the rows need.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    #[inline]
    pub fn get(&self, row: usize) -> bool {
        self.words[row / 64] >> (row % 64) & 1 == 1
    }

    #[inline]
    pub fn set(&mut self, row: usize) {
        self.words[row / 64] |= 1 << (row % 64);
    }

    pub fn any(&self) -> bool {
        self.words.iter().any(|&word| word != 0)
    }

    pub fn count(&self) -> usize {
        bits::count(self.bytes(), 0..self.len)
    }

    pub fn ones(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(index, &word)| ones(word).map(move |bit| index * 64 + bit))
    }

    /// A mask of one row stands for that bit in every row.
    pub fn over(&self, len: usize) -> Self {
        if self.len == len { self.clone() } else { Self::filled(len, self.get(0)) }
    }

    fn join(&self, other: &Self, join: impl Fn(u64, u64) -> u64) -> Self {
        assert_eq!(self.len, other.len);
        Self::from_words(self.words.iter().zip(&other.words).map(|(&a, &b)| join(a, b)).collect(), self.len)
    }

    pub fn and(&self, other: &Self) -> Self {
        self.join(other, |a, b| a & b)
    }

    pub fn and_not(&self, other: &Self) -> Self {
        self.join(other, |a, b| a & !b)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.join(other, |a, b| a | b)
    }

    pub fn not(&self) -> Self {
        self.join(self, |a, _| !a)
    }

    /// Moves each bit to the place of one set bit of `places`, in order.
    pub fn spread(&self, places: &Self) -> Self {
        let mut taken = 0;
        let word = |&marks: &u64| {
            let word = deposit(word_at(self.bytes(), taken), marks);
            taken += marks.count_ones() as usize;
            word
        };
        Self { words: places.words.iter().map(word).collect(), len: places.len }
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        if rows.len() < self.len {
            return Self::from_values(rows, |row| self.get(row as usize));
        }
        // With a power of two for its length, the table needs no check of bounds.
        let size = self.len.next_power_of_two();
        let table: Vec<bool> = (0..size).map(|row| row < self.len && self.get(row)).collect();
        let table = &table[..=size - 1];
        Self::from_values(rows, move |row| table[row as usize & (size - 1)])
    }
}

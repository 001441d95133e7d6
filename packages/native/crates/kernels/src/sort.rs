//! Orders rows by keys of one or more 32-bit words.

use crate::error::{Result, ensure};
use crate::memory::Buffer;

const DIGIT_BITS: u32 = 9;

/// The 32-bit numbers of the rows in ascending order of key, by radix sort. Rows with equal keys keep their order.
pub fn sort_keys(keys: &[&[u32]]) -> Result<Buffer> {
    let rows = keys.first().map_or(0, |words| words.len());
    let is_even = !keys.is_empty() && keys.iter().all(|words| words.len() == rows);
    ensure!(is_even, InvalidValue, "Keys must be one or more arrays of the same length.");
    ensure!(rows <= i32::MAX as usize, ColumnTooLarge, "There are {rows} keys. Sort fewer at a time.");
    // Each is the word that is being sorted, above its row.
    let (mut pairs, mut spare) = (Buffer::<u64>::new(), Buffer::<u64>::new());
    pairs.grow(rows).iter_mut().zip(0..).for_each(|(pair, row)| *pair = row);
    spare.grow(rows);
    for words in keys.iter().rev() {
        let (least, greatest) = words.iter().fold((u32::MAX, 0), |(low, high), &word| (low.min(word), high.max(word)));
        let mut used = 0;
        for pair in pairs.iter_mut() {
            let word = words[*pair as u32 as usize] - least;
            used |= word;
            *pair = u64::from(word) << 32 | u64::from(*pair as u32);
        }
        let end = u32::BITS - greatest.saturating_sub(least).leading_zeros();
        for shift in (used.trailing_zeros()..end).step_by(DIGIT_BITS as usize) {
            scatter(&pairs, 32 + shift, &mut spare);
            std::mem::swap(&mut pairs, &mut spare);
        }
    }
    let mut order = Buffer::<u32>::new();
    order.grow(rows).iter_mut().zip(pairs.iter()).for_each(|(row, &pair)| *row = pair as u32);
    Ok(order.into_bytes())
}

/// The items in ascending order of key. The standard library's sort would add its code again for each type.
pub fn sorted_by<T: Clone>(items: &[T], key: impl Fn(&T) -> u32) -> Result<Vec<T>> {
    let order = sort_keys(&[&items.iter().map(key).collect::<Vec<_>>()])?;
    Ok(order.as_chunks().0.iter().map(|&at| items[u32::from_ne_bytes(at) as usize].clone()).collect())
}

fn scatter(from: &[u64], shift: u32, to: &mut [u64]) {
    let digit = |pair: u64| (pair >> shift) as usize % (1 << DIGIT_BITS);
    let mut starts = [0u32; 1 << DIGIT_BITS];
    from.iter().for_each(|&pair| starts[digit(pair)] += 1);
    starts.iter_mut().fold(0, |before, start| before + std::mem::replace(start, before));
    for &pair in from {
        let start = &mut starts[digit(pair)];
        to[*start as usize] = pair;
        *start += 1;
    }
}

//! Comparisons and IN, in Spark's order.

use super::mask::Mask;
use super::vector::{Slice, Values, map};
use std::cmp::Ordering;
use xxhash_rust::xxh3::xxh3_64;

/// Integers that order as the values do: NaN equals itself and is the greatest, and -0 equals 0.
fn keys<'a>(values: &'a Values) -> Option<Slice<'a, i64>> {
    match values {
        Values::Int(values) => Some(Slice::Borrowed(values)),
        Values::Float(values) => Some(map(values, |value| {
            let bits = if value.is_nan() { i64::MAX } else { (value + 0.0).to_bits() as i64 };
            bits ^ ((bits >> 63) as u64 >> 1) as i64
        })),
        Values::Bool(values) => Some(map(&(0..values.len()).collect::<Vec<_>>(), |row| i64::from(values.get(row)))),
        Values::Wide(_) | Values::Text(_) => None,
    }
}

/// Bit 0 of `accept` is for less, bit 1 for equal and bit 2 for greater.
pub fn compare(left: &Values, right: &Values, accept: u8) -> Option<Mask> {
    if let (Some(a), Some(b)) = (keys(left), keys(right)) {
        return Some(match accept {
            0b010 => Mask::from_pairs(&a, &b, |a, b| a == b),
            0b101 => Mask::from_pairs(&a, &b, |a, b| a == b).not(),
            0b001 | 0b110 => flipped(Mask::from_pairs(&b, &a, |b, a| b > a), accept == 0b110),
            _ => flipped(Mask::from_pairs(&a, &b, |a, b| a > b), accept == 0b011),
        });
    }
    let len = left.len().max(right.len());
    let accepts = |order: Ordering| accept >> (order as i8 + 1) & 1 == 1;
    Some(match (left, right) {
        (Values::Text(a), Values::Text(b)) if matches!(accept, 0b010 | 0b101) => {
            flipped(Mask::from_fn(len, |row| a.get(row) == b.get(row)), accept == 0b101)
        }
        (Values::Text(a), Values::Text(b)) => Mask::from_fn(len, |row| accepts(a.get(row).cmp(b.get(row)))),
        _ => {
            left.exact_at(0).and(right.exact_at(0))?;
            Mask::from_fn(len, |row| accepts(left.exact_at(row).cmp(&right.exact_at(row))))
        }
    })
}

fn flipped(mask: Mask, flips: bool) -> Mask {
    if flips { mask.not() } else { mask }
}

/// One bit for each range of hashes in use. It stays in cache, and turns away most values that are no member.
struct Sieve {
    bits: Mask,
    shift: u32,
}

impl Sieve {
    fn new(hashes: impl ExactSizeIterator<Item = u64>) -> Self {
        let size = (hashes.len() * 128).next_power_of_two().clamp(1 << 12, 1 << 24);
        let mut sieve = Self { bits: Mask::filled(size, false), shift: 64 - size.ilog2() };
        hashes.for_each(|hash| sieve.bits.set((hash >> sieve.shift) as usize));
        sieve
    }

    #[inline]
    fn passes(&self, hash: u64) -> bool {
        self.bits.get((hash >> self.shift) as usize)
    }
}

fn confirmed(likely: &Mask, is_member: impl Fn(usize) -> bool) -> Mask {
    let mut found = Mask::filled(likely.len(), false);
    likely.ones().filter(|&row| is_member(row)).for_each(|row| found.set(row));
    found
}

/// `members` are in order.
pub fn is_among(values: &Values, members: &Values) -> Option<Mask> {
    if let (Some(values), Some(members)) = (keys(values), keys(members)) {
        let hash = |key: i64| (key as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let sieve = Sieve::new(members.iter().map(|&key| hash(key)));
        let likely = Mask::from_values(&values, |key| sieve.passes(hash(key)));
        return Some(confirmed(&likely, |row| members.binary_search(&values[row]).is_ok()));
    }
    if let (Values::Text(values), Values::Text(members)) = (values, members) {
        let members: Vec<_> = (0..members.len()).map(|at| members.get(at)).collect();
        let sieve = Sieve::new(members.iter().map(|member| xxh3_64(member)));
        let likely = Mask::from_fn(values.len(), |row| sieve.passes(xxh3_64(values.get(row))));
        return Some(confirmed(&likely, |row| members.binary_search(&values.get(row)).is_ok()));
    }
    let members = (0..members.len()).map(|at| members.exact_at(at)).collect::<Option<Vec<_>>>()?;
    values.exact_at(0)?;
    Some(Mask::from_fn(values.len(), |row| {
        values.exact_at(row).is_some_and(|value| members.binary_search(&value).is_ok())
    }))
}

//! The least and greatest values of pages and chunks.

use super::values::Values;
use crate::bits::{self, load_u64, low_bits};
use crate::byte_arrays::ByteArrays;
use crate::leaf::{Conversion, Leaf, PhysicalType};
use std::cmp::Ordering;
use std::ops::Range;

#[derive(Default)]
pub struct Statistics {
    /// The least value and the greatest.
    pub bounds: Option<(Vec<u8>, Vec<u8>)>,
    pub null_count: usize,
    pub nan_count: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Signed,
    Unsigned,
    Float,
    Bytes,
    /// Big-endian two's complement, all of one width.
    Decimal,
}

impl Order {
    pub fn of(leaf: &Leaf) -> Self {
        match (leaf.physical_type, leaf.conversion) {
            (PhysicalType::Int32 | PhysicalType::Int64, _) if leaf.unsigned => Self::Unsigned,
            (PhysicalType::Int32 | PhysicalType::Int64, _) => Self::Signed,
            (PhysicalType::Float | PhysicalType::Double, _) | (_, Conversion::Float16) => Self::Float,
            (_, Conversion::Decimal128 | Conversion::Decimal256) => Self::Decimal,
            _ => Self::Bytes,
        }
    }

    /// Maps a number of `width` bytes to a signed integer of the same order, and such an integer back again.
    #[inline(always)]
    fn key(self, bits: u64, width: usize) -> i64 {
        let signed = (bits << (64 - 8 * width)) as i64 >> (64 - 8 * width);
        match self {
            Self::Unsigned => signed ^ -1 << (8 * width - 1),
            Self::Float => signed ^ (signed >> 63 & low_bits(8 * width - 1) as i64),
            _ => signed,
        }
    }

    fn compare(self, a: &[u8], b: &[u8]) -> Ordering {
        match self {
            Self::Bytes => a.cmp(b),
            Self::Decimal => (a[0] as i8).cmp(&(b[0] as i8)).then_with(|| a.cmp(b)),
            _ => self.key(load_u64(a, 0), a.len()).cmp(&self.key(load_u64(b, 0), b.len())),
        }
    }

    fn bounds<'a>(self, values: impl Iterator<Item = &'a [u8]> + Clone) -> Option<(Vec<u8>, Vec<u8>)> {
        let least = values.clone().min_by(|a, b| self.compare(a, b))?;
        Some((least.to_vec(), values.max_by(|a, b| self.compare(a, b))?.to_vec()))
    }
}

pub fn merge<'a>(order: Order, pages: impl Iterator<Item = &'a Statistics> + Clone) -> Statistics {
    let bounds = pages.clone().filter_map(|page| page.bounds.as_ref()).flat_map(|(min, max)| [&min[..], &max[..]]);
    Statistics {
        bounds: order.bounds(bounds),
        null_count: pages.clone().map(|page| page.null_count).sum(),
        nan_count: pages.map(|page| page.nan_count).sum(),
    }
}

/// Leaves the null count to the caller, as does `of_entries`.
pub fn of_values(order: Order, values: &Values, range: Range<usize>) -> Statistics {
    let bounds = match (values, values.fixed()) {
        (Values::Bytes(arrays), _) => byte_bounds(arrays, range),
        (Values::Booleans(values), _) => {
            let set = bits::count(values.bytes(), range.clone());
            (!range.is_empty()).then(|| (vec![u8::from(set == range.len())], vec![u8::from(set > 0)]))
        }
        (_, Some((data, width))) if !matches!(order, Order::Bytes | Order::Decimal) => {
            return of_numbers(order, &data[range.start * width..range.end * width], width);
        }
        _ => order.bounds(range.map(|index| values.get(index))),
    };
    Statistics { bounds, ..Default::default() }
}

/// The bounds of the byte arrays of a dictionary that a page uses.
pub fn of_entries(dictionary: &Values, indices: &[u32]) -> Statistics {
    let Values::Bytes(arrays) = dictionary else { unreachable!("only byte arrays are bounded by their entries") };
    let bounds = if arrays.len() < indices.len() {
        let mut used = vec![false; arrays.len()];
        indices.iter().for_each(|&index| used[index as usize] = true);
        byte_bounds(arrays, (0..arrays.len()).filter(|&entry| used[entry]))
    } else {
        byte_bounds(arrays, indices.iter().map(|&index| index as usize))
    };
    Statistics { bounds, ..Default::default() }
}

/// The first eight bytes settle most comparisons.
fn byte_bounds(arrays: &ByteArrays, mut indices: impl Iterator<Item = usize>) -> Option<(Vec<u8>, Vec<u8>)> {
    let keyed = |index: usize| {
        let range = arrays.range(index);
        ((load_u64(&arrays.data, range.start) & low_bits(range.len() * 8)).swap_bytes(), index)
    };
    let first = keyed(indices.next()?);
    let (mut least, mut greatest) = (first, first);
    for (key, index) in indices.map(keyed) {
        if key <= least.0 && arrays.get(index) < arrays.get(least.1) {
            least = (key, index);
        }
        if key >= greatest.0 && arrays.get(index) > arrays.get(greatest.1) {
            greatest = (key, index);
        }
    }
    Some((arrays.get(least.1).to_vec(), arrays.get(greatest.1).to_vec()))
}

fn of_numbers(order: Order, data: &[u8], width: usize) -> Statistics {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(order: Order, data: &[u8], width: usize) -> Statistics {
            specialize(order, data, width)
        }
        // SAFETY: the processor has AVX2.
        return unsafe { with_avx2(order, data, width) };
    }
    specialize(order, data, width)
}

#[inline(always)]
fn specialize(order: Order, data: &[u8], width: usize) -> Statistics {
    match (order, width) {
        (Order::Float, 2) => scan::<2>(Order::Float, data, 0x7c00),
        (Order::Float, 4) => scan::<4>(Order::Float, data, f32::INFINITY.to_bits().into()),
        (Order::Float, _) => scan::<8>(Order::Float, data, f64::INFINITY.to_bits()),
        (Order::Unsigned, 4) => scan::<4>(Order::Unsigned, data, u64::MAX),
        (Order::Unsigned, _) => scan::<8>(Order::Unsigned, data, u64::MAX),
        (_, 4) => scan::<4>(Order::Signed, data, u64::MAX),
        _ => scan::<8>(Order::Signed, data, u64::MAX),
    }
}

/// A value whose bits, but for the sign, exceed `infinity` is NaN.
#[inline(always)]
fn scan<const N: usize>(order: Order, data: &[u8], infinity: u64) -> Statistics {
    let (mut least, mut greatest, mut nan_count) = (i64::MAX, i64::MIN, 0);
    for value in data.as_chunks::<N>().0 {
        let mut word = [0; 8];
        word[..N].copy_from_slice(value);
        let bits = u64::from_le_bytes(word);
        let (key, is_nan) = (order.key(bits, N), bits & low_bits(8 * N - 1) > infinity);
        least = least.min(if is_nan { i64::MAX } else { key });
        greatest = greatest.max(if is_nan { i64::MIN } else { key });
        nan_count += usize::from(is_nan);
    }
    let found = least <= greatest;
    if order == Order::Float {
        // The keys of -0 and +0 are -1 and 0.
        least -= i64::from(least == 0);
        greatest += i64::from(greatest == -1);
    }
    let value = |key: i64| order.key(key as u64, N).to_le_bytes()[..N].to_vec();
    Statistics { bounds: found.then(|| (value(least), value(greatest))), null_count: 0, nan_count }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn k7_nan_is_left_out_and_zeros_are_widened() {
        let of = |values: &[f32]| of_numbers(Order::Float, bytemuck::cast_slice(values), 4);
        let bounds = |min: f32, max: f32| Some((min.to_le_bytes().to_vec(), max.to_le_bytes().to_vec()));
        assert_eq!(of(&[0.0, f32::NAN]).bounds, bounds(-0.0, 0.0));
        assert_eq!(of(&[-0.0, -2.5, -f32::NAN, -1.0]).bounds, bounds(-2.5, 0.0));
        assert_eq!((of(&[f32::NAN]).bounds, of(&[f32::NAN]).nan_count), (None, 1));
    }

    #[test]
    fn unsigned_integers_have_their_own_order() {
        let data = [[0xff; 4], [1, 0, 0, 0]].concat();
        assert_eq!(of_numbers(Order::Unsigned, &data, 4).bounds, Some((vec![1, 0, 0, 0], vec![0xff; 4])));
        assert_eq!(of_numbers(Order::Signed, &data, 4).bounds, Some((vec![0xff; 4], vec![1, 0, 0, 0])));
    }
}

//! From values as they are stored to values as they lie in memory.

use crate::error::{Result, ensure};
use crate::leaf::{Conversion, Leaf, PhysicalType};
use crate::memory::Buffer;

const JULIAN_DAY_OF_EPOCH: i64 = 2_440_588;
const MICROS_PER_DAY: i64 = 86_400_000_000;

/// Appends fixed-width values, converted.
pub fn to_memory(leaf: &Leaf, stored: &[u8], out: &mut Buffer) -> Result<()> {
    let width = leaf.memory_width();
    match (leaf.conversion, leaf.physical_type) {
        (Conversion::None | Conversion::Utf8 | Conversion::Float16, _) => out.append(stored),
        (Conversion::Int8, _) => narrow::<1>(stored, leaf.unsigned, out)?,
        (Conversion::Int16, _) => narrow::<2>(stored, leaf.unsigned, out)?,
        (Conversion::Int96Micros | Conversion::Int96Nanos, _) => int96(stored, leaf.conversion, out)?,
        (_, PhysicalType::Int32) => {
            widen(stored.as_chunks().0.iter().map(|&value| i32::from_le_bytes(value).into()), width, out);
        }
        (_, PhysicalType::Int64) => {
            widen(stored.as_chunks().0.iter().map(|&value| i64::from_le_bytes(value).into()), width, out);
        }
        _ if leaf.type_length <= 16 => {
            let len = leaf.type_length;
            let read = |index: usize| {
                let rest = &stored[index * len..];
                let leading = rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| rest[at % len]));
                i128::from_be_bytes(leading) >> (128 - 8 * len)
            };
            widen((0..stored.len() / len).map(read), width, out);
        }
        _ => big_endian_decimals(stored.chunks_exact(leaf.type_length), width, out)?,
    }
    Ok(())
}

fn narrow<const N: usize>(stored: &[u8], unsigned: bool, out: &mut Buffer) -> Result<()> {
    let values = stored.as_chunks::<4>().0;
    let least = if unsigned { 0 } else { -1 << (8 * N - 1) };
    let mut beyond = 0;
    for (slot, value) in out.grow(values.len() * N).as_chunks_mut::<N>().0.iter_mut().zip(values) {
        beyond |= i32::from_le_bytes(*value).wrapping_sub(least) >> (8 * N);
        slot.copy_from_slice(&value[..N]);
    }
    ensure!(beyond == 0, CorruptData, "A value does not fit the column's {} bits.", 8 * N);
    Ok(())
}

fn widen(values: impl ExactSizeIterator<Item = i128>, width: usize, out: &mut Buffer) {
    let words = out.grow(values.len() * width).as_chunks_mut::<16>().0;
    if width == 16 {
        words.iter_mut().zip(values).for_each(|(slot, value)| *slot = value.to_le_bytes());
    } else {
        let slots = words.as_chunks_mut::<2>().0;
        slots.iter_mut().zip(values).for_each(|(slot, value)| *slot = [value, value >> 127].map(i128::to_le_bytes));
    }
}

pub fn big_endian_decimals<'a>(values: impl Iterator<Item = &'a [u8]>, width: usize, out: &mut Buffer) -> Result<()> {
    let sign_of = |bytes: &[u8]| bytes.first().map_or(0, |&byte| (byte as i8 >> 7) as u8);
    for value in values {
        ensure!(!value.is_empty(), CorruptData, "A decimal has no bytes.");
        let (excess, digits) = value.split_at(value.len().saturating_sub(width));
        let sign = sign_of(digits);
        ensure!(excess.iter().all(|&byte| byte == sign), CorruptData, "A decimal does not fit {width} bytes.");
        let slot = out.grow(width);
        slot.fill(sign);
        slot.iter_mut().zip(digits.iter().rev()).for_each(|(to, from)| *to = *from);
    }
    Ok(())
}

fn int96(stored: &[u8], conversion: Conversion, out: &mut Buffer) -> Result<()> {
    let values = stored.as_chunks::<12>().0;
    for (slot, &[nanos @ .., a, b, c, d]) in out.grow(values.len() * 8).as_chunks_mut().0.iter_mut().zip(values) {
        let nanos = i64::from_le_bytes(nanos);
        let days = i64::from(i32::from_le_bytes([a, b, c, d])) - JULIAN_DAY_OF_EPOCH;
        let ticks = if conversion == Conversion::Int96Micros {
            // Spark's arithmetic wraps when it writes the most distant years, and wrapping again undoes that.
            days.wrapping_mul(MICROS_PER_DAY).wrapping_add(nanos / 1000)
        } else {
            let exact = i128::from(days) * i128::from(MICROS_PER_DAY) * 1000 + i128::from(nanos);
            let fits = i64::try_from(exact).is_ok();
            ensure!(fits, InvalidValue, "An INT96 timestamp does not fit 64-bit nanoseconds. Read it as microseconds.");
            exact as i64
        };
        *slot = ticks.to_le_bytes();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn k1_int96_reaches_year_9999_in_microseconds_only() {
        let stored = [&86_399_999_999_000i64.to_le_bytes()[..], &5_373_484i32.to_le_bytes()].concat();
        let mut out = Buffer::new();
        int96(&stored, Conversion::Int96Micros, &mut out).unwrap();
        assert_eq!(out[..], 253_402_300_799_999_999i64.to_le_bytes());
        assert!(int96(&stored, Conversion::Int96Nanos, &mut out).is_err());
    }

    #[test]
    fn k2_decimals_are_big_endian_twos_complement() {
        let mut out = Buffer::new();
        big_endian_decimals([&[0xff, 0x85][..], &[0xff; 20]].into_iter(), 16, &mut out).unwrap();
        assert_eq!(out[..], [(-123i128).to_le_bytes(), (-1i128).to_le_bytes()].concat());
        assert!(big_endian_decimals([&[1; 17][..]].into_iter(), 16, &mut out).is_err());
    }
}

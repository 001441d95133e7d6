//! DELTA_BINARY_PACKED. Arithmetic wraps at the width of the type, which is `N` bytes.

use super::bit_packing::{pack, unpack, width_of};
use super::cursor::{Cursor, put_varint, put_zigzag};
use crate::bits::{low_bits, word_at};
use crate::error::{Result, ensure};
use crate::memory::Buffer;

const BLOCK: usize = 128;
const MINIBLOCKS: usize = 4;
const MINIBLOCK: usize = BLOCK / MINIBLOCKS;

/// Fills `out`, and leaves `input` just past the encoded values.
pub fn decode<const N: usize>(input: &mut Cursor, out: &mut [[u8; N]]) -> Result<()> {
    let (block, miniblocks, count) = (input.size()?, input.size()?, input.size()?);
    let mut value = input.zigzag()?;
    let whole = block > 0 && miniblocks > 0 && block.is_multiple_of(miniblocks.saturating_mul(8));
    ensure!(whole, CorruptData, "A delta block of {block} values cannot have {miniblocks} miniblocks.");
    ensure!(count == out.len(), CorruptData, "A page holds {count} delta values, but its levels need {}.", out.len());
    let Some((first, rest)) = out.split_first_mut() else { return Ok(()) };
    first.copy_from_slice(&value.to_le_bytes()[..N]);

    let mut narrow = [0u32; 256];
    for block_out in rest.chunks_mut(block) {
        let least = input.zigzag()?;
        let mut put = |slot: &mut [u8; N], delta: u64| {
            value = value.wrapping_add(least.wrapping_add(delta as i64));
            slot.copy_from_slice(&value.to_le_bytes()[..N]);
        };
        // Unused miniblocks have a width of any value, and no body.
        for (&width, slots) in input.take(miniblocks)?.iter().zip(block_out.chunks_mut(block / miniblocks)) {
            let (width, packed) = (usize::from(width), input.0);
            ensure!(width <= 64, CorruptData, "Deltas cannot be {width} bits wide.");
            let needed = (slots.len() * width).div_ceil(8);
            input.take((block / miniblocks / 8).saturating_mul(width).min(packed.len()).max(needed))?;
            if width > 32 {
                for (index, slot) in slots.iter_mut().enumerate() {
                    put(slot, word_at(packed, index * width) & low_bits(width));
                }
                continue;
            }
            for (index, slots) in slots.chunks_mut(narrow.len()).enumerate() {
                unpack(&packed[index * narrow.len() / 8 * width..], width, &mut narrow[..slots.len()]);
                slots.iter_mut().zip(&narrow).for_each(|(slot, &delta)| put(slot, delta.into()));
            }
        }
    }
    Ok(())
}

pub fn encode<const N: usize>(values: &[[u8; N]], out: &mut Buffer) {
    let wrap = |value: i64| value << (64 - 8 * N) >> (64 - 8 * N);
    let read = |bytes: &[u8; N]| {
        let mut word = [0; 8];
        word[..N].copy_from_slice(bytes);
        wrap(i64::from_le_bytes(word))
    };
    for size in [BLOCK, MINIBLOCKS, values.len()] {
        put_varint(out, size as u64);
    }
    let mut previous = values.first().map_or(0, read);
    put_zigzag(out, previous);

    for block in values.get(1..).unwrap_or_default().chunks(BLOCK) {
        let mut deltas = [0u64; BLOCK];
        let mut least = i64::MAX;
        for (slot, value) in deltas.iter_mut().zip(block.iter().map(read)) {
            let delta = wrap(value.wrapping_sub(previous));
            (*slot, least, previous) = (delta as u64, least.min(delta), value);
        }
        deltas[..block.len()].iter_mut().for_each(|delta| *delta = delta.wrapping_sub(least as u64));
        put_zigzag(out, least);
        let widths_at = out.len();
        out.append(&[0; MINIBLOCKS]);
        for (index, miniblock) in deltas.chunks(MINIBLOCK).take(block.len().div_ceil(MINIBLOCK)).enumerate() {
            let width = width_of(miniblock.iter().fold(0, |all, delta| all | delta));
            out[widths_at + index] = width as u8;
            pack(miniblock, width, out);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip<const N: usize>(values: &[[u8; N]]) {
        let (mut encoded, mut decoded) = (Buffer::new(), vec![[0; N]; values.len()]);
        encode(values, &mut encoded);
        let mut input = Cursor(&encoded);
        decode(&mut input, &mut decoded).unwrap();
        assert_eq!((decoded.as_slice(), input.0.len()), (values, 0));
    }

    #[test]
    fn k8_extremes_wrap() {
        round_trip::<8>(&[]);
        round_trip(&[i64::MIN, i64::MAX, 0, i64::MIN, -1].map(i64::to_le_bytes).repeat(70));
        round_trip(&[i32::MAX, i32::MIN, 0, i32::MAX, -1].map(i32::to_le_bytes).repeat(70));
    }

    #[test]
    fn k8_unused_miniblocks_may_have_any_width() {
        let mut out = [[0; 4]; 5];
        decode(&mut Cursor(&[0x80, 1, 4, 5, 2, 2, 0, 0xff, 0xff, 0xff]), &mut out).unwrap();
        assert_eq!(out.map(i32::from_le_bytes), [1, 2, 3, 4, 5]);
    }
}

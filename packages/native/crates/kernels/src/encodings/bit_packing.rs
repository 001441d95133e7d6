//! Integers of a fixed bit width, least significant bit first.

use crate::bits::{load_u64, low_bits};
use crate::memory::Buffer;

/// The bits that `value` needs.
pub fn width_of(value: u64) -> usize {
    (u64::BITS - value.leading_zeros()) as usize
}

/// Fills `out` with values of up to 32 bits. More input than they need makes this faster; less reads as zeros.
#[inline(always)]
pub fn unpack(input: &[u8], width: usize, out: &mut [u32]) {
    let done = unpack_groups(input, width, out);
    if done < out.len() {
        unpack_portably(&input[done / 8 * width..], width, &mut out[done..]);
    }
}

/// Unpacks as many groups of eight as the processor's vectors can, and returns how many values that is.
#[inline(always)]
fn unpack_groups(input: &[u8], width: usize, out: &mut [u32]) -> usize {
    #[cfg(target_arch = "x86_64")]
    if width <= avx2::MAX_WIDTH && is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { avx2::unpack(input, width, out) };
    }
    #[cfg(any(target_arch = "aarch64", target_feature = "simd128"))]
    if width <= four_lanes::MAX_WIDTH {
        return four_lanes::unpack(input, width, out);
    }
    0
}

fn unpack_portably(input: &[u8], width: usize, out: &mut [u32]) {
    let mask = low_bits(width);
    for (index, value) in out.iter_mut().enumerate() {
        let at = index * width;
        *value = (load_u64(input, at / 8) >> (at % 8) & mask) as u32;
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    /// A wider value may straddle five bytes.
    pub const MAX_WIDTH: usize = 25;

    /// Unpacks the groups of eight that can be loaded without leaving `input`, and returns how many values that is.
    #[target_feature(enable = "avx2")]
    pub fn unpack(input: &[u8], width: usize, out: &mut [u32]) -> usize {
        // Each half of the register holds four values, loaded from the byte in which the first of them starts.
        let (half, skipped) = (width / 2, (width / 2 * 8) as i32);
        let starts = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32(width as i32));
        let starts = _mm256_sub_epi32(starts, _mm256_setr_epi32(0, 0, 0, 0, skipped, skipped, skipped, skipped));
        let first_bytes = _mm256_mullo_epi32(_mm256_srli_epi32::<3>(starts), _mm256_set1_epi32(0x0101_0101));
        let shuffle = _mm256_add_epi32(first_bytes, _mm256_set1_epi32(0x0302_0100));
        let shifts = _mm256_and_si256(starts, _mm256_set1_epi32(7));
        let mask = _mm256_set1_epi32((1 << width) - 1);
        let mut done = 0;
        for group in out.as_chunks_mut::<8>().0 {
            let at = done / 8 * width;
            let Some(bytes) = input.get(at..at + half + 16) else { break };
            // SAFETY: both 16-byte loads lie in `bytes`, and the store fills exactly `group`.
            unsafe {
                let loaded = _mm256_loadu2_m128i(bytes.as_ptr().add(half).cast(), bytes.as_ptr().cast());
                let values = _mm256_and_si256(_mm256_srlv_epi32(_mm256_shuffle_epi8(loaded, shuffle), shifts), mask);
                _mm256_storeu_si256(group.as_mut_ptr().cast(), values);
            }
            done += 8;
        }
        done
    }
}

/// The twin of `avx2` for NEON and WebAssembly.
#[cfg(any(target_arch = "aarch64", target_feature = "simd128"))]
mod four_lanes {
    pub const MAX_WIDTH: usize = 25;

    /// Moves four bytes to each lane, lifts its value to start at bit 7 by multiplying, and cuts the value out.
    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    fn lanes(bytes: [u8; 16], picks: [u32; 4], factors: [u32; 4], mask: u32) -> [u32; 4] {
        use std::arch::aarch64::*;
        // SAFETY: every aarch64 processor has NEON, and each load and the store cover exactly one array.
        unsafe {
            let picked = vqtbl1q_u8(vld1q_u8(bytes.as_ptr()), vreinterpretq_u8_u32(vld1q_u32(picks.as_ptr())));
            let lifted = vmulq_u32(vreinterpretq_u32_u8(picked), vld1q_u32(factors.as_ptr()));
            let mut values = [0; 4];
            vst1q_u32(values.as_mut_ptr(), vandq_u32(vshrq_n_u32::<7>(lifted), vdupq_n_u32(mask)));
            values
        }
    }

    #[cfg(target_feature = "simd128")]
    #[inline(always)]
    fn lanes(bytes: [u8; 16], picks: [u32; 4], factors: [u32; 4], mask: u32) -> [u32; 4] {
        use bytemuck::cast;
        use std::arch::wasm32::*;
        let lifted = u32x4_mul(u8x16_swizzle(cast(bytes), cast(picks)), cast(factors));
        cast(v128_and(u32x4_shr(lifted, 7), u32x4_splat(mask)))
    }

    /// For each width, the picks and the factors of each half of a group. A run may be too short to repay working them out.
    static LANES: [[([u32; 4], [u32; 4]); 2]; MAX_WIDTH + 1] = {
        let (mut all, mut index) = ([[([0; 4], [0; 4]); 2]; MAX_WIDTH + 1], 0);
        while index < 8 * (MAX_WIDTH + 1) {
            let (width, half, lane) = (index / 8, index / 4 % 2, index % 4);
            let start = (half * (width % 2) * 4 + lane * width) as u32;
            all[width][half].0[lane] = start / 8 * 0x0101_0101 + 0x0302_0100;
            all[width][half].1[lane] = 128 >> (start % 8);
            index += 1;
        }
        all
    };

    #[inline(always)]
    pub fn unpack(input: &[u8], width: usize, out: &mut [u32]) -> usize {
        let (half, [low, high]) = (width / 2, LANES[width]);
        let (mask, mut done) = ((1 << width) - 1, 0);
        for group in out.as_chunks_mut::<8>().0 {
            let at = done / 8 * width;
            let Some(bytes) = input.get(at..at + half + 16) else { break };
            let (Some(&first), Some(&second)) = (bytes.first_chunk(), bytes.last_chunk()) else { break };
            group[..4].copy_from_slice(&lanes(first, low.0, low.1, mask));
            group[4..].copy_from_slice(&lanes(second, high.0, high.1, mask));
            done += 8;
        }
        done
    }
}

/// Appends values that each fit `width` bits, padded with zeros to a group of eight.
pub fn pack<T: Copy + Default + Into<u64>>(values: &[T], width: usize, out: &mut Buffer) {
    let (groups, rest) = values.as_chunks::<8>();
    let mut last = [T::default(); 8];
    last[..rest.len()].copy_from_slice(rest);
    let room = out.grow_padded(values.len().div_ceil(8) * width, 16);
    pack_groups(groups, width, room);
    if !rest.is_empty() {
        pack_groups(&[last], width, &mut room[groups.len() * width..]);
    }
}

/// Writes whole words, so `room` must have 16 bytes to spare.
fn pack_groups<T: Copy + Into<u64>>(groups: &[[T; 8]], width: usize, room: &mut [u8]) {
    if width <= 16 {
        let join = |four: &[T]| four.iter().rev().fold(0u64, |word, &value| word << width | value.into());
        for (index, group) in groups.iter().enumerate() {
            let word = u128::from(join(&group[4..])) << (4 * width) | u128::from(join(&group[..4]));
            room[index * width..][..16].copy_from_slice(&word.to_le_bytes());
        }
        return;
    }
    let (mut pending, mut pending_bits, mut at) = (0u128, 0, 0);
    for &value in groups.as_flattened() {
        pending |= u128::from(value.into()) << pending_bits;
        pending_bits += width;
        room[at..at + 8].copy_from_slice(&(pending as u64).to_le_bytes());
        at += pending_bits / 8;
        pending >>= pending_bits & !7;
        pending_bits %= 8;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_width_matches_packing_bit_by_bit() {
        let mut random = fastrand::Rng::with_seed(3);
        for width in 0..=64 {
            let values: Vec<u64> = (0..203).map(|_| random.u64(..) & low_bits(width)).collect();
            let mut expected = vec![0u8; 26 * width];
            for bit in 0..values.len() * width {
                expected[bit / 8] |= ((values[bit / width] >> (bit % width) & 1) as u8) << (bit % 8);
            }
            let mut packed = Buffer::new();
            pack(&values, width, &mut packed);
            assert_eq!(&packed[..], expected, "width {width}");
            for unpacker in [unpack, unpack_portably].into_iter().filter(|_| width <= 32) {
                let mut out = vec![1; values.len()];
                unpacker(&expected, width, &mut out);
                assert!(out.into_iter().map(u64::from).eq(values.iter().copied()), "width {width}");
            }
        }
    }
}

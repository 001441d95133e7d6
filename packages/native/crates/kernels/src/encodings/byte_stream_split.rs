//! BYTE_STREAM_SPLIT: the first byte of every value, then the second of every value, and so on.
//! Input and output have the same length, a multiple of the width.

use crate::leaf::by_width;

pub fn decode(input: &[u8], width: usize, out: &mut [u8]) {
    fn join<const N: usize>(input: &[u8], width: usize, out: &mut [u8]) {
        let count = input.len() / width;
        if N == 0 {
            return transpose(input, count, out);
        }
        let streams: [&[u8]; N] = std::array::from_fn(|byte| &input[byte * count..][..count]);
        for (index, value) in out.chunks_exact_mut(N).take(count).enumerate() {
            value.copy_from_slice(&streams.map(|stream| stream[index]));
        }
    }
    by_width!(width, join(input, width, out));
}

pub fn encode(input: &[u8], width: usize, out: &mut [u8]) {
    transpose(input, width, out);
}

fn transpose(input: &[u8], columns: usize, out: &mut [u8]) {
    if input.is_empty() {
        return;
    }
    for (column, line) in out.chunks_exact_mut(input.len() / columns).enumerate() {
        line.iter_mut().zip(input.chunks_exact(columns)).for_each(|(byte, row)| *byte = row[column]);
    }
}

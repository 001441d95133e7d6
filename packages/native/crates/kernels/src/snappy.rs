//! A Snappy decoder made for columns of numbers and short strings.
//!
//! Those compress to a few bytes per element, so a general decoder spends its time on mispredicted branches, and on
//! waiting for one tag to say where the next is. Here literals and copies take one path with no branch, and the size
//! that each input byte would have as a tag is worked out ahead. Rising keys and times have a loop of their own.

use crate::bits::{load_u64, low_bits};
use crate::encodings::cursor::Cursor;
use crate::simd::vectorized;
use std::hint::select_unpredictable;

/// The longest element of the quick path, which always copies this much.
const SHORT: usize = 32;
/// The quick path keeps this far from the end of the input and of the output.
const MARGIN: usize = 72;
/// How many input bytes are sized at a time. A long literal skips them, so that work is wasted.
const WINDOW: usize = 2048;

/// What a tag byte says of its element.
#[derive(Clone, Copy)]
struct Tag {
    /// `u8::MAX` if the element needs the general path whatever its length.
    len: u8,
    /// For a literal, a number that passes as an offset.
    offset_high: u16,
    /// Picks the offset's low bits from the bytes after the tag.
    offset_mask: u32,
}

static TAGS: [Tag; 256] = {
    let mut tags = [Tag { len: u8::MAX, offset_high: 0, offset_mask: 0 }; 256];
    let mut tag = 0;
    while tag < 256 {
        let high = (tag >> 2) as u8;
        match tag & 3 {
            0 => tags[tag] = Tag { len: high + 1, offset_high: SHORT as u16, offset_mask: 0 },
            1 => tags[tag] = Tag { len: (high & 7) + 4, offset_high: (high as u16 >> 3) << 8, offset_mask: 0xff },
            2 => tags[tag] = Tag { len: high + 1, offset_high: 0, offset_mask: 0xffff },
            _ => {}
        }
        tag += 1;
    }
    tags
};

/// Returns the length of `output` if the input is valid and fills exactly that.
pub fn decompress(input: &[u8], output: &mut [u8]) -> Option<usize> {
    vectorized(
        #[inline(always)]
        || decompress_elements(input, output),
    )
}

#[inline(always)]
fn decompress_elements(input: &[u8], output: &mut [u8]) -> Option<usize> {
    let mut elements = Cursor(input);
    if elements.size().ok()? != output.len() {
        return None;
    }
    let (input, mut read, mut written) = (elements.0, 0, 0);
    let (mut sizes, mut sized) = ([0; WINDOW], 0..0);
    while read < input.len() {
        (read, written) = any_element(input, read, output, written)?;
        if read >= sized.end {
            sized = read..input.len().saturating_sub(MARGIN).clamp(read, read + WINDOW);
            size_elements(&input[sized.clone()], &mut sizes);
        }
        (read, written) = short_elements(input, read, &sizes[read - sized.start..sized.len()], output, written);
    }
    (written == output.len()).then_some(written)
}

/// The input that each byte's element would take, were it a tag.
#[inline(always)]
fn size_elements(bytes: &[u8], sizes: &mut [u8]) {
    for (size, &byte) in sizes.iter_mut().zip(bytes) {
        *size = if byte & 3 == 0 { (byte >> 2) + 2 } else { (byte & 3) + 1 };
    }
}

/// Decodes elements for as long as they are short, valid, and start within `sizes`, which begins at `first`.
#[inline(always)]
fn short_elements(input: &[u8], first: usize, sizes: &[u8], output: &mut [u8], mut written: usize) -> (usize, usize) {
    assert!(sizes.is_empty() || first + sizes.len() + MARGIN <= input.len());
    let (write_end, mut read) = (output.len().saturating_sub(MARGIN), 0);
    let (input, output) = (input[first..].as_ptr(), output.as_mut_ptr());
    // SAFETY: the loops' conditions leave `MARGIN` bytes on each side, and a turn reads 33 and writes 64 at most.
    // A copy's offset is checked against what is written, so its source starts inside the output.
    unsafe {
        while read < sizes.len() && written < write_end {
            let (byte, after) = (usize::from(*input.add(read)), input.add(read + 1).cast::<u32>().read_unaligned());
            let tag = TAGS[byte];
            let len = usize::from(tag.len);
            let offset = (after & tag.offset_mask) as usize + usize::from(tag.offset_high);
            if offset > written {
                break;
            }
            let earlier = output.add(written - offset).cast_const();
            if len <= SHORT && offset >= len.max(9) {
                let source = select_unpredictable(byte & 3 == 0, input.add(read + 1), earlier);
                output.add(written).cast::<[u8; SHORT]>().write(source.cast::<[u8; SHORT]>().read());
                (read, written) = (read + usize::from(sizes[read]), written + len);
                continue;
            }
            // What is left is worth a quick path only if it repeats a number.
            if byte & 3 == 0 || len > 64 || !matches!(offset, 1 | 4 | 8) {
                break;
            }
            let word = earlier.cast::<u64>().read_unaligned();
            let word = match offset {
                8 => word,
                4 => word << 32 | word & 0xffff_ffff,
                _ => u64::from_ne_bytes([word as u8; 8]),
            };
            output.add(written).cast::<[u64; 8]>().write_unaligned([word; 8]);
            (read, written) = (read + usize::from(sizes[read]), written + len);
            if offset == 8 && (4..8).contains(&len) {
                let own = 8 - len;
                let (tags, tags_mask) = (long_tags(own), 0xff | 0xffff << (8 + 8 * own));
                let (shared, own_mask) = (word << (8 * own), low_bits(8 * own));
                while read < sizes.len() && written < write_end {
                    let word = input.add(read).cast::<u64>().read_unaligned();
                    if word & tags_mask != tags {
                        break;
                    }
                    output.add(written).cast::<u64>().write_unaligned(shared | word >> 8 & own_mask);
                    (read, written) = (read + own + 3, written + 8);
                }
            }
        }
    }
    (first + read, written)
}

/// The tags around an eight-byte value that has `own` low bytes as a literal, and the rest of the value before.
#[inline]
fn long_tags(own: usize) -> u64 {
    let own = own as u64;
    (own - 1) << 2 | (1 | (4 - own) << 2 | 8 << 8) << (8 + 8 * own)
}

#[inline(always)]
fn any_element(input: &[u8], read: usize, output: &mut [u8], written: usize) -> Option<(usize, usize)> {
    let (byte, after) = (usize::from(input[read]), load_u64(input, read + 1));
    let (tag, high) = (TAGS[byte], byte >> 2);
    if byte & 3 == 0 {
        let extra = high.saturating_sub(59);
        let len = (if extra == 0 { high } else { (after & low_bits(8 * extra)) as usize }).checked_add(1)?;
        let start = read + 1 + extra;
        output.get_mut(written..written + len)?.copy_from_slice(input.get(start..start + len)?);
        return Some((start + len, written + len));
    }
    let (len, offset, next) = match byte & 3 {
        3 => (high + 1, after as u32 as usize, read + 5),
        extra => {
            (tag.len.into(), (after as u32 & tag.offset_mask) as usize + usize::from(tag.offset_high), read + 1 + extra)
        }
    };
    if offset == 0 || offset > written || next > input.len() || written + len > output.len() {
        return None;
    }
    let (from, end) = (written - offset, written + len);
    if offset >= len && written + 64 <= output.len() {
        output.copy_within(from..from + 64, written);
    } else {
        // The source overlaps the target, so each step may copy twice as much as the last.
        let mut at = written;
        while at < end {
            let step = (at - from).min(end - at);
            output.copy_within(from..from + step, at);
            at += step;
        }
    }
    Some((next, end))
}

#[cfg(test)]
mod tests {
    use crate::codec::{Codec, decompress};

    #[test]
    fn whole_and_damaged_streams_agree_with_the_snap_crate() {
        let mut random = fastrand::Rng::with_seed(7);
        for round in 0..4000 {
            let mut text = vec![random.u8(..)];
            for _ in 0..random.usize(..60) {
                let (reach, longest) = ([8, 20, 3000][random.usize(..3)], [5, 17, 90][random.usize(..3)]);
                let (offset, is_copy) = (random.usize(1..=text.len().min(reach)), random.bool());
                for _ in 0..random.usize(1..longest) {
                    text.push(if is_copy { text[text.len() - offset] } else { random.u8(..) });
                }
            }
            let (mut long, step) = (random.u64(..), 1 << random.u32(..40));
            for _ in 0..random.usize(..2) * 80 {
                long = long.wrapping_add(random.u64(..step));
                text.extend(long.to_le_bytes());
            }
            let mut packed = snap::raw::Encoder::new().compress_vec(&text).unwrap();
            for _ in 0..round % 3 {
                let at = random.usize(..packed.len());
                packed[at] = random.u8(..);
            }
            let (mut ours, mut theirs) = (vec![0; text.len()], vec![0; text.len()]);
            let valid = snap::raw::Decoder::new().decompress(&packed, &mut theirs) == Ok(text.len());
            assert_eq!(decompress(Codec::Snappy, &packed, &mut ours).is_ok(), valid, "round {round}");
            assert!(!valid || ours == theirs, "round {round}");
        }
    }
}

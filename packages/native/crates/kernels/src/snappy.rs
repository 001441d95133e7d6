//! A Snappy decoder for x86-64, made for columns of numbers and short strings.
//!
//! Those compress to a few bytes per element, so a general decoder spends its time on mispredicted branches. Here a
//! short literal and a copy are decoded together with no branch between them. Rising keys and times, which repeat one
//! such pair for each value, have a loop of their own.

use crate::bits::{load_u64, low_bits};
use crate::encodings::cursor::Cursor;
use std::arch::x86_64::*;
use std::hint::select_unpredictable;

/// What a tag byte says of its element.
#[derive(Clone, Copy)]
struct Tag {
    /// `u8::MAX` if the element needs the general path whatever its length.
    len: u8,
    is_copy: bool,
    offset_high: u16,
    /// Picks the offset's low bits from the bytes after the tag.
    offset_mask: u32,
}

static TAGS: [Tag; 256] = {
    let mut tags = [Tag { len: u8::MAX, is_copy: true, offset_high: 0, offset_mask: 0 }; 256];
    let mut tag = 0;
    while tag < 256 {
        let high = (tag >> 2) as u8;
        match tag & 3 {
            0 => tags[tag] = Tag { len: high + 1, is_copy: false, offset_high: 0, offset_mask: 0 },
            1 => {
                tags[tag] =
                    Tag { len: (high & 7) + 4, is_copy: true, offset_high: (high as u16 >> 3) << 8, offset_mask: 0xff }
            }
            2 => tags[tag] = Tag { len: high + 1, is_copy: true, offset_high: 0, offset_mask: 0xffff },
            _ => {}
        }
        tag += 1;
    }
    tags
};

/// For each offset up to 16, the shuffle that repeats that many first bytes of a register.
static REPEAT: [[u8; 16]; 17] = {
    let mut rows = [[0; 16]; 17];
    let mut at = 16;
    while at < 17 * 16 {
        rows[at / 16][at % 16] = (at % 16 % (at / 16)) as u8;
        at += 1;
    }
    rows
};

/// Returns the length of `output` if the input is valid and fills exactly that.
#[target_feature(enable = "ssse3")]
pub fn decompress(input: &[u8], output: &mut [u8]) -> Option<usize> {
    let mut elements = Cursor(input);
    if elements.size().ok()? != output.len() {
        return None;
    }
    let (input, mut read, mut written) = (elements.0, 0, 0);
    while read < input.len() {
        (read, written) = any_element(input, read, output, written)?;
        (read, written) = short_elements(input, read, output, written);
    }
    (written == output.len()).then_some(written)
}

/// Decodes a copy, and the literal before it if there is one, for as long as they are short, valid and far from the ends.
#[inline]
#[target_feature(enable = "ssse3")]
fn short_elements(input: &[u8], mut read: usize, output: &mut [u8], mut written: usize) -> (usize, usize) {
    let (read_end, write_end) = (input.len().saturating_sub(32), output.len().saturating_sub(32));
    let (input, output) = (input.as_ptr(), output.as_mut_ptr());
    // SAFETY: the loops' conditions leave 32 bytes on each side, and a turn reads 22 and writes 32 at most. A copy's
    // offset is checked against what is written, and the 16 bytes from there end before the copy's own room does.
    unsafe {
        let load = |bytes: *const u8| _mm_loadu_si128(bytes.cast());
        while read < read_end && written < write_end {
            let byte = usize::from(*input.add(read));
            let own = select_unpredictable(byte & 3 == 0, (byte >> 2) + 1, 0);
            if own > 16 {
                break;
            }
            _mm_storeu_si128(output.add(written).cast(), load(input.add(read + 1)));
            read += select_unpredictable(byte & 3 == 0, (byte >> 2) + 2, 0);
            written += own;

            let byte = usize::from(*input.add(read));
            let (tag, after) = (TAGS[byte], input.add(read + 1).cast::<u32>().read_unaligned());
            let (len, offset) =
                (usize::from(tag.len), (after & tag.offset_mask) as usize + usize::from(tag.offset_high));
            // An offset of 0 wraps, which turns away a second literal too.
            if len > 16 || offset.wrapping_sub(1) >= written {
                break;
            }
            let pattern = load(REPEAT.as_ptr().add(offset.min(16)).cast());
            _mm_storeu_si128(output.add(written).cast(), _mm_shuffle_epi8(load(output.add(written - offset)), pattern));
            written += len;
            read += 1 + (byte & 3);

            if offset == 8 && own + len == 8 && (1..=4).contains(&own) {
                let own_mask = low_bits(8 * own);
                let (tags, tags_mask) = (long_tags(own), 0xff | 0xffff << (8 + 8 * own));
                let shared = output.add(written - 8).cast::<u64>().read_unaligned() & !own_mask;
                while read < read_end && written < write_end {
                    let word = input.add(read).cast::<u64>().read_unaligned();
                    if word & tags_mask != tags {
                        break;
                    }
                    output.add(written).cast::<u64>().write_unaligned(shared | word >> 8 & own_mask);
                    read += own + 3;
                    written += 8;
                }
            }
        }
    }
    (read, written)
}

/// The tags around an eight-byte value that has `own` low bytes as a literal, and the rest of the value before.
#[inline]
fn long_tags(own: usize) -> u64 {
    let own = own as u64;
    (own - 1) << 2 | (1 | (4 - own) << 2 | 8 << 8) << (8 + 8 * own)
}

#[inline]
fn any_element(input: &[u8], read: usize, output: &mut [u8], written: usize) -> Option<(usize, usize)> {
    let (byte, after) = (usize::from(input[read]), load_u64(input, read + 1));
    let (tag, high) = (TAGS[byte], byte >> 2);
    if !tag.is_copy {
        let extra = high.saturating_sub(59);
        let len = 1 + if extra == 0 { high } else { (after & low_bits(8 * extra)) as usize };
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

//! Finds the ends of JSON's simplest values. The general parser spends most of its time entering and leaving them.

/// The length of a string that has no escape, from its opening quote.
#[inline(always)]
fn string(text: &[u8]) -> Option<usize> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let mut at = 1;
    loop {
        let word = u64::from_le_bytes(*text.get(at..)?.first_chunk()?);
        let below = |word: u64, limit: u8| word.wrapping_sub(EACH * u64::from(limit)) & !word & EACH << 7;
        let equal = |byte: u8| below(word ^ (EACH * u64::from(byte)), 1);
        let stops = equal(b'"') | equal(b'\\') | below(word, b' ');
        if stops != 0 {
            at += stops.trailing_zeros() as usize / 8;
            return (text[at] == b'"').then_some(at + 1);
        }
        at += 8;
    }
}

/// The length of a number that has no exponent.
#[inline(always)]
fn number(text: &[u8]) -> Option<usize> {
    let digits_end = |from: usize| {
        Some(from + text[from..].iter().position(|byte| !byte.is_ascii_digit())?).filter(|&end| end > from)
    };
    let start = usize::from(text[0] == b'-');
    let point = digits_end(start).filter(|&end| text[start] != b'0' || end == start + 1)?;
    let end = if text[point] == b'.' { digits_end(point + 1)? } else { point };
    (!matches!(text[end], b'e' | b'E')).then_some(end)
}

/// The length of the value that `text` starts with, if it is a simple one and is not at the very end.
#[inline(always)]
pub fn simple_value(text: &[u8]) -> Option<usize> {
    match text {
        [b'"', ..] => string(text),
        [b'-' | b'0'..=b'9', ..] => number(text),
        [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => Some(4),
        [b'f', b'a', b'l', b's', b'e', ..] => Some(5),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::value::RawValue;

    #[test]
    fn a_simple_value_is_one_to_the_general_parser() {
        let pieces = [
            "\"", "\"", "\\", "0", "1", "23", "-", ".", "e", "E", "\t", "é", " ", "!", "#", "]", "null", "true",
            "false",
        ];
        let (mut random, mut found) = (fastrand::Rng::with_seed(2), 0);
        for _ in 0..100_000 {
            let text: String = (0..random.usize(1..9)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let padded = text + ",        ";
            let Some(length) = simple_value(padded.as_bytes()) else { continue };
            assert!(serde_json::from_str::<&RawValue>(&padded[..length]).is_ok(), "{padded}");
            found += 1;
        }
        assert!(found > 10_000);
    }
}

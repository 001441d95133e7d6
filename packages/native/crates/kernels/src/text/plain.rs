//! The plainest spellings of numbers and times: those that mean one thing everywhere.

use crate::bits::low_bits;

/// Words that stand for no value, or that need a second look.
pub struct Words<'a> {
    words: Vec<&'a [u8]>,
    /// For each first byte, a bit for each length that some word has.
    lengths: [u8; 256],
    /// Whether a word counts in quotes too.
    pub in_quotes: bool,
}

impl<'a> Words<'a> {
    pub fn new(words: Vec<&'a [u8]>, in_quotes: bool) -> Self {
        let mut lengths = [0; 256];
        for word in &words {
            lengths[usize::from(*word.first().unwrap_or(&0))] |= 1 << (word.len() % 8);
        }
        Self { words, lengths, in_quotes }
    }

    #[inline(always)]
    pub fn has(&self, cell: &[u8]) -> bool {
        self.lengths[usize::from(*cell.first().unwrap_or(&0))] >> (cell.len() % 8) & 1 != 0
            && self.words.contains(&cell)
    }
}

/// Without spaces, tabs and no-break spaces at its ends.
#[inline(always)]
pub fn trim(mut cell: &[u8]) -> &[u8] {
    while let [b' ' | b'\t', rest @ ..] | [0xc2, 0xa0, rest @ ..] = cell {
        cell = rest;
    }
    while let [rest @ .., b' ' | b'\t'] | [rest @ .., 0xc2, 0xa0] = cell {
        cell = rest;
    }
    cell
}

/// Such as -12.50: its digits fit 64 bits, with no leading zero, and it is not a negative zero.
#[derive(Clone, Copy)]
pub struct Number {
    pub unscaled: i64,
    pub scale: usize,
    /// Its characters after the sign.
    pub length: usize,
}

/// A double keeps every digit of a number with no more characters.
pub const SHORT_NUMBER: usize = 15;

/// The digits as a whole number, and how many follow the point.
fn magnitude(digits: &[u8]) -> Option<(u64, usize)> {
    let (mut magnitude, mut scale) = (0u64, 0);
    for (at, &byte) in digits.iter().enumerate() {
        match byte.wrapping_sub(b'0') {
            digit @ ..=9 => magnitude = magnitude * 10 + u64::from(digit),
            _ if byte == b'.' && scale == 0 && at > 0 && at + 1 < digits.len() => scale = digits.len() - at - 1,
            _ => return None,
        }
    }
    Some((magnitude, scale))
}

/// As `magnitude` for one to eight bytes, all at once: a loop would mispredict each change of length.
#[inline(always)]
fn short_magnitude(digits: &[u8]) -> Option<(u64, usize)> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let length = digits.len();
    let word = match digits.first_chunk().zip(digits.last_chunk()) {
        Some((&head, &tail)) => {
            u64::from(u32::from_le_bytes(head)) | u64::from(u32::from_le_bytes(tail)) << (8 * (length - 4))
        }
        None => [0, length / 2, length - 1].iter().fold(0, |word, &at| word | u64::from(digits[at]) << (8 * at)),
    };
    let points = word ^ (EACH * u64::from(b'.'));
    let point = (points.wrapping_sub(EACH) & !points & EACH << 7).trailing_zeros() as usize / 8;
    if point == 0 || point + 1 == length {
        return None;
    }
    let (before, count) = (low_bits(8 * point), length - usize::from(point < length));
    let values = ((word & before | word >> 8 & !before) ^ (EACH * u64::from(b'0'))) << (8 * (8 - count));
    if (values | values.wrapping_add(EACH * 6)) & (EACH * 0xf0) != 0 {
        return None;
    }
    let pairs = (values * 10 + (values >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours & 0xffff) * 10_000 + (fours >> 32), length.saturating_sub(point + 1)))
}

#[inline(always)]
pub fn number(cell: &[u8]) -> Option<Number> {
    let digits = cell.strip_prefix(b"-").unwrap_or(cell);
    let length = digits.len();
    if length == 0 || length > 19 || matches!(digits, [b'0', b'0'..=b'9', ..]) {
        return None;
    }
    let (magnitude, scale) = if length <= 8 { short_magnitude(digits) } else { magnitude(digits) }?;
    let (magnitude, is_negative) = (i64::try_from(magnitude).ok()?, length < cell.len());
    (!is_negative || magnitude > 0).then_some(Number {
        unscaled: if is_negative { -magnitude } else { magnitude },
        scale,
        length,
    })
}

/// A number's digits, without its exponent and the zeros at their ends.
fn significant(number: &[u8]) -> impl Iterator<Item = &u8> {
    let digits = &number[..memchr::memchr2(b'e', b'E', number).unwrap_or(number.len())];
    let counts = |byte: &u8| matches!(byte, b'1'..=b'9');
    let span = digits.iter().position(counts).zip(digits.iter().rposition(counts));
    span.map_or(&[][..], |(first, last)| &digits[first..=last]).iter().filter(|&&byte| byte != b'.')
}

/// A number in JSON's grammar whose double prints back with the same digits.
pub fn exact_double(cell: &[u8]) -> Option<f64> {
    let digits = cell.strip_prefix(b"-").unwrap_or(cell);
    let (mantissa, exponent) = digits.split_at(memchr::memchr2(b'e', b'E', digits).unwrap_or(digits.len()));
    let has_ends = matches!(mantissa, [b'0'..=b'9'] | [b'0', b'.', .., b'0'..=b'9'] | [b'1'..=b'9', .., b'0'..=b'9']);
    if !has_ends || exponent.iter().filter(|byte| byte.is_ascii_digit()).count() > 3 {
        return None;
    }
    let value = str::from_utf8(cell).ok()?.parse().ok().filter(|value: &f64| value.is_finite())?;
    // Between two shortest texts that are as near, this takes the even one, as JavaScript does. `to_string` does not.
    let mut printed = std::io::Cursor::new([0; 32]);
    serde_json::to_writer(&mut printed, &value).ok()?;
    significant(&printed.get_ref()[..printed.position() as usize]).eq(significant(cell)).then_some(value)
}

#[inline(always)]
fn digits(text: &[u8]) -> Option<i64> {
    text.iter().try_fold(0, |value, byte| byte.is_ascii_digit().then(|| value * 10 + i64::from(byte - b'0')))
}

/// The days from 1970 to a date such as 2026-03-04.
#[inline(always)]
pub fn date(cell: &[u8]) -> Option<i64> {
    let [_, _, _, _, b'-', _, _, b'-', _, _] = cell else { return None };
    let (year, month, day) = (digits(&cell[..4])?, digits(&cell[5..7])?, digits(&cell[8..])?);
    let is_leap_day = cell.ends_with(b"02-29") && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days_in_month =
        [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31].get(month as usize)? + i64::from(is_leap_day);
    // Years that start in March end with their leap day.
    let (years, months) = (year - i64::from(month < 3), (month + 9) % 12);
    let days = years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - 719_469;
    (year > 0 && (1..=days_in_month).contains(&day)).then_some(days)
}

/// The microseconds of 2026-03-04T10:15:00[.123456][Z|+01|+01:00], and whether it has a zone.
pub fn time(cell: &[u8]) -> Option<(i64, bool)> {
    let (head, tail) = cell.split_at_checked(19)?;
    let [b'T' | b' ', _, _, b':', _, _, b':', _, _] = head[10..] else { return None };
    let (hour, minute, second) = (digits(&head[11..13])?, digits(&head[14..16])?, digits(&head[17..])?);
    let (fraction, zone) = tail.split_at(tail.iter().position(|byte| b"Z+-".contains(byte)).unwrap_or(tail.len()));
    let micros = match fraction {
        [] => 0,
        [b'.', rest @ ..] if (1..=6).contains(&rest.len()) => digits(rest)? * 10i64.pow(6 - rest.len() as u32),
        _ => return None,
    };
    let ahead = match zone {
        [] | [b'Z'] => 0,
        [b'+' | b'-', _, _] => digits(&zone[1..])? * 60,
        [b'+' | b'-', _, _, b':', ..=b'5', _] => digits(&zone[1..3])? * 60 + digits(&zone[4..])?,
        _ => return None,
    };
    let minutes =
        date(&head[..10])? * 1440 + hour * 60 + minute + if zone.first() == Some(&b'-') { ahead } else { -ahead };
    (hour < 24 && minute < 60 && second < 60 && ahead <= 14 * 60)
        .then_some(((minutes * 60 + second) * 1_000_000 + micros, !zone.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_double_is_exact_if_it_keeps_its_digits() {
        // The first lies halfway between its two shortest texts.
        for text in
            ["8.0000152587890625", "8.000015258789063", "1e999", "1e-999", "01.5", "1.", ".5", "+1", "1e0001", "inf"]
        {
            assert_eq!(exact_double(text.as_bytes()), None, "{text}");
        }
        for text in ["8.000015258789062", "-1.25E-7", "1.500000000000000000", "0e5", "-0.0", "1e+21"] {
            assert_eq!(exact_double(text.as_bytes()), text.parse().ok(), "{text}");
        }
    }

    #[test]
    fn short_numbers_read_as_they_do_digit_by_digit() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200_000 {
            let mut byte = |_| if random.u8(..10) == 0 { random.u8(..) } else { b"0123456789../:"[random.usize(..14)] };
            let all = [0; 8].map(&mut byte);
            let digits = &all[..random.usize(1..=8)];
            assert_eq!(short_magnitude(digits), magnitude(digits), "{digits:?}");
        }
    }
}

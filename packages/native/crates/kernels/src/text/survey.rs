//! Counts the cells of a column that are plain and of a kind that it is known to hold.

use super::plain::{self, SHORT_NUMBER, Words};
use super::{Cells, Syntax};

#[derive(Clone, Copy)]
pub struct Expected {
    pub wholes: bool,
    /// Whole numbers with more digits than a double surely keeps.
    pub longs: bool,
    pub fractions: bool,
    pub times: bool,
    pub text: bool,
}

#[derive(Default)]
pub struct Tally {
    pub wholes: usize,
    pub fractions: usize,
    pub times: usize,
    pub texts: usize,
    /// The most characters before the point, among wholes and among fractions.
    pub whole_digits: [usize; 2],
    pub scale: usize,
    pub has_clock: bool,
}

impl Tally {
    #[inline(always)]
    fn add_number(&mut self, cell: &[u8], expected: &Expected) -> bool {
        let (whole_digits, scale) = match plain::number(cell) {
            Some(number) if number.scale == 0 => {
                let is_short = number.length <= SHORT_NUMBER;
                if !if is_short { expected.wholes } else { expected.longs } {
                    return false;
                }
                self.wholes += 1;
                self.whole_digits[0] = self.whole_digits[0].max(if is_short { cell.len() } else { number.length });
                return true;
            }
            _ if !expected.fractions => return false,
            Some(number) if number.length <= SHORT_NUMBER => (cell.len() - number.scale - 1, number.scale),
            _ => match plain::printed_double(cell).and(memchr::memchr(b'.', cell)) {
                Some(point) => (point, cell.len() - point - 1),
                None => return false,
            },
        };
        self.fractions += 1;
        self.whole_digits[1] = self.whole_digits[1].max(whole_digits);
        self.scale = self.scale.max(scale);
        true
    }

    #[inline(always)]
    fn add_time(&mut self, cell: &[u8]) -> bool {
        let is_time = if cell.len() == 10 { plain::date(cell).is_some() } else { plain::time(cell).is_some() };
        self.times += usize::from(is_time);
        self.has_clock |= is_time && cell.len() > 10;
        is_time
    }
}

/// Also gives the rows of all other cells.
pub fn column(cells: &Cells, expected: &Expected, words: &Words) -> (Tally, Vec<usize>) {
    let (mut tally, mut others) = (Tally::default(), Vec::new());
    let is_json = cells.syntax == Syntax::Json;
    for (row, &span) in cells.spans.iter().enumerate() {
        let (cell, is_quoted) = cells.inner(span);
        let is_plain = if is_json && !is_quoted {
            matches!(cell, b"" | b"null") || tally.add_number(cell, expected)
        } else if words.has(cell) {
            false
        } else if expected.text {
            let is_text = if is_json {
                !cell.contains(&b'\\')
                    || serde_json::from_slice::<String>(&cells.text[span.range()])
                        .is_ok_and(|text| !words.has(text.as_bytes()))
            } else {
                let trimmed = plain::trim(cell);
                !trimmed.is_empty() && !words.has(trimmed)
            };
            tally.texts += usize::from(is_text);
            is_text
        } else {
            (expected.times && tally.add_time(cell)) || (!is_json && tally.add_number(cell, expected))
        };
        if !is_plain {
            others.push(row);
        }
    }
    (tally, others)
}

//! Counts the cells of a column that are plain and of a kind that it is known to hold.

use super::build::{self, Target};
use super::plain::{self, Number, SHORT_NUMBER, Words};
use super::{Cells, Column, Syntax, Task};
use crate::decode::DecodedChunk;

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
    /// Those whose parts were surveyed.
    pub objects: usize,
    pub lists: usize,
    /// The most characters before the point, among wholes and among fractions.
    pub whole_digits: [usize; 2],
    pub scale: usize,
    pub has_clock: bool,
}

/// The characters before the point and the digits after it, for an exact double that is spelled as JavaScript would
/// spell a fraction. In JSON it may also have a negative exponent, as in 1.5e-7.
fn long_fraction(cell: &[u8], value: f64, is_json: bool) -> Option<(usize, usize)> {
    let Some(end) = memchr::memchr2(b'e', b'E', cell) else {
        let point = memchr::memchr(b'.', cell).filter(|_| !cell.ends_with(b"0") && value.abs() >= 1e-6)?;
        return Some((point, cell.len() - point - 1));
    };
    let shift =
        str::from_utf8(cell[end..].strip_prefix(b"e-")?).ok()?.parse().ok().filter(|&shift| is_json && shift > 0)?;
    let point = memchr::memchr(b'.', cell).unwrap_or(end);
    Some(((point - usize::from(cell[0] == b'-')).saturating_sub(shift), end.saturating_sub(point + 1) + shift))
}

impl Tally {
    /// `exact` gives the cell's double, if that keeps its digits.
    #[inline(always)]
    fn add_number(
        &mut self,
        cell: &[u8],
        number: Option<Number>,
        expected: &Expected,
        is_json: bool,
        exact: impl Fn() -> Option<f64>,
    ) -> bool {
        let (whole_digits, scale) = match number {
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
            _ => match exact().and_then(|value| long_fraction(cell, value, is_json)) {
                Some(digits) => digits,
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

pub struct Survey<'a> {
    cells: &'a Cells<'a>,
    expected: &'a Expected,
    words: &'a Words<'a>,
    pub tally: Tally,
    /// The rows of the cells that the tally leaves out.
    pub others: Vec<usize>,
}

impl Survey<'_> {
    fn add_rows(&mut self, rows: impl Iterator<Item = usize>) {
        let Self { cells, expected, words, tally, others } = self;
        let is_json = cells.syntax == Syntax::Json;
        for row in rows {
            let span = cells.spans[row];
            let (cell, is_quoted) = cells.inner(span);
            let add_number = |tally: &mut Tally| {
                tally.add_number(cell, plain::number(cell), expected, is_json, || plain::exact_double(cell))
            };
            let is_plain = if is_json && !is_quoted {
                matches!(cell, b"" | b"null") || add_number(tally)
            } else if words.has(cell) {
                false
            } else if expected.text {
                let is_text = if is_json {
                    !cells.has_escape(cell)
                        || serde_json::from_slice::<String>(&cells.text[span.range()])
                            .is_ok_and(|text| !words.has(text.as_bytes()))
                } else {
                    let trimmed = plain::trim(cell);
                    !trimmed.is_empty() && !words.has(trimmed)
                };
                tally.texts += usize::from(is_text);
                is_text
            } else {
                (expected.times && tally.add_time(cell)) || (!is_json && add_number(tally))
            };
            if !is_plain {
                others.push(row);
            }
        }
    }

    /// Builds a column of the commonest types and surveys it, with one parse of each cell. Unless it does both, it does neither.
    fn add_while_building(&mut self, target: &Target, nulls: &Words) -> Option<DecodedChunk> {
        let Self { cells, expected, words, .. } = *self;
        // WebAssembly is spared the code, since pages must download it.
        if cfg!(target_family = "wasm") || expected.text {
            return None;
        }
        let (mut tally, is_json) = (Tally::default(), cells.syntax == Syntax::Json);
        let values = match target {
            Target::Int64 => build::fixed(cells, nulls, |cell| {
                let number = plain::number(cell);
                build::whole(number)
                    .filter(|_| !words.has(cell) && tally.add_number(cell, number, expected, is_json, || None))
            }),
            Target::Float64 => build::fixed(cells, nulls, |cell| {
                let number = plain::number(cell);
                build::double(cell, number).filter(|&value| {
                    !words.has(cell) && tally.add_number(cell, number, expected, is_json, || Some(value))
                })
            }),
            Target::Date if expected.times => build::fixed(cells, nulls, |cell| {
                tally.times += 1;
                plain::date(cell).filter(|_| !words.has(cell)).map(|days| days as i32)
            }),
            &Target::Timestamp { zoned, local } if expected.times => build::fixed(cells, nulls, |cell| {
                (tally.times, tally.has_clock) = (tally.times + 1, true);
                build::micros(cell, zoned, local).filter(|_| !words.has(cell))
            }),
            _ => None,
        }?;
        self.tally = tally;
        if let Some(validity) = &values.nodes[0].validity {
            self.add_rows((0..cells.spans.len()).filter(|row| validity[row / 8] >> (row % 8) & 1 == 0));
        }
        Some(values)
    }
}

/// Also gives the column that `guess` asks for, if it can be built.
pub fn column<'a>(
    cells: &'a Cells,
    expected: &'a Expected,
    words: &'a Words,
    guess: Option<&Column>,
) -> (Survey<'a>, Option<DecodedChunk>) {
    let mut survey = Survey { cells, expected, words, tally: Tally::default(), others: Vec::new() };
    let guess = guess.and_then(
        |Column { task, words, .. }| if let Task::Build(target) = task { Some((target, words)) } else { None },
    );
    let values = guess.and_then(|(target, nulls)| survey.add_while_building(target, nulls)).or_else(|| {
        survey.add_rows(0..cells.spans.len());
        guess.and_then(|(target, nulls)| build::column(cells, target, nulls))
    });
    (survey, values)
}

//! Builds a column of a type, if every cell is null or spelled plainly.

use super::plain::{self, Number, SHORT_NUMBER, Words};
use super::{Cells, Span, Syntax};
use crate::byte_arrays::{ByteArrays, OVERCOPY};
use crate::decode::{DecodedChunk, DecodedLeaf, DecodedNode};
use crate::memory::Buffer;
use bytemuck::Pod;

#[derive(Clone, Copy)]
pub enum Target {
    String {
        empty_is_null: bool,
    },
    Boolean,
    Int32,
    Int64,
    Float64,
    Decimal {
        precision: u32,
        scale: u32,
    },
    Date,
    /// Whether times with a zone are plain, and whether those without are.
    Timestamp {
        zoned: bool,
        local: bool,
    },
    /// Objects or arrays, as the column's parts say.
    Nested,
}

pub struct Nulls {
    validity: Buffer,
    length: usize,
    pub count: usize,
}

impl Nulls {
    pub fn new(length: usize) -> Self {
        Self { validity: Buffer::filled(length.div_ceil(8), 0xff), length, count: 0 }
    }

    pub fn mark(&mut self, row: usize) {
        self.validity[row / 8] &= !(1 << (row % 8));
        self.count += 1;
    }

    pub fn finish(mut self, values: Buffer, offsets: Option<Buffer>) -> DecodedChunk {
        if !self.length.is_multiple_of(8) {
            self.validity[self.length / 8] &= (1 << (self.length % 8)) - 1;
        }
        let validity = (self.count > 0).then_some(self.validity);
        let node = DecodedNode { length: self.length, null_count: self.count, validity, offsets: None };
        DecodedChunk { nodes: vec![node], leaf: DecodedLeaf { values, offsets, dictionary: None } }
    }
}

#[inline(always)]
fn is_null(cells: &Cells, cell: &[u8], is_quoted: bool, words: &Words) -> bool {
    match (cells.syntax, is_quoted) {
        (Syntax::Json, false) => matches!(cell, b"" | b"null"),
        (_, false) => cell.is_empty() || words.has(cell),
        (_, true) => words.in_quotes && words.has(cell),
    }
}

fn starts_as_date(cell: &[u8]) -> bool {
    matches!(cell, [_, _, _, _, b'-', _, _, b'-', ..])
}

/// In JSON, a number in quotes is not plain: it may have a decimal comma.
#[inline(always)]
pub fn fixed<T: Pod>(cells: &Cells, words: &Words, mut parse: impl FnMut(&[u8]) -> Option<T>) -> Option<DecodedChunk> {
    let mut nulls = Nulls::new(cells.spans.len());
    let mut values = Buffer::filled(cells.spans.len(), T::zeroed());
    for (row, (&span, value)) in cells.spans.iter().zip(values.iter_mut()).enumerate() {
        let (cell, is_quoted) = cells.inner(span);
        if cell.is_empty() || is_null(cells, cell, is_quoted, words) {
            nulls.mark(row);
        } else if cells.syntax == Syntax::Json && (words.has(cell) || (is_quoted && !starts_as_date(cell))) {
            return None;
        } else {
            *value = parse(cell)?;
        }
    }
    Some(nulls.finish(values.into_bytes(), None))
}

fn strings(cells: &Cells, words: &Words, empty_is_null: bool) -> Option<DecodedChunk> {
    let (mut nulls, mut out) = (Nulls::new(cells.spans.len()), ByteArrays::default());
    let is_json = cells.syntax == Syntax::Json;
    out.offsets.reserve(cells.spans.len());
    out.data.reserve(cells.spans.iter().map(|span| span.range().len()).sum::<usize>() + OVERCOPY);
    for (row, &span) in cells.spans.iter().enumerate() {
        let (cell, is_quoted) = cells.inner(span);
        let mut is_missing = (cell.is_empty() && empty_is_null) || is_null(cells, cell, is_quoted, words);
        if is_missing {
            out.push(&[], 0..0).ok()?;
        } else if is_json && !is_quoted {
            return None;
        } else if is_quoted && cells.has_escape(cell) {
            let text = match is_json {
                true => serde_json::from_slice(&cells.text[span.range()]).ok()?,
                false => str::from_utf8(cell).ok()?.replace("\"\"", "\""),
            };
            is_missing = words.in_quotes && words.has(text.as_bytes());
            out.push(text.as_bytes(), 0..if is_missing { 0 } else { text.len() }).ok()?;
        } else {
            let quote = u32::from(is_quoted);
            out.push(cells.text, Span { start: span.start + quote, end: span.end - quote }.range()).ok()?;
        }
        if is_missing {
            nulls.mark(row);
        }
    }
    Some(nulls.finish(out.data.into_bytes(), Some(out.offsets.into_bytes())))
}

fn booleans(cells: &Cells, words: &Words) -> Option<DecodedChunk> {
    let mut chunk =
        fixed(cells, words, |cell| matches!(cell, b"true" | b"false").then_some(u8::from(cell[0] == b't')))?;
    let mut bits = Buffer::filled(cells.spans.len().div_ceil(8), 0);
    chunk.leaf.values.iter().enumerate().for_each(|(row, bit)| bits[row / 8] |= bit << (row % 8));
    chunk.leaf.values = bits;
    Some(chunk)
}

#[inline(always)]
pub fn whole(number: Option<Number>) -> Option<i64> {
    number.filter(|number| number.scale == 0).map(|number| number.unscaled)
}

#[inline(always)]
pub fn double(cell: &[u8], number: Option<Number>) -> Option<f64> {
    const POWERS: [f64; 14] = [1., 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13];
    match number {
        // Both sides are exact, so the quotient is the nearest double.
        Some(number) if number.length <= SHORT_NUMBER => Some(number.unscaled as f64 / POWERS[number.scale]),
        _ => plain::exact_double(cell),
    }
}

pub fn micros(cell: &[u8], zoned: bool, local: bool) -> Option<i64> {
    plain::time(cell).filter(|&(_, has_zone)| if has_zone { zoned } else { local }).map(|(micros, _)| micros)
}

pub fn column(cells: &Cells, target: &Target, words: &Words) -> Option<DecodedChunk> {
    match *target {
        Target::String { empty_is_null } => strings(cells, words, empty_is_null),
        Target::Nested => None,
        Target::Boolean => booleans(cells, words),
        Target::Int32 => fixed(cells, words, |cell| i32::try_from(whole(plain::number(cell))?).ok()),
        Target::Int64 => fixed(cells, words, |cell| whole(plain::number(cell))),
        Target::Float64 => fixed(cells, words, |cell| double(cell, plain::number(cell))),
        Target::Decimal { precision, scale } => {
            let limit = 10i128.checked_pow(precision)?;
            fixed(cells, words, |cell| {
                let number = plain::number(cell)?;
                let factor = 10i128.checked_pow(scale.checked_sub(number.scale as u32)?)?;
                i128::from(number.unscaled)
                    .checked_mul(factor)
                    .filter(|value| value.abs() < limit)
                    .map(i128::to_le_bytes)
            })
        }
        Target::Date => fixed(cells, words, |cell| plain::date(cell).map(|days| days as i32)),
        Target::Timestamp { zoned, local } => fixed(cells, words, |cell| micros(cell, zoned, local)),
    }
}

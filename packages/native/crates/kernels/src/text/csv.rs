//! Splits CSV that follows RFC 4180 to the letter.

use super::plain::trim;
use super::{Span, Split};
use memchr::{memchr, memchr_iter};

pub struct Dialect<'a> {
    pub delimiter: u8,
    pub quotes: bool,
    /// A column and its name. A record that has the name there may be a header, and so is not clean.
    pub header: Option<(usize, &'a str)>,
}

/// In a record's few bytes, this is several times as quick as `memchr`'s count.
fn count(byte: u8, text: &[u8]) -> usize {
    let in_chunk = |chunk: &[u8]| chunk.iter().fold(0u8, |count, &other| count + u8::from(other == byte));
    text.chunks(240).map(|chunk| usize::from(in_chunk(chunk))).sum()
}

fn is_well_quoted(cell: &[u8]) -> bool {
    let [b'"', inner @ .., b'"'] = cell else { return memchr(b'"', cell).is_none() };
    let mut quotes = memchr_iter(b'"', inner);
    while let Some(at) = quotes.next() {
        if quotes.next() != Some(at + 1) {
            return false;
        }
    }
    true
}

fn may_be_name(cell: &[u8], name: &str) -> bool {
    if cell.first().is_some_and(|first| first.is_ascii_alphanumeric() && Some(first) != name.as_bytes().first()) {
        return false;
    }
    let is_wrapping = |mark: char| mark.is_whitespace() || mark == '"' || mark == '\u{feff}';
    String::from_utf8_lossy(cell).trim_matches(is_wrapping) == name.trim_matches(is_wrapping).replace('"', "\"\"")
}

fn line_break(text: &[u8]) -> Option<usize> {
    match text {
        [b'\n', ..] => Some(1),
        [b'\r', b'\n', ..] => Some(2),
        _ => None,
    }
}

pub fn split(text: &[u8], dialect: &Dialect, width: usize) -> Option<Split> {
    // No UTF-8 holds the byte 0xff.
    let quote = if dialect.quotes { b'"' } else { 0xff };
    let mut builder = simd_csv::ZeroCopyReaderBuilder::with_capacity(1 << 15);
    let mut reader =
        builder.delimiter(dialect.delimiter).quote(quote).flexible(true).has_headers(false).from_reader(text);
    let mut split = Split::new(width);
    let quote_from = |start: usize| memchr(quote, &text[start..]).map_or(text.len(), |at| start + at);
    let mut next_quote = quote_from(0);
    while let Some(record) = reader.read_byte_record().ok()? {
        while let Some(length) = line_break(&text[split.end..]) {
            split.end += length;
            split.line_count += 1;
        }
        // The parser passes over some things in silence, so each record must be found where the last one ended.
        let (written, start) = (record.as_slice(), split.end);
        let after = text[start..].strip_prefix(written)?;
        let has_quotes = next_quote < start + written.len();
        if has_quotes {
            next_quote = quote_from(start + written.len());
        }
        let outer_quotes = || 2 * record.iter().filter(|cell| matches!(cell, [b'"', .., b'"'])).count();
        if has_quotes && count(quote, written) != outer_quotes() && !record.iter().all(is_well_quoted) {
            // The block may end inside a quoted cell.
            return matches!(after, [] | [b'\n'] | [b'\r', b'\n']).then_some(split);
        }
        let is_blank = record.iter().all(|cell| matches!(trim(cell), [] | [b'"', b'"']));
        let is_header =
            dialect.header.is_some_and(|(at, name)| record.get(at).is_some_and(|cell| may_be_name(cell, name)));
        if record.len() != width || written.ends_with(b"\r") || is_blank || is_header {
            return None;
        }
        if split.lines.is_empty() {
            split.columns.iter_mut().for_each(|spans| spans.reserve(text.len() / written.len().max(4 * width) * 5 / 4));
        }
        let mut at = start as u32;
        for (cell, spans) in record.iter().zip(&mut split.columns) {
            let end = at + cell.len() as u32;
            spans.push(Span { start: at, end });
            at = end + 1;
        }
        split.lines.push(split.line_count as u32);
        split.line_count += 1 + if has_quotes { count(b'\n', written) } else { 0 };
        split.end = start + written.len() + line_break(after)?;
        split.last_record = start..split.end;
    }
    Some(split)
}

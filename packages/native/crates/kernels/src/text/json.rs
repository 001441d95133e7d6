//! Splits lines that each hold one strict JSON object, with known keys and none of them twice.

use super::json_scan::simple_value;
use super::{Column, Span, Split};
use serde_core::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;

#[derive(Clone, Copy)]
struct Key<'a> {
    keys: &'a [(&'a str, usize)],
    /// Where the search starts: most lines have their keys in one order.
    next: usize,
}

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = usize;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<usize, E> {
        let mut places = (self.next..self.keys.len()).chain(0..self.next);
        places.find(|&at| self.keys[at].0 == key).ok_or_else(|| E::custom("a new key"))
    }
}

fn span_of(value: &str, text: &str) -> Span {
    let start = value.as_ptr().addr() - text.as_ptr().addr();
    Span { start: start as u32, end: (start + value.len()) as u32 }
}

struct Record<'a> {
    text: &'a str,
    keys: &'a [(&'a str, usize)],
    columns: &'a mut [Vec<Span>],
    row: usize,
}

impl<'de> Visitor<'de> for Record<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let mut key = Key { keys: self.keys, next: 0 };
        while let Some(at) = members.next_key_seed(key)? {
            key.next = at + 1;
            let value = members.next_value::<&RawValue>()?.get();
            let spans = &mut self.columns[self.keys[at].1];
            if spans.len() > self.row {
                return Err(A::Error::custom("a column is named twice"));
            }
            spans.push(span_of(value, self.text));
        }
        Ok(())
    }
}

struct Elements<'a> {
    text: &'a str,
    spans: &'a mut Vec<Span>,
}

impl<'de> Visitor<'de> for Elements<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        while let Some(value) = elements.next_element::<&RawValue>()? {
            self.spans.push(span_of(value.get(), self.text));
        }
        Ok(())
    }
}

/// Each key, with its column.
pub fn keys_of<'a>(columns: &[Column<'a>]) -> Vec<(&'a str, usize)> {
    columns.iter().enumerate().flat_map(|(at, column)| column.keys.iter().map(move |&key| (key, at))).collect()
}

/// As `split_object`, for members that come in the order of `keys`, with at most a space after each colon and comma.
fn split_in_order(
    text: &str,
    object: Span,
    keys: &[(&str, usize)],
    columns: &mut [Vec<Span>],
    row: usize,
) -> Option<()> {
    let bytes = text.as_bytes();
    let past = |at: usize, mark: u8| {
        (bytes.get(at) == Some(&mark)).then(|| at + 1 + usize::from(bytes.get(at + 1) == Some(&b' ')))
    };
    let (mut at, mut keys) = (past(object.start as usize, b'{')?, keys.iter());
    loop {
        let length = simple_value(&bytes[at..]).filter(|_| bytes[at] == b'"')?;
        let name = &bytes[at + 1..at + length - 1];
        let spans = &mut columns[keys.find(|key| key.0.as_bytes() == name)?.1];
        let start = past(at + length, b':').filter(|_| spans.len() == row)?;
        let value = match simple_value(&bytes[start..]) {
            Some(length) => &text[start..start + length],
            None => serde_json::Deserializer::from_str(text.get(start..object.end as usize)?)
                .into_iter::<&RawValue>()
                .next()?
                .ok()?
                .get(),
        };
        let span = span_of(value, text);
        spans.push(span);
        if span.end + 1 >= object.end {
            return (span.end + 1 == object.end && bytes[span.end as usize] == b'}').then_some(());
        }
        at = past(span.end as usize, b',')?;
    }
}

/// Adds a row to `columns`. `object` lies within `text`.
pub fn split_object(
    text: &str,
    object: &str,
    keys: &[(&str, usize)],
    columns: &mut [Vec<Span>],
    row: usize,
) -> Option<()> {
    // WebAssembly is spared the code, since pages must download it.
    if cfg!(target_family = "wasm") || split_in_order(text, span_of(object, text), keys, columns, row).is_none() {
        columns.iter_mut().for_each(|spans| spans.truncate(row));
        let mut parser = serde_json::Deserializer::from_str(object);
        parser.deserialize_map(Record { text, keys, columns, row }).ok()?;
        parser.end().ok()?;
    }
    columns.iter_mut().filter(|spans| spans.len() == row).for_each(|spans| spans.push(Span::default()));
    Some(())
}

pub fn split_array(text: &str, array: &str, spans: &mut Vec<Span>) -> Option<()> {
    serde_json::Deserializer::from_str(array).deserialize_seq(Elements { text, spans }).ok()
}

pub fn split(text: &str, columns: &[Column]) -> Option<Split> {
    let (keys, width) = (keys_of(columns), columns.len());
    let mut split = Split::new(width);
    for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
        let line = text[split.end..end].trim_end_matches([' ', '\t', '\r', ',']);
        if !line.is_empty() {
            let row = split.lines.len();
            // Sparse objects would take far more room as cells than as text.
            if row * width > text.len() {
                return None;
            }
            split_object(text, line, &keys, &mut split.columns, row)?;
            split.lines.push(split.line_count as u32);
            split.last_record = split.end..end + 1;
        }
        split.end = end + 1;
        split.line_count += 1;
    }
    Some(split)
}

//! Splits lines that each hold one strict JSON object, with known keys and none of them twice.

use super::{Span, Split};
use serde_core::de::{DeserializeSeed, Deserializer, Error, MapAccess, Visitor};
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
            let start = value.as_ptr().addr() - self.text.as_ptr().addr();
            spans.push(Span { start: start as u32, end: (start + value.len()) as u32 });
        }
        self.columns.iter_mut().for_each(|spans| spans.resize(self.row + 1, Span::default()));
        Ok(())
    }
}

pub fn split(text: &str, keys: &[(&str, usize)], width: usize) -> Option<Split> {
    let mut split = Split::new(width);
    for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
        let line = text[split.end..end].trim_end_matches([' ', '\t', '\r', ',']);
        if !line.is_empty() {
            let row = split.lines.len();
            // Sparse objects would take far more room as cells than as text.
            if row * width > text.len() {
                return None;
            }
            let mut parser = serde_json::Deserializer::from_str(line);
            parser.deserialize_map(Record { text, keys, columns: &mut split.columns, row }).ok()?;
            parser.end().ok()?;
            split.lines.push(split.line_count as u32);
            split.last_record = split.end..end + 1;
        }
        split.end = end + 1;
        split.line_count += 1;
    }
    Some(split)
}

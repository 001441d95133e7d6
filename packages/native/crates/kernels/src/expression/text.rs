//! Functions of text, on its UTF-8 bytes.

use super::frame::Call;
use super::vector::{Slice, Texts, Values, at, map};
use super::{Kind, Operation};
use crate::memory::Buffer;

const TRIM_START: i64 = 1;
const TRIM_END: i64 = 2;

fn starts_character(byte: u8) -> bool {
    byte & 0xc0 != 0x80
}

fn count_characters(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| starts_character(byte)).count()
}

/// The bytes that the first `count` characters take.
fn character_bytes(text: &[u8], count: usize) -> usize {
    text.iter().enumerate().filter(|&(_, &byte)| starts_character(byte)).nth(count).map_or(text.len(), |(at, _)| at)
}

/// Whether every version of Unicode since 11 gives a character the same other case. JavaScript's may be older than Rust's.
fn has_settled_case(character: char) -> bool {
    let is_old_letter = matches!(character, ..'\u{530}' | '\u{1e00}'..'\u{2000}' | '\u{ff21}'..='\u{ff5a}');
    let has_no_case = || character.to_lowercase().eq([character]) && character.to_uppercase().eq([character]);
    is_old_letter && !matches!(character, '\u{19b}' | '\u{264}' | '\u{282}' | '\u{295}') || has_no_case()
}

fn change_case<'a>(call: &Call, texts: &Texts) -> Option<Texts<'a>> {
    let is_upper = call.step.operation == Operation::Upper;
    let (span, start) = (texts.span(), texts.offsets[0]);
    let all = &texts.data[span];
    if all.is_ascii() {
        let data = if is_upper {
            map(all, |byte| byte.to_ascii_uppercase())
        } else {
            map(all, |byte| byte.to_ascii_lowercase())
        };
        return Some(Texts { offsets: map(&texts.offsets, |offset| offset - start), data });
    }
    Texts::build(call.live, call.max_bytes, |row, out| {
        let text = str::from_utf8(texts.get(row)).ok()?;
        // Whether a sigma is final depends on the letters around it, and so on the version too.
        let is_settled =
            |character: char| has_settled_case(character) && (character < '\u{2030}' || !text.contains('Σ'));
        let changed =
            text.chars().all(is_settled).then(|| if is_upper { text.to_uppercase() } else { text.to_lowercase() })?;
        out.append(changed.as_bytes());
        Some(())
    })
}

fn substring(text: &[u8], position: i64, count: i64, in_bytes: bool) -> &[u8] {
    let length = || (if in_bytes { text.len() } else { count_characters(text) }) as i64;
    let first = if position < 0 { length() + position } else { (position - 1).max(0) };
    let (skipped, taken) = (first.max(0) as usize, (first + count - first.max(0)).max(0) as usize);
    let bytes = |text: &[u8], count: usize| if in_bytes { count.min(text.len()) } else { character_bytes(text, count) };
    let rest = &text[bytes(text, skipped)..];
    &rest[..bytes(rest, taken)]
}

fn trimmed(mut text: &[u8], ends: i64) -> &[u8] {
    while let ([b' ', rest @ ..], true) = (text, ends & TRIM_START != 0) {
        text = rest;
    }
    while let ([rest @ .., b' '], true) = (text, ends & TRIM_END != 0) {
        text = rest;
    }
    text
}

fn find(text: &[u8], needle: &[u8]) -> Option<usize> {
    // Setting up a searcher costs more than looking through a short text.
    let (Some(&first), ..256) = (needle.first(), text.len()) else { return memchr::memmem::find(text, needle) };
    memchr::memchr_iter(first, text).find(|&at| text[at..].starts_with(needle))
}

/// Parts count from 1, or back from -1. One that is not there is empty.
fn split_part<'a>(text: &'a [u8], delimiter: &[u8], part: i64) -> Option<&'a [u8]> {
    let mut parts = {
        let mut rest = Some(text);
        std::iter::from_fn(move || {
            let (text, end) = (rest?, find(rest?, delimiter).filter(|_| !delimiter.is_empty()));
            rest = end.map(|end| &text[end + delimiter.len()..]);
            Some(&text[..end.unwrap_or(text.len())])
        })
    };
    let before = if part < 0 { parts.clone().count() as i64 + part } else { part - 1 };
    (part != 0).then(|| usize::try_from(before).ok().and_then(|before| parts.nth(before)).unwrap_or_default())
}

pub fn compute<'a>(call: &Call) -> Option<Values<'a>> {
    let Call { step, args, live, max_bytes, .. } = *call;
    let texts = args[0].texts()?;
    // In ASCII a character is a byte.
    let in_bytes = || call.kinds[0] == Kind::Binary || texts.data[texts.span()].is_ascii();
    let all_texts = || args.iter().map(Values::texts).collect::<Option<Vec<_>>>();
    Some(Values::Text(match step.operation {
        Operation::Length => {
            let in_bytes = step.setting == 1 || in_bytes();
            let mut out = Buffer::new();
            for (row, slot) in out.grow(texts.len()).iter_mut().enumerate() {
                *slot = (if in_bytes { texts.get(row).len() } else { count_characters(texts.get(row)) }) as i64;
            }
            return Some(Values::Int(Slice::Owned(out)));
        }
        Operation::Position => {
            let needles = args[1].texts()?;
            return Values::exact(live, |row| {
                let text = texts.get(row);
                Some(find(text, needles.get(row)).map_or(0, |at| count_characters(&text[..at]) + 1) as i128)
            });
        }
        Operation::SplitPart => {
            let (delimiters, parts) = (args[1].texts()?, args[2].ints()?);
            Texts::build(live, max_bytes, |row, out| {
                split_part(texts.get(row), delimiters.get(row), at(parts, row)).map(|part| out.append(part))
            })?
        }
        Operation::Lower | Operation::Upper => change_case(call, texts)?,
        Operation::Substring => {
            let (positions, counts, in_bytes) = (args[1].ints()?, args[2].ints()?, in_bytes());
            Texts::build(live, max_bytes, |row, out| {
                out.append(substring(texts.get(row), at(positions, row), at(counts, row), in_bytes));
                Some(())
            })?
        }
        Operation::Trim => Texts::build(live, max_bytes, |row, out| {
            out.append(trimmed(texts.get(row), step.setting));
            Some(())
        })?,
        Operation::Concat => {
            let parts = all_texts()?;
            Texts::build(live, max_bytes, |row, out| {
                parts.iter().for_each(|part| out.append(part.get(row)));
                Some(())
            })?
        }
        Operation::Replace => {
            let parts = all_texts()?;
            Texts::build(live, max_bytes, |row, out| {
                let (text, old, new) =
                    (texts.get(row), parts[1].get(row), parts.get(2).map_or(&[][..], |part| part.get(row)));
                let mut from = 0;
                while let Some(hit) = find(&text[from..], old).filter(|_| !old.is_empty()).map(|at| from + at) {
                    out.append(&text[from..hit]);
                    out.append(new);
                    from = (out.len() <= max_bytes).then_some(hit + old.len())?;
                }
                out.append(&text[from..]);
                Some(())
            })?
        }
        _ => return None,
    }))
}

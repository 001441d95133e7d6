//! Reads a column of JSON objects or arrays as the columns of their members or elements.

use super::build::{self, Nulls, Target};
use super::{Cells, Column, ReadColumn, Span, Tally, Task, json};
use crate::memory::Buffer;

/// The cells inside a column's cells.
struct Inside {
    parts: Vec<Vec<Span>>,
    nulls: Nulls,
    /// For arrays: where each one's elements end, and the record of each element.
    offsets: Option<Buffer<u32>>,
    records: Option<Vec<u32>>,
}

impl Column<'_> {
    /// Members have keys, and an element has none.
    fn is_list(&self) -> bool {
        matches!(&self.parts[..], [element] if element.keys.is_empty())
    }
}

/// `None` unless every cell is null, or what the column's parts expect.
fn split(cells: &Cells, column: &Column) -> Option<Inside> {
    let (count, is_list, keys) = (cells.spans.len(), column.is_list(), json::keys_of(&column.parts));
    // Sparse objects would take far more room as cells than as text.
    if count * column.parts.len() > cells.text.len() {
        return None;
    }
    let (mut parts, mut nulls) = (vec![Vec::new(); column.parts.len()], Nulls::new(count));
    let (mut offsets, mut records) = (Buffer::filled(1, 0), Vec::new());
    for (row, span) in cells.spans.iter().enumerate() {
        let cell = cells.utf8.get(span.range())?;
        if matches!(cell, "" | "null") {
            nulls.mark(row);
        } else if is_list {
            json::split_array(cells.utf8, cell, &mut parts[0])?;
        } else {
            json::split_object(cells.utf8, cell, &keys, &mut parts, row)?;
        }
        if is_list {
            offsets.push(parts[0].len() as u32);
            records.resize(parts[0].len(), cells.record_of(row));
        } else {
            parts.iter_mut().for_each(|spans| spans.resize(row + 1, Span::default()));
        }
    }
    Some(Inside { parts, nulls, offsets: is_list.then_some(offsets), records: is_list.then_some(records) })
}

impl Inside {
    fn cells<'a>(&'a self, outer: &Cells<'a>) -> impl Iterator<Item = Cells<'a>> {
        self.parts.iter().map(move |spans| Cells {
            spans,
            records: self.records.as_deref().or(outer.records),
            ..*outer
        })
    }

    fn finish(self, parts: Vec<ReadColumn>, tally: Option<Tally>) -> ReadColumn {
        let is_built = parts.iter().all(|part| part.values.is_some());
        let values = is_built.then(|| self.nulls.finish(Buffer::new(), self.offsets.map(Buffer::into_bytes)));
        ReadColumn { values, tally, spellings: None, parts }
    }
}

/// Builds a column of any depth, if every value in it is plain.
pub fn build(cells: &Cells, column: &Column) -> Option<ReadColumn> {
    let Task::Build(target) = &column.task else { return None };
    if !matches!(target, Target::Nested) {
        let values = Some(build::column(cells, target, &column.words)?);
        return Some(ReadColumn { values, ..ReadColumn::default() });
    }
    let inside = split(cells, column)?;
    let parts = inside.cells(cells).zip(&column.parts).map(|(cells, part)| build(&cells, part));
    let parts = parts.collect::<Option<_>>()?;
    Some(inside.finish(parts, None))
}

pub fn survey(cells: &Cells, column: &Column, guess: Option<&Column>) -> Option<ReadColumn> {
    let inside = split(cells, column)?;
    let fits = |guess: &&Column| guess.parts.len() == column.parts.len() && guess.is_list() == column.is_list();
    let guesses = guess.filter(fits).map_or(&[][..], |guess| &guess.parts);
    let parts = inside.cells(cells).zip(&column.parts).enumerate();
    let parts = parts.map(|(at, (cells, part))| cells.read(part, guesses.get(at))).collect();
    let present = cells.spans.len() - inside.nulls.count;
    let (lists, objects) = if column.is_list() { (present, 0) } else { (0, present) };
    let tally = Tally { lists, objects, ..Tally::default() };
    Some(inside.finish(parts, Some(tally)))
}

//! A footer's outline: all that it says but its counts, sizes, places and bounds. Files that one job wrote share a few
//! outlines, so a reader that must judge how each file is stored need judge only one of each.

use super::read::skip;
use super::wire;
use crate::encodings::cursor::Cursor;
use crate::error::{Result, ensure};

#[derive(Clone, Copy, PartialEq)]
enum Part {
    File,
    RowGroup,
    Chunk,
    Column,
    Statistics,
}

#[derive(Default)]
pub struct Outline {
    pub bytes: Vec<u8>,
    /// Where the first page of the first row group with rows begins.
    pub first_page: Option<usize>,
}

#[derive(Default)]
struct Walk {
    row_groups: Vec<Vec<u8>>,
    first_page: Option<i64>,
    rows_claimed: i64,
    rows_found: i64,
    /// Of the row group, and of the column, that are being read.
    rows: i64,
    pages: Vec<i64>,
    data_page: i64,
    dictionary_page: i64,
}

/// Calls `field` with the id and the type of each of a struct's fields.
fn fields(input: &mut Cursor, mut field: impl FnMut(&mut Cursor, i64, u8) -> Result<()>) -> Result<()> {
    let mut id = 0i64;
    loop {
        let byte = input.byte()?;
        if byte & 15 == wire::STOP {
            return Ok(());
        }
        id = if byte >> 4 == 0 { input.zigzag()? } else { id.wrapping_add(i64::from(byte >> 4)) };
        field(input, id, byte & 15)?;
    }
}

fn struct_count(input: &mut Cursor) -> Result<usize> {
    let byte = input.byte()?;
    let count = if byte >> 4 == 15 { input.size()? } else { usize::from(byte >> 4) };
    ensure!(count == 0 || byte & 15 == wire::STRUCT, CorruptData, "A footer holds a list of the wrong type.");
    Ok(count)
}

/// Whether it matters only that the field is there. Any field that is not named here counts with its value.
fn varies(part: Part, id: i64) -> bool {
    match part {
        Part::File => id == 3,
        Part::RowGroup => matches!(id, 2 | 3 | 5..=7),
        Part::Chunk => matches!(id, 2 | 4..=7),
        Part::Column => matches!(id, 5..=7 | 9..=11 | 13..=16),
        Part::Statistics => matches!(id, 1..=9),
    }
}

impl Walk {
    fn part(&mut self, input: &mut Cursor, part: Part, out: &mut Vec<u8>) -> Result<()> {
        fields(input, |input, id, kind| {
            let is_flag = kind == wire::TRUE || kind == wire::FALSE;
            out.push(if is_flag && varies(part, id) { wire::TRUE } else { kind });
            out.extend((id as i16).to_le_bytes());
            let start = input.0;
            match (part, id, kind) {
                (Part::File, 4, wire::LIST) => {
                    return (0..struct_count(input)?).try_for_each(|_| self.row_group(input));
                }
                (Part::RowGroup, 1, wire::LIST) => {
                    return (0..struct_count(input)?).try_for_each(|_| self.part(input, Part::Chunk, out));
                }
                (Part::Chunk, 3, wire::STRUCT) => return self.column(input, out),
                (Part::Column, 12, wire::STRUCT) => return self.part(input, Part::Statistics, out),
                (Part::File, 3, wire::I64) => self.rows_claimed = input.zigzag()?,
                (Part::RowGroup, 3, wire::I64) => self.rows = input.zigzag()?,
                (Part::Column, 9, wire::I64) => self.data_page = input.zigzag()?,
                (Part::Column, 11, wire::I64) => self.dictionary_page = input.zigzag()?,
                _ if is_flag => {}
                _ => skip(input, kind, 0)?,
            }
            if !varies(part, id) {
                out.extend(&start[..start.len() - input.0.len()]);
            }
            Ok(())
        })?;
        out.push(wire::STOP);
        Ok(())
    }

    fn column(&mut self, input: &mut Cursor, out: &mut Vec<u8>) -> Result<()> {
        (self.data_page, self.dictionary_page) = (0, 0);
        self.part(input, Part::Column, out)?;
        // Writers put 0 for a page that is not there.
        let first = [self.data_page, self.dictionary_page].into_iter().filter(|&offset| offset > 0).min();
        self.pages.push(first.unwrap_or(0));
        Ok(())
    }

    fn row_group(&mut self, input: &mut Cursor) -> Result<()> {
        let mut out = Vec::new();
        self.pages.clear();
        self.part(input, Part::RowGroup, &mut out)?;
        ensure!((0..i64::from(i32::MAX)).contains(&self.rows), CorruptData, "A row group claims {} rows.", self.rows);
        self.rows_found += self.rows;
        if self.rows > 0 && self.first_page.is_none() {
            self.first_page = self.pages.first().copied();
        }
        self.row_groups.push(out);
        Ok(())
    }
}

/// Fails for a footer that is damaged, or whose counts of rows disagree.
pub fn outline(footer: &[u8]) -> Result<Outline> {
    let (mut walk, mut bytes) = (Walk::default(), Vec::new());
    walk.part(&mut Cursor(footer), Part::File, &mut bytes)?;
    ensure!(walk.rows_found == walk.rows_claimed, CorruptData, "A footer's counts of rows disagree.");
    walk.row_groups.sort_unstable();
    walk.row_groups.dedup();
    bytes.extend(walk.row_groups.concat());
    Ok(Outline { bytes, first_page: walk.first_page.and_then(|offset| usize::try_from(offset).ok()) })
}

/// Whether a page has a checksum, from its header.
pub fn has_checksum(header: &[u8]) -> Result<bool> {
    Ok(super::read_header(&mut Cursor(header))?.checksum.is_some())
}

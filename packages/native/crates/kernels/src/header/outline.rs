//! A footer's outline: all that it says but its counts, sizes, places and bounds. Files that one job wrote share a few
//! outlines, so a reader that must judge how each file is stored need judge only one of each.

use super::read::skip;
use super::wire;
use crate::encodings::cursor::Cursor;
use crate::error::{Error, Result, ensure};

#[derive(Clone, Copy, PartialEq)]
enum Part {
    File,
    RowGroup,
    Chunk,
    Column,
    Statistics,
}

/// A column chunk's metadata, by the ids of its whole-number fields. One that is not there is 0.
#[derive(Clone, Copy, Default)]
pub struct Chunk([i64; 12]);

impl Chunk {
    pub fn physical_type(&self) -> i64 {
        self.0[1]
    }

    pub fn codec(&self) -> i64 {
        self.0[4]
    }

    pub fn values(&self) -> i64 {
        self.0[5]
    }

    pub fn length(&self) -> i64 {
        self.0[7]
    }

    pub fn start(&self) -> i64 {
        // Writers put 0 for a page that is not there.
        [self.0[9], self.0[11]].into_iter().filter(|&offset| offset > 0).min().unwrap_or(0)
    }
}

pub struct RowGroup {
    pub rows: usize,
    pub chunks: Vec<Chunk>,
}

#[derive(Default)]
pub struct Outline {
    pub bytes: Vec<u8>,
    /// How many of the bytes are about the whole file: its schema, its writer and its keys.
    pub file_bytes: usize,
    pub row_groups: Vec<RowGroup>,
}

impl Outline {
    /// Where the first page of the first row group with rows begins.
    pub fn first_page(&self) -> Option<usize> {
        self.row_groups.iter().find(|group| group.rows > 0)?.chunks.first()?.start().try_into().ok()
    }
}

#[derive(Default)]
struct Walk {
    outlines: Vec<Vec<u8>>,
    row_groups: Vec<RowGroup>,
    rows_claimed: i64,
    /// Of the row group, and of the column, that are being read.
    rows: i64,
    chunks: Vec<Chunk>,
    chunk: Option<Chunk>,
    is_elsewhere: bool,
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
                    return (0..struct_count(input)?).try_for_each(|_| self.chunk(input, out));
                }
                (Part::Chunk, 3, wire::STRUCT) => {
                    self.chunk = Some(Chunk::default());
                    return self.part(input, Part::Column, out);
                }
                (Part::Chunk, 1 | 8 | 9, wire::BINARY | wire::STRUCT) => {
                    self.is_elsewhere = true;
                    skip(input, kind, 0)?;
                }
                (Part::Column, 12, wire::STRUCT) => return self.part(input, Part::Statistics, out),
                (Part::File, 3, wire::I64) => self.rows_claimed = input.zigzag()?,
                (Part::RowGroup, 3, wire::I64) => self.rows = input.zigzag()?,
                (Part::Column, 1 | 4, wire::I32) | (Part::Column, 5..=11, wire::I64) => {
                    self.chunk.get_or_insert_default().0[id as usize] = input.zigzag()?;
                }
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

    fn chunk(&mut self, input: &mut Cursor, out: &mut Vec<u8>) -> Result<()> {
        self.is_elsewhere = false;
        self.part(input, Part::Chunk, out)?;
        let chunk = self.chunk.take().filter(|_| !self.is_elsewhere);
        self.chunks.push(chunk.ok_or_else(|| Error::corrupt("A column chunk is not plainly in its file."))?);
        Ok(())
    }

    fn row_group(&mut self, input: &mut Cursor) -> Result<()> {
        let mut out = Vec::new();
        self.rows = -1;
        self.part(input, Part::RowGroup, &mut out)?;
        ensure!((0..i64::from(i32::MAX)).contains(&self.rows), CorruptData, "A row group claims {} rows.", self.rows);
        self.row_groups.push(RowGroup { rows: self.rows as usize, chunks: std::mem::take(&mut self.chunks) });
        self.outlines.push(out);
        Ok(())
    }
}

/// Fails for a footer that is damaged, whose counts of rows disagree, or whose chunks are encrypted or in other files.
pub fn outline(footer: &[u8]) -> Result<Outline> {
    let (mut walk, mut bytes) = (Walk::default(), Vec::new());
    walk.part(&mut Cursor(footer), Part::File, &mut bytes)?;
    let rows: i64 = walk.row_groups.iter().map(|group| group.rows as i64).sum();
    ensure!(rows == walk.rows_claimed, CorruptData, "A footer's counts of rows disagree.");
    let file_bytes = bytes.len();
    walk.outlines.sort_unstable();
    walk.outlines.dedup();
    bytes.extend(walk.outlines.concat());
    Ok(Outline { bytes, file_bytes, row_groups: walk.row_groups })
}

/// Whether a page has a checksum, from its header.
pub fn has_checksum(header: &[u8]) -> Result<bool> {
    Ok(super::read_header(&mut Cursor(header))?.checksum.is_some())
}

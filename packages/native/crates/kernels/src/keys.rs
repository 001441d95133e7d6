//! Numbers rows by their bytes in some flat columns.

use crate::bits;
use crate::byte_arrays::checked_offsets;
use crate::error::{Result, ensure};
use crate::gather::{Layout, Part};
use crate::interner::{FULL, Interner};
use crate::memory::Buffer;
use std::ops::Range;

/// Gives each row the number of its value, or `FULL` for a null.
fn words_of(layout: Layout, column: &Part) -> Result<Buffer<u32>> {
    let mut words = Buffer::new();
    let between = |offsets: &[i32], at: usize| offsets[at] as usize..offsets[at + 1] as usize;
    match (layout, column.dictionary) {
        (Layout::Bits, _) => {
            let at = |row: usize| usize::from(bits::get(column.values, row));
            number(&[0, 1], |row| at(row)..at(row) + 1, words.grow(column.length))?;
        }
        (Layout::Fixed(width), _) => {
            number(column.values, |row| row * width..(row + 1) * width, words.grow(column.length))?
        }
        (Layout::Bytes, None) => {
            let offsets = checked_offsets(column.offsets, column.length)?;
            number(column.values, |row| between(offsets, row), words.grow(column.length))?;
        }
        (Layout::Bytes, Some((offsets, data))) => {
            let (count, mut entries) = (offsets.len().saturating_sub(1), Buffer::new());
            let offsets = checked_offsets(Some(offsets), count)?;
            number(data, |entry| between(offsets, entry), entries.grow(count))?;
            for (word, &index) in words.grow(column.length).iter_mut().zip(column.values.as_chunks().0) {
                *word = entries.get(u32::from_le_bytes(index) as usize).copied().unwrap_or(FULL);
            }
        }
    }
    if let Some(validity) = column.validity {
        (0..column.length).filter(|&row| !bits::get(validity, row)).for_each(|row| words[row] = FULL);
    }
    Ok(words)
}

fn number(data: &[u8], range: impl Fn(usize) -> Range<usize>, out: &mut [u32]) -> Result<()> {
    let numbered = Interner::new(usize::MAX, 0).intern_all(data, (0..out.len()).map(range), out);
    ensure!(numbered == out.len(), ColumnTooLarge, "The distinct values pass 1 GiB. Take fewer rows at a time.");
    Ok(())
}

pub struct Numbered {
    /// For each row. Rows are numbered alike if they are alike in every column, in order of first appearance.
    pub numbers: Buffer,
    /// For each number.
    pub first_rows: Buffer,
}

pub fn number_rows(columns: &[(Layout, Part)]) -> Result<Numbered> {
    let mut numbers = Buffer::<u32>::new();
    for (at, (layout, column)) in columns.iter().enumerate() {
        let own = words_of(*layout, column)?;
        if at == 0 && column.validity.is_none() && column.dictionary.is_none() {
            numbers = own;
            continue;
        }
        let pairs: Vec<[u32; 2]> =
            own.iter().enumerate().map(|(row, &word)| [numbers.get(row).copied().unwrap_or(0), word]).collect();
        number(bytemuck::cast_slice(&pairs), |row| row * 8..row * 8 + 8, numbers.reset(pairs.len()))?;
    }
    let mut first_rows = Buffer::<u32>::new();
    for (row, &number) in numbers.iter().enumerate() {
        if number as usize == first_rows.len() {
            first_rows.push(row as u32);
        }
    }
    Ok(Numbered { numbers: numbers.into_bytes(), first_rows: first_rows.into_bytes() })
}

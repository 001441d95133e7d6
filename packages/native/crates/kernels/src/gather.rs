//! Joins the parts of a flat column, and takes rows of the whole in a given order.

use crate::bits::{self, Bits};
use crate::byte_arrays::{ByteArrays, OVERCOPY, checked_offsets, copy_short};
use crate::decode::{DecodedChunk, DecodedLeaf, DecodedNode};
use crate::error::{Result, ensure};
use crate::leaf::by_width;
use crate::memory::Buffer;
use crate::simd::prefetch;
use crate::slots;
use crate::sort::sorted_by;
use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Layout {
    Bits,
    /// With the bytes of a value.
    Fixed(usize),
    Bytes,
}

pub type Part<'a> = crate::expression::Slices<'a>;

/// The rows at `rows` of the parts laid end to end, or else all of them.
pub fn gather(layout: Layout, parts: &[Part], rows: Option<&[i32]>) -> Result<DecodedChunk> {
    let total = parts.iter().fold(0usize, |total, part| total.saturating_add(part.length));
    ensure!(total <= i32::MAX as usize, ColumnTooLarge, "The parts hold {total} rows. Take fewer at a time.");
    let rows: Option<&[u32]> = rows.map(bytemuck::cast_slice);
    let is_within = rows.unwrap_or_default().iter().fold(true, |within, &row| within & (row < total as u32));
    ensure!(is_within, InvalidValue, "A row is not within the {total} of the column.");
    let has_dictionary = parts.iter().any(|part| part.dictionary.is_some());
    // Joining the parts first makes a dense choice of rows quicker, and a sparse one far slower.
    match rows {
        Some(rows) if has_dictionary || rows.len() < total / 2 => return gather_sparse(layout, parts, rows),
        None if has_dictionary => return gather_sparse(layout, parts, &Vec::from_iter(0..total as u32)),
        _ => {}
    }

    let leaf = match layout {
        Layout::Bits => {
            let values = gather_bits(parts, |part| Some(part.values), rows)?.into_bytes();
            DecodedLeaf { values, ..Default::default() }
        }
        Layout::Fixed(width) => DecodedLeaf { values: gather_fixed(parts, width, total, rows)?, ..Default::default() },
        Layout::Bytes => {
            let ByteArrays { offsets, data } = gather_bytes(parts, total, rows)?;
            DecodedLeaf { values: data.into_bytes(), offsets: Some(offsets.into_bytes()), dictionary: None }
        }
    };
    let has_nulls = parts.iter().any(|part| part.validity.is_some());
    let validity = has_nulls.then(|| gather_bits(parts, |part| part.validity, rows)).transpose()?;
    Ok(chunk(rows.map_or(total, <[u32]>::len), validity, leaf))
}

fn chunk(length: usize, validity: Option<Bits>, leaf: DecodedLeaf) -> DecodedChunk {
    let null_count = validity.as_ref().map_or(0, |validity| length - validity.count());
    let validity = validity.filter(|_| null_count > 0).map(Bits::into_bytes);
    DecodedChunk { nodes: vec![DecodedNode { length, null_count, validity, offsets: None }], leaf }
}

/// Scattered values miss the caches, so each is asked for this many rows early.
const LOOK_AHEAD: usize = 32;

/// Wanted rows that stand together and lie in one part.
#[derive(Clone)]
struct Run {
    part: u32,
    first_row: u32,
    start: u32,
    end: u32,
}

impl Run {
    fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The rows, counted within the part.
    fn rows(&self, all: &[u32]) -> impl Iterator<Item = usize> {
        all[self.range()].iter().map(|&row| (row - self.first_row) as usize)
    }

    /// The same, each with a row that comes some way after it.
    fn rows_and_later(&self, all: &[u32]) -> impl Iterator<Item = (usize, usize)> {
        let (own, first) = (&all[self.range()], self.first_row);
        let later = move |at: usize| (own[(at + LOOK_AHEAD).min(own.len() - 1)] - first) as usize;
        self.rows(all).enumerate().map(move |(at, row)| (row, later(at)))
    }
}

fn runs_of(parts: &[Part], rows: &[u32]) -> Vec<Run> {
    let ends = parts.iter().scan(0, |end, part| {
        *end += part.length as u32;
        Some(*end)
    });
    let (ends, mut runs, mut start): (Vec<u32>, _, _) = (ends.collect(), Vec::new(), 0);
    while start < rows.len() {
        let part = ends.partition_point(|&end| end <= rows[start]);
        let (first_row, length) = (ends[part] - parts[part].length as u32, parts[part].length as u32);
        let end = start + rows[start..].iter().take_while(|&&row| row.wrapping_sub(first_row) < length).count();
        runs.push(Run { part: part as u32, first_row, start: start as u32, end: end as u32 });
        start = end;
    }
    runs
}

fn gather_sparse(layout: Layout, parts: &[Part], rows: &[u32]) -> Result<DecodedChunk> {
    fn fixed<const N: usize>(parts: &[&[u8]], width: usize, rows: &[u32], runs: &[Run], out: &mut [u8]) {
        let width = if N == 0 { width } else { N };
        for run in runs {
            let values = parts[run.part as usize];
            let slots = out[run.range().start * width..].chunks_exact_mut(width);
            for (slot, (row, later)) in slots.zip(run.rows_and_later(rows)) {
                prefetch(values, later * width);
                slot.copy_from_slice(&values[row * width..][..width]);
            }
        }
    }
    let mut runs = runs_of(parts, rows);
    // Staying with one part at a time keeps its pages in the processor's caches.
    if runs.len() < rows.len() / 4 {
        runs = sorted_by(&runs, |run| run.part)?;
    }
    let bits_at = |bitmaps: Vec<Option<&[u8]>>| {
        let mut flags = vec![1; rows.len().next_multiple_of(64)];
        for run in &runs {
            let Some(bytes) = bitmaps[run.part as usize] else { continue };
            flags[run.range()]
                .iter_mut()
                .zip(run.rows(rows))
                .for_each(|(flag, row)| *flag = u8::from(bits::get(bytes, row)));
        }
        flags[rows.len()..].fill(0);
        let mut taken = Bits::default();
        for block in flags.as_chunks().0 {
            taken.push(bits::pack(block), 64.min(rows.len() - taken.len()));
        }
        taken
    };
    let has_nulls = parts.iter().any(|part| part.validity.is_some());
    let validity = has_nulls.then(|| bits_at(parts.iter().map(|part| part.validity).collect()));
    let mut leaf = DecodedLeaf::default();
    match layout {
        Layout::Bits => leaf.values = bits_at(parts.iter().map(|part| Some(part.values)).collect()).into_bytes(),
        Layout::Fixed(width) => {
            let values =
                parts.iter().map(|part| leading(part.values, part.length * width)).collect::<Result<Vec<_>>>()?;
            by_width!(width, fixed(&values, width, rows, &runs, leaf.values.grow(rows.len().saturating_mul(width))));
        }
        Layout::Bytes => {
            let ByteArrays { offsets, data } = bytes_at(parts, rows, &runs)?;
            (leaf.values, leaf.offsets) = (data.into_bytes(), Some(offsets.into_bytes()));
        }
    }
    Ok(chunk(rows.len(), validity, leaf))
}

/// Where each value lies is found first, so that the processor can wait for many of them at once.
fn bytes_at(parts: &[Part], rows: &[u32], runs: &[Run]) -> Result<ByteArrays> {
    let arrays: Vec<_> =
        parts.iter().map(|part| part.dictionary.unwrap_or((part.offsets.unwrap_or_default(), part.values))).collect();
    let mut spans = Buffer::<[u32; 2]>::new();
    spans.grow(rows.len());
    for run in runs {
        let (offsets, _) = arrays[run.part as usize];
        let Part { values, dictionary, .. } = parts[run.part as usize];
        let by_row = if dictionary.is_some() { values } else { bytemuck::cast_slice(offsets) };
        for (span, (row, later)) in spans[run.range()].iter_mut().zip(run.rows_and_later(rows)) {
            prefetch(by_row, later * 4);
            let entry = if dictionary.is_some() { u32::from_le_bytes(values.as_chunks().0[row]) as usize } else { row };
            // A null row may point into a dictionary that is empty.
            *span = offsets
                .get(entry..entry + 2)
                .map_or([0, 0], |ends| [ends[0] as u32, ends[1].wrapping_sub(ends[0]) as u32]);
        }
    }
    let (mut taken, mut size) = (ByteArrays::default(), 0);
    for (offset, [_, len]) in taken.offsets.grow(rows.len()).iter_mut().zip(spans.iter()) {
        size = usize::saturating_add(size, *len as usize);
        *offset = size as u32;
    }
    taken.check_room(size)?;
    let data = taken.data.grow(size);
    for run in runs {
        // A short copy may write past its value, but not past the run: what follows may be filled already.
        let (source, out) = (arrays[run.part as usize].1, &mut data[..taken.offsets[run.range().end] as usize]);
        let spans = &spans[run.range()];
        for (index, (&[start, len], &at)) in spans.iter().zip(&taken.offsets[run.range()]).enumerate() {
            prefetch(source, spans[(index + LOOK_AHEAD).min(spans.len() - 1)][0] as usize);
            copy_short(source, start as usize, len as usize, out, at as usize);
        }
    }
    Ok(taken)
}

fn leading(bytes: &[u8], len: usize) -> Result<&[u8]> {
    ensure!(len <= bytes.len(), InvalidValue, "A column has fewer values than slots.");
    Ok(&bytes[..len])
}

/// A part without a bitmap counts as all ones.
fn gather_bits<'a>(
    parts: &[Part<'a>],
    bitmap: impl Fn(&Part<'a>) -> Option<&'a [u8]>,
    rows: Option<&[u32]>,
) -> Result<Bits> {
    let mut joined = Bits::default();
    for part in parts {
        match bitmap(part) {
            Some(bytes) => joined.append(leading(bytes, part.length.div_ceil(8))?, 0..part.length),
            None => joined.push_run(true, part.length),
        }
    }
    let Some(rows) = rows else { return Ok(joined) };
    let (bytes, mut taken) = (joined.bytes(), Bits::default());
    for block in rows.chunks(64) {
        let word = block.iter().rev().fold(0, |word, &row| word << 1 | u64::from(bits::get(bytes, row as usize)));
        taken.push(word, block.len());
    }
    Ok(taken)
}

fn gather_fixed(parts: &[Part], width: usize, total: usize, rows: Option<&[u32]>) -> Result<Buffer> {
    ensure!((1..=i32::MAX as usize).contains(&width), InvalidValue, "A value cannot have {width} bytes.");
    let parts = parts.iter().map(|part| leading(part.values, part.length * width)).collect::<Result<Vec<_>>>()?;
    let join = || {
        let mut joined = Buffer::with_capacity(total * width);
        parts.iter().for_each(|part| joined.append(part));
        joined
    };
    let mut taken = Buffer::new();
    match (rows, &parts[..]) {
        (None, _) => taken = join(),
        (Some(rows), [only]) => slots::gather(only, width, rows, &mut taken),
        (Some(rows), _) => slots::gather(&join(), width, rows, &mut taken),
    }
    Ok(taken)
}

fn gather_bytes(parts: &[Part], total: usize, rows: Option<&[u32]>) -> Result<ByteArrays> {
    let spans = parts.iter().map(|part| {
        let offsets = checked_offsets(part.offsets, part.length)?;
        Ok((offsets, &leading(part.values, offsets[part.length] as usize)?[offsets[0] as usize..]))
    });
    let spans = spans.collect::<Result<Vec<_>>>()?;
    let (mut joined, size) = (ByteArrays::default(), spans.iter().map(|(_, data)| data.len()).sum());
    joined.check_room(size)?;
    joined.offsets.reserve(total);
    joined.data.reserve(size);
    for (offsets, data) in spans {
        let shift = (joined.data.len() as u32).wrapping_sub(offsets[0] as u32);
        for (to, &from) in joined.offsets.grow(offsets.len() - 1).iter_mut().zip(&offsets[1..]) {
            *to = (from as u32).wrapping_add(shift);
        }
        joined.data.append(data);
    }
    let Some(rows) = rows else { return Ok(joined) };
    let (mut taken, size) = (
        ByteArrays::default(),
        crate::byte_arrays::total_size(rows.iter().map(|&row| joined.range(row as usize).len())),
    );
    taken.check_room(size)?;
    let (data, mut at) = (taken.data.grow_padded(size, OVERCOPY), 0);
    for (offset, &row) in taken.offsets.grow(rows.len()).iter_mut().zip(rows) {
        let range = joined.range(row as usize);
        copy_short(&joined.data, range.start, range.len(), data, at);
        at += range.len();
        *offset = at as u32;
    }
    Ok(taken)
}

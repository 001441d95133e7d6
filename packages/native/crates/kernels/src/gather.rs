//! Joins the parts of a flat column, and takes rows of the whole in a given order.

use crate::bits::{self, Bits};
use crate::byte_arrays::{ByteArrays, OVERCOPY, checked_offsets, copy_short};
use crate::decode::{DecodedChunk, DecodedLeaf, DecodedNode};
use crate::error::{Result, ensure};
use crate::memory::Buffer;
use crate::slots;

#[derive(Clone, Copy)]
pub enum Layout {
    Bits,
    /// With the bytes of a value.
    Fixed(usize),
    Bytes,
}

pub struct Part<'a> {
    pub length: usize,
    pub validity: Option<&'a [u8]>,
    pub offsets: Option<&'a [i32]>,
    pub values: &'a [u8],
}

/// The rows at `rows` of the parts laid end to end, or else all of them.
pub fn gather(layout: Layout, parts: &[Part], rows: Option<&[i32]>) -> Result<DecodedChunk> {
    let total = parts.iter().fold(0usize, |total, part| total.saturating_add(part.length));
    ensure!(total <= i32::MAX as usize, ColumnTooLarge, "The parts hold {total} rows. Take fewer at a time.");
    let rows: Option<&[u32]> = rows.map(bytemuck::cast_slice);
    let is_within = rows.unwrap_or_default().iter().fold(true, |within, &row| within & (row < total as u32));
    ensure!(is_within, InvalidValue, "A row is not within the {total} of the column.");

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
    let length = rows.map_or(total, <[u32]>::len);
    let null_count = validity.as_ref().map_or(0, |validity| length - validity.count());
    let validity = validity.filter(|_| null_count > 0).map(Bits::into_bytes);
    Ok(DecodedChunk { nodes: vec![DecodedNode { length, null_count, validity, offsets: None }], leaf })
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
    let (mut taken, size) = (ByteArrays::default(), rows.iter().map(|&row| joined.range(row as usize).len()).sum());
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

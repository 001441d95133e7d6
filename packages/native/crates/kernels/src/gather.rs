//! Joins the parts of a flat column, and takes rows of the whole in a given order.

use crate::bits::{self, Bits};
use crate::byte_arrays::{ByteArrays, OVERCOPY, checked_offsets, copy_short};
use crate::decode::{DecodedChunk, DecodedLeaf, DecodedNode};
use crate::error::{Result, ensure};
use crate::leaf::by_width;
use crate::memory::Buffer;
use crate::slots;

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
    let places = match rows {
        Some(rows) if has_dictionary || rows.len() < total / 2 => Some(locate(parts, rows.iter().copied())),
        None if has_dictionary => Some(locate(parts, 0..total as u32)),
        _ => None,
    };
    if let Some(places) = places {
        return gather_places(layout, parts, &places);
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

/// A part, and a row in it.
type Place = [u32; 2];

fn locate(parts: &[Part], rows: impl ExactSizeIterator<Item = u32>) -> Buffer<Place> {
    let ends: Vec<u32> = parts
        .iter()
        .scan(0, |end, part| {
            *end += part.length as u32;
            Some(*end)
        })
        .collect();
    let (mut places, mut part, mut range) = (Buffer::new(), 0, 0..0);
    for (place, row) in places.grow(rows.len()).iter_mut().zip(rows) {
        if !range.contains(&row) {
            part = ends.partition_point(|&end| end <= row);
            range = ends[part] - parts[part].length as u32..ends[part];
        }
        *place = [part as u32, row - range.start];
    }
    places
}

fn gather_places(layout: Layout, parts: &[Part], places: &[Place]) -> Result<DecodedChunk> {
    fn fixed<const N: usize>(parts: &[&[u8]], width: usize, places: &[Place], out: &mut [u8]) {
        let width = if N == 0 { width } else { N };
        for (slot, &[part, row]) in out.chunks_exact_mut(width).zip(places) {
            slot.copy_from_slice(&parts[part as usize][row as usize * width..][..width]);
        }
    }
    let bits_at = |bitmaps: Vec<Option<&[u8]>>| {
        let mut taken = Bits::default();
        for block in places.chunks(64) {
            let bit = |&[part, row]: &Place| bitmaps[part as usize].is_none_or(|bytes| bits::get(bytes, row as usize));
            taken.push(block.iter().rev().fold(0, |word, place| word << 1 | u64::from(bit(place))), block.len());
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
            by_width!(width, fixed(&values, width, places, leaf.values.grow(places.len() * width)));
        }
        Layout::Bytes => {
            let ByteArrays { offsets, data } = bytes_at(parts, places)?;
            (leaf.values, leaf.offsets) = (data.into_bytes(), Some(offsets.into_bytes()));
        }
    }
    Ok(chunk(places.len(), validity, leaf))
}

/// Where each value lies is found first, so that the processor can wait for many of them at once.
fn bytes_at(parts: &[Part], places: &[Place]) -> Result<ByteArrays> {
    let arrays: Vec<_> =
        parts.iter().map(|part| part.dictionary.unwrap_or((part.offsets.unwrap_or_default(), part.values))).collect();
    let (mut spans, mut size) = (Buffer::<[u32; 2]>::new(), 0);
    for (span, &[part, row]) in spans.grow(places.len()).iter_mut().zip(places) {
        let (offsets, _) = arrays[part as usize];
        let Part { values, dictionary, .. } = parts[part as usize];
        let entry =
            if dictionary.is_some() { u32::from_le_bytes(values.as_chunks().0[row as usize]) } else { row } as usize;
        // A null row may point into a dictionary that is empty.
        *span =
            offsets.get(entry..entry + 2).map_or([0, 0], |ends| [ends[0] as u32, ends[1].wrapping_sub(ends[0]) as u32]);
        size += span[1] as usize;
    }
    let (mut taken, mut at) = (ByteArrays::default(), 0);
    taken.check_room(size)?;
    let data = taken.data.grow_padded(size, OVERCOPY);
    for ((offset, &[start, len]), &[part, _]) in
        taken.offsets.grow(places.len()).iter_mut().zip(spans.iter()).zip(places)
    {
        copy_short(arrays[part as usize].1, start as usize, len as usize, data, at);
        at += len as usize;
        *offset = at as u32;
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

//! Gathers the values of a chunk's pieces, with no gaps and as they are stored.

use super::Piece;
use crate::bits::{self, Bits};
use crate::byte_arrays::{ByteArrays, OVERCOPY, checked_offsets, copy_short};
use crate::encodings::{byte_stream_split, delta, delta_bytes, hybrid, plain_bytes};
use crate::error::{Error, ErrorCode, Result, ensure};
use crate::header::Encoding;
use crate::leaf::{Conversion, Leaf, PhysicalType};
use crate::memory::Buffer;
use crate::slots;
use std::ops::Range;

pub struct Source<'a> {
    pub piece: &'a Piece<'a>,
    /// Which slots of the leaf are written.
    pub written: Bits,
}

/// The byte arrays of a piece: its own, or its dictionary's with an index for each slot.
pub struct SourceBytes<'a> {
    pub offsets: &'a [i32],
    pub data: &'a [u8],
    pub indices: Option<&'a [[u8; 4]]>,
}

impl SourceBytes<'_> {
    #[inline(always)]
    pub fn range(&self, entry: usize) -> Range<usize> {
        self.offsets[entry] as usize..self.offsets[entry + 1] as usize
    }

    /// Which of the byte arrays a slot holds.
    #[inline(always)]
    pub fn entry(&self, slot: usize) -> Result<usize> {
        let entry = self.indices.map_or(slot, |indices| u32::from_le_bytes(indices[slot]) as usize);
        if entry + 1 < self.offsets.len() { Ok(entry) } else { Err(outside_dictionary(entry)) }
    }
}

#[cold]
pub fn outside_dictionary(index: usize) -> Error {
    Error::new(ErrorCode::InvalidValue, format!("Index {index} is outside its dictionary."))
}

impl<'a> Source<'a> {
    fn leading_bytes(&self, len: usize) -> Result<&'a [u8]> {
        ensure!(len <= self.piece.values.len(), InvalidValue, "A column has fewer values than slots.");
        Ok(&self.piece.values[..len])
    }

    pub fn bytes(&self) -> Result<SourceBytes<'a>> {
        let slots = self.written.len();
        let (offsets, data, indices) = match self.piece.dictionary {
            _ if slots == 0 => (&[0][..], &[][..], None),
            Some((offsets, data)) => {
                let indices = self.leading_bytes(slots * 4)?.as_chunks().0;
                (checked_offsets(Some(offsets), offsets.len().saturating_sub(1))?, data, Some(indices))
            }
            None => {
                (checked_offsets(self.piece.nodes[self.piece.nodes.len() - 1].offsets, slots)?, self.piece.values, None)
            }
        };
        ensure!(
            offsets[offsets.len() - 1] as usize <= data.len(),
            InvalidValue,
            "A column's offsets run past its bytes."
        );
        Ok(SourceBytes { offsets, data, indices })
    }
}

pub enum Values<'a> {
    Booleans(Bits),
    Borrowed { data: &'a [u8], width: usize },
    Fixed { data: Buffer, width: usize },
    Bytes(ByteArrays),
}

impl<'a> Values<'a> {
    pub fn gather_fixed(leaf: &Leaf, sources: &[Source<'a>]) -> Result<Self> {
        if leaf.physical_type == PhysicalType::Boolean {
            let mut values = Bits::default();
            for source in sources {
                values.append_marked(source.leading_bytes(source.written.len().div_ceil(8))?, &source.written);
            }
            return Ok(Self::Booleans(values));
        }
        let (width, count) = (leaf.memory_width(), sources.iter().map(|source| source.written.count()).sum::<usize>());
        if let [source] = sources
            && source.written.len() == count
            && leaf.is_verbatim()
        {
            return Ok(Self::Borrowed { data: source.leading_bytes(count * width)?, width });
        }
        let (mut data, mut dense) = (Buffer::with_capacity(count * leaf.stored_width()), Buffer::new());
        for source in sources {
            let (slots, written) = (source.leading_bytes(source.written.len() * width)?, &source.written);
            if leaf.is_verbatim() {
                slots::compact(slots, width, written, &mut data);
            } else if written.count() == written.len() {
                append_stored(leaf, slots, &mut data)?;
            } else {
                slots::compact_into(slots, width, written, dense.reset(written.count() * width));
                append_stored(leaf, &dense, &mut data)?;
            }
        }
        Ok(Self::Fixed { data, width: leaf.stored_width() })
    }

    /// Gathers byte arrays, but for the first `skipped`.
    pub fn gather_bytes(sources: &[Source], mut skipped: usize) -> Result<Self> {
        let mut arrays = ByteArrays::default();
        let count = sources.iter().map(|source| source.written.count()).sum::<usize>();
        arrays.offsets.reserve(count - skipped);
        let own_bytes = sources.iter().filter(|it| it.piece.dictionary.is_none()).map(|it| it.piece.values.len());
        // A slice holds all of its parent's bytes, hence the bound.
        arrays.data.reserve(own_bytes.sum::<usize>().min(32 * (count - skipped)));
        for source in sources {
            let (written, first) = (&source.written, source.written.select(0, skipped));
            skipped = skipped.saturating_sub(written.count());
            if first == written.len() {
                continue;
            }
            let bytes = source.bytes()?;
            let slots = || written.ones().skip_while(|&slot| slot < first);
            let size = match bytes.indices {
                Some(_) => slots().try_fold(0, |size, slot| Ok(size + bytes.range(bytes.entry(slot)?).len()))?,
                None => (bytes.offsets[written.len()] - bytes.offsets[first]) as usize,
            };
            arrays.check_room(size)?;
            let (base, mut at) = (arrays.data.len(), 0);
            if bytes.indices.is_none() && written.count() == written.len() {
                let (start, ends) = (bytes.offsets[first], &bytes.offsets[first + 1..=written.len()]);
                let moved = arrays.offsets.grow(ends.len()).iter_mut().zip(ends);
                moved.for_each(|(offset, end)| *offset = base as u32 + (end - start) as u32);
                arrays.data.append(&bytes.data[start as usize..][..size]);
                continue;
            }
            let data = arrays.data.grow_padded(size, OVERCOPY);
            let mut offsets = arrays.offsets.grow(bits::count(written.bytes(), first..written.len())).iter_mut();
            for (index, (word, _)) in bits::words(written.bytes(), first..written.len()).enumerate() {
                for (bit, offset) in bits::ones(word).zip(&mut offsets) {
                    let range = bytes.range(bytes.entry(first + index * 64 + bit)?);
                    copy_short(bytes.data, range.start, range.len(), data, at);
                    at += range.len();
                    *offset = (base + at) as u32;
                }
            }
            arrays.data.truncate(base + at);
        }
        Ok(Self::Bytes(arrays))
    }

    /// The bytes and the width of fixed-width values.
    pub fn fixed(&self) -> Option<(&[u8], usize)> {
        match self {
            Self::Borrowed { data, width } => Some((data, *width)),
            Self::Fixed { data, width } => Some((data, *width)),
            Self::Booleans(_) | Self::Bytes(_) => None,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Booleans(values) => values.len(),
            Self::Bytes(arrays) => arrays.len(),
            _ => self.fixed().map_or(0, |(data, width)| data.len() / width),
        }
    }

    /// A value as PLAIN stores it, without a length. A boolean takes a byte.
    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        match self {
            Self::Booleans(values) => [&[0], &[1]][usize::from(bits::get(values.bytes(), index))],
            Self::Bytes(arrays) => arrays.get(index),
            _ => self.fixed().map_or(&[], |(data, width)| &data[index * width..][..width]),
        }
    }

    /// The size of a range of values in the PLAIN encoding.
    pub fn plain_bytes(&self, range: Range<usize>) -> usize {
        match self {
            Self::Booleans(_) => range.len().div_ceil(8),
            Self::Bytes(arrays) => (arrays.offsets[range.end] - arrays.offsets[range.start]) as usize + 4 * range.len(),
            _ => self.fixed().map_or(0, |(_, width)| range.len() * width),
        }
    }

    /// How many values from `start` fit that many bytes in the PLAIN encoding.
    pub fn fitting(&self, start: usize, bytes: usize) -> usize {
        let (mut fits, mut too_many) = (0, self.len() - start + 1);
        while too_many - fits > 1 {
            let middle = fits.midpoint(too_many);
            *(if self.plain_bytes(start..start + middle) <= bytes { &mut fits } else { &mut too_many }) = middle;
        }
        fits
    }

    /// Appends a range of values in an encoding that suits their type.
    pub fn encode(&self, encoding: Encoding, range: Range<usize>, out: &mut Buffer) {
        let each = range.clone().map(|index| self.get(index));
        let (data, width) = self.fixed().unwrap_or_default();
        let data = &data[range.start * width..range.end * width];
        match (self, encoding) {
            (_, Encoding::DeltaLengthByteArray) => delta_bytes::encode_lengths(each, out),
            (_, Encoding::DeltaByteArray) => delta_bytes::encode_prefixes(each, out),
            (_, Encoding::DeltaBinaryPacked) if width == 4 => delta::encode::<4>(data.as_chunks().0, out),
            (_, Encoding::DeltaBinaryPacked) => delta::encode::<8>(data.as_chunks().0, out),
            (_, Encoding::ByteStreamSplit) => byte_stream_split::encode(data, width, out.grow(data.len())),
            (Self::Booleans(values), _) => hybrid::put_bits(values.bytes(), range, out),
            (Self::Bytes(arrays), _) => plain_bytes::encode(arrays, range, out),
            _ => out.append(data),
        }
    }
}

/// Widens small integers, and narrows decimals.
fn append_stored(leaf: &Leaf, values: &[u8], stored: &mut Buffer) -> Result<()> {
    fn widen<const N: usize>(values: &[u8], out: &mut [u8], read: impl Fn([u8; N]) -> i32) {
        let slots = out.as_chunks_mut().0.iter_mut();
        slots.zip(values.as_chunks().0).for_each(|(slot, &value)| *slot = read(value).to_le_bytes());
    }
    let (from, to) = (leaf.memory_width(), leaf.stored_width());
    let out = stored.grow(values.len() / from * to);
    match (leaf.conversion, leaf.unsigned) {
        (Conversion::Int8, true) => widen(values, out, |value| u8::from_le_bytes(value).into()),
        (Conversion::Int8, false) => widen(values, out, |value| i8::from_le_bytes(value).into()),
        (Conversion::Int16, true) => widen(values, out, |value| u16::from_le_bytes(value).into()),
        (Conversion::Int16, false) => widen(values, out, |value| i16::from_le_bytes(value).into()),
        _ => {
            let big_endian = leaf.physical_type == PhysicalType::FixedLenByteArray;
            let fits = match (from, to) {
                (16, 4) if !big_endian => narrow_to_integers::<4>(values, out),
                (16, 8) if !big_endian => narrow_to_integers::<8>(values, out),
                (16, 16) => narrow_decimals(values, 16, out, 16, big_endian),
                _ => narrow_decimals(values, from, out, to, big_endian),
            };
            ensure!(fits, InvalidValue, "A decimal has more digits than its type allows. Use a greater precision.");
        }
    }
    Ok(())
}

/// Returns whether every value fitted.
fn narrow_to_integers<const N: usize>(values: &[u8], out: &mut [u8]) -> bool {
    let mut lost = 0;
    for (slot, value) in out.as_chunks_mut::<N>().0.iter_mut().zip(values.as_chunks::<16>().0) {
        let whole = i128::from_le_bytes(*value);
        let (low, high) = (whole as i64, (whole >> 64) as i64);
        lost |= (high ^ low >> 63) | (low ^ low << (64 - 8 * N) >> (64 - 8 * N));
        slot.copy_from_slice(&value[..N]);
    }
    lost == 0
}

/// Returns whether every value fitted. Always inlined, so that constant widths unroll it.
#[inline(always)]
fn narrow_decimals(values: &[u8], from: usize, out: &mut [u8], to: usize, big_endian: bool) -> bool {
    let (kept, mut fits) = (from.min(to), true);
    for (slot, value) in out.chunks_exact_mut(to).zip(values.chunks_exact(from)) {
        let sign = (value[kept - 1] as i8 >> 7) as u8;
        fits = value[kept..].iter().fold(fits, |fits, &byte| fits & (byte == sign));
        slot[..kept].copy_from_slice(&value[..kept]);
        slot[kept..].fill(sign);
        if big_endian {
            slot.reverse();
        }
    }
    fits
}

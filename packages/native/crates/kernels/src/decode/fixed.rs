//! Leaves whose values have a fixed width in memory.

use super::budget::Budget;
use super::{DecodedLeaf, PageValues, Sink, bytes, convert, no_dictionary, wrong_encoding};
use crate::bits::Bits;
use crate::encodings::cursor::Cursor;
use crate::encodings::{byte_stream_split, delta, hybrid};
use crate::error::{Result, ensure};
use crate::header::Encoding;
use crate::leaf::{Leaf, PhysicalType};
use crate::memory::Buffer;
use crate::slots;

pub struct FixedSink<'a> {
    leaf: &'a Leaf,
    width: usize,
    /// Already converted.
    dictionary: Option<Buffer>,
    values: Buffer,
    indices: Buffer<u32>,
}

impl<'a> FixedSink<'a> {
    pub fn new(leaf: &'a Leaf) -> Self {
        Self { leaf, width: leaf.memory_width(), dictionary: None, values: Buffer::new(), indices: Buffer::new() }
    }
}

/// Appends a page's values as they are stored.
fn decode_stored(leaf: &Leaf, values: &PageValues, budget: &Budget, out: &mut Buffer) -> Result<()> {
    let (count, width, mut input) = (values.count, leaf.stored_width(), Cursor(values.input));
    match (values.encoding, leaf.physical_type) {
        (Encoding::Plain, _) => out.append(input.take(count.saturating_mul(width))?),
        (Encoding::DeltaBinaryPacked, PhysicalType::Int32) => {
            delta::decode::<4>(&mut input, out.grow(count * 4).as_chunks_mut().0)?;
        }
        (Encoding::DeltaBinaryPacked, PhysicalType::Int64) => {
            delta::decode::<8>(&mut input, out.grow(count * 8).as_chunks_mut().0)?;
        }
        (Encoding::ByteStreamSplit, _) => {
            ensure!(
                input.0.len() == count.saturating_mul(width),
                CorruptData,
                "A page's byte streams do not hold {count} values."
            );
            byte_stream_split::decode(input.0, width, out.grow(count.saturating_mul(width)));
        }
        (Encoding::DeltaByteArray, PhysicalType::FixedLenByteArray) => {
            let arrays = bytes::decode_to_scratch(leaf, values, budget)?;
            let even = (0..count).all(|index| arrays.range(index).len() == width);
            ensure!(even, CorruptData, "A fixed-length value is not {width} bytes long.");
            out.append(&arrays.data);
        }
        (encoding, _) => return Err(wrong_encoding(encoding, leaf)),
    }
    Ok(())
}

/// Appends the kept values of a page that has no dictionary, as they lie in memory.
fn decode_values(leaf: &Leaf, values: &PageValues, budget: &Budget, out: &mut Buffer) -> Result<()> {
    if leaf.physical_type == PhysicalType::ByteArray {
        let arrays = bytes::decode_kept(leaf, values, budget)?;
        return convert::big_endian_decimals(
            (0..arrays.len()).map(|index| arrays.get(index)),
            leaf.memory_width(),
            out,
        );
    }
    if leaf.is_verbatim() && values.kept.is_none() {
        return decode_stored(leaf, values, budget, out);
    }
    let (width, mut decoded, mut compacted) = (leaf.stored_width(), Buffer::new(), Buffer::new());
    let mut stored = if values.encoding == Encoding::Plain {
        Cursor(values.input).take(values.count.saturating_mul(width))?
    } else {
        budget.allow_scratch(values.count, width)?;
        decode_stored(leaf, values, budget, &mut decoded)?;
        &decoded
    };
    if let Some(kept) = values.kept {
        if leaf.is_verbatim() {
            slots::compact(stored, width, kept, out);
            return Ok(());
        }
        slots::compact(stored, width, kept, &mut compacted);
        stored = &compacted;
    }
    convert::to_memory(leaf, stored, out)
}

impl Sink for FixedSink<'_> {
    fn slot_bits(&self) -> usize {
        self.width.saturating_mul(8)
    }

    fn reserve(&mut self, slots: usize) {
        self.values.reserve(slots.saturating_mul(self.width));
    }

    fn set_dictionary(&mut self, input: &[u8], count: usize, budget: &mut Budget) -> Result<()> {
        Cursor(input).take(count.saturating_mul(self.leaf.stored_width()))?;
        budget.allow_scratch(count, self.width)?;
        let values = PageValues { input, encoding: Encoding::Plain, count, kept: None };
        decode_values(self.leaf, &values, budget, self.dictionary.insert(Buffer::new()))
    }

    fn append(&mut self, values: PageValues, budget: &mut Budget) -> Result<()> {
        if values.encoding != Encoding::Dictionary {
            return decode_values(self.leaf, &values, budget, &mut self.values);
        }
        let dictionary = self.dictionary.as_ref().ok_or_else(no_dictionary)?;
        self.indices.clear();
        append_indices(&values, dictionary.len() / self.width, budget, &mut self.indices)?;
        slots::gather(dictionary, self.width, &self.indices, &mut self.values);
        Ok(())
    }

    fn direct(&mut self, count: usize, bytes: usize) -> Option<&mut [u8]> {
        (self.leaf.is_verbatim() && bytes == count.saturating_mul(self.width)).then(|| self.values.grow(bytes))
    }

    fn finish(mut self, present: Option<&Bits>) -> Result<DecodedLeaf> {
        if let Some(present) = present {
            slots::spread(&mut self.values, self.width, present);
        }
        Ok(DecodedLeaf { values: self.values.into_bytes(), ..Default::default() })
    }
}

/// Collects the indices of a chunk whose every page uses the dictionary.
pub struct IndexSink<'a>(pub FixedSink<'a>);

impl Sink for IndexSink<'_> {
    fn slot_bits(&self) -> usize {
        32
    }

    fn reserve(&mut self, slots: usize) {
        self.0.indices.reserve(slots);
    }

    fn set_dictionary(&mut self, input: &[u8], count: usize, budget: &mut Budget) -> Result<()> {
        self.0.set_dictionary(input, count, budget)
    }

    fn append(&mut self, values: PageValues, budget: &mut Budget) -> Result<()> {
        let dictionary = self.0.dictionary.as_ref().ok_or_else(no_dictionary)?;
        append_indices(&values, dictionary.len() / self.0.width, budget, &mut self.0.indices)
    }

    fn finish(self, present: Option<&Bits>) -> Result<DecodedLeaf> {
        let FixedSink { mut indices, dictionary, .. } = self.0;
        if let Some(present) = present {
            slots::spread_indices(&mut indices, present);
        }
        let dictionary = Some((Buffer::new(), dictionary.unwrap_or_default()));
        Ok(DecodedLeaf { values: indices.into_bytes(), offsets: None, dictionary })
    }
}

/// Appends the kept dictionary indices of a page.
pub fn append_indices(
    values: &PageValues,
    dictionary_len: usize,
    budget: &Budget,
    out: &mut Buffer<u32>,
) -> Result<()> {
    budget.allow_scratch(values.count, 4)?;
    let Some(kept) = values.kept else {
        return hybrid::decode_indices(values.input, dictionary_len, out.grow(values.count));
    };
    let out = out.grow(kept.count());
    if out.len() < values.count / 16 {
        return hybrid::pick_indices(values.input, dictionary_len, kept, out);
    }
    let mut all = Buffer::<u32>::new();
    hybrid::decode_indices(values.input, dictionary_len, all.grow(values.count))?;
    slots::compact_into(bytemuck::cast_slice(&all), 4, kept, bytemuck::cast_slice_mut(out));
    Ok(())
}

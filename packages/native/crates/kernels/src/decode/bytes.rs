//! Byte arrays, which stay dictionary indices until a page has some other encoding.

use super::budget::Budget;
use super::fixed::append_indices;
use super::pages::Page;
use super::{DecodeRequest, DecodedLeaf, PageValues, Sink, no_dictionary, wrong_encoding};
use crate::bits::{self, Bits};
use crate::byte_arrays::{ByteArrays, OVERCOPY, copy_short};
use crate::encodings::{delta_bytes, plain_bytes};
use crate::error::{Result, ensure};
use crate::header::{Encoding, PageKind};
use crate::leaf::{Conversion, Leaf};
use crate::memory::Buffer;
use crate::slots;

pub struct BytesSink<'a> {
    leaf: &'a Leaf,
    dictionary: Option<ByteArrays>,
    /// Values that follow those of `arrays`, still as indices.
    indices: Buffer<u32>,
    arrays: ByteArrays,
    slots: usize,
    /// A guess at the bytes of all values, to spare the copies of growing.
    expected_bytes: usize,
}

impl<'a> BytesSink<'a> {
    pub fn new(request: &DecodeRequest<'a>, pages: &[Page]) -> Self {
        let (mut entry_bytes, mut expected_bytes) = (0, 0usize);
        for Page { header, .. } in pages {
            let bytes = header.uncompressed_bytes;
            match header.kind {
                PageKind::Dictionary => entry_bytes = bytes / header.entries.max(1),
                _ if header.encoding != Encoding::Dictionary => expected_bytes = expected_bytes.saturating_add(bytes),
                _ => expected_bytes = expected_bytes.saturating_add(entry_bytes.saturating_mul(header.entries)),
            }
        }
        if let Some(selection) = request.selection {
            let share = bits::count(selection, 0..request.row_count) as f64 / request.row_count as f64;
            expected_bytes = (expected_bytes as f64 * share) as usize;
        }
        let (indices, arrays) = Default::default();
        Self { leaf: request.leaf, dictionary: None, indices, arrays, slots: 0, expected_bytes }
    }

    /// Replaces the pending indices with the values that they stand for.
    fn resolve_indices(&mut self, budget: &mut Budget) -> Result<()> {
        let Some(dictionary) = &self.dictionary else { return Ok(()) };
        let size =
            crate::byte_arrays::total_size(self.indices.iter().map(|&index| dictionary.range(index as usize).len()));
        self.arrays.check_room(size)?;
        budget.spend(size)?;
        let (base, mut at) = (self.arrays.data.len(), 0);
        let data = self.arrays.data.grow_padded(size, OVERCOPY);
        for (offset, &index) in self.arrays.offsets.grow(self.indices.len()).iter_mut().zip(self.indices.iter()) {
            let range = dictionary.range(index as usize);
            copy_short(&dictionary.data, range.start, range.len(), data, at);
            at += range.len();
            *offset = (base + at) as u32;
        }
        self.indices.clear();
        Ok(())
    }
}

/// Appends all of a page's values. `allow` is told of their bytes, before they are made if they can outgrow the page.
fn decode_all(
    leaf: &Leaf,
    &PageValues { input, encoding, count, .. }: &PageValues,
    out: &mut ByteArrays,
    allow: impl FnOnce(usize) -> Result<()>,
) -> Result<()> {
    let before = out.data.len();
    match encoding {
        Encoding::Plain => plain_bytes::decode(input, count, out)?,
        Encoding::DeltaLengthByteArray => delta_bytes::decode_lengths(input, count, out)?,
        Encoding::DeltaByteArray => return delta_bytes::decode_prefixes(input, count, out, allow),
        _ => return Err(wrong_encoding(encoding, leaf)),
    }
    allow(out.data.len() - before)
}

pub fn decode_to_scratch(leaf: &Leaf, values: &PageValues, budget: &Budget) -> Result<ByteArrays> {
    budget.allow_scratch(values.count, 4)?;
    let mut arrays = ByteArrays::default();
    decode_all(leaf, values, &mut arrays, |bytes| budget.allow_scratch(bytes, 1))?;
    Ok(arrays)
}

/// The kept values of a page that has no dictionary, in a temporary buffer.
pub fn decode_kept(leaf: &Leaf, values: &PageValues, budget: &Budget) -> Result<ByteArrays> {
    let all = decode_to_scratch(leaf, values, budget)?;
    let Some(marks) = values.kept else { return Ok(all) };
    let mut kept = ByteArrays::default();
    marks.ones().try_for_each(|index| kept.push(&all.data, all.range(index)))?;
    Ok(kept)
}

/// Valid text cut only between characters is valid in every piece, so one pass serves all values.
fn check_utf8(arrays: &ByteArrays) -> Result<()> {
    let data = &arrays.data[..];
    let is_boundary = |&offset: &u32| data.get(offset as usize).is_none_or(|&byte| byte & 0xc0 != 0x80);
    let valid = data.is_ascii() || (simdutf8::basic::from_utf8(data).is_ok() && arrays.offsets.iter().all(is_boundary));
    ensure!(valid, CorruptData, "A string is not valid UTF-8.");
    Ok(())
}

impl Sink for BytesSink<'_> {
    fn slot_bits(&self) -> usize {
        32
    }

    fn reserve(&mut self, slots: usize) {
        self.slots = slots;
    }

    fn set_dictionary(&mut self, input: &[u8], count: usize, budget: &mut Budget) -> Result<()> {
        budget.spend(input.len())?;
        self.indices.reserve(self.slots);
        plain_bytes::decode(input, count, self.dictionary.insert(ByteArrays::default()))
    }

    fn append(&mut self, values: PageValues, budget: &mut Budget) -> Result<()> {
        if values.encoding == Encoding::Dictionary {
            let dictionary = self.dictionary.as_ref().ok_or_else(no_dictionary)?;
            append_indices(&values, dictionary.len(), budget, &mut self.indices)?;
            return if self.arrays.len() > 0 { self.resolve_indices(budget) } else { Ok(()) };
        }
        if self.arrays.len() == 0 {
            self.arrays.offsets.reserve(self.slots);
            self.arrays.data.reserve(self.expected_bytes.min(budget.remaining()).min(i32::MAX as usize) + OVERCOPY);
            self.resolve_indices(budget)?;
        }
        let Some(marks) = values.kept else {
            return decode_all(self.leaf, &values, &mut self.arrays, |bytes| budget.spend(bytes));
        };
        if values.encoding == Encoding::Plain {
            let before = self.arrays.data.len();
            plain_bytes::decode_kept(values.input, marks, &mut self.arrays)?;
            return budget.spend(self.arrays.data.len() - before);
        }
        let all = decode_to_scratch(self.leaf, &values, budget)?;
        marks.ones().try_for_each(|index| {
            budget.spend(all.range(index).len())?;
            self.arrays.push(&all.data, all.range(index))
        })
    }

    fn finish(self, present: Option<&Bits>) -> Result<DecodedLeaf> {
        let dictionary = self.dictionary.filter(|_| self.arrays.len() == 0);
        if self.leaf.conversion == Conversion::Utf8 {
            check_utf8(dictionary.as_ref().unwrap_or(&self.arrays))?;
        }
        if let Some(ByteArrays { offsets, data }) = dictionary {
            let mut indices = self.indices;
            if let Some(present) = present {
                slots::spread_indices(&mut indices, present);
            }
            let dictionary = Some((offsets.into_bytes(), data.into_bytes()));
            return Ok(DecodedLeaf { values: indices.into_bytes(), offsets: None, dictionary });
        }
        let ByteArrays { mut offsets, data } = self.arrays;
        if let Some(present) = present {
            slots::spread_offsets(&mut offsets, present);
        }
        Ok(DecodedLeaf { values: data.into_bytes(), offsets: Some(offsets.into_bytes()), dictionary: None })
    }
}

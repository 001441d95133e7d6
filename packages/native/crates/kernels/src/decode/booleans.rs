use super::budget::Budget;
use super::{DecodedLeaf, PageValues, Sink, no_dictionary, wrong_encoding};
use crate::bits::{self, Bits};
use crate::encodings::cursor::Cursor;
use crate::encodings::hybrid;
use crate::error::Result;
use crate::header::Encoding;
use crate::leaf::Leaf;
use crate::memory::Buffer;

pub struct BooleanSink<'a> {
    leaf: &'a Leaf,
    dictionary: Option<Bits>,
    values: Bits,
}

impl<'a> BooleanSink<'a> {
    pub fn new(leaf: &'a Leaf) -> Self {
        Self { leaf, dictionary: None, values: Bits::default() }
    }
}

fn decode_plain(input: &[u8], count: usize, out: &mut Bits) -> Result<()> {
    out.append(Cursor(input).take(count.div_ceil(8))?, 0..count);
    Ok(())
}

impl Sink for BooleanSink<'_> {
    fn slot_bits(&self) -> usize {
        1
    }

    fn reserve(&mut self, _slots: usize) {}

    fn set_dictionary(&mut self, input: &[u8], count: usize, _budget: &mut Budget) -> Result<()> {
        decode_plain(input, count, self.dictionary.insert(Bits::default()))
    }

    fn append(&mut self, PageValues { input, encoding, count, kept }: PageValues, budget: &mut Budget) -> Result<()> {
        let mut page = Bits::default();
        let out = if kept.is_some() { &mut page } else { &mut self.values };
        match encoding {
            Encoding::Plain => decode_plain(input, count, out)?,
            Encoding::Rle => hybrid::decode_bits(Cursor(input).prefixed()?, count, out)?,
            Encoding::Dictionary => {
                let dictionary = self.dictionary.as_ref().ok_or_else(no_dictionary)?;
                budget.allow_scratch(count, 4)?;
                let mut indices = Buffer::new();
                hybrid::decode_indices(input, dictionary.len(), indices.grow(count))?;
                indices.iter().for_each(|&index| out.push(bits::get(dictionary.bytes(), index as usize).into(), 1));
            }
            _ => return Err(wrong_encoding(encoding, self.leaf)),
        }
        if let Some(kept) = kept {
            self.values.append_marked(page.bytes(), kept);
        }
        Ok(())
    }

    fn finish(mut self, present: Option<&Bits>) -> Result<DecodedLeaf> {
        if let Some(present) = present {
            let (mut spread, mut read) = (Bits::default(), 0);
            for (marks, count) in bits::words(present.bytes(), 0..present.len()) {
                spread.push(bits::deposit(bits::word_at(self.values.bytes(), read), marks), count);
                read += marks.count_ones() as usize;
            }
            self.values = spread;
        }
        Ok(DecodedLeaf { values: self.values.into_bytes(), ..Default::default() })
    }
}

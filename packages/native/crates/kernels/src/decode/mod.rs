//! Turns the pages of a column chunk into Arrow-layout buffers.
//!
//! Each page's levels extend the nodes of the column, and its values are appended with no gaps. Gaps for the nulls
//! are opened once, in place, at the end.

mod booleans;
mod budget;
mod bytes;
mod convert;
mod fixed;
mod levels;
mod nodes;
mod pages;

use crate::bits::{self, Bits};
use crate::codec::Codec;
use crate::error::{Error, Result, ensure};
use crate::header::{Encoding, PageKind};
use crate::leaf::{Leaf, PhysicalType};
use crate::memory::Buffer;
use budget::Budget;
use nodes::Nodes;
use pages::Page;

#[derive(Clone, Copy)]
pub struct DecodeRequest<'a> {
    pub leaf: &'a Leaf,
    pub codec: Codec,
    pub pages: &'a [u8],
    pub row_count: usize,
    pub selection: Option<&'a [u8]>,
    pub skip_ancestors: usize,
    pub verify_checksums: bool,
    pub max_page_bytes: usize,
    pub max_decoded_bytes: usize,
}

pub struct DecodedNode {
    pub length: usize,
    pub null_count: usize,
    pub validity: Option<Buffer>,
    /// A list's 32-bit offsets.
    pub offsets: Option<Buffer>,
}

#[derive(Default)]
pub struct DecodedLeaf {
    pub values: Buffer,
    /// The 32-bit offsets of byte arrays that have no dictionary.
    pub offsets: Option<Buffer>,
    /// 32-bit offsets, and data.
    pub dictionary: Option<(Buffer, Buffer)>,
}

pub struct DecodedChunk {
    /// The ancestors that were asked for, and last the leaf.
    pub nodes: Vec<DecodedNode>,
    pub leaf: DecodedLeaf,
}

/// The values of one data page.
struct PageValues<'a> {
    input: &'a [u8],
    encoding: Encoding,
    count: usize,
    /// Which of them to return, unless it is all.
    kept: Option<&'a Bits>,
}

/// Collects the values of one kind of leaf.
trait Sink {
    /// The bits that a slot takes in the result, leaving aside the bytes of a byte array.
    fn slot_bits(&self) -> usize;
    fn reserve(&mut self, slots: usize);
    fn set_dictionary(&mut self, input: &[u8], count: usize, budget: &mut Budget) -> Result<()>;
    fn append(&mut self, values: PageValues, budget: &mut Budget) -> Result<()>;
    /// Room for a page of PLAIN values, if `bytes` of them can be decompressed straight into the result.
    fn direct(&mut self, _count: usize, _bytes: usize) -> Option<&mut [u8]> {
        None
    }
    /// `present` marks the slots that have a value, unless all do.
    fn finish(self, present: Option<&Bits>) -> Result<DecodedLeaf>;
}

fn wrong_encoding(encoding: Encoding, leaf: &Leaf) -> Error {
    Error::corrupt(format!("{:?} values cannot have the {encoding:?} encoding.", leaf.physical_type))
}

fn no_dictionary() -> Error {
    Error::corrupt("A page refers to a dictionary, but the chunk has none.")
}

pub fn decode_chunk(request: &DecodeRequest) -> Result<DecodedChunk> {
    OpenChunk::new(request, false)?.decode(request, false)
}

/// The pages of a chunk, which may be decoded for one selection after another.
pub(crate) struct OpenChunk<'a>(Vec<Page<'a>>);

impl<'a> OpenChunk<'a> {
    pub fn new(request: &DecodeRequest<'a>, is_reused: bool) -> Result<Self> {
        request.leaf.validate()?;
        let mut pages = pages::split(request)?;
        pages.iter_mut().for_each(|page| page.kept = is_reused.then(Default::default));
        Ok(Self(pages))
    }

    /// With `as_indices`, fixed-width values keep their dictionary too, which then has no offsets.
    pub fn decode(&self, request: &DecodeRequest, as_indices: bool) -> Result<DecodedChunk> {
        let (leaf, pages) = (request.leaf, &self.0);
        let covered = request.selection.is_none_or(|selection| selection.len() >= request.row_count.div_ceil(8));
        ensure!(covered, InvalidValue, "The selection has fewer bits than there are rows.");
        let has_ancestors = request.skip_ancestors <= leaf.ancestors.len();
        ensure!(has_ancestors, InvalidValue, "There are not that many ancestors to skip.");
        let is_indexed = |page: &Page| page.header.encoding == Encoding::Dictionary;
        match leaf.physical_type {
            PhysicalType::Boolean => decode_pages(request, pages, booleans::BooleanSink::new(leaf)),
            PhysicalType::ByteArray if leaf.is_verbatim() => {
                decode_pages(request, pages, bytes::BytesSink::new(request, pages))
            }
            _ if as_indices
                && pages.len() > 1
                && matches!(pages[0].header.kind, PageKind::Dictionary)
                && pages[1..].iter().all(is_indexed) =>
            {
                decode_pages(request, pages, fixed::IndexSink(fixed::FixedSink::new(leaf)))
            }
            _ => decode_pages(request, pages, fixed::FixedSink::new(leaf)),
        }
    }
}

fn decode_pages(request: &DecodeRequest, pages: &[Page], mut sink: impl Sink) -> Result<DecodedChunk> {
    let mut budget = Budget::new(request);
    let mut nodes = Nodes::new(request, sink.slot_bits())?;
    let (mut dictionary, pages) = match pages {
        [first, rest @ ..] if matches!(first.header.kind, PageKind::Dictionary) => (Some(first), rest),
        _ => (None, pages),
    };
    let entries = crate::byte_arrays::total_size(pages.iter().map(|page| page.header.entries));
    let rows = request.row_count;
    let plausible = if nodes.repeats() { entries >= rows } else { entries == rows };
    ensure!(plausible, CorruptData, "The pages hold {entries} values, but the row group has {rows} rows.");
    ensure!(entries <= i32::MAX as usize, ColumnTooLarge, "The pages hold {entries} values. Take fewer at a time.");
    let slots = request.selection.map_or(entries, |selection| bits::count(selection, 0..rows));
    sink.reserve(slots.min(budget.remaining().saturating_mul(8) / sink.slot_bits()));

    let mut scratch = Buffer::new();
    for page in pages {
        if nodes.skip_unselected(&page.header) {
            continue;
        }
        let encoding = page.header.encoding;
        if let Some(dictionary) = dictionary.take_if(|_| encoding == Encoding::Dictionary) {
            let input = dictionary.open(request)?.body.read(&mut scratch)?;
            sink.set_dictionary(input, dictionary.header.entries, &mut budget)?;
        }
        let opened = page.open(request)?;
        let (levels, input) = match opened.levels {
            Some(levels) => (levels, None),
            None if !nodes.has_levels() => (Default::default(), None),
            None => {
                let (levels, input) = nodes.split_levels(&page.header, opened.body.read(&mut scratch)?)?;
                (levels, Some(input))
            }
        };
        let (count, kept) = nodes.append(&page.header, levels, &mut budget)?;
        if count == 0 || kept.is_some_and(|kept| kept.count() == 0) {
            continue;
        }
        let input = match input {
            Some(input) => input,
            None => {
                let is_whole = encoding == Encoding::Plain && kept.is_none() && page.kept.is_none();
                if is_whole && let Some(room) = sink.direct(count, opened.body.len) {
                    opened.body.read_into(room)?;
                    continue;
                }
                opened.body.read(&mut scratch)?
            }
        };
        sink.append(PageValues { input, encoding, count, kept }, &mut budget)?;
    }
    drop(scratch);
    let leaf = sink.finish(nodes.gaps())?;
    Ok(DecodedChunk { nodes: nodes.finish()?, leaf })
}

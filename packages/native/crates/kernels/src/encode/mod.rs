//! Turns Arrow-layout buffers into the pages of a column chunk.
//!
//! The pieces are shredded into levels, and their values gathered with no gaps: as dictionary indices for as many
//! leading rows as the dictionary serves, then as they are stored. Pages are cut from those runs.

mod bloom;
mod dictionary;
mod levels;
mod numbering;
mod pages;
mod statistics;
mod value_compressor;
mod values;

pub use statistics::Statistics;

use crate::codec::Codec;
use crate::decode::DecodedChunk;
use crate::error::{Result, ensure};
use crate::header::Encoding;
use crate::leaf::{Conversion, Leaf, PhysicalType};
use crate::memory::Buffer;
use dictionary::Dictionary;
use levels::{Levels, Position};
use pages::PageWriter;
use statistics::Order;
use values::{Source, Values};

pub struct NodeSlices<'a> {
    pub length: usize,
    pub validity: Option<&'a [u8]>,
    pub offsets: Option<&'a [i32]>,
}

pub struct Piece<'a> {
    /// The ancestors, and last the leaf.
    pub nodes: Vec<NodeSlices<'a>>,
    pub values: &'a [u8],
    /// Offsets, and data.
    pub dictionary: Option<(&'a [i32], &'a [u8])>,
}

impl<'a> From<&'a DecodedChunk> for Piece<'a> {
    fn from(DecodedChunk { nodes, leaf }: &'a DecodedChunk) -> Self {
        let words = |bytes: &'a Buffer| bytemuck::cast_slice(bytes);
        let nodes = nodes.iter().enumerate().map(|(depth, node)| NodeSlices {
            length: node.length,
            validity: node.validity.as_deref(),
            offsets: if depth + 1 == nodes.len() { &leaf.offsets } else { &node.offsets }.as_ref().map(words),
        });
        let dictionary = leaf.dictionary.as_ref().map(|(offsets, data)| (words(offsets), &data[..]));
        Self { nodes: nodes.collect(), values: &leaf.values, dictionary }
    }
}

pub struct EncodeRequest<'a> {
    pub leaf: &'a Leaf,
    pub pieces: &'a [Piece<'a>],
    pub codec: Codec,
    pub compression_level: Option<i32>,
    pub dictionary_bytes: usize,
    pub encoding: Encoding,
    pub page_v2: bool,
    pub page_bytes: usize,
    pub page_rows: usize,
    pub checksums: bool,
    pub bloom_filter_rate: Option<f64>,
}

pub struct EncodedPage {
    pub statistics: Statistics,
    pub offset: usize,
    pub byte_length: usize,
    pub first_row: usize,
    pub value_count: usize,
    pub uses_dictionary: bool,
}

pub struct EncodedChunk {
    pub statistics: Statistics,
    pub bytes: Buffer,
    pub uncompressed_bytes: usize,
    pub pages: Vec<EncodedPage>,
    pub bloom_filter: Option<Buffer>,
}

fn check_writable(leaf: &Leaf, encoding: Encoding) -> Result<()> {
    use PhysicalType::{Boolean, ByteArray, FixedLenByteArray, Int32, Int64, Int96};
    leaf.validate()?;
    let (stored, conversion) = (leaf.physical_type, leaf.conversion);
    let read_only =
        stored == Int96 || (stored == ByteArray && !matches!(conversion, Conversion::None | Conversion::Utf8));
    ensure!(!read_only, UnsupportedFeature, "Values of kind {conversion:?} are never written as {stored:?}.");
    let fits = match encoding {
        Encoding::Plain => true,
        Encoding::DeltaBinaryPacked => matches!(stored, Int32 | Int64),
        Encoding::DeltaLengthByteArray => stored == ByteArray,
        Encoding::DeltaByteArray => matches!(stored, ByteArray | FixedLenByteArray),
        Encoding::ByteStreamSplit => !matches!(stored, Boolean | ByteArray),
        Encoding::Rle | Encoding::BitPacked | Encoding::Dictionary => false,
    };
    ensure!(fits, UnsupportedFeature, "Parquet cannot store {stored:?} as {encoding:?}. Choose another encoding.");
    Ok(())
}

pub fn encode_chunk(request: &EncodeRequest) -> Result<EncodedChunk> {
    let leaf = request.leaf;
    check_writable(leaf, request.encoding)?;
    let mut levels = Levels::new(leaf)?;
    let sources = request.pieces.iter().map(|piece| Ok(Source { piece, written: levels.shred(piece)? }));
    let sources = sources.collect::<Result<Vec<_>>>()?;

    // Byte arrays that the dictionary holds are never gathered, so `values` starts at value number `skipped`.
    let (dictionary, values, skipped) = if leaf.physical_type == PhysicalType::ByteArray {
        let dictionary = Dictionary::of_sources(&sources, &levels, request.dictionary_bytes)?;
        let skipped = dictionary.as_ref().map_or(0, |dictionary| dictionary.indices.len());
        (dictionary, Values::gather_bytes(&sources, skipped)?, skipped)
    } else {
        let values = Values::gather_fixed(leaf, &sources)?;
        (Dictionary::of_values(&values, &levels, request.dictionary_bytes), values, 0)
    };

    let order = Order::of(leaf);
    let mut writer = PageWriter::new(request, &levels, &values, dictionary.as_ref());
    let (mut pages, mut start) = (Vec::new(), Position::default());
    if let Some(dictionary) = &dictionary {
        writer.dictionary_page(&dictionary.values)?;
    }
    while start.entry < levels.len() {
        let indexed = dictionary.as_ref().filter(|dictionary| start.entry < dictionary.end_entry);
        let end = match indexed {
            Some(dictionary) => {
                let most_values = request.page_bytes.saturating_mul(8) / dictionary.index_width();
                levels.page_end(start, request, most_values, dictionary.end_entry)
            }
            None => {
                levels.page_end(start, request, values.fitting(start.value - skipped, request.page_bytes), levels.len())
            }
        };
        let (offset, range) = (writer.len(), start.value..end.value);
        let gathered = range.start.saturating_sub(skipped)..range.end.saturating_sub(skipped);
        let mut statistics = match indexed.filter(|_| skipped > 0) {
            Some(dictionary) => statistics::of_entries(&dictionary.values, &dictionary.indices[range.clone()]),
            None => statistics::of_values(order, &values, gathered.clone()),
        };
        match indexed {
            Some(dictionary) => writer.indices_page(start..end, &dictionary.indices[range.clone()])?,
            None => writer.values_page(start..end, &values, gathered)?,
        }
        let value_count = end.entry - start.entry;
        statistics.null_count = value_count - range.len();
        let (byte_length, uses_dictionary) = (writer.len() - offset, indexed.is_some());
        pages.push(EncodedPage { statistics, offset, byte_length, first_row: start.row, value_count, uses_dictionary });
        start = end;
    }

    let rate = request.bloom_filter_rate.filter(|_| leaf.physical_type != PhysicalType::Boolean);
    let bloom_filter = rate.map(|rate| bloom::build(dictionary.as_ref(), &values, skipped, rate));
    let statistics = statistics::merge(order, pages.iter().map(|page| &page.statistics));
    let (bytes, uncompressed_bytes) = writer.finish();
    Ok(EncodedChunk { statistics, bytes, uncompressed_bytes, pages, bloom_filter })
}

//! Requests as JavaScript spells them. The addon borrows their typed arrays, and WebAssembly copies them.

use crate::host::{Either, Int32Array, Null, Uint8Array, Uint32Array};
use crate::{encoded::EncodedChunks, results};
use varve_kernels::{self as kernels, Codec, Conversion, Encoding, Error, ErrorCode, Layout, PhysicalType, Result};

/// A count, or a limit, which may be infinite.
pub fn size(number: f64) -> Result<usize> {
    if number >= 0.0 && number.floor() == number {
        return Ok(number as usize);
    }
    Err(Error::new(ErrorCode::InvalidValue, format!("{number} is not a size.")))
}

pub fn named<T: Copy>(kind: &str, name: &str, known: &[(&str, T)]) -> Result<T> {
    let found = known.iter().find(|(known, _)| *known == name).map(|&(_, value)| value);
    found.ok_or_else(|| Error::new(ErrorCode::UnsupportedFeature, format!("The {kind} \"{name}\" is not supported.")))
}

const CODECS: &[(&str, Codec)] = &[
    ("uncompressed", Codec::Uncompressed),
    ("snappy", Codec::Snappy),
    ("gzip", Codec::Gzip),
    ("brotli", Codec::Brotli),
    ("lz4", Codec::Lz4),
    ("zstd", Codec::Zstd),
    ("lz4_raw", Codec::Lz4Raw),
];

const ENCODINGS: &[(&str, Encoding)] = &[
    ("PLAIN", Encoding::Plain),
    ("DELTA_BINARY_PACKED", Encoding::DeltaBinaryPacked),
    ("DELTA_LENGTH_BYTE_ARRAY", Encoding::DeltaLengthByteArray),
    ("DELTA_BYTE_ARRAY", Encoding::DeltaByteArray),
    ("BYTE_STREAM_SPLIT", Encoding::ByteStreamSplit),
];

const PHYSICAL_TYPES: &[(&str, PhysicalType)] = &[
    ("BOOLEAN", PhysicalType::Boolean),
    ("INT32", PhysicalType::Int32),
    ("INT64", PhysicalType::Int64),
    ("INT96", PhysicalType::Int96),
    ("FLOAT", PhysicalType::Float),
    ("DOUBLE", PhysicalType::Double),
    ("BYTE_ARRAY", PhysicalType::ByteArray),
    ("FIXED_LEN_BYTE_ARRAY", PhysicalType::FixedLenByteArray),
];

const CONVERSIONS: &[(&str, Conversion)] = &[
    ("none", Conversion::None),
    ("utf8", Conversion::Utf8),
    ("int8", Conversion::Int8),
    ("int16", Conversion::Int16),
    ("float16", Conversion::Float16),
    ("decimal128", Conversion::Decimal128),
    ("decimal256", Conversion::Decimal256),
    ("int96Micros", Conversion::Int96Micros),
    ("int96Nanos", Conversion::Int96Nanos),
];

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct Ancestor {
    pub kind: String,
    pub nullable: bool,
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct Leaf {
    pub physical_type: String,
    pub type_length: f64,
    pub conversion: String,
    pub unsigned: bool,
    pub nullable: bool,
    pub ancestors: Vec<Ancestor>,
}

impl Leaf {
    pub fn parse(&self) -> Result<kernels::Leaf> {
        let ancestor = |Ancestor { kind, nullable }: &Ancestor| {
            Ok(kernels::Ancestor {
                is_list: named("group", kind, &[("list", true), ("struct", false)])?,
                nullable: *nullable,
            })
        };
        Ok(kernels::Leaf {
            physical_type: named("physical type", &self.physical_type, PHYSICAL_TYPES)?,
            type_length: size(self.type_length)?,
            conversion: named("conversion", &self.conversion, CONVERSIONS)?,
            unsigned: self.unsigned,
            nullable: self.nullable,
            ancestors: self.ancestors.iter().map(ancestor).collect::<Result<_>>()?,
        })
    }
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), expect(dead_code))]
pub struct ByteRange {
    pub offset: f64,
    pub length: f64,
}

pub fn no_pages() -> Error {
    Error::new(ErrorCode::InvalidValue, "The request does not say where its pages are.")
}

/// It has either `pages`, or `path` and `ranges`.
#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct DecodeRequest {
    pub leaf: Leaf,
    pub codec: String,
    pub pages: Option<Uint8Array>,
    pub path: Option<String>,
    pub ranges: Option<Vec<ByteRange>>,
    pub row_count: f64,
    pub selection: Either<Uint8Array, Null>,
    pub skip_ancestors: f64,
    pub verify_checksums: bool,
    pub max_page_bytes: f64,
    pub max_decoded_bytes: f64,
}

impl DecodeRequest {
    pub fn run(&self) -> Result<results::DecodedChunk> {
        self.run_on(self.pages.as_deref().ok_or_else(no_pages)?)
    }

    pub fn run_on(&self, pages: &[u8]) -> Result<results::DecodedChunk> {
        kernels::decode_chunk(&self.borrow(&self.leaf.parse()?, pages)?).map(results::DecodedChunk::from)
    }

    pub fn borrow<'a>(&'a self, leaf: &'a kernels::Leaf, pages: &'a [u8]) -> Result<kernels::DecodeRequest<'a>> {
        Ok(kernels::DecodeRequest {
            leaf,
            codec: named("codec", &self.codec, CODECS)?,
            pages,
            row_count: size(self.row_count)?,
            selection: match &self.selection {
                Either::A(bits) => Some(bits),
                Either::B(Null) => None,
            },
            skip_ancestors: size(self.skip_ancestors)?,
            verify_checksums: self.verify_checksums,
            max_page_bytes: size(self.max_page_bytes)?,
            max_decoded_bytes: size(self.max_decoded_bytes)?,
        })
    }
}

#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct NodeBuffers {
    pub length: f64,
    pub validity: Option<Uint8Array>,
    pub offsets: Option<Int32Array>,
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct Dictionary {
    pub offsets: Int32Array,
    pub data: Uint8Array,
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false, use_nullable = true))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct LeafBuffers {
    pub length: f64,
    pub validity: Option<Uint8Array>,
    pub offsets: Option<Int32Array>,
    pub values: Uint8Array,
    pub dictionary: Option<Dictionary>,
}

#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct ChunkPiece {
    pub ancestors: Vec<NodeBuffers>,
    pub leaf: LeafBuffers,
}

impl ChunkPiece {
    fn borrow(&self) -> Result<kernels::Piece<'_>> {
        let leaf = &self.leaf;
        let ancestors = self.ancestors.iter().map(|node| (node.length, &node.validity, &node.offsets));
        let nodes =
            ancestors.chain([(leaf.length, &leaf.validity, &leaf.offsets)]).map(|(length, validity, offsets)| {
                Ok(kernels::NodeSlices {
                    length: size(length)?,
                    validity: validity.as_deref(),
                    offsets: offsets.as_deref(),
                })
            });
        let dictionary = leaf.dictionary.as_ref().map(|dictionary| (&*dictionary.offsets, &*dictionary.data));
        Ok(kernels::Piece { nodes: nodes.collect::<Result<_>>()?, values: &leaf.values, dictionary })
    }
}

#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct StoredPiece {
    pub codec: String,
    pub pages: Uint8Array,
    pub row_count: f64,
    pub max_page_bytes: f64,
    pub max_decoded_bytes: f64,
}

impl StoredPiece {
    fn decode(&self, leaf: &kernels::Leaf) -> Result<kernels::DecodedChunk> {
        kernels::decode_chunk(&kernels::DecodeRequest {
            leaf,
            codec: named("codec", &self.codec, CODECS)?,
            pages: &self.pages,
            row_count: size(self.row_count)?,
            selection: None,
            skip_ancestors: 0,
            verify_checksums: true,
            max_page_bytes: size(self.max_page_bytes)?,
            max_decoded_bytes: size(self.max_decoded_bytes)?,
        })
    }
}

#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct EncodeRequest {
    pub leaf: Leaf,
    pub pieces: Vec<Either<ChunkPiece, StoredPiece>>,
    pub codec: String,
    pub compression_level: Option<i32>,
    pub dictionary_bytes: f64,
    pub encoding: String,
    pub page_version: u32,
    pub page_bytes: f64,
    pub page_rows: f64,
    pub checksums: bool,
    pub bloom_filter_rate: Option<f64>,
}

impl EncodeRequest {
    pub fn run_all(requests: &[Self]) -> Result<EncodedChunks> {
        Ok(EncodedChunks::new(requests.iter().map(Self::run).collect::<Result<_>>()?))
    }

    fn run(&self) -> Result<kernels::EncodedChunk> {
        let leaf = &self.leaf.parse()?;
        let pieces = self.pieces.iter().map(|piece| match piece {
            Either::B(stored) => stored.decode(leaf).map(Either::A),
            Either::A(given) => Ok(Either::B(given)),
        });
        let pieces = pieces.collect::<Result<Vec<_>>>()?;
        let borrowed = pieces.iter().map(|piece| match piece {
            Either::A(decoded) => Ok(kernels::Piece::from(decoded)),
            Either::B(given) => given.borrow(),
        });
        kernels::encode_chunk(&kernels::EncodeRequest {
            leaf,
            pieces: &borrowed.collect::<Result<Vec<_>>>()?,
            codec: named("codec", &self.codec, CODECS)?,
            compression_level: self.compression_level,
            dictionary_bytes: size(self.dictionary_bytes)?,
            encoding: named("encoding", &self.encoding, ENCODINGS)?,
            page_v2: self.page_version == 2,
            page_bytes: size(self.page_bytes)?,
            page_rows: size(self.page_rows)?,
            checksums: self.checksums,
            bloom_filter_rate: self.bloom_filter_rate,
        })
    }
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false, use_nullable = true))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct GatherRequest {
    pub layout: String,
    pub width: f64,
    pub parts: Vec<LeafBuffers>,
    pub rows: Option<Int32Array>,
}

fn layout_of(name: &str, width: f64) -> Result<Layout> {
    named("layout", name, &[("bits", Layout::Bits), ("fixed", Layout::Fixed(size(width)?)), ("bytes", Layout::Bytes)])
}

impl GatherRequest {
    pub fn run(&self) -> Result<results::DecodedLeaf> {
        let parts = self.parts.iter().map(LeafBuffers::slices).collect::<Result<Vec<_>>>()?;
        kernels::gather(layout_of(&self.layout, self.width)?, &parts, self.rows.as_deref()).map(results::leaf_of)
    }
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct KeyColumn {
    pub layout: String,
    pub width: f64,
    pub buffers: LeafBuffers,
}

pub fn number_rows(columns: &[KeyColumn]) -> Result<results::Numbered> {
    let keys = columns.iter().map(|column| Ok((layout_of(&column.layout, column.width)?, column.buffers.slices()?)));
    let kernels::Numbered { numbers, first_rows } = kernels::number_rows(&keys.collect::<Result<Vec<_>>>()?)?;
    Ok(results::Numbered { numbers: numbers.into(), first_rows: first_rows.into() })
}

pub fn sort_keys(keys: &[Uint32Array]) -> Result<results::Offsets> {
    kernels::sort_keys(&keys.iter().map(|words| &**words).collect::<Vec<_>>()).map(results::Offsets::from)
}

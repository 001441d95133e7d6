//! Decodes and encodes whole Parquet column chunks, to and from Arrow's memory layout.
//!
//! The types mirror the `ParquetKernels` contract of `@varve/parquet`, which documents their fields.

#[cfg(target_endian = "big")]
compile_error!("The kernels assume a little-endian machine.");

mod bits;
mod byte_arrays;
pub mod codec;
mod decode;
mod encode;
mod encodings;
mod error;
mod header;
mod leaf;
mod memory;
mod slots;

pub use codec::Codec;
pub use decode::{DecodeRequest, DecodedChunk, DecodedLeaf, DecodedNode, decode_chunk};
pub use encode::{EncodeRequest, EncodedChunk, EncodedPage, NodeSlices, Piece, Statistics, encode_chunk};
pub use error::{Error, ErrorCode, Result, catch_panic};
pub use header::Encoding;
pub use leaf::{Ancestor, Conversion, Leaf, PhysicalType};
pub use memory::Buffer;

//! Varve's hot loops, on columns in Arrow's memory layout: whole Parquet chunks, expressions, text, gathering, sorting.
//!
//! The types mirror the `Kernels` contract of `@varve/base`, which documents their fields.

#[cfg(not(all(target_endian = "little", any(target_pointer_width = "64", target_family = "wasm"))))]
compile_error!(
    "The kernels assume a little-endian, 64-bit machine, or WebAssembly with at most 512 MiB, whose bits 32 can count."
);

mod bits;
mod byte_arrays;
pub mod codec;
mod decode;
mod encode;
mod encodings;
mod error;
pub mod expression;
mod fingerprint;
mod gather;
mod header;
mod interner;
mod keys;
mod leaf;
mod memory;
mod simd;
mod slots;
mod snappy;
mod sort;
pub mod text;

pub use codec::Codec;
pub use decode::{DecodeRequest, DecodedChunk, DecodedLeaf, DecodedNode, decode_chunk};
pub use encode::{EncodeRequest, EncodedChunk, EncodedPage, NodeSlices, Piece, Statistics, encode_chunk};
pub use error::{Error, ErrorCode, Result, catch_panic};
pub use fingerprint::fingerprint;
pub use gather::{Layout, Part, gather};
pub use header::{Encoding, outline};
pub use keys::{Numbered, number_rows};
pub use leaf::{Ancestor, Conversion, Leaf, PhysicalType};
pub use memory::{Buffer, idle_bytes};
pub use sort::sort_keys;

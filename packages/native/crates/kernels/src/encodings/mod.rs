//! Parquet's encodings, each in both directions.

pub mod bit_packing;
pub mod byte_stream_split;
pub mod cursor;
pub mod delta;
pub mod delta_bytes;
pub mod hybrid;
pub mod plain_bytes;

//! Page headers, in Thrift's compact protocol.

pub mod outline;
mod read;
mod write;

pub use read::read_header;
pub use write::write_header;

use crate::error::{Result, fail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain = 0,
    Rle = 3,
    BitPacked = 4,
    DeltaBinaryPacked = 5,
    DeltaLengthByteArray = 6,
    DeltaByteArray = 7,
    Dictionary = 8,
    ByteStreamSplit = 9,
}

impl Encoding {
    fn from_id(id: i64) -> Result<Self> {
        Ok(match id {
            0 => Self::Plain,
            2 | 8 => Self::Dictionary,
            3 => Self::Rle,
            4 => Self::BitPacked,
            5 => Self::DeltaBinaryPacked,
            6 => Self::DeltaLengthByteArray,
            7 => Self::DeltaByteArray,
            9 => Self::ByteStreamSplit,
            _ => fail!(UnsupportedFeature, "A page uses encoding {id}, which is not supported."),
        })
    }
}

#[derive(Clone, Copy)]
pub enum PageKind {
    Dictionary,
    V1 {
        repetition: Encoding,
        definition: Encoding,
    },
    V2 {
        nulls: usize,
        rows: usize,
        repetition_bytes: usize,
        definition_bytes: usize,
        compressed: bool,
    },
    /// An index page, or a kind yet to be defined. Readers skip it.
    Other,
}

#[derive(Clone, Copy)]
pub struct PageHeader {
    pub kind: PageKind,
    pub uncompressed_bytes: usize,
    pub compressed_bytes: usize,
    pub checksum: Option<u32>,
    /// Level entries, or the values of a dictionary.
    pub entries: usize,
    pub encoding: Encoding,
}

/// Thrift's compact type codes.
mod wire {
    pub const STOP: u8 = 0;
    pub const TRUE: u8 = 1;
    pub const FALSE: u8 = 2;
    pub const BYTE: u8 = 3;
    pub const I16: u8 = 4;
    pub const I32: u8 = 5;
    pub const I64: u8 = 6;
    pub const DOUBLE: u8 = 7;
    pub const BINARY: u8 = 8;
    pub const LIST: u8 = 9;
    pub const SET: u8 = 10;
    pub const MAP: u8 = 11;
    pub const STRUCT: u8 = 12;
    pub const UUID: u8 = 13;
}

//! Requests to encode, as `encode-requests.ts` packs them.

use crate::requests::{Ancestor, ChunkPiece, Dictionary, EncodeRequest, Leaf, LeafBuffers, NodeBuffers, StoredPiece};
use napi::bindgen_prelude::{Either, Float64Array, Int32Array, Uint8Array};
use std::vec::IntoIter;

#[napi_derive::napi(object, object_to_js = false)]
pub struct PackedRequests {
    pub numbers: Float64Array,
    pub words: Vec<String>,
    pub bytes: Vec<Uint8Array>,
    pub ints: Vec<Int32Array>,
}

struct Unpacker<'a> {
    numbers: std::slice::Iter<'a, f64>,
    words: &'a [String],
    bytes: IntoIter<Uint8Array>,
    ints: IntoIter<Int32Array>,
}

impl Unpacker<'_> {
    /// A property that was missing is NaN.
    fn number(&mut self) -> Option<f64> {
        self.numbers.next().copied().filter(|number| !number.is_nan())
    }

    fn flag(&mut self) -> Option<bool> {
        Some(self.number()? != 0.0)
    }

    fn word(&mut self) -> Option<String> {
        self.words.get(self.number()? as usize).cloned()
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()? as usize).map(|_| item(self)).collect()
    }

    fn number_or_null(&mut self) -> Option<Option<f64>> {
        Some(self.flag()?.then_some(self.number()?))
    }

    fn node(&mut self) -> Option<NodeBuffers> {
        Some(NodeBuffers {
            length: self.number()?,
            validity: if self.flag()? { Some(self.bytes.next()?) } else { None },
            offsets: if self.flag()? { Some(self.ints.next()?) } else { None },
        })
    }

    fn piece(&mut self) -> Option<Either<ChunkPiece, StoredPiece>> {
        if self.flag()? {
            return Some(Either::B(StoredPiece {
                codec: self.word()?,
                row_count: self.number()?,
                max_page_bytes: self.number()?,
                max_decoded_bytes: self.number()?,
                pages: self.bytes.next()?,
            }));
        }
        let ancestors = self.list(Self::node)?;
        let (NodeBuffers { length, validity, offsets }, values) = (self.node()?, self.bytes.next()?);
        let dictionary =
            if self.flag()? { Some(Dictionary { offsets: self.ints.next()?, data: self.bytes.next()? }) } else { None };
        Some(Either::A(ChunkPiece { ancestors, leaf: LeafBuffers { length, validity, offsets, values, dictionary } }))
    }

    fn request(&mut self) -> Option<EncodeRequest> {
        Some(EncodeRequest {
            leaf: Leaf {
                physical_type: self.word()?,
                type_length: self.number()?,
                conversion: self.word()?,
                unsigned: self.flag()?,
                nullable: self.flag()?,
                ancestors: self.list(|own| Some(Ancestor { kind: own.word()?, nullable: own.flag()? }))?,
            },
            pieces: self.list(Self::piece)?,
            codec: self.word()?,
            compression_level: self.number_or_null()?.map(|level| level as i32),
            dictionary_bytes: self.number()?,
            encoding: self.word()?,
            page_version: self.number()? as u32,
            page_bytes: self.number()?,
            page_rows: self.number()?,
            checksums: self.flag()?,
            bloom_filter_rate: self.number_or_null()?,
        })
    }
}

impl PackedRequests {
    pub fn unpack(self) -> napi::Result<Vec<EncodeRequest>> {
        let Self { numbers, words, bytes, ints } = self;
        let mut input =
            Unpacker { numbers: numbers.iter(), words: &words, bytes: bytes.into_iter(), ints: ints.into_iter() };
        let mut requests = Vec::new();
        while input.numbers.len() > 0 {
            requests
                .push(input.request().ok_or_else(|| napi::Error::from_reason("A request lacks a number or a flag."))?);
        }
        Ok(requests)
    }
}

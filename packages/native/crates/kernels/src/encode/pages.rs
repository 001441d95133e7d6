//! Writes the pages of one chunk, end to end.

use super::EncodeRequest;
use super::dictionary::Dictionary;
use super::levels::{Levels, Position};
use super::value_compressor::ValueCompressor;
use super::values::Values;
use crate::codec::{Codec, compress};
use crate::encodings::bit_packing::width_of;
use crate::encodings::cursor::put_prefixed;
use crate::encodings::hybrid;
use crate::error::{Result, ensure};
use crate::header::{Encoding, PageHeader, PageKind, write_header};
use crate::memory::Buffer;
use std::ops::Range;

pub struct PageWriter<'a> {
    request: &'a EncodeRequest<'a>,
    levels: &'a Levels,
    chunk: Buffer,
    uncompressed_bytes: usize,
    /// The page in hand, before and after compression.
    body: Buffer,
    stored: Buffer,
    /// For pages without the dictionary, where their codec and their values suit it.
    value_compressor: Option<ValueCompressor>,
}

impl<'a> PageWriter<'a> {
    pub fn new(
        request: &'a EncodeRequest,
        levels: &'a Levels,
        values: &Values,
        dictionary: Option<&Dictionary>,
    ) -> Self {
        // Room that is never touched costs nothing, whereas growing copies.
        let indexed = dictionary
            .map_or(0, |it| it.values.plain_bytes(0..it.values.len()) + it.indices.len() * it.index_width() / 8);
        let chunk = Buffer::with_capacity(indexed + values.plain_bytes(0..values.len()) + levels.len() / 4 + 128);
        let value_compressor = ValueCompressor::suiting(request, values);
        let (body, stored) = (Buffer::new(), Buffer::new());
        Self { request, levels, chunk, uncompressed_bytes: 0, body, stored, value_compressor }
    }

    pub fn len(&self) -> usize {
        self.chunk.len()
    }

    /// The chunk, and its size before compression.
    pub fn finish(self) -> (Buffer, usize) {
        (self.chunk.into_bytes(), self.uncompressed_bytes)
    }

    pub fn dictionary_page(&mut self, values: &Values) -> Result<()> {
        values.encode(Encoding::Plain, 0..values.len(), &mut self.body);
        self.finish_page(PageKind::Dictionary, values.len(), Encoding::Plain, None)
    }

    pub fn indices_page(&mut self, span: Range<Position>, indices: &[u32]) -> Result<()> {
        let kind = self.write_levels(&span);
        let width = width_of(indices.iter().fold(1, |all, index| all | index).into());
        self.body.push(width as u8);
        hybrid::encode(indices, width, &mut self.body);
        self.finish_page(kind, span.end.entry - span.start.entry, Encoding::Dictionary, None)
    }

    pub fn values_page(&mut self, span: Range<Position>, values: &Values, range: Range<usize>) -> Result<()> {
        let kind = self.write_levels(&span);
        let values_start = Some(self.body.len());
        values.encode(self.request.encoding, range, &mut self.body);
        self.finish_page(kind, span.end.entry - span.start.entry, self.request.encoding, values_start)
    }

    fn write_levels(&mut self, Range { start, end }: &Range<Position>) -> PageKind {
        let (levels, is_v2) = (self.levels, self.request.page_v2);
        let mut write = |greatest: u8, encode: fn(&Levels, Range<usize>, &mut Buffer)| {
            let before = self.body.len();
            match greatest {
                0 => {}
                _ if is_v2 => encode(levels, start.entry..end.entry, &mut self.body),
                _ => put_prefixed(&mut self.body, |out| encode(levels, start.entry..end.entry, out)),
            }
            self.body.len() - before
        };
        let repetition_bytes = write(levels.leaf.repetition, Levels::encode_repetitions);
        let definition_bytes = write(levels.leaf.defined, Levels::encode_definitions);
        if !is_v2 {
            return PageKind::V1 { repetition: Encoding::Rle, definition: Encoding::Rle };
        }
        let (nulls, rows) = ((end.entry - start.entry) - (end.value - start.value), end.row - start.row);
        let compressed = self.request.codec != Codec::Uncompressed;
        PageKind::V2 { nulls, rows, repetition_bytes, definition_bytes, compressed }
    }

    fn finish_page(
        &mut self,
        kind: PageKind,
        entries: usize,
        encoding: Encoding,
        values_start: Option<usize>,
    ) -> Result<()> {
        let (raw, rest) = self.body.split_at(match kind {
            PageKind::V2 { repetition_bytes, definition_bytes, .. } => repetition_bytes + definition_bytes,
            _ => 0,
        });
        self.stored.append(raw);
        match self.value_compressor.as_mut().zip(values_start) {
            Some((compressor, start)) => compressor.compress(rest, start - raw.len(), &mut self.stored)?,
            None => compress(self.request.codec, self.request.compression_level, rest, &mut self.stored)?,
        }
        let (uncompressed_bytes, compressed_bytes) = (self.body.len(), self.stored.len());
        let fits = entries.max(uncompressed_bytes).max(compressed_bytes) <= i32::MAX as usize;
        ensure!(fits, ColumnTooLarge, "A page would hold over 2 GiB. Use smaller pages, or smaller rows.");
        let checksum = self.request.checksums.then(|| crc32fast::hash(&self.stored));
        let start = self.chunk.len();
        write_header(
            &PageHeader { kind, uncompressed_bytes, compressed_bytes, checksum, entries, encoding },
            &mut self.chunk,
        );
        self.uncompressed_bytes += self.chunk.len() - start + uncompressed_bytes;
        self.chunk.append(&self.stored);
        self.body.clear();
        self.stored.clear();
        Ok(())
    }
}

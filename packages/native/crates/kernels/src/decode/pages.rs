//! Finds pages in a chunk, checks them and decompresses them.

use super::DecodeRequest;
use super::levels::LevelBytes;
use crate::codec::{Codec, decompress};
use crate::encodings::cursor::Cursor;
use crate::error::{Result, ensure};
use crate::header::{Encoding, PageHeader, PageKind, read_header};
use crate::memory::Buffer;
use std::cell::OnceCell;

pub struct Page<'a> {
    pub header: PageHeader,
    stored: &'a [u8],
    /// Where the body stays once decompressed, for a chunk that is decoded more than once.
    pub kept: Option<OnceCell<Buffer>>,
}

/// The part of a page that its codec covers.
pub struct Body<'a> {
    codec: Codec,
    stored: &'a [u8],
    kept: Option<&'a OnceCell<Buffer>>,
    /// Once decompressed.
    pub len: usize,
}

pub struct OpenPage<'a> {
    /// Only a V2 page keeps these outside its body.
    pub levels: Option<LevelBytes<'a>>,
    pub body: Body<'a>,
}

/// The dictionary page, if there is one, and the data pages that hold anything.
pub fn split<'a>(request: &DecodeRequest<'a>) -> Result<Vec<Page<'a>>> {
    let mut input = Cursor(request.pages);
    let mut pages = Vec::new();
    while !input.0.is_empty() {
        let header = read_header(&mut input)?;
        let stored = input.take(header.compressed_bytes)?;
        if matches!(header.kind, PageKind::Dictionary) {
            ensure!(pages.is_empty(), CorruptData, "A dictionary page is not the first page of its chunk.");
            let is_plain = matches!(header.encoding, Encoding::Plain | Encoding::Dictionary);
            ensure!(is_plain, UnsupportedFeature, "A dictionary page has the {:?} encoding.", header.encoding);
        } else if header.entries == 0 {
            continue;
        }
        pages.push(Page { header, stored, kept: None });
    }
    Ok(pages)
}

impl Page<'_> {
    pub fn open(&self, request: &DecodeRequest) -> Result<OpenPage<'_>> {
        let kept = self.kept.as_ref();
        let (len, limit) = (self.header.uncompressed_bytes, request.max_page_bytes);
        ensure!(len <= limit, LimitExceeded, "A page holds {len} bytes, more than limits.pageBytes ({limit}).");
        if let Some(checksum) = self.header.checksum.filter(|_| request.verify_checksums) {
            ensure!(crc32fast::hash(self.stored) == checksum, CorruptData, "A page does not match its checksum.");
        }
        let PageKind::V2 { repetition_bytes, definition_bytes, compressed, .. } = self.header.kind else {
            return Ok(OpenPage { levels: None, body: Body { codec: request.codec, stored: self.stored, kept, len } });
        };
        let mut input = Cursor(self.stored);
        let levels =
            LevelBytes { repetition: input.take(repetition_bytes)?, definition: input.take(definition_bytes)? };
        ensure!(repetition_bytes + definition_bytes <= len, CorruptData, "A page is smaller than its own levels.");
        let codec = if compressed { request.codec } else { Codec::Uncompressed };
        let body = Body { codec, stored: input.0, kept, len: len - repetition_bytes - definition_bytes };
        Ok(OpenPage { levels: Some(levels), body })
    }
}

impl<'a> Body<'a> {
    pub fn read<'b>(&self, scratch: &'b mut Buffer) -> Result<&'b [u8]>
    where
        'a: 'b,
    {
        if self.codec == Codec::Uncompressed && self.stored.len() == self.len {
            return Ok(self.stored);
        }
        if let Some(bytes) = self.kept.and_then(OnceCell::get) {
            return Ok(bytes);
        }
        self.read_into(scratch.reset(self.len))?;
        Ok(match self.kept {
            Some(cell) => cell.get_or_init(|| std::mem::take(scratch)),
            None => scratch,
        })
    }

    pub fn read_into(&self, out: &mut [u8]) -> Result<()> {
        decompress(self.codec, self.stored, out)
    }
}

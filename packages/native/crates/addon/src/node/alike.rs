//! Reads small local files whole, by the plan that was made for one like them.
//!
//! Nothing here raises an error about a file. The caller reads one that gives `None` in its own way.

use super::Either;
use super::cached::Reader;
use super::outlines::{LocalFile, read_range};
use crate::programs::Step;
use crate::requests::{Leaf, LeafBuffers, size};
use crate::results;
use varve_kernels::expression::{self, FilterInput};
use varve_kernels::outline::{Outline, RowGroup};
use varve_kernels::{self as kernels, Buffer, Codec, Result};

#[napi_derive::napi(object, object_to_js = false)]
pub struct PlannedLeaf {
    pub index: u32,
    pub leaf: Leaf,
    pub skip_ancestors: u32,
}

#[napi_derive::napi(object, object_to_js = false)]
pub struct AlikeFile {
    pub file: LocalFile,
    pub inputs: Option<Vec<Either<u32, LeafBuffers>>>,
}

#[napi_derive::napi(object, object_to_js = false)]
pub struct AlikeRequest {
    pub model: LocalFile,
    pub files: Vec<AlikeFile>,
    pub leaves: Vec<PlannedLeaf>,
    pub output_count: u32,
    pub steps: Vec<Step>,
    pub terms: Vec<u32>,
    pub safe_terms: u32,
    pub verify_checksums: bool,
    pub max_page_bytes: f64,
    pub max_bytes: f64,
    pub extra_row_bytes: f64,
}

#[napi_derive::napi(object, object_from_js = false)]
pub struct AlikeRows {
    pub row_count: f64,
    pub chunks: Vec<results::DecodedChunk>,
}

fn codec_of(id: i64) -> Option<Codec> {
    use Codec::*;
    let by_id = [Some(Uncompressed), Some(Snappy), Some(Gzip), None, Some(Brotli), Some(Lz4), Some(Zstd), Some(Lz4Raw)];
    *by_id.get(usize::try_from(id).ok()?)?
}

fn bytes_of(kernels::DecodedChunk { nodes, leaf }: &kernels::DecodedChunk) -> usize {
    let dictionary = leaf.dictionary.iter().flat_map(|(offsets, data)| [offsets, data]);
    let above = nodes.iter().flat_map(|node| node.validity.iter().chain(&node.offsets));
    above.chain(dictionary).chain(&leaf.offsets).chain([&leaf.values]).map(|buffer| buffer.len()).sum()
}

struct Reading<'a> {
    request: &'a AlikeRequest,
    model: Outline,
    leaves: Vec<kernels::Leaf>,
    steps: Vec<expression::Step<'a>>,
    terms: Vec<usize>,
    reader: Reader,
    bytes_left: usize,
}

impl Reading<'_> {
    fn is_alike(&self, found: &Outline) -> bool {
        let (model, Some(first)) = (&self.model, self.model.row_groups.first()) else { return false };
        let has_types = |group: &RowGroup| {
            group
                .chunks
                .iter()
                .map(|chunk| chunk.physical_type())
                .eq(first.chunks.iter().map(|chunk| chunk.physical_type()))
        };
        found.bytes[..found.file_bytes] == model.bytes[..model.file_bytes] && found.row_groups.iter().all(has_types)
    }

    fn pages(&mut self, file: &LocalFile, group: &RowGroup, leaf: usize) -> Option<Buffer> {
        let chunk = group.chunks.get(self.request.leaves.get(leaf)?.index as usize)?;
        let (start, length) = (usize::try_from(chunk.start()).ok()?, usize::try_from(chunk.length()).ok()?);
        let is_sound = chunk.values() >= group.rows as i64 && start.checked_add(length)? <= file.length as usize;
        read_range(&mut self.reader, &file.path, start, is_sound.then_some(length)?)
    }

    fn chunk<'b>(&'b self, group: &RowGroup, leaf: usize, pages: &'b [u8]) -> Option<kernels::DecodeRequest<'b>> {
        let planned = &self.request.leaves[leaf];
        Some(kernels::DecodeRequest {
            leaf: &self.leaves[leaf],
            codec: codec_of(group.chunks[planned.index as usize].codec())?,
            pages,
            row_count: group.rows,
            selection: None,
            skip_ancestors: planned.skip_ancestors as usize,
            verify_checksums: self.request.verify_checksums,
            max_page_bytes: (self.request.max_page_bytes as usize).min(self.request.max_bytes as usize),
            max_decoded_bytes: self.bytes_left,
        })
    }

    fn matches(
        &mut self,
        file: &LocalFile,
        group: &RowGroup,
        inputs: &[Either<u32, LeafBuffers>],
    ) -> Option<expression::Filtered> {
        let pages = inputs.iter().map(|input| match input {
            Either::A(leaf) => self.pages(file, group, *leaf as usize),
            Either::B(_) => Some(Buffer::new()),
        });
        let pages = pages.collect::<Option<Vec<_>>>()?;
        let inputs = inputs.iter().zip(&pages).map(|(input, pages)| match input {
            Either::A(leaf) => {
                Some(FilterInput::Chunk { request: self.chunk(group, *leaf as usize, pages)?, is_kept: false })
            }
            Either::B(constant) => constant.slices().ok().map(FilterInput::Column),
        });
        expression::filter(&expression::FilterRequest {
            steps: &self.steps,
            terms: &self.terms,
            safe_terms: self.request.safe_terms as usize,
            inputs: &inputs.collect::<Option<Vec<_>>>()?,
            row_count: group.rows,
            selection: None,
        })
    }

    fn read(&mut self, AlikeFile { file, inputs }: &AlikeFile) -> Option<Vec<AlikeRows>> {
        let (found, _) = file.outline(&mut self.reader).filter(|(found, _)| self.is_alike(found))?;
        let mut all = Vec::new();
        for group in found.row_groups.iter().filter(|group| group.rows > 0) {
            // Columns that the file lacks take memory too, and are the caller's to make.
            self.bytes_left =
                self.bytes_left.checked_sub(group.rows.checked_mul(self.request.extra_row_bytes as usize)?)?;
            let filtered = match inputs {
                Some(inputs) => Some(self.matches(file, group, inputs)?).filter(|found| found.match_count < group.rows),
                None => None,
            };
            let row_count = filtered.as_ref().map_or(group.rows, |found| found.match_count);
            if row_count == 0 {
                continue;
            }
            let mut chunks = Vec::new();
            for leaf in 0..self.request.output_count as usize {
                let pages = self.pages(file, group, leaf)?;
                let selection = filtered.as_ref().map(|found| &found.matches[..]);
                let request = kernels::DecodeRequest { selection, ..self.chunk(group, leaf, &pages)? };
                let decoded = kernels::decode_chunk(&request).ok()?;
                self.bytes_left = self.bytes_left.checked_sub(bytes_of(&decoded))?;
                chunks.push(decoded.into());
            }
            all.push(AlikeRows { row_count: row_count as f64, chunks });
        }
        Some(all)
    }
}

impl AlikeRequest {
    pub fn run(&self) -> Result<Vec<Option<Vec<AlikeRows>>>> {
        let mut reader = Reader::default();
        let Some((model, _)) = self.model.outline(&mut reader) else {
            return Ok(self.files.iter().map(|_| None).collect());
        };
        let mut reading = Reading {
            request: self,
            model,
            leaves: self.leaves.iter().map(|planned| planned.leaf.parse()).collect::<Result<_>>()?,
            steps: self.steps.iter().map(Step::borrow).collect::<Result<_>>()?,
            terms: self.terms.iter().map(|&term| term as usize).collect(),
            reader,
            bytes_left: size(self.max_bytes)?,
        };
        Ok(self.files.iter().map(|file| reading.read(file)).collect())
    }
}

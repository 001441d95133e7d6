//! Requests to run a program, as JavaScript spells them.

use crate::host::{Either, Uint8Array, read_cached};
use crate::requests::{DecodeRequest, LeafBuffers, named, no_pages, size};
use crate::results;
use varve_kernels::Result;
use varve_kernels::expression::{self, FilterInput, Kind, OPERATIONS, Slices};

impl LeafBuffers {
    pub fn slices(&self) -> Result<Slices<'_>> {
        Ok(Slices {
            length: size(self.length)?,
            validity: self.validity.as_deref(),
            offsets: self.offsets.as_deref(),
            values: &self.values,
            dictionary: self.dictionary.as_ref().map(|dictionary| (&*dictionary.offsets, &*dictionary.data)),
        })
    }
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false, use_nullable = true))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct Step {
    pub operation: String,
    pub args: Vec<u32>,
    pub kind: String,
    pub precision: u32,
    pub scale: u32,
    pub setting: i32,
    pub values: Option<LeafBuffers>,
}

impl Step {
    pub fn borrow(&self) -> Result<expression::Step<'_>> {
        let kinds = [
            ("boolean", Kind::Boolean),
            ("int8", Kind::Int(1)),
            ("int16", Kind::Int(2)),
            ("int32", Kind::Int(4)),
            ("int64", Kind::Int(8)),
            ("decimal", Kind::Decimal { precision: self.precision, scale: self.scale }),
            ("float32", Kind::Float32),
            ("float64", Kind::Float64),
            ("string", Kind::String),
            ("binary", Kind::Binary),
        ];
        Ok(expression::Step {
            operation: named("operation", &self.operation, OPERATIONS)?,
            args: self.args.iter().map(|&arg| arg as usize).collect(),
            kind: named("kind", &self.kind, &kinds)?,
            setting: self.setting.into(),
            values: self.values.as_ref().map(LeafBuffers::slices).transpose()?,
        })
    }
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct EvaluateRequest {
    pub steps: Vec<Step>,
    pub inputs: Vec<LeafBuffers>,
    pub row_count: f64,
}

impl EvaluateRequest {
    pub fn run(&self) -> Result<Option<results::DecodedLeaf>> {
        let steps = self.steps.iter().map(Step::borrow).collect::<Result<Vec<_>>>()?;
        let inputs = self.inputs.iter().map(LeafBuffers::slices).collect::<Result<Vec<_>>>()?;
        Ok(expression::evaluate(&steps, &inputs, size(self.row_count)?).map(results::leaf_of))
    }
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct ChunkInput {
    pub chunk: DecodeRequest,
    pub is_kept: bool,
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false, use_nullable = true))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct FilterRequest {
    pub steps: Vec<Step>,
    pub terms: Vec<u32>,
    pub safe_terms: u32,
    pub inputs: Vec<Either<ChunkInput, LeafBuffers>>,
    pub row_count: f64,
    pub selection: Option<Uint8Array>,
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_from_js = false, use_nullable = true))]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct Filtered {
    pub matches: results::Bytes,
    pub match_count: f64,
    pub kept: Vec<Option<results::DecodedLeaf>>,
}

impl FilterRequest {
    /// Gives "uncached" if the pages of a chunk in a file cannot be had at once.
    pub fn run(&self) -> Result<Option<Either<Filtered, &'static str>>> {
        let mut opened = Vec::new();
        for input in &self.inputs {
            let Either::A(ChunkInput { chunk, .. }) = input else { continue };
            let read = match chunk.path.as_deref().zip(chunk.ranges.as_deref()) {
                Some((path, ranges)) => match read_cached(path, ranges)? {
                    None => return Ok(Some(Either::B("uncached"))),
                    pages => pages,
                },
                None => None,
            };
            opened.push((chunk.leaf.parse()?, read));
        }
        let mut opened = opened.iter();
        let inputs = self.inputs.iter().map(|input| match input {
            Either::A(ChunkInput { chunk, is_kept }) => {
                let (leaf, read) = opened.next().expect("each chunk was opened");
                let pages = read.as_deref().or(chunk.pages.as_deref()).ok_or_else(no_pages)?;
                Ok(FilterInput::Chunk { request: chunk.borrow(leaf, pages)?, is_kept: *is_kept })
            }
            Either::B(column) => column.slices().map(FilterInput::Column),
        });
        let filtered = expression::filter(&expression::FilterRequest {
            steps: &self.steps.iter().map(Step::borrow).collect::<Result<Vec<_>>>()?,
            terms: &self.terms.iter().map(|&term| term as usize).collect::<Vec<_>>(),
            safe_terms: self.safe_terms as usize,
            inputs: &inputs.collect::<Result<Vec<_>>>()?,
            row_count: size(self.row_count)?,
            selection: self.selection.as_deref(),
        });
        Ok(filtered.map(|expression::Filtered { matches, match_count, kept }| {
            let kept = kept.into_iter().map(|chunk| chunk.map(results::leaf_of)).collect();
            Either::A(Filtered { matches: matches.into(), match_count: match_count as f64, kept })
        }))
    }
}

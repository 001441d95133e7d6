//! Node-API bindings for the kernels: requests are borrowed, run on a thread pool, and their results handed over.

mod account;
mod alike;
mod cached;
mod jobs;
mod outlines;
mod packed;
mod values;

use crate::{programs, requests, results, text};
pub use napi::bindgen_prelude::{Either, Int32Array, Null, Uint8Array, Uint32Array};
use napi::bindgen_prelude::{Env, Object};
use napi_derive::napi;
use varve_kernels::{Buffer, catch_panic};

pub fn read_cached(path: &str, ranges: &[requests::ByteRange]) -> varve_kernels::Result<Option<Buffer>> {
    cached::Reader::default().read(path, ranges)
}

/// Rises, with its twin in `load.ts`, whenever a request or a result changes shape.
#[napi]
pub fn contract_version() -> u32 {
    9
}

#[napi]
pub fn note_heap(bytes: f64) {
    account::note_heap(bytes as usize);
}

#[napi(catch_unwind)]
pub fn decode_chunk(env: &Env, request: requests::DecodeRequest) -> napi::Result<Object<'_>> {
    jobs::spawn(env, request, requests::DecodeRequest::run)
}

#[napi(catch_unwind)]
pub fn decode_cached_chunks(env: &Env, requests: Vec<requests::DecodeRequest>) -> napi::Result<Object<'_>> {
    jobs::spawn(env, requests, |requests| {
        let mut reader = cached::Reader::default();
        let decode = |request: &requests::DecodeRequest| {
            let place = request.path.as_deref().zip(request.ranges.as_deref());
            let (path, ranges) = place.ok_or_else(requests::no_pages)?;
            reader.read(path, ranges)?.map(|pages| request.run_on(&pages)).transpose()
        };
        requests.iter().map(decode).collect::<varve_kernels::Result<Vec<_>>>()
    })
}

#[napi(catch_unwind)]
pub fn number_outlines(env: &Env, files: Vec<outlines::LocalFile>) -> napi::Result<Object<'_>> {
    jobs::spawn(env, files, |files| outlines::number_outlines(files))
}

#[napi(catch_unwind)]
pub fn read_alike(env: &Env, request: alike::AlikeRequest) -> napi::Result<Object<'_>> {
    jobs::spawn(env, request, alike::AlikeRequest::run)
}

#[napi(catch_unwind)]
pub fn encode_chunks(env: &Env, requests: packed::PackedRequests) -> napi::Result<Object<'_>> {
    jobs::spawn(env, requests.unpack()?, |requests| requests::EncodeRequest::run_all(requests))
}

#[napi(catch_unwind)]
pub fn evaluate(env: &Env, request: programs::EvaluateRequest) -> napi::Result<Object<'_>> {
    jobs::spawn(env, request, programs::EvaluateRequest::run)
}

#[napi(catch_unwind)]
pub fn filter(env: &Env, request: programs::FilterRequest) -> napi::Result<Object<'_>> {
    jobs::spawn(env, request, programs::FilterRequest::run)
}

#[napi(catch_unwind)]
pub fn read_text(env: &Env, request: text::TextRequest) -> napi::Result<Object<'_>> {
    jobs::spawn(env, request, text::TextRequest::run)
}

#[napi(catch_unwind)]
pub fn gather(env: &Env, request: requests::GatherRequest) -> napi::Result<Object<'_>> {
    jobs::spawn(env, request, requests::GatherRequest::run)
}

#[napi(catch_unwind)]
pub fn number_rows(env: &Env, columns: Vec<requests::KeyColumn>) -> napi::Result<Object<'_>> {
    jobs::spawn(env, columns, |columns| requests::number_rows(columns))
}

#[napi(catch_unwind)]
pub fn sort_keys(env: &Env, keys: Vec<Uint32Array>) -> napi::Result<Object<'_>> {
    jobs::spawn(env, keys, |keys| requests::sort_keys(keys))
}

#[napi(catch_unwind)]
pub fn fingerprint(parts: Vec<Uint8Array>) -> napi::Result<f64> {
    Ok(varve_kernels::fingerprint(&parts.iter().map(|part| &**part).collect::<Vec<_>>(), jobs::thread_count()?))
}

#[napi(catch_unwind)]
pub fn allocate(env: &Env, byte_length: f64) -> napi::Result<results::Bytes> {
    let allocate = || {
        let mut buffer = Buffer::new();
        buffer.grow(requests::size(byte_length)?);
        Ok(buffer.into())
    };
    catch_panic(allocate).map_err(|error| values::to_js_error(env, &error))
}

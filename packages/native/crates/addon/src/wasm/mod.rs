//! The WebAssembly module's one call. A request and its reply are JSON, in which numbers stand for typed arrays.
//! `src/wasm/messages.ts` is the other side.

mod values;

use crate::{programs, requests, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use values::{Either, Int32Array, Null, Uint8Array, Uint32Array};
use varve_kernels::{Buffer, Error, ErrorCode, Result};

pub fn read_cached(_path: &str, _ranges: &[requests::ByteRange]) -> Result<Option<Buffer>> {
    Ok(None)
}

fn malformed(error: serde_json::Error) -> Error {
    Error::new(ErrorCode::InvalidValue, format!("The request is malformed: {error}."))
}

fn serve<'a, Request: Deserialize<'a>, Output: Serialize>(
    request: &'a Value,
    work: fn(&Request) -> Result<Output>,
) -> Result<Vec<u8>> {
    let output = work(&Request::deserialize(request).map_err(malformed)?)?;
    serde_json::to_vec(&[output]).map_err(malformed)
}

fn answer(message: &[u8]) -> Result<Vec<u8>> {
    let message: Value = serde_json::from_slice(message).map_err(malformed)?;
    let request = &message[1];
    match message[0].as_str().unwrap_or_default() {
        "decodeChunk" => serve(request, requests::DecodeRequest::run),
        "encodeChunks" => serve(request, |all: &Vec<_>| requests::EncodeRequest::run_all(all)),
        "evaluate" => serve(request, programs::EvaluateRequest::run),
        "filter" => serve(request, programs::FilterRequest::run),
        "readText" => serve(request, text::TextRequest::run),
        "gather" => serve(request, requests::GatherRequest::run),
        "numberRows" => serve(request, |columns: &Vec<_>| requests::number_rows(columns)),
        "sortKeys" => serve(request, |keys: &Vec<_>| requests::sort_keys(keys)),
        name => Err(Error::new(ErrorCode::UnsupportedFeature, format!("There is no kernel {name}."))),
    }
}

/// The host's first input is the request, of `length` bytes. Its last output is `[result]`, or `[code, message]`.
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
pub extern "C" fn run(length: usize) {
    // A panic ends in a trap, so its message goes out first. A trap with none means that memory ran out.
    std::panic::set_hook(Box::new(|panic| values::tell_panic(&panic.to_string())));
    let reply = answer(&values::take(0, length))
        .unwrap_or_else(|error| Value::from([error.code.name(), &error.message]).to_string().into_bytes());
    values::forget_inputs();
    values::give(&reply);
}

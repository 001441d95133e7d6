//! Encoded chunks, packed. An object for each page and a buffer for each bound would cost more than a small chunk's
//! encoding. `encoded-chunks.ts` unpacks them.

use crate::results::Bytes;
use varve_kernels::{Buffer, EncodedChunk, Statistics};

/// Smaller chunks are copied into the shared bytes.
const OWN_BUFFER_FROM: usize = 16 << 10;

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_from_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct EncodedChunks {
    /// Doubles. Bytes are told by their length in `shared`, or by -1 if there are none, or by -2 for the next of `own`.
    pub numbers: Bytes,
    pub shared: Bytes,
    pub own: Vec<Bytes>,
}

#[derive(Default)]
struct Packer {
    numbers: Buffer<f64>,
    shared: Buffer,
    own: Vec<Bytes>,
}

impl Packer {
    fn counts(&mut self, counts: &[usize]) {
        counts.iter().for_each(|&count| self.numbers.push(count as f64));
    }

    fn copy(&mut self, bytes: Option<&[u8]>) {
        self.numbers.push(bytes.map_or(-1.0, |bytes| bytes.len() as f64));
        self.shared.append(bytes.unwrap_or_default());
    }

    fn give(&mut self, buffer: Option<Buffer>) {
        match buffer {
            Some(large) if large.len() >= OWN_BUFFER_FROM => {
                self.numbers.push(-2.0);
                self.own.push(large.into());
            }
            small => self.copy(small.as_deref()),
        }
    }

    fn statistics(&mut self, Statistics { bounds, null_count, nan_count }: &Statistics) {
        self.copy(bounds.as_ref().map(|(min, _)| &min[..]));
        self.copy(bounds.as_ref().map(|(_, max)| &max[..]));
        self.counts(&[*null_count, *nan_count]);
    }
}

impl EncodedChunks {
    pub fn new(chunks: Vec<EncodedChunk>) -> Self {
        let mut packer = Packer::default();
        for chunk in chunks {
            packer.statistics(&chunk.statistics);
            packer.give(Some(chunk.bytes));
            packer.give(chunk.bloom_filter);
            packer.counts(&[chunk.uncompressed_bytes, chunk.pages.len()]);
            for page in &chunk.pages {
                packer.statistics(&page.statistics);
                let is_indexed = usize::from(page.uses_dictionary);
                packer.counts(&[page.offset, page.byte_length, page.first_row, page.value_count, is_indexed]);
            }
        }
        Self { numbers: packer.numbers.into_bytes().into(), shared: packer.shared.into(), own: packer.own }
    }
}

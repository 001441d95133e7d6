//! Results as JavaScript sees them.

use varve_kernels::{self as kernels, Buffer};

/// A buffer on its way to becoming a typed array whose elements have `WIDTH` bytes.
pub struct TypedArray<const WIDTH: usize>(pub Buffer);
pub type Bytes = TypedArray<1>;
pub type Offsets = TypedArray<4>;

impl<const WIDTH: usize> From<Buffer> for TypedArray<WIDTH> {
    fn from(buffer: Buffer) -> Self {
        Self(buffer)
    }
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_from_js = false, use_nullable = true))]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct DecodedNode {
    pub length: f64,
    pub null_count: f64,
    pub validity: Option<Bytes>,
    pub offsets: Option<Offsets>,
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_from_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct DecodedDictionary {
    pub offsets: Offsets,
    pub data: Bytes,
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_from_js = false, use_nullable = true))]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct DecodedLeaf {
    pub length: f64,
    pub null_count: f64,
    pub validity: Option<Bytes>,
    pub offsets: Option<Offsets>,
    pub values: Bytes,
    pub dictionary: Option<DecodedDictionary>,
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_from_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct DecodedChunk {
    pub ancestors: Vec<DecodedNode>,
    pub leaf: DecodedLeaf,
}

impl From<kernels::DecodedChunk> for DecodedChunk {
    fn from(kernels::DecodedChunk { nodes, leaf }: kernels::DecodedChunk) -> Self {
        let convert = |node: kernels::DecodedNode| DecodedNode {
            length: node.length as f64,
            null_count: node.null_count as f64,
            validity: node.validity.map(Bytes::from),
            offsets: node.offsets.map(Offsets::from),
        };
        let mut ancestors: Vec<_> = nodes.into_iter().map(convert).collect();
        let DecodedNode { length, null_count, validity, .. } = ancestors.pop().expect("the leaf is the last node");
        let dictionary =
            leaf.dictionary.map(|(offsets, data)| DecodedDictionary { offsets: offsets.into(), data: data.into() });
        let (offsets, values) = (leaf.offsets.map(Offsets::from), leaf.values.into());
        Self { ancestors, leaf: DecodedLeaf { length, null_count, validity, offsets, values, dictionary } }
    }
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_from_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct Numbered {
    pub numbers: Offsets,
    pub first_rows: Offsets,
}

pub fn leaf_of(chunk: kernels::DecodedChunk) -> DecodedLeaf {
    DecodedChunk::from(chunk).leaf
}

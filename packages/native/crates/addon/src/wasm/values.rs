//! What napi's types are to the addon: typed arrays, which are copied in and out, and unions.

use crate::results::TypedArray;
use bytemuck::Pod;
use serde::de::{DeserializeOwned, Error};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use varve_kernels::Buffer;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    fn input(index: usize, to: *mut u8, length: usize);
    fn output(from: *const u8, length: usize) -> usize;
    fn panicked(from: *const u8, length: usize);
}

thread_local! {
    /// An input that a request names twice, such as a dictionary, is copied once.
    static INPUTS: RefCell<BTreeMap<usize, Rc<Buffer>>> = const { RefCell::new(BTreeMap::new()) };
}

pub fn take(index: usize, length: usize) -> Buffer {
    let mut buffer = Buffer::new();
    // SAFETY: the host writes at most `length` bytes, which the buffer has just grown by.
    unsafe { input(index, buffer.grow(length).as_mut_ptr(), length) };
    buffer
}

/// Has the host copy some bytes, and gives the number of that output.
pub fn give(bytes: &[u8]) -> usize {
    // SAFETY: the host only reads the slice, and only during the call.
    unsafe { output(bytes.as_ptr(), bytes.len()) }
}

pub fn tell_panic(message: &str) {
    // SAFETY: as for `give`.
    unsafe { panicked(message.as_ptr(), message.len()) }
}

pub fn forget_inputs() {
    INPUTS.take();
}

/// Spelled `[index, byteLength]`.
pub struct Input<T>(Rc<Buffer>, PhantomData<T>);
pub type Uint8Array = Input<u8>;
pub type Int32Array = Input<i32>;
pub type Uint32Array = Input<u32>;

impl<T: Pod> Deref for Input<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<'de, T> Deserialize<'de> for Input<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (index, length) = <(usize, usize)>::deserialize(from)?;
        if length % size_of::<T>() != 0 {
            return Err(D::Error::custom("an array is of the wrong type"));
        }
        let bytes =
            INPUTS.with_borrow_mut(|inputs| inputs.entry(index).or_insert_with(|| take(index, length).into()).clone());
        Ok(Self(bytes, PhantomData))
    }
}

impl<const WIDTH: usize> Serialize for TypedArray<WIDTH> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut object = to.serialize_map(Some(1))?;
        object.serialize_entry(if WIDTH == 4 { "$int32" } else { "$bytes" }, &give(&self.0))?;
        object.end()
    }
}

#[derive(Deserialize)]
pub struct Null;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Either<A, B> {
    A(A),
    B(B),
}

impl<'de, A: DeserializeOwned, B: DeserializeOwned> Deserialize<'de> for Either<A, B> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(from)?;
        A::deserialize(&value).map(Self::A).or_else(|_| B::deserialize(&value).map(Self::B)).map_err(D::Error::custom)
    }
}

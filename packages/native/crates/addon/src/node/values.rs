//! Buffers and errors on their way to JavaScript.

use super::account;
use crate::results::TypedArray;
use napi::bindgen_prelude::{Env, JsObjectValue, ToNapiValue};
use napi::{JsValue, check_status, sys};
use std::ffi::c_void;
use std::ptr::null_mut;
use varve_kernels::{self as kernels, Buffer};

/// A smaller buffer is copied: that costs less than a finalizer.
const HANDED_OVER_FROM: usize = 32 << 10;

unsafe extern "C" fn finalize(_env: sys::napi_env, _data: *mut c_void, owner: *mut c_void) {
    // SAFETY: `array_buffer` leaked this box to the engine, which finalizes it once.
    account::collected(unsafe { Box::from_raw(owner.cast::<Buffer>()) }.len());
}

/// # Safety
/// `env` must be the environment of the current call.
unsafe fn array_buffer(env: sys::napi_env, mut buffer: Buffer) -> napi::Result<sys::napi_value> {
    let (len, mut value) = (buffer.len(), null_mut());
    if len >= HANDED_OVER_FROM {
        let data = buffer.as_mut_ptr().cast();
        let owner = Box::into_raw(Box::new(buffer));
        // SAFETY: the bytes live until `finalize` drops their owner, and Rust does not touch them meanwhile.
        let status =
            unsafe { sys::napi_create_external_arraybuffer(env, data, len, Some(finalize), owner.cast(), &mut value) };
        if status != sys::Status::napi_no_external_buffers_allowed {
            check_status!(status)?;
            // SAFETY: the caller gives the current environment.
            unsafe { account::handed_over(env, len) };
            return Ok(value);
        }
        // SAFETY: a runtime that forbids external buffers, as Electron does, has not taken the box.
        buffer = *unsafe { Box::from_raw(owner) };
    }
    let mut data = null_mut();
    // SAFETY: both outputs are valid places.
    check_status!(unsafe { sys::napi_create_arraybuffer(env, len, &mut data, &mut value) })?;
    if len > 0 {
        // SAFETY: the new array buffer has `len` bytes of its own.
        unsafe { std::ptr::copy_nonoverlapping(buffer.as_ptr(), data.cast(), len) };
    }
    Ok(value)
}

impl<const WIDTH: usize> ToNapiValue for TypedArray<WIDTH> {
    unsafe fn to_napi_value(env: sys::napi_env, Self(buffer): Self) -> napi::Result<sys::napi_value> {
        let kind = if WIDTH == 4 { sys::TypedarrayType::int32_array } else { sys::TypedarrayType::uint8_array };
        let (length, mut value) = (buffer.len() / WIDTH, null_mut());
        // SAFETY: the caller gives the current environment, and the view covers no more than the buffer.
        check_status!(unsafe {
            sys::napi_create_typedarray(env, kind, length, array_buffer(env, buffer)?, 0, &mut value)
        })?;
        Ok(value)
    }
}

/// An `Error` with the kernel's `code`.
pub fn to_js_error(env: &Env, error: &kernels::Error) -> napi::Error {
    let build = || {
        let mut object = env.create_error(napi::Error::from_reason(&error.message))?;
        object.set_named_property("code", error.code.name())?;
        Ok(napi::Error::from(object.to_unknown()))
    };
    build().unwrap_or_else(|failure| failure)
}

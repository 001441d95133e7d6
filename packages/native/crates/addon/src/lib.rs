//! The kernels as JavaScript calls them: the same requests and results, through Node-API or as WebAssembly.

// Node-API's exports are not registered in a test build, so nothing there calls them.
#![cfg_attr(test, allow(dead_code))]

mod encoded;
#[cfg_attr(not(target_family = "wasm"), path = "node/mod.rs")]
#[cfg_attr(target_family = "wasm", path = "wasm/mod.rs")]
mod host;
mod programs;
mod requests;
mod results;
mod text;

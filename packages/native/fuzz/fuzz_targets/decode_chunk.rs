//! Any pages decode to a well-formed column or are refused, for any leaf.
#![no_main]

#[path = "../../crates/kernels/tests/arbitrary_pages/mod.rs"]
mod arbitrary_pages;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    arbitrary_pages::decode(input);
});

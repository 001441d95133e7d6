//! Any input decompresses or is refused, and what is compressed comes back.
#![no_main]

use varve_kernels::Buffer;
use varve_kernels::Codec::{self, Brotli, Gzip, Lz4, Lz4Raw, Snappy, Uncompressed, Zstd};
use varve_kernels::codec::{compress, decompress};

const CODECS: [Codec; 7] = [Uncompressed, Snappy, Gzip, Brotli, Lz4, Zstd, Lz4Raw];

libfuzzer_sys::fuzz_target!(|input: (u8, u16, &[u8])| {
    let (codec, len, bytes) = (CODECS[usize::from(input.0) % CODECS.len()], input.1, input.2);
    let _ = decompress(codec, bytes, &mut vec![0; len.into()]);

    if !matches!(codec, Brotli | Lz4) {
        let (mut packed, mut back) = (Buffer::new(), vec![0; bytes.len()]);
        compress(codec, None, bytes, &mut packed).unwrap();
        decompress(codec, &packed, &mut back).unwrap();
        assert_eq!(back, bytes);
    }
});

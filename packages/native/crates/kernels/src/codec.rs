//! Page compression.

use crate::error::{Error, ErrorCode, Result, ensure, fail};
use crate::memory::Buffer;
use std::cell::RefCell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Uncompressed,
    Snappy,
    Gzip,
    Brotli,
    /// Hadoop's framing of LZ4 blocks. Some writers put a bare block under this name.
    Lz4,
    Zstd,
    Lz4Raw,
}

const DEFAULT_ZSTD_LEVEL: i32 = 3;

thread_local! {
    static SNAPPY: RefCell<snap::raw::Encoder> = RefCell::new(snap::raw::Encoder::new());
    static ZSTD_ENCODER: RefCell<zstd_safe::CCtx<'static>> = RefCell::new(zstd_safe::CCtx::create());
    static ZSTD_DECODER: RefCell<zstd_safe::DCtx<'static>> = RefCell::new(zstd_safe::DCtx::create());
}

/// Fills `output`. It is an error if the input holds more or fewer bytes than that.
pub fn decompress(codec: Codec, input: &[u8], output: &mut [u8]) -> Result<()> {
    if input.is_empty() && output.is_empty() {
        return Ok(());
    }
    let written = match codec {
        Codec::Uncompressed => {
            (input.len() == output.len()).then(|| output.copy_from_slice(input)).map(|()| input.len())
        }
        Codec::Snappy => crate::snappy::decompress(input, output),
        Codec::Gzip | Codec::Brotli => rare::decompress(codec, input, output)?,
        Codec::Lz4 => hadoop_lz4(input, output).or_else(|| lz4_flex::decompress_into(input, output).ok()),
        Codec::Lz4Raw => lz4_flex::decompress_into(input, output).ok(),
        Codec::Zstd => ZSTD_DECODER.with_borrow_mut(|context| context.decompress(output, input).ok()),
    };
    let expected = output.len();
    ensure!(written == Some(expected), CorruptData, "A page is not valid {codec:?} data of {expected} bytes.");
    Ok(())
}

/// Each frame is its decoded size, then as many length-prefixed blocks as fill it.
fn hadoop_lz4(mut input: &[u8], output: &mut [u8]) -> Option<usize> {
    fn length(input: &mut &[u8]) -> Option<usize> {
        Some(u32::from_be_bytes(input.split_off(..4)?.try_into().ok()?) as usize)
    }
    let mut written = 0usize;
    while !input.is_empty() {
        let frame_end = written.checked_add(length(&mut input)?)?;
        while written < frame_end {
            let block_len = length(&mut input)?;
            let block = input.split_off(..block_len)?;
            written += lz4_flex::decompress_into(block, output.get_mut(written..frame_end)?).ok()?;
        }
    }
    (written == output.len()).then_some(written)
}

/// Appends the compressed form of `input` to `output`.
pub fn compress(codec: Codec, level: Option<i32>, input: &[u8], output: &mut Buffer) -> Result<()> {
    let start = output.len();
    // No codec here grows its input by more than this.
    let room = output.grow(input.len() + input.len() / 5 + 128);
    let written = match codec {
        Codec::Uncompressed => {
            room[..input.len()].copy_from_slice(input);
            Some(input.len())
        }
        Codec::Snappy => SNAPPY.with_borrow_mut(|encoder| encoder.compress(input, room).ok()),
        Codec::Gzip => rare::gzip(level, input, room)?,
        Codec::Zstd => {
            let level = level.unwrap_or(DEFAULT_ZSTD_LEVEL);
            ZSTD_ENCODER.with_borrow_mut(|context| context.compress(room, input, level).ok())
        }
        Codec::Lz4Raw => lz4_flex::compress_into(input, room).ok(),
        Codec::Brotli | Codec::Lz4 => {
            fail!(UnsupportedFeature, "The kernels do not write {codec:?}. Choose snappy, zstd, gzip or lz4_raw.")
        }
    };
    let failed = || Error::new(ErrorCode::LimitExceeded, format!("{codec:?} cannot compress {} bytes.", input.len()));
    output.truncate(start + written.ok_or_else(failed)?);
    Ok(())
}

#[cfg(not(target_family = "wasm"))]
mod rare {
    use super::{Codec, Result, ensure};
    use std::io::{Read, Write};

    const DEFAULT_GZIP_LEVEL: i32 = 6;

    pub fn decompress(codec: Codec, input: &[u8], output: &mut [u8]) -> Result<Option<usize>> {
        Ok(match codec {
            Codec::Gzip => read_all(flate2::bufread::MultiGzDecoder::new(input), output),
            _ => read_all(brotli_decompressor::Decompressor::new(input, 1 << 16), output),
        })
    }

    fn read_all(mut reader: impl Read, output: &mut [u8]) -> Option<usize> {
        reader.read_exact(output).ok()?;
        // Reading on makes the decoder check its trailer.
        Some(output.len() + reader.read(&mut [0]).ok()?)
    }

    pub fn gzip(level: Option<i32>, input: &[u8], room: &mut [u8]) -> Result<Option<usize>> {
        let level = level.unwrap_or(DEFAULT_GZIP_LEVEL);
        ensure!((0..=9).contains(&level), InvalidValue, "Gzip levels run from 0 to 9, not to {level}.");
        let mut encoder =
            flate2::write::GzEncoder::new(std::io::Cursor::new(room), flate2::Compression::new(level as u32));
        Ok(encoder.write_all(input).and_then(|()| encoder.finish()).ok().map(|cursor| cursor.position() as usize))
    }
}

#[cfg(target_family = "wasm")]
mod rare {
    use super::{Codec, Result, fail};

    pub fn decompress(codec: Codec, _input: &[u8], _output: &mut [u8]) -> Result<Option<usize>> {
        fail!(UnsupportedFeature, "The WebAssembly kernels leave out {codec:?}.")
    }

    pub fn gzip(_level: Option<i32>, input: &[u8], room: &mut [u8]) -> Result<Option<usize>> {
        decompress(Codec::Gzip, input, room)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packed(codec: Codec, input: &[u8]) -> Vec<u8> {
        let mut output = Buffer::new();
        compress(codec, None, input, &mut output).unwrap();
        output.to_vec()
    }

    fn unpacked(codec: Codec, input: &[u8], len: usize) -> Option<Vec<u8>> {
        let mut output = vec![0; len];
        decompress(codec, input, &mut output).ok().map(|()| output)
    }

    #[test]
    fn only_the_exact_length_is_accepted() {
        let text = b"varve ".repeat(50);
        for codec in [Codec::Uncompressed, Codec::Snappy, Codec::Gzip, Codec::Zstd, Codec::Lz4Raw] {
            let input = packed(codec, &text);
            assert_eq!(unpacked(codec, &input, 300), Some(text.clone()));
            assert_eq!(unpacked(codec, &input, 299), None);
            assert_eq!(unpacked(codec, &input, 301), None);
            assert_eq!(unpacked(codec, &input[..input.len() - 1], 300), None);
        }
    }

    #[test]
    fn k6_gzip_members_and_lz4_framings_are_read() {
        let members = [packed(Codec::Gzip, b"one"), packed(Codec::Gzip, b"two")].concat();
        assert_eq!(unpacked(Codec::Gzip, &members, 6).unwrap(), b"onetwo");
        assert_eq!(unpacked(Codec::Lz4, b"\0\0\0\x06\0\0\0\x04\x30one\0\0\0\x04\x30two", 6).unwrap(), b"onetwo");
        assert_eq!(unpacked(Codec::Lz4, b"\x30one", 3).unwrap(), b"one");
    }
}

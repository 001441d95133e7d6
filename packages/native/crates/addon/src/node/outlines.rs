//! Sorts local Parquet files by how they are stored.

use super::cached::Reader;
use crate::requests::ByteRange;
use std::collections::HashMap;
use varve_kernels::outline::{Outline, has_checksum, outline};
use varve_kernels::{Buffer, Result};

const TRAILER_BYTES: usize = 8;
const MOST_FOOTER_BYTES: usize = 16 << 20;
/// Room for a page's header, whose bounds writers limit to 4 KiB each.
const MOST_HEADER_BYTES: usize = 32 << 10;

#[napi_derive::napi(object, object_to_js = false)]
pub struct LocalFile {
    pub path: String,
    pub length: f64,
}

pub fn read_range(reader: &mut Reader, path: &str, offset: usize, length: usize) -> Option<Buffer> {
    reader.read(path, &[ByteRange { offset: offset as f64, length: length as f64 }]).ok().flatten()
}

impl LocalFile {
    /// With where the footer starts.
    pub fn outline(&self, reader: &mut Reader) -> Option<(Outline, usize)> {
        let end = (self.length as usize).checked_sub(TRAILER_BYTES)?;
        let trailer = read_range(reader, &self.path, end, TRAILER_BYTES)?;
        let size = u32::from_le_bytes(trailer.strip_suffix(b"PAR1")?.try_into().ok()?) as usize;
        let start = end.checked_sub(size).filter(|_| size <= MOST_FOOTER_BYTES)?;
        Some((outline(&read_range(reader, &self.path, start, size)?).ok()?, start))
    }
}

fn outline_of(file: &LocalFile) -> Option<(Vec<u8>, bool)> {
    let reader = &mut Reader::default();
    let (found, start) = file.outline(reader)?;
    let first_page = found.first_page()?;
    let header = read_range(reader, &file.path, first_page, start.checked_sub(first_page)?.min(MOST_HEADER_BYTES))?;
    Some((found.bytes, has_checksum(&header).ok()?))
}

/// A number for each file, which those with one outline share. It is -1 for a file that is odd, or not in memory.
pub fn number_outlines(files: &[LocalFile]) -> Result<crate::results::Offsets> {
    let (mut known, mut numbers) = (HashMap::new(), Buffer::<i32>::new());
    for file in files {
        let next = known.len() as i32;
        numbers.push(outline_of(file).map_or(-1, |outline| *known.entry(outline).or_insert(next)));
    }
    Ok(numbers.into_bytes().into())
}

use super::{Encoding, PageHeader, PageKind, wire};
use crate::encodings::cursor::Cursor;
use crate::error::{Error, Result, ensure, fail};

const MAX_DEPTH: usize = 32;

/// The integer and boolean fields of a struct, by their ids.
#[derive(Default)]
struct Fields([Option<i64>; 9]);

impl Fields {
    fn required(&self, id: usize) -> Result<i64> {
        self.0[id].ok_or_else(|| Error::corrupt("A page header lacks a required field."))
    }

    fn size(&self, id: usize) -> Result<usize> {
        let size = self.required(id)?;
        ensure!((0..=i64::from(i32::MAX)).contains(&size), CorruptData, "A page header holds the size {size}.");
        Ok(size as usize)
    }

    fn encoding(&self, id: usize) -> Result<Encoding> {
        Encoding::from_id(self.required(id)?)
    }
}

pub fn read_header(input: &mut Cursor) -> Result<PageHeader> {
    let mut inner: [Fields; 9] = Default::default();
    let outer = read_struct(input, &mut inner, 0)?;
    let [.., v1, _, dictionary, v2] = &inner;
    let (kind, entries, encoding) = match outer.required(1)? {
        0 => (PageKind::V1 { definition: v1.encoding(3)?, repetition: v1.encoding(4)? }, v1.size(1)?, v1.encoding(2)?),
        2 => (PageKind::Dictionary, dictionary.size(1)?, dictionary.encoding(2)?),
        3 => {
            let kind = PageKind::V2 {
                nulls: v2.size(2)?,
                rows: v2.size(3)?,
                definition_bytes: v2.size(5)?,
                repetition_bytes: v2.size(6)?,
                compressed: v2.0[7] != Some(0),
            };
            (kind, v2.size(1)?, v2.encoding(4)?)
        }
        _ => (PageKind::Other, 0, Encoding::Plain),
    };
    let checksum = outer.0[4].map(|checksum| checksum as u32);
    Ok(PageHeader {
        kind,
        uncompressed_bytes: outer.size(2)?,
        compressed_bytes: outer.size(3)?,
        checksum,
        entries,
        encoding,
    })
}

/// Reads a struct, and those of its inner structs whose ids have a place in `inner`.
fn read_struct(input: &mut Cursor, inner: &mut [Fields], depth: usize) -> Result<Fields> {
    let mut fields = Fields::default();
    let mut id = 0usize;
    loop {
        let byte = input.byte()?;
        let kind = byte & 15;
        if kind == wire::STOP {
            return Ok(fields);
        }
        id = if byte >> 4 == 0 {
            usize::try_from(input.zigzag()?).unwrap_or(usize::MAX)
        } else {
            id.wrapping_add(usize::from(byte >> 4))
        };
        let value = match kind {
            wire::TRUE | wire::FALSE => i64::from(kind == wire::TRUE),
            wire::I32 => input.zigzag()?,
            wire::STRUCT if id < inner.len() => {
                inner[id] = read_struct(input, &mut [], depth + 1)?;
                continue;
            }
            _ => {
                skip(input, kind, depth + 1)?;
                continue;
            }
        };
        if let Some(field) = fields.0.get_mut(id) {
            *field = Some(value);
        }
    }
}

/// Every value takes at least a byte here, so a false count soon runs out of input.
pub(super) fn skip(input: &mut Cursor, kind: u8, depth: usize) -> Result<()> {
    ensure!(depth < MAX_DEPTH, CorruptData, "A page header is nested too deeply.");
    match kind {
        wire::TRUE | wire::FALSE | wire::BYTE => _ = input.byte()?,
        wire::I16 | wire::I32 | wire::I64 => _ = input.varint()?,
        wire::DOUBLE => _ = input.take(8)?,
        wire::UUID => _ = input.take(16)?,
        wire::BINARY => {
            let len = input.size()?;
            input.take(len)?;
        }
        wire::LIST | wire::SET => {
            let byte = input.byte()?;
            let count = if byte >> 4 == 15 { input.size()? } else { usize::from(byte >> 4) };
            (0..count).try_for_each(|_| skip(input, byte & 15, depth + 1))?;
        }
        wire::MAP => {
            let count = input.size()?;
            let kinds = if count > 0 { input.byte()? } else { 0 };
            for _ in 0..count {
                skip(input, kinds >> 4, depth + 1)?;
                skip(input, kinds & 15, depth + 1)?;
            }
        }
        wire::STRUCT => _ = read_struct(input, &mut [], depth)?,
        _ => fail!(CorruptData, "A page header holds the unknown Thrift type {kind}."),
    }
    Ok(())
}

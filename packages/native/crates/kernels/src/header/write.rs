use super::{PageHeader, PageKind, wire};
use crate::encodings::cursor::put_zigzag;
use crate::memory::Buffer;

/// Writes one struct's fields. Their ids rise, in steps small enough for the short form.
struct StructWriter<'a> {
    out: &'a mut Buffer,
    last_id: u8,
}

impl StructWriter<'_> {
    fn field(&mut self, id: u8, kind: u8) {
        self.out.push((id - self.last_id) << 4 | kind);
        self.last_id = id;
    }

    /// Writes 32-bit fields with consecutive ids.
    fn integers(&mut self, values: &[usize]) {
        for &value in values {
            self.field(self.last_id + 1, wire::I32);
            put_zigzag(self.out, i64::from(value as i32));
        }
    }

    fn inner(&mut self, id: u8) -> StructWriter<'_> {
        self.field(id, wire::STRUCT);
        StructWriter { out: self.out, last_id: 0 }
    }
}

pub fn write_header(header: &PageHeader, out: &mut Buffer) {
    let (page_type, inner_id) = match header.kind {
        PageKind::V1 { .. } => (0, 5),
        PageKind::Other => (1, 6),
        PageKind::Dictionary => (2, 7),
        PageKind::V2 { .. } => (3, 8),
    };
    let mut outer = StructWriter { out, last_id: 0 };
    outer.integers(&[page_type, header.uncompressed_bytes, header.compressed_bytes]);
    outer.integers(header.checksum.map(|checksum| checksum as usize).as_slice());
    let mut inner = outer.inner(inner_id);
    let (entries, encoding) = (header.entries, header.encoding as usize);
    match header.kind {
        PageKind::V1 { repetition, definition } => {
            inner.integers(&[entries, encoding, definition as usize, repetition as usize]);
        }
        PageKind::V2 { nulls, rows, repetition_bytes, definition_bytes, compressed } => {
            inner.integers(&[entries, nulls, rows, encoding, definition_bytes, repetition_bytes]);
            inner.field(7, if compressed { wire::TRUE } else { wire::FALSE });
        }
        PageKind::Dictionary => inner.integers(&[entries, encoding]),
        PageKind::Other => {}
    }
    out.append(&[wire::STOP, wire::STOP]);
}

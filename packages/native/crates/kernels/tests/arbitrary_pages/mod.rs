//! Decodes any bytes as a request and its pages, and checks the shape of what comes out. The fuzzer shares this.

use varve_kernels::{Ancestor, Codec, Conversion as C, DecodeRequest, DecodedChunk, Leaf, PhysicalType as P};

/// Each with its type length, and the bytes of a value in memory.
const KINDS: [(P, C, usize, usize); 16] = [
    (P::Boolean, C::None, 0, 0),
    (P::ByteArray, C::None, 0, 0),
    (P::ByteArray, C::Utf8, 0, 0),
    (P::ByteArray, C::Decimal128, 0, 16),
    (P::Int32, C::None, 0, 4),
    (P::Int32, C::Int8, 0, 1),
    (P::Int32, C::Int16, 0, 2),
    (P::Int32, C::Decimal128, 0, 16),
    (P::Int64, C::None, 0, 8),
    (P::Int64, C::Decimal256, 0, 32),
    (P::Int96, C::Int96Micros, 0, 8),
    (P::Int96, C::Int96Nanos, 0, 8),
    (P::Double, C::None, 0, 8),
    (P::FixedLenByteArray, C::None, 3, 3),
    (P::FixedLenByteArray, C::Decimal128, 5, 16),
    (P::FixedLenByteArray, C::Decimal128, 17, 16),
];

/// A V1 data page, or a dictionary page, with a well-formed header: random bytes would seldom make one.
fn page(encoding: u8, entries: u8, body: &[u8]) -> Vec<u8> {
    let (size, entries) = (body.len() as u8 * 2, entries % 64 * 2);
    let header = match encoding % 10 {
        1 => vec![0x15, 4, 0x15, size, 0x15, size, 0x4c, 0x15, entries, 0x15, 0, 0, 0],
        id => {
            let levels = if encoding < 128 { 6 } else { 8 };
            vec![0x15, 0, 0x15, size, 0x15, size, 0x2c, 0x15, entries, 0x15, id * 2, 0x15, levels, 0x15, levels, 0, 0]
        }
    };
    [&header, body].concat()
}

/// Returns whether the input was accepted.
pub fn decode(input: &[u8]) -> bool {
    let Some((&[kind, shape, flags, rows, selection], mut rest)) = input.split_first_chunk() else { return false };
    let (physical_type, conversion, type_length, width) = KINDS[usize::from(kind % 16)];
    let ancestor =
        |depth| Ancestor { is_list: shape >> (2 + 2 * depth) & 1 == 1, nullable: shape >> (3 + 2 * depth) & 1 == 1 };
    let ancestors = (0..shape % 4).map(ancestor).collect();
    let leaf =
        Leaf { physical_type, type_length, conversion, unsigned: flags & 1 != 0, nullable: flags & 2 != 0, ancestors };
    let mut pages = Vec::new();
    while let (true, &[encoding, entries, len, ref after @ ..]) = (flags & 4 == 0, rest) {
        let body;
        (body, rest) = after.split_at(after.len().min(usize::from(len % 64)));
        pages.extend(page(encoding, entries, body));
    }
    let bitmap = [selection; 32];
    let request = DecodeRequest {
        leaf: &leaf,
        codec: if flags & 12 == 12 { Codec::Snappy } else { Codec::Uncompressed },
        pages: if flags & 4 == 0 { &pages } else { rest },
        row_count: rows.into(),
        selection: (flags & 16 != 0).then_some(&bitmap),
        skip_ancestors: 0,
        verify_checksums: flags & 32 != 0,
        max_page_bytes: 1 << 20,
        max_decoded_bytes: 1 << 20,
    };
    let selected = (0..rows).filter(|row| flags & 16 == 0 || selection >> (row % 8) & 1 == 1).count();
    varve_kernels::decode_chunk(&request).map(|chunk| check_shape(&chunk, selected, width)).is_ok()
}

fn last_offset(offsets: &[u8], slots: usize) -> usize {
    let offsets: Vec<i32> = offsets.as_chunks().0.iter().map(|&offset| i32::from_le_bytes(offset)).collect();
    assert!(offsets.len() == slots + 1 && offsets[0] == 0 && offsets.is_sorted());
    offsets[slots] as usize
}

fn check_shape(DecodedChunk { nodes, leaf }: &DecodedChunk, mut slots: usize, width: usize) {
    for node in nodes {
        assert_eq!(node.length, slots);
        assert_eq!(node.validity.as_ref().map(|bits| bits.len()), (node.null_count > 0).then_some(slots.div_ceil(8)));
        slots = node.offsets.as_ref().map_or(slots, |offsets| last_offset(offsets, slots));
    }
    let expected = match (&leaf.offsets, &leaf.dictionary) {
        (Some(offsets), _) => last_offset(offsets, slots),
        (_, Some((offsets, data))) => {
            let entries = offsets.len() / 4 - 1;
            assert_eq!(last_offset(offsets, entries), data.len());
            assert!(
                leaf.values.as_chunks().0.iter().all(|&index| (u32::from_le_bytes(index) as usize) < entries.max(1))
            );
            slots * 4
        }
        _ if width == 0 => slots.div_ceil(8),
        _ => slots * width,
    };
    assert_eq!(leaf.values.len(), expected);
}

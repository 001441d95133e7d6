//! Between columns as they lie in memory and the vectors that steps work on.

use super::Kind;
use super::mask::Mask;
use super::vector::{Slice, Texts, Values, Vector, map};
use crate::byte_arrays::checked_offsets;
use crate::decode::{DecodedChunk, DecodedLeaf, DecodedNode};
use crate::memory::Buffer;
use bytemuck::Pod;

/// A flat column. A dictionary of fixed-width values has no offsets.
#[derive(Clone, Copy)]
pub struct Slices<'a> {
    pub length: usize,
    pub validity: Option<&'a [u8]>,
    pub offsets: Option<&'a [i32]>,
    pub values: &'a [u8],
    pub dictionary: Option<(&'a [i32], &'a [u8])>,
}

impl<'a> From<&'a DecodedChunk> for Slices<'a> {
    fn from(DecodedChunk { nodes, leaf }: &'a DecodedChunk) -> Self {
        let node = nodes.last().expect("the leaf is the last node");
        Self {
            length: node.length,
            validity: node.validity.as_deref(),
            offsets: leaf.offsets.as_deref().map(bytemuck::cast_slice),
            values: &leaf.values,
            dictionary: leaf.dictionary.as_ref().map(|(offsets, data)| (bytemuck::cast_slice(offsets), &data[..])),
        }
    }
}

pub enum Input<'a> {
    Plain(Vector<'a>),
    /// Null rows point to an entry that is null.
    Coded {
        indices: Slice<'a, u32>,
        entries: Vector<'a>,
    },
}

fn typed<T: Pod>(bytes: &[u8], len: usize) -> Option<&[T]> {
    if len == 0 { Some(&[]) } else { bytemuck::try_cast_slice(bytes.get(..len * size_of::<T>())?).ok() }
}

/// `width` is the bytes of a fixed value, which for a decimal may be fewer than usual.
pub fn load_values<'a>(kind: Kind, width: usize, column: Slices<'a>) -> Option<Values<'a>> {
    let Slices { length, values, .. } = column;
    Some(match (kind, width) {
        (Kind::Boolean, _) => Values::Bool(Mask::from_bytes(values, length)?),
        (Kind::String | Kind::Binary, _) => {
            let offsets = checked_offsets(column.offsets, length).ok()?;
            let data = Slice::Borrowed(values.get(..offsets[length] as usize)?);
            Values::Text(Texts { offsets: Slice::Borrowed(bytemuck::cast_slice(offsets)), data })
        }
        (Kind::Float32, _) => Values::Float(map(typed::<f32>(values, length)?, f64::from)),
        (Kind::Float64, _) => Values::Float(Slice::Borrowed(typed(values, length)?)),
        (_, 1) => Values::Int(map(typed::<i8>(values, length)?, i64::from)),
        (_, 2) => Values::Int(map(typed::<i16>(values, length)?, i64::from)),
        (_, 4) => Values::Int(map(typed::<i32>(values, length)?, i64::from)),
        (_, 8) => Values::Int(Slice::Borrowed(typed(values, length)?)),
        _ => {
            let pairs = typed::<[i64; 2]>(values, length)?;
            if pairs.iter().fold(0, |beyond, [low, high]| beyond | (high ^ low >> 63)) == 0 {
                Values::Int(map(pairs, |[low, _]| low))
            } else {
                Values::Wide(pairs.iter().map(|&[low, high]| i128::from(high) << 64 | i128::from(low as u64)).collect())
            }
        }
    })
}

/// The entries, and after them one that is null.
fn with_null<'a>(entries: Values<'a>) -> Vector<'a> {
    fn longer<'b, T: Pod>(values: &[T], last: T) -> Slice<'b, T> {
        let mut out = Buffer::with_capacity(values.len() + 1);
        out.append(values);
        out.push(last);
        Slice::Owned(out)
    }
    let len = entries.len();
    let values = match entries {
        Values::Bool(values) => Values::Bool(Mask::from_fn(len + 1, |row| row < len && values.get(row))),
        Values::Int(values) => Values::Int(longer(&values, 0)),
        Values::Wide(values) => Values::Wide(values.iter().copied().chain([0]).collect()),
        Values::Float(values) => Values::Float(longer(&values, 0.0)),
        Values::Text(Texts { offsets, data }) => Values::Text(Texts { offsets: longer(&offsets, offsets[len]), data }),
    };
    Vector { values, valid: Some(Mask::from_fn(len + 1, |row| row < len)) }
}

pub fn load(kind: Kind, width: usize, column: Slices) -> Option<Input> {
    let valid =
        column.validity.map(|bits| Mask::from_bytes(bits, column.length)).map_or(Some(None), |mask| mask.map(Some))?;
    let Some((offsets, values)) = column.dictionary else {
        return Some(Input::Plain(Vector { values: load_values(kind, width, column)?, valid }));
    };
    let length = values.len().checked_div(width).or(offsets.len().checked_sub(1))?;
    let entries = load_values(kind, width, Slices { length, offsets: Some(offsets), values, ..column })?;
    let given = typed::<u32>(column.values, column.length)?;
    let Some(valid) = valid else {
        return Some(Input::Coded { indices: Slice::Borrowed(given), entries: entries.into() });
    };
    let mut indices = Buffer::new();
    indices.append(given);
    valid.not().ones().for_each(|row| indices[row] = length as u32);
    Some(Input::Coded { indices: Slice::Owned(indices), entries: with_null(entries) })
}

fn owned<T: Pod>(values: Slice<T>) -> Buffer {
    match values {
        Slice::Owned(values) => values.into_bytes(),
        Slice::Borrowed(values) => copied(bytemuck::cast_slice(values)),
    }
}

pub fn copied(bytes: &[u8]) -> Buffer {
    let mut out = Buffer::new();
    out.append(bytes);
    out
}

pub fn stored_mask(mask: &Mask) -> Buffer {
    copied(&mask.bytes()[..mask.len().div_ceil(8)])
}

fn chunk(length: usize, valid: Option<&Mask>, leaf: DecodedLeaf) -> DecodedChunk {
    let null_count = valid.map_or(0, |valid| length - valid.count());
    let validity = valid.filter(|_| null_count > 0).map(stored_mask);
    DecodedChunk { nodes: vec![DecodedNode { length, null_count, validity, offsets: None }], leaf }
}

pub fn store(kind: Kind, Vector { values, valid }: Vector) -> DecodedChunk {
    let (length, width) = (values.len(), kind.width());
    let mut leaf = DecodedLeaf::default();
    leaf.values = match values {
        Values::Bool(values) => stored_mask(&values),
        Values::Text(Texts { offsets, data }) => {
            leaf.offsets = Some(owned(offsets));
            owned(data)
        }
        Values::Float(values) if width == 4 => owned(map(&values, |value| value as f32)),
        Values::Float(values) => owned(values),
        Values::Wide(values) => copied(bytemuck::cast_slice(&values)),
        Values::Int(values) => match width {
            1 => owned(map(&values, |value| value as i8)),
            2 => owned(map(&values, |value| value as i16)),
            4 => owned(map(&values, |value| value as i32)),
            8 => owned(values),
            _ => owned(map(&values, |value| [value, value >> 63])),
        },
    };
    // What a step leaves under a null may lie outside the type's range.
    for row in valid.iter().filter(|_| width > 0).flat_map(|valid| valid.not().ones().collect::<Vec<_>>()) {
        leaf.values[row * width..][..width].fill(0);
    }
    chunk(length, valid.as_ref(), leaf)
}

/// Text that stays a dictionary. The index under a null is 0.
pub fn store_coded(indices: &[u32], Texts { offsets, data }: Texts, valid_entries: Option<&Mask>) -> DecodedChunk {
    let valid = valid_entries.map(|valid| valid.take(indices));
    let kept =
        map(indices, |index| if valid_entries.is_none_or(|valid| valid.get(index as usize)) { index } else { 0 });
    let leaf = DecodedLeaf { values: owned(kept), offsets: None, dictionary: Some((owned(offsets), owned(data))) };
    chunk(indices.len(), valid.as_ref(), leaf)
}

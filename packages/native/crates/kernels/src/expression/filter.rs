//! Finds the rows for which every term is TRUE. Each term decodes its columns only for the rows that are left.

use super::buffers::{Input, Slices, load, stored_mask};
use super::frame::{Frame, kind_of};
use super::mask::Mask;
use super::vector::{Slice, map};
use super::{Kind, Step, inputs_of};
use crate::decode::{DecodeRequest, DecodedChunk, OpenChunk};
use crate::leaf::{Conversion, Leaf, PhysicalType};
use crate::memory::Buffer;
use crate::sort::sorted_by;

pub enum FilterInput<'a> {
    /// One value, or one for each selected row.
    Column(Slices<'a>),
    /// Its own selection marks the selected rows. One that `is_kept` is also given back, for the rows that match.
    Chunk { request: DecodeRequest<'a>, is_kept: bool },
}

pub struct FilterRequest<'a> {
    pub steps: &'a [Step<'a>],
    pub terms: &'a [usize],
    /// How many of the first terms cannot fail, and so may run in any order.
    pub safe_terms: usize,
    pub inputs: &'a [FilterInput<'a>],
    pub row_count: usize,
    pub selection: Option<&'a [u8]>,
}

pub struct Filtered {
    /// One bit for each row, selected or not.
    pub matches: Buffer,
    pub match_count: usize,
    /// For each input.
    pub kept: Vec<Option<DecodedChunk>>,
}

/// Decodes the rows that are `left` of those selected. For a test, values stay as narrow as they are stored.
fn decode(chunk: &OpenChunk, request: &DecodeRequest, left: &Mask, is_test: bool) -> Option<(DecodedChunk, usize)> {
    let rows = match request.selection {
        Some(selection) => left.spread(&Mask::from_bytes(selection, request.row_count)?),
        None => left.clone(),
    };
    let count = rows.count();
    let is_narrow = is_test
        && request.leaf.conversion == Conversion::Decimal128
        && matches!(request.leaf.physical_type, PhysicalType::Int32 | PhysicalType::Int64);
    let leaf = &Leaf {
        conversion: if is_narrow { Conversion::None } else { request.leaf.conversion },
        ..request.leaf.clone()
    };
    let selection = (count < request.row_count).then(|| rows.bytes());
    // The caller's own reading then meets any damage, and says where it is.
    let decoded = chunk.decode(&DecodeRequest { leaf, selection, ..*request }, is_test).ok()?;
    (decoded.nodes.last()?.length == left.count()).then(|| (decoded, leaf.memory_width()))
}

fn narrowed<'a>(kind: Kind, column: Slices<'a>, left: &Mask) -> Option<Input<'a>> {
    let input = load(kind, kind.width(), column).filter(|_| [1, left.len()].contains(&column.length))?;
    if column.length == 1 {
        let Input::Coded { indices, entries } = input else { return Some(input) };
        return entries.take(&indices, usize::MAX).map(Input::Plain);
    }
    if left.count() == left.len() {
        return Some(input);
    }
    let rows: Vec<u32> = left.ones().map(|row| row as u32).collect();
    match input {
        Input::Plain(vector) => vector.take(&rows, usize::MAX).map(Input::Plain),
        Input::Coded { indices, entries } => {
            let indices: Slice<u32> = map(&rows, |row| indices[row as usize]);
            Some(Input::Coded { indices, entries })
        }
    }
}

pub fn filter(request: &FilterRequest) -> Option<Filtered> {
    let FilterRequest { steps, inputs, row_count, .. } = *request;
    let mut terms: Vec<_> = request.terms.iter().map(|&term| (term, inputs_of(steps, term))).collect();
    let stored_bytes = |&input: &usize| match &inputs[input] {
        FilterInput::Chunk { request, .. } => request.pages.len(),
        FilterInput::Column(column) => column.values.len(),
    };
    // Nothing says which term leaves the fewest rows, so the cheapest goes first.
    let cost = |(_, read): &(_, Vec<usize>)| read.iter().map(stored_bytes).sum::<usize>().min(u32::MAX as usize) as u32;
    let cheapest_first = sorted_by(terms.get(..request.safe_terms)?, cost).ok()?;
    terms.splice(..request.safe_terms, cheapest_first);

    let is_shared = |at: usize| terms.iter().filter(|(_, read)| read.contains(&at)).count() > 1;
    let chunks = inputs.iter().enumerate().map(|(at, input)| match input {
        FilterInput::Chunk { request, is_kept } => {
            OpenChunk::new(request, *is_kept || is_shared(at)).ok().map(|chunk| Some((chunk, request)))
        }
        FilterInput::Column(_) => Some(None),
    });
    let chunks = chunks.collect::<Option<Vec<_>>>()?;

    let selected =
        request.selection.map_or(Some(Mask::filled(row_count, true)), |bits| Mask::from_bytes(bits, row_count))?;
    let mut left = Mask::filled(selected.count(), true);
    for (term, read) in &terms {
        let count = left.count();
        if count == 0 {
            break;
        }
        let decoded = chunks.iter().enumerate().map(|(at, chunk)| match chunk {
            Some((chunk, request)) if read.contains(&at) => decode(chunk, request, &left, true).map(Some),
            _ => Some(None),
        });
        let decoded = decoded.collect::<Option<Vec<_>>>()?;
        let loaded = inputs.iter().zip(&decoded).enumerate().map(|(at, pair)| match pair {
            (_, Some((chunk, width))) => load(kind_of(steps, at)?, *width, chunk.into()).map(Some),
            (FilterInput::Column(column), _) if read.contains(&at) => {
                narrowed(kind_of(steps, at)?, *column, &left).map(Some)
            }
            _ => Some(None),
        });
        let frame = Frame::new(steps, count, loaded.collect::<Option<_>>()?);
        let passed = frame.run(*term, &Mask::filled(count, true))?.true_over(count)?;
        left = passed.spread(&left);
    }

    let match_count = left.count();
    let kept = inputs.iter().zip(&chunks).map(|pair| match pair {
        (FilterInput::Chunk { is_kept: true, .. }, Some((chunk, request))) if match_count > 0 => {
            decode(chunk, request, &left, false).map(|(decoded, _)| Some(decoded))
        }
        _ => Some(None),
    });
    Some(Filtered { matches: stored_mask(&left.spread(&selected)), match_count, kept: kept.collect::<Option<_>>()? })
}

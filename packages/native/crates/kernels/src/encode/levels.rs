//! Shreds nested nodes into repetition and definition levels, and finds where pages may end.

use super::{EncodeRequest, NodeSlices, Piece};
use crate::bits::{self, Bits};
use crate::byte_arrays::checked_offsets;
use crate::byte_arrays::{OVERCOPY, copy_short};
use crate::encodings::bit_packing::width_of;
use crate::encodings::hybrid;
use crate::error::{Result, ensure};
use crate::leaf::{Leaf, NodeLevels};
use crate::memory::Buffer;
use std::ops::Range;

const NULL_IN_REQUIRED: &str = "A field that is not nullable holds a null. Fill it, or make it nullable.";

/// A place between two rows of a chunk.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub entry: usize,
    pub row: usize,
    pub value: usize,
}

pub struct Levels {
    path: Vec<NodeLevels>,
    pub leaf: NodeLevels,
    /// One bit for each entry. For a leaf with no ancestors, these are the definition levels.
    has_value: Bits,
    /// Empty unless there is a list, as are `repetitions`.
    row_starts: Bits,
    repetitions: Buffer,
    definitions: Buffer,
    scratch: Buffer,
}

fn check_node(node: &NodeSlices, is_list: bool, parent_slots: usize) -> Result<usize> {
    let covered = node.length >= parent_slots && node.validity.is_none_or(|bits| bits.len() >= node.length.div_ceil(8));
    ensure!(covered, InvalidValue, "A column is shorter than its parent, or longer than its validity bitmap.");
    if !is_list || node.length == 0 {
        return Ok(if is_list { 0 } else { parent_slots });
    }
    Ok(checked_offsets(node.offsets, node.length)?[node.length] as usize)
}

impl Levels {
    pub fn new(leaf: &Leaf) -> Result<Self> {
        let path = leaf.levels()?;
        let (has_value, row_starts, repetitions, definitions, scratch) = Default::default();
        Ok(Self { leaf: path[path.len() - 1], path, has_value, row_starts, repetitions, definitions, scratch })
    }

    pub fn len(&self) -> usize {
        self.has_value.len()
    }

    pub fn value_count(&self) -> usize {
        self.has_value.count()
    }

    /// Appends a piece's levels, and returns which slots of its leaf are written.
    pub fn shred(&mut self, piece: &Piece) -> Result<Bits> {
        ensure!(piece.nodes.len() == self.path.len(), InvalidValue, "A piece does not have its leaf's ancestors.");
        let rows = piece.nodes[0].length;
        ensure!(rows <= i32::MAX as usize, ColumnTooLarge, "A column holds {rows} rows. Write fewer at a time.");
        let mut nodes = piece.nodes.iter().zip(&self.path);
        nodes.try_fold(rows, |slots, (node, levels)| check_node(node, levels.is_list, slots))?;
        let mut written = Bits::default();
        if let [leaf] = &piece.nodes[..] {
            match leaf.validity {
                Some(validity) => written.append(validity, 0..rows),
                None => written.push_run(true, rows),
            }
            ensure!(self.leaf.nullable || written.count() == rows, InvalidValue, "{NULL_IN_REQUIRED}");
            self.has_value.append(written.bytes(), 0..rows);
            return Ok(written);
        }

        let from = self.len();
        self.walk(&piece.nodes, 0, 0..rows, 0, &mut written)?;
        for levels in self.definitions[from..].chunks(64) {
            let all = bits::low_bits(levels.len());
            self.has_value.push(all & bits::at_least(levels, self.leaf.defined), levels.len());
        }
        for levels in self.repetitions.get(from..).unwrap_or_default().chunks(64) {
            self.row_starts.push(bits::low_bits(levels.len()) & !bits::at_least(levels, 1), levels.len());
        }
        Ok(written)
    }

    /// Emits the entries of consecutive slots of one node. The first of them repeats at `first`.
    fn walk(
        &mut self,
        nodes: &[NodeSlices],
        depth: usize,
        slots: Range<usize>,
        mut first: u8,
        written: &mut Bits,
    ) -> Result<()> {
        let (node, levels) = (&nodes[depth], self.path[depth]);
        let mut at = slots.start;
        while at < slots.end {
            let is_valid = node.validity.is_none_or(|validity| bits::get(validity, at));
            let end = node.validity.map_or(slots.end, |validity| bits::run_end(validity, at..slots.end, is_valid));
            if !is_valid {
                ensure!(levels.nullable, InvalidValue, "{NULL_IN_REQUIRED}");
                self.emit(end - at, levels.defined - 1, first, levels.repetition);
            } else if depth + 1 == nodes.len() {
                written.push_run(false, at - written.len());
                written.push_run(true, end - at);
                self.emit(end - at, levels.defined, first, levels.repetition);
            } else if !levels.is_list {
                self.walk(nodes, depth + 1, at..end, first, written)?;
            } else if levels.repetition + 1 == self.leaf.repetition {
                let offsets = &node.offsets.unwrap_or_default()[at..=end];
                let (start, elements) = (self.definitions.len(), offsets[0] as usize..offsets[end - at] as usize);
                self.walk(nodes, depth + 1, elements, self.leaf.repetition, written)?;
                self.split_into_lists(start, offsets, levels, first);
            } else {
                for pair in node.offsets.unwrap_or_default()[at..=end].windows(2) {
                    if pair[0] == pair[1] {
                        self.emit(1, levels.defined, first, first);
                    } else {
                        self.walk(nodes, depth + 1, pair[0] as usize..pair[1] as usize, first, written)?;
                    }
                    first = levels.repetition;
                }
            }
            (at, first) = (end, levels.repetition);
        }
        Ok(())
    }

    /// The elements of the innermost lists have one entry each, so they are emitted together from `start`.
    /// This then marks where each list begins, and inserts an entry for each empty one.
    fn split_into_lists(&mut self, start: usize, offsets: &[i32], list: NodeLevels, first: u8) {
        let count = self.definitions.len() - start;
        let empty = offsets.windows(2).filter(|pair| pair[0] == pair[1]).count();
        self.scratch.clear();
        self.scratch.grow(count + OVERCOPY)[..count].copy_from_slice(&self.definitions[start..]);
        self.definitions.truncate(start);
        self.repetitions.grow(empty).fill(self.leaf.repetition);
        let definitions = self.definitions.grow_padded(count + empty, OVERCOPY);
        let (elements, repetitions) = (&self.scratch[..], &mut self.repetitions[start..]);
        let mut at = 0;
        for pair in offsets.windows(2) {
            let (from, len) = ((pair[0] - offsets[0]) as usize, (pair[1] - pair[0]) as usize);
            copy_short(elements, from, len, definitions, at);
            definitions[at] = std::hint::select_unpredictable(len == 0, list.defined, elements[from]);
            repetitions[at] = list.repetition;
            at += len.max(1);
        }
        repetitions[0] = first;
    }

    #[inline(always)]
    fn emit(&mut self, count: usize, definition: u8, first: u8, repetition: u8) {
        // Most runs are short, and one fixed store beats a call to fill them.
        let fill = |levels: &mut Buffer, level: u8| {
            let room = levels.grow_padded(count, 16);
            room[..16].fill(level);
            if count > 16 {
                room.fill(level);
            }
        };
        let start = self.definitions.len();
        fill(&mut self.definitions, definition);
        if self.leaf.repetition > 0 {
            fill(&mut self.repetitions, repetition);
            self.repetitions[start] = first;
        }
    }

    /// The first entry of the row that holds a value, and how many values come before it. Past the last, the end.
    pub fn row_of_value(&self, value: usize) -> (usize, usize) {
        let mut entry = self.has_value.select(0, value);
        while self.leaf.repetition > 0 && entry < self.len() && !bits::get(self.row_starts.bytes(), entry) {
            entry -= 1;
        }
        (entry, bits::count(self.has_value.bytes(), 0..entry))
    }

    /// The row boundary that ends a page of about `most_values` values at most, not after the entry `limit`.
    pub fn page_end(&self, start: Position, request: &EncodeRequest, most_values: usize, limit: usize) -> Position {
        let (repeats, most_rows) = (self.leaf.repetition > 0, request.page_rows.max(1));
        let by_rows = if repeats {
            self.row_starts.select(start.entry, most_rows)
        } else {
            start.entry.saturating_add(most_rows)
        };
        let by_levels = start.entry.saturating_add(request.page_bytes.saturating_mul(8).max(1));
        let mut entry = by_rows.min(by_levels).min(limit);
        if bits::count(self.has_value.bytes(), start.entry..entry) > most_values.max(1) {
            entry = self.has_value.select(start.entry, most_values.max(1));
        }
        if repeats {
            entry = self.row_starts.select(entry, 0);
        }
        let entries = start.entry..entry;
        let rows = if repeats { bits::count(self.row_starts.bytes(), entries.clone()) } else { entries.len() };
        Position { entry, row: start.row + rows, value: start.value + bits::count(self.has_value.bytes(), entries) }
    }

    pub fn encode_repetitions(&self, entries: Range<usize>, out: &mut Buffer) {
        hybrid::encode(&self.repetitions[entries], width_of(self.leaf.repetition.into()), out);
    }

    pub fn encode_definitions(&self, entries: Range<usize>, out: &mut Buffer) {
        match self.leaf.defined {
            1 => hybrid::encode_bits(self.has_value.bytes(), entries, out),
            greatest => hybrid::encode(&self.definitions[entries], width_of(greatest.into()), out),
        }
    }
}

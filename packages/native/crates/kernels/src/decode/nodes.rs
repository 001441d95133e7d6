//! Builds the validity and offsets of every node from levels, 64 entries at a time.

use super::budget::Budget;
use super::levels::{self, LevelBytes};
use super::{DecodeRequest, DecodedNode};
use crate::bits::{self, Bits, at_least, extract, low_bits};
use crate::encodings::cursor::Cursor;
use crate::encodings::hybrid;
use crate::error::{Result, ensure};
use crate::header::{Encoding, PageHeader, PageKind};
use crate::leaf::NodeLevels;
use crate::memory::Buffer;

struct Node {
    levels: NodeLevels,
    /// One bit for each slot, clear where the node or a struct above it is null.
    defined: Bits,
    /// Where each slot of a list starts.
    offsets: Buffer<u32>,
    elements: usize,
}

pub struct Nodes<'a> {
    /// The wanted ancestors, then the leaf.
    nodes: Vec<Node>,
    leaf: NodeLevels,
    slot_bits: usize,
    /// For each list, the definition level from which it has an element.
    list_levels: Vec<u8>,
    selection: Option<&'a [u8]>,
    row_count: usize,
    rows_seen: usize,
    /// The definition level of the latest entry; 0 where no row can continue.
    last_definition: u8,
    repetitions: Buffer,
    definitions: Buffer,
    /// For each entry of the page, whether it has a value, and whether its row is selected.
    has_value: Bits,
    selected: Bits,
    /// For each value of the page, whether its row is selected.
    kept: Bits,
}

/// The encodings of a page's repetition and definition levels.
fn level_encodings(header: &PageHeader) -> (Encoding, Encoding) {
    match header.kind {
        PageKind::V1 { repetition, definition } => (repetition, definition),
        _ => (Encoding::Rle, Encoding::Rle),
    }
}

impl<'a> Nodes<'a> {
    pub fn new(request: &DecodeRequest<'a>, slot_bits: usize) -> Result<Self> {
        let path = request.leaf.levels()?;
        let node = |&levels| Node { levels, defined: Bits::default(), offsets: Buffer::new(), elements: 0 };
        Ok(Self {
            nodes: path[request.skip_ancestors..].iter().map(node).collect(),
            leaf: path[path.len() - 1],
            slot_bits,
            list_levels: path.iter().filter(|node| node.is_list).map(|list| list.defined + 1).collect(),
            selection: request.selection,
            row_count: request.row_count,
            rows_seen: 0,
            last_definition: 0,
            repetitions: Buffer::new(),
            definitions: Buffer::new(),
            has_value: Bits::default(),
            selected: Bits::default(),
            kept: Bits::default(),
        })
    }

    pub fn repeats(&self) -> bool {
        self.leaf.repetition > 0
    }

    pub fn has_levels(&self) -> bool {
        self.leaf.defined > 0
    }

    /// Passes over a page that holds no selected row. Under a list, only the page's levels can tell that.
    pub fn skip_unselected(&mut self, header: &PageHeader) -> bool {
        let Some(selection) = self.selection.filter(|_| !self.repeats()) else { return false };
        let end = self.rows_seen + header.entries;
        let unwanted = bits::run_end(selection, self.rows_seen..end, false) == end;
        if unwanted {
            self.rows_seen = end;
        }
        unwanted
    }

    /// Parts the body of a V1 page into its levels and its values.
    pub fn split_levels<'b>(&self, header: &PageHeader, body: &'b [u8]) -> Result<(LevelBytes<'b>, &'b [u8])> {
        let (mut input, (repetition, definition)) = (Cursor(body), level_encodings(header));
        let repetition = levels::take(&mut input, repetition, self.leaf.repetition, header.entries)?;
        let definition = levels::take(&mut input, definition, self.leaf.defined, header.entries)?;
        Ok((LevelBytes { repetition, definition }, input.0))
    }

    /// Adds a page's selected entries. Returns how many values the page holds and, unless it is all, which to keep.
    pub fn append(
        &mut self,
        header: &PageHeader,
        levels: LevelBytes,
        budget: &mut Budget,
    ) -> Result<(usize, Option<&Bits>)> {
        budget.allow_scratch(header.entries, 1)?;
        self.has_value.clear();
        self.selected.clear();
        self.kept.clear();
        if !self.repeats() && self.leaf.defined <= 1 && level_encodings(header).1 == Encoding::Rle {
            self.append_flat(header.entries, levels.definition, budget)?;
        } else {
            self.append_nested(header, levels, budget)?;
        }
        let count = self.has_value.count();
        if self.selection.is_some() {
            self.kept.append_marked(self.selected.bytes(), &self.has_value);
        }
        Ok((count, (self.selection.is_some() && self.kept.count() < count).then_some(&self.kept)))
    }

    /// With at most one nullable node and no list, the definition levels are the validity bitmap.
    fn append_flat(&mut self, entries: usize, definitions: &[u8], budget: &mut Budget) -> Result<()> {
        if self.has_levels() {
            hybrid::decode_bits(definitions, entries, &mut self.has_value)?;
        } else {
            self.has_value.push_run(true, entries);
        }
        let mut slots = entries;
        if let Some(selection) = self.selection {
            self.selected.append(selection, self.rows_seen..self.rows_seen + entries);
            slots = self.selected.count();
        }
        self.rows_seen += entries;
        budget.spend_bits(slots, self.slot_bits.saturating_add(self.leaf.defined.into()), 0)?;
        for node in &mut self.nodes {
            match self.selection {
                _ if node.levels.defined == 0 => node.defined.push_run(true, slots),
                Some(_) => node.defined.append_marked(self.has_value.bytes(), &self.selected),
                None => node.defined.append(self.has_value.bytes(), 0..entries),
            }
        }
        Ok(())
    }

    fn append_nested(&mut self, header: &PageHeader, input: LevelBytes, budget: &mut Budget) -> Result<()> {
        let (entries, (repetition, definition)) = (header.entries, level_encodings(header));
        levels::decode(input.repetition, repetition, self.leaf.repetition, self.repetitions.reset(entries))?;
        levels::decode(input.definition, definition, self.leaf.defined, self.definitions.reset(entries))?;

        for (repetitions, definitions) in self.repetitions.chunks(64).zip(self.definitions.chunks(64)) {
            let all = low_bits(definitions.len());
            let deeper_than =
                |lists: u8| if lists < self.leaf.repetition { at_least(repetitions, lists + 1) } else { 0 };
            let defined_to = |level: u8| if level > 0 { at_least(definitions, level) } else { all };

            for (depth, &level) in self.list_levels.iter().enumerate() {
                let has_element = defined_to(level);
                let follows_element = has_element << 1 | u64::from(self.last_definition >= level);
                let stray = deeper_than(depth as u8) & !(has_element & follows_element);
                ensure!(stray == 0, CorruptData, "A repetition level continues a list that has not begun.");
            }
            self.last_definition = definitions[definitions.len() - 1];

            let row_starts = all & !deeper_than(0);
            let rows = self.rows_seen + row_starts.count_ones() as usize;
            ensure!(rows <= self.row_count, CorruptData, "The pages hold more than {} rows.", self.row_count);
            let selected = match self.selection {
                Some(selection) => {
                    let selected = all & select_entries(selection, self.rows_seen, row_starts);
                    self.selected.push(selected, definitions.len());
                    selected
                }
                None => all,
            };
            self.rows_seen = rows;
            self.has_value.push(defined_to(self.leaf.defined), definitions.len());

            // The slots of one node are those of the next, unless it is a list.
            let outermost = self.nodes[0].levels;
            let mut slots = selected & !deeper_than(outermost.repetition) & defined_to(outermost.has_slot);
            let mut spent_bits = 0;
            for node in &mut self.nodes {
                let count = slots.count_ones() as usize;
                node.defined.push(extract(defined_to(node.levels.defined), slots), count);
                spent_bits += count * usize::from(node.levels.nullable);
                if node.levels.is_list {
                    let elements =
                        selected & !deeper_than(node.levels.repetition + 1) & defined_to(node.levels.defined + 1);
                    node.push_offsets(slots, elements);
                    spent_bits += count * 32;
                    slots = elements;
                }
            }
            budget.spend_bits(slots.count_ones() as usize, self.slot_bits, spent_bits)?;
        }
        Ok(())
    }

    /// Which slots of the leaf have a value, unless all do.
    pub fn gaps(&self) -> Option<&Bits> {
        self.nodes.last().map(|leaf| &leaf.defined).filter(|defined| defined.count() < defined.len())
    }

    pub fn finish(self) -> Result<Vec<DecodedNode>> {
        let (seen, expected) = (self.rows_seen, self.row_count);
        ensure!(seen == expected, CorruptData, "The pages hold {seen} rows, but the row group has {expected}.");
        Ok(self.nodes.into_iter().map(Node::finish).collect())
    }
}

/// Marks the entries whose rows are selected, given which entries start a row and how many rows came before.
fn select_entries(selection: &[u8], rows_before: usize, row_starts: u64) -> u64 {
    let continued = u64::from(rows_before > 0 && bits::get(selection, rows_before - 1));
    let chosen_starts = bits::deposit(bits::word_at(selection, rows_before), row_starts);
    // A carry that enters just after a chosen start runs through the rest of that row.
    let inner = !row_starts;
    chosen_starts | inner & !inner.wrapping_add((chosen_starts << 1 | continued) & inner)
}

impl Node {
    fn push_offsets(&mut self, slots: u64, elements: u64) {
        let before = self.elements as u32;
        for (offset, entry) in self.offsets.grow(slots.count_ones() as usize).iter_mut().zip(bits::ones(slots)) {
            *offset = before + (elements & ((1 << entry) - 1)).count_ones();
        }
        self.elements += elements.count_ones() as usize;
    }

    fn finish(mut self) -> DecodedNode {
        let length = self.defined.len();
        let null_count = if self.levels.nullable { length - self.defined.count() } else { 0 };
        let offsets = self.levels.is_list.then(|| {
            self.offsets.push(self.elements as u32);
            self.offsets.into_bytes()
        });
        DecodedNode { length, null_count, validity: (null_count > 0).then(|| self.defined.into_bytes()), offsets }
    }
}

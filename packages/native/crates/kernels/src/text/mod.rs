//! Reads the clean stretches of CSV and JSON Lines. Cells that are spelled in any but the plainest way go back as text.

mod build;
mod csv;
mod json;
mod json_scan;
mod nested;
mod plain;
mod survey;

use crate::decode::DecodedChunk;
use crate::error::{Result, ensure};
use crate::interner::Interner;
use crate::memory::Buffer;
use std::ops::Range;
use survey::Survey;

pub use build::Target;
pub use csv::Dialect;
pub use plain::Words;
pub use survey::{Expected, Tally};

pub enum Format<'a> {
    Csv(Dialect<'a>),
    JsonLines,
}

#[derive(Clone, Copy)]
pub enum Task {
    Skip,
    Survey(Expected),
    Build(Target),
    Spell,
}

pub struct Column<'a> {
    pub task: Task,
    pub words: Words<'a>,
    /// The keys of JSON that name it.
    pub keys: Vec<&'a str>,
    /// Its members, or its one element.
    pub parts: Vec<Column<'a>>,
}

/// Distinct cells as they are written, in order of first appearance.
pub struct Spellings {
    pub offsets: Buffer,
    pub data: Buffer,
    pub first_rows: Buffer,
    pub counts: Buffer,
    /// For each cell that was given.
    pub numbers: Buffer,
}

#[derive(Default)]
pub struct ReadColumn {
    pub values: Option<DecodedChunk>,
    pub tally: Option<Tally>,
    pub spellings: Option<Spellings>,
    pub parts: Vec<ReadColumn>,
}

pub struct Block {
    pub lines: Buffer,
    pub line_count: usize,
    pub last_record: Buffer,
    pub rest: Buffer,
    pub last_bare_column: Option<usize>,
    pub columns: Vec<ReadColumn>,
}

/// Where a cell is written, with its quotes. A JSON member that is missing is empty.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The records of a block, split into cells.
struct Split {
    columns: Vec<Vec<Span>>,
    lines: Buffer<u32>,
    line_count: usize,
    last_record: Range<usize>,
    /// Where the last whole line ends.
    end: usize,
}

impl Split {
    fn new(width: usize) -> Self {
        Self { columns: vec![Vec::new(); width], lines: Buffer::new(), line_count: 0, last_record: 0..0, end: 0 }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Csv { quotes: bool },
    Json,
}

/// The cells of one column.
#[derive(Clone, Copy)]
struct Cells<'a> {
    text: &'a [u8],
    /// The same text.
    utf8: &'a str,
    spans: &'a [Span],
    /// The record of each cell, where they are not one to each.
    records: Option<&'a [u32]>,
    syntax: Syntax,
    /// Whether the block has a backslash, if it is JSON. CSV may always have a doubled quote.
    may_escape: bool,
}

impl<'a> Cells<'a> {
    /// What stands between a cell's quotes, or all of it; and whether it had quotes.
    #[inline(always)]
    fn inner(&self, span: Span) -> (&'a [u8], bool) {
        match &self.text[span.range()] {
            [b'"', inner @ .., b'"'] if self.syntax != (Syntax::Csv { quotes: false }) => (inner, true),
            bare => (bare, false),
        }
    }

    /// Whether the inside of a quoted cell is not yet its text.
    #[inline(always)]
    fn has_escape(&self, inner: &[u8]) -> bool {
        self.may_escape && memchr::memchr(if self.syntax == Syntax::Json { b'\\' } else { b'"' }, inner).is_some()
    }

    fn record_of(&self, row: usize) -> u32 {
        self.records.map_or(row as u32, |records| records[row])
    }

    fn spell(&self, rows: impl Iterator<Item = usize>) -> Spellings {
        let mut interner = Interner::new(usize::MAX, 0);
        let [mut first_rows, mut counts, mut numbers] = [(); 3].map(|()| Buffer::<u32>::new());
        for row in rows {
            let number = interner.intern(self.text, self.spans[row].range());
            if number as usize == counts.len() {
                first_rows.push(self.record_of(row));
                counts.push(0);
            }
            counts[number as usize] += 1;
            numbers.push(number);
        }
        Spellings {
            offsets: interner.entries.offsets.into_bytes(),
            data: interner.entries.data,
            first_rows: first_rows.into_bytes(),
            counts: counts.into_bytes(),
            numbers: numbers.into_bytes(),
        }
    }

    fn read(&self, column: &Column, guess: Option<&Column>) -> ReadColumn {
        let spelled = || ReadColumn { spellings: Some(self.spell(0..self.spans.len())), ..ReadColumn::default() };
        match &column.task {
            Task::Skip => ReadColumn::default(),
            Task::Spell => spelled(),
            Task::Build(_) => nested::build(self, column).unwrap_or_else(spelled),
            Task::Survey(expected) => {
                if !column.parts.is_empty()
                    && let Some(read) = nested::survey(self, column, guess)
                {
                    return read;
                }
                let (Survey { tally, others, .. }, values) = survey::column(self, expected, &column.words, guess);
                let spellings = (!others.is_empty()).then(|| self.spell(others.into_iter()));
                ReadColumn { values, tally: Some(tally), spellings, parts: Vec::new() }
            }
        }
    }
}

fn copy_of(bytes: &[u8]) -> Buffer {
    let mut buffer = Buffer::new();
    buffer.append(bytes);
    buffer
}

/// Reads text that starts with a record. It gives nothing unless there are records, and all are clean. A survey
/// also builds its column as `guesses` says, where it can.
pub fn read(parts: &[&[u8]], format: &Format, columns: &[Column], guesses: &[Column]) -> Result<Option<Block>> {
    let length = parts.iter().map(|part| part.len()).sum();
    ensure!(length < 1 << 30, InvalidValue, "A block of text must be under 1 GiB.");
    let mut joined = Buffer::with_capacity(length);
    parts.iter().for_each(|part| joined.append(part));
    let Ok(text) = simdutf8::basic::from_utf8(&joined) else { return Ok(None) };
    let (split, syntax) = match format {
        Format::Csv(dialect) => (csv::split(&joined, dialect, columns.len()), Syntax::Csv { quotes: dialect.quotes }),
        Format::JsonLines => (json::split(text, columns), Syntax::Json),
    };
    let Some(split) = split.filter(|split| !split.lines.is_empty()) else { return Ok(None) };
    let may_escape = syntax != Syntax::Json || memchr::memchr(b'\\', &joined).is_some();
    let cells: Vec<_> = split
        .columns
        .iter()
        .map(|spans| Cells { text: &joined, utf8: text, spans, records: None, syntax, may_escape })
        .collect();
    let has_bare = |cells: &Cells| cells.spans.iter().any(|&span| matches!(cells.inner(span), ([_, ..], false)));
    Ok(Some(Block {
        last_bare_column: cells.iter().rposition(has_bare),
        columns: cells
            .iter()
            .zip(columns)
            .enumerate()
            .map(|(at, (cells, column))| cells.read(column, guesses.get(at)))
            .collect(),
        line_count: split.line_count,
        last_record: copy_of(&joined[split.last_record]),
        rest: copy_of(&joined[split.end..]),
        lines: split.lines.into_bytes(),
    }))
}

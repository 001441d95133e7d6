//! Reads the clean stretches of CSV and JSON Lines. Cells that are spelled in any but the plainest way go back as text.

mod build;
mod csv;
mod json;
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
    /// Each key, with its column.
    JsonLines(Vec<(&'a str, usize)>),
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
struct Cells<'a> {
    text: &'a [u8],
    spans: &'a [Span],
    syntax: Syntax,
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

    fn spell(&self, rows: impl Iterator<Item = usize>) -> Spellings {
        let mut interner = Interner::new(usize::MAX, 0);
        let [mut first_rows, mut counts, mut numbers] = [(); 3].map(|()| Buffer::<u32>::new());
        for row in rows {
            let number = interner.intern(self.text, self.spans[row].range());
            if number as usize == counts.len() {
                first_rows.push(row as u32);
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

    fn read(&self, Column { task, words }: &Column, guess: Option<&Column>) -> ReadColumn {
        let spelled = || ReadColumn { spellings: Some(self.spell(0..self.spans.len())), ..ReadColumn::default() };
        match task {
            Task::Skip => ReadColumn::default(),
            Task::Spell => spelled(),
            Task::Build(target) => build::column(self, target, words)
                .map_or_else(spelled, |values| ReadColumn { values: Some(values), ..ReadColumn::default() }),
            Task::Survey(expected) => {
                let (Survey { tally, others, .. }, values) = survey::column(self, expected, words, guess);
                let spellings = (!others.is_empty()).then(|| self.spell(others.into_iter()));
                ReadColumn { values, tally: Some(tally), spellings }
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
        Format::JsonLines(keys) => {
            ensure!(keys.iter().all(|key| key.1 < columns.len()), InvalidValue, "A key names no column.");
            (json::split(text, keys, columns.len()), Syntax::Json)
        }
    };
    let Some(split) = split.filter(|split| !split.lines.is_empty()) else { return Ok(None) };
    let cells: Vec<_> = split.columns.iter().map(|spans| Cells { text: &joined, spans, syntax }).collect();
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

//! Requests to read text, and their results.

use crate::host::Uint8Array;
use crate::requests::{named, size};
use crate::results::{Bytes, DecodedLeaf, Offsets, leaf_of};
use varve_kernels::Result;
use varve_kernels::text::{self, Target, Task};

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct CsvFormat {
    pub delimiter: u8,
    pub quotes: bool,
    pub header_column: Option<u32>,
    pub header_name: Option<String>,
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct TextColumn {
    pub task: String,
    pub keys: Option<Vec<String>>,
    pub words: Option<Vec<String>>,
    pub words_in_quotes: Option<bool>,
    pub plain: Option<Vec<String>>,
    pub precision: Option<f64>,
    pub scale: Option<f64>,
    pub parts: Option<Vec<TextColumn>>,
}

impl TextColumn {
    fn parse(&self) -> Result<text::Column<'_>> {
        let is_plain = |kind: &str| self.plain.iter().flatten().any(|given| given == kind);
        let [precision, scale] = [self.precision, self.scale].map(|given| size(given.unwrap_or(0.0)));
        let [wholes, longs, fractions, times, text] = ["wholes", "longs", "fractions", "times", "text"].map(is_plain);
        let tasks = [
            ("skip", Task::Skip),
            ("spell", Task::Spell),
            ("survey", Task::Survey(text::Expected { wholes, longs, fractions, times, text })),
            ("string", Task::Build(Target::String { empty_is_null: !is_plain("empty") })),
            ("nested", Task::Build(Target::Nested)),
            ("boolean", Task::Build(Target::Boolean)),
            ("int32", Task::Build(Target::Int32)),
            ("int64", Task::Build(Target::Int64)),
            ("float64", Task::Build(Target::Float64)),
            ("decimal", Task::Build(Target::Decimal { precision: precision? as u32, scale: scale? as u32 })),
            ("date", Task::Build(Target::Date)),
            ("timestamp", Task::Build(Target::Timestamp { zoned: is_plain("zoned"), local: is_plain("local") })),
        ];
        let words = self.words.iter().flatten().map(String::as_bytes).collect();
        let words = text::Words::new(words, self.words_in_quotes == Some(true));
        let keys = self.keys.iter().flatten().map(String::as_str).collect();
        let parts = self.parts.iter().flatten().map(Self::parse).collect::<Result<_>>()?;
        Ok(text::Column { task: named("task", &self.task, &tasks)?, words, keys, parts })
    }
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_to_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Deserialize), serde(rename_all = "camelCase"))]
pub struct TextRequest {
    pub parts: Vec<Uint8Array>,
    pub csv: Option<CsvFormat>,
    pub columns: Vec<TextColumn>,
    pub guesses: Option<Vec<TextColumn>>,
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_from_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct Tally {
    pub wholes: f64,
    pub fractions: f64,
    pub times: f64,
    pub texts: f64,
    pub objects: f64,
    pub lists: f64,
    pub whole_digits: Vec<u32>,
    pub scale: f64,
    pub has_clock: bool,
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_from_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct Spellings {
    pub offsets: Offsets,
    pub data: Bytes,
    pub first_rows: Offsets,
    pub counts: Offsets,
    pub numbers: Offsets,
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_from_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct ReadColumn {
    #[cfg_attr(target_family = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub values: Option<DecodedLeaf>,
    #[cfg_attr(target_family = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub tally: Option<Tally>,
    #[cfg_attr(target_family = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub spellings: Option<Spellings>,
    #[cfg_attr(target_family = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub parts: Option<Vec<ReadColumn>>,
}

impl From<text::ReadColumn> for ReadColumn {
    fn from(text::ReadColumn { values, tally, spellings, parts }: text::ReadColumn) -> Self {
        Self {
            values: values.map(leaf_of),
            parts: (!parts.is_empty()).then(|| parts.into_iter().map(Self::from).collect()),
            tally: tally.map(|tally| Tally {
                wholes: tally.wholes as f64,
                fractions: tally.fractions as f64,
                times: tally.times as f64,
                texts: tally.texts as f64,
                objects: tally.objects as f64,
                lists: tally.lists as f64,
                whole_digits: tally.whole_digits.map(|digits| digits as u32).into(),
                scale: tally.scale as f64,
                has_clock: tally.has_clock,
            }),
            spellings: spellings.map(|spellings| Spellings {
                offsets: spellings.offsets.into(),
                data: spellings.data.into(),
                first_rows: spellings.first_rows.into(),
                counts: spellings.counts.into(),
                numbers: spellings.numbers.into(),
            }),
        }
    }
}

#[cfg_attr(not(target_family = "wasm"), napi_derive::napi(object, object_from_js = false))]
#[cfg_attr(target_family = "wasm", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub struct TextBlock {
    pub lines: Offsets,
    pub line_count: f64,
    pub last_record: Bytes,
    pub rest: Bytes,
    pub last_bare_column: f64,
    pub columns: Vec<ReadColumn>,
}

impl TextRequest {
    fn format(&self) -> text::Format<'_> {
        let Some(csv) = &self.csv else { return text::Format::JsonLines };
        let header = csv.header_column.map(|at| at as usize).zip(csv.header_name.as_deref());
        text::Format::Csv(text::Dialect { delimiter: csv.delimiter, quotes: csv.quotes, header })
    }

    pub fn run(&self) -> Result<Option<TextBlock>> {
        let parts: Vec<_> = self.parts.iter().map(|part| &**part).collect();
        let columns = self.columns.iter().map(TextColumn::parse).collect::<Result<Vec<_>>>()?;
        let guesses = self.guesses.iter().flatten().map(TextColumn::parse).collect::<Result<Vec<_>>>()?;
        Ok(text::read(&parts, &self.format(), &columns, &guesses)?.map(|block| TextBlock {
            lines: block.lines.into(),
            line_count: block.line_count as f64,
            last_record: block.last_record.into(),
            rest: block.rest.into(),
            last_bare_column: block.last_bare_column.map_or(-1.0, |at| at as f64),
            columns: block.columns.into_iter().map(ReadColumn::from).collect(),
        }))
    }
}

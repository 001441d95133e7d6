//! Walks a program over one set of rows.

use super::buffers::{Input, Slices, load, load_values, store, store_coded};
use super::mask::Mask;
use super::vector::{Values, Vector, map, merge};
use super::{Kind, Operation, Step, arithmetic, cast, compare, dates, inputs_of, like, rounding, text};
use crate::decode::DecodedChunk;

/// How much more text than twice its input a program may make at once.
const SPARE_TEXT_BYTES: usize = 32 << 20;

pub struct Frame<'a> {
    steps: &'a [Step<'a>],
    len: usize,
    /// Only those that the program reads here.
    inputs: Vec<Option<Input<'a>>>,
    pub max_bytes: usize,
}

/// What a step that is NULL wherever an argument is must be computed from.
pub struct Call<'a> {
    pub step: &'a Step<'a>,
    pub args: &'a [Values<'a>],
    /// The kinds of the arguments.
    pub kinds: &'a [Kind],
    /// The rows whose result counts. The others may get anything, and fail nothing.
    pub live: &'a Mask,
    pub max_bytes: usize,
}

impl<'a> Frame<'a> {
    pub fn new(steps: &'a [Step<'a>], len: usize, inputs: Vec<Option<Input<'a>>>) -> Self {
        let text_bytes = |input: &Input| {
            let (Input::Plain(vector) | Input::Coded { entries: vector, .. }) = input;
            vector.values.texts().map_or(0, |texts| texts.span().len())
        };
        let max_bytes = SPARE_TEXT_BYTES + 2 * inputs.iter().flatten().map(text_bytes).sum::<usize>();
        Self { steps, len, inputs, max_bytes: max_bytes.min(i32::MAX as usize) }
    }

    /// The dictionary that a step's value depends on alone, if it has no more entries than there are rows.
    fn dictionary_of(&self, step: usize) -> Option<(usize, &[u32], &Vector<'a>)> {
        let &[input] = &inputs_of(self.steps, step)[..] else { return None };
        match self.inputs.get(input)? {
            Some(Input::Coded { indices, entries }) if entries.len() <= self.len => Some((input, indices, entries)),
            _ => None,
        }
    }

    /// Runs a step once for each entry of its dictionary, and gives `finish` the result.
    fn over_entries<T>(&self, step: usize, live: &Mask, finish: impl Fn(Vector, &[u32]) -> Option<T>) -> Option<T> {
        let (input, indices, entries) = self.dictionary_of(step)?;
        let inputs = (0..=input).map(|at| (at == input).then(|| Input::Plain(entries.view()))).collect();
        let frame = Frame { max_bytes: self.max_bytes, ..Frame::new(self.steps, entries.len(), inputs) };
        let result = frame.run(step, &Mask::filled(frame.len, true)).or_else(|| {
            // The entry at fault may be one that no live row holds.
            let mut used = Mask::filled(frame.len, false);
            live.ones().for_each(|row| used.set(indices[row] as usize));
            frame.run(step, &used)
        })?;
        finish(frame.whole(result)?, indices)
    }

    fn whole<'b>(&self, vector: Vector<'b>) -> Option<Vector<'b>> {
        if vector.len() == self.len { Some(vector) } else { vector.take(&vec![0; self.len], self.max_bytes) }
    }

    pub fn run(&self, index: usize, live: &Mask) -> Option<Vector<'_>> {
        let step = &self.steps[index];
        if step.operation != Operation::Column && self.dictionary_of(index).is_some() {
            return self.over_entries(index, live, |entries, indices| entries.take(indices, self.max_bytes));
        }
        match step.operation {
            Operation::Column => match self.inputs.get(step.setting as usize)?.as_ref()? {
                Input::Plain(vector) => Some(vector.view()),
                Input::Coded { indices, entries } => entries.take(indices, self.max_bytes),
            },
            Operation::Constant => match load(step.kind, step.kind.width(), step.values?)? {
                Input::Plain(vector) => Some(vector),
                Input::Coded { indices, entries } => entries.take(&indices, self.max_bytes),
            },
            Operation::And | Operation::Or => self.junction(step, live),
            Operation::Case | Operation::Coalesce => self.choice(step, live),
            Operation::Extreme => self.extreme(step, live),
            Operation::IsNull | Operation::IsNotNull => {
                let valid = self.run(step.args[0], live)?.valid_over(self.len);
                Some(Values::Bool(if step.operation == Operation::IsNull { valid.not() } else { valid }).into())
            }
            _ => self.strict(step, live),
        }
    }

    /// A row reaches a term only while the terms before it leave the result open.
    fn junction(&self, step: &Step, live: &Mask) -> Option<Vector<'_>> {
        let is_or = step.operation == Operation::Or;
        let (mut open, mut unknown) = (live.clone(), Mask::filled(self.len, false));
        for &arg in &step.args {
            let term = self.run(arg, &open)?;
            let (values, valid) = (term.values.bools()?.over(self.len), term.valid_over(self.len));
            open = open.and_not(&if is_or { valid.and(&values) } else { valid.and_not(&values) });
            unknown = unknown.or(&valid.not());
            if !open.any() {
                break;
            }
        }
        let valid = Some(unknown.and(&open).not());
        Some(Vector { values: Values::Bool(if is_or { open.not() } else { open }), valid })
    }

    fn choice(&self, step: &Step, live: &Mask) -> Option<Vector<'_>> {
        let is_case = step.operation == Operation::Case;
        let (tests, values) = step.args.split_at(if is_case { step.args.len() / 2 } else { 0 });
        let (mut open, mut choices) = (live.clone(), Vec::new());
        for (at, &value) in values.iter().enumerate() {
            let mut rows = match tests.get(at) {
                Some(&test) => self.run(test, &open)?.true_over(self.len)?.and(&open),
                None => open.clone(),
            };
            let vector = self.run(value, &rows)?;
            if !is_case {
                rows = rows.and(&vector.valid_over(self.len));
            }
            open = open.and_not(&rows);
            choices.push((vector, rows));
            if !open.any() {
                break;
            }
        }
        merge(&choices, self.max_bytes)
    }

    /// The greatest or the least of the values that are not NULL. The first wins a tie.
    fn extreme(&self, step: &Step, live: &Mask) -> Option<Vector<'_>> {
        let mut best = self.run(step.args[0], live)?;
        for &arg in &step.args[1..] {
            let next = self.run(arg, live)?;
            let better = compare::compare(&next.values, &best.values, step.setting as u8)?.over(self.len);
            let wins = next.valid_over(self.len).and(&better.or(&best.valid_over(self.len).not()));
            best = merge(&[(best, wins.not()), (next, wins)], self.max_bytes)?;
        }
        Some(best)
    }

    fn strict(&self, step: &Step, live: &Mask) -> Option<Vector<'_>> {
        let vectors = step.args.iter().map(|&arg| self.run(arg, live)).collect::<Option<Vec<_>>>()?;
        let len = vectors.iter().map(Vector::len).max()?;
        let valid =
            vectors.iter().flat_map(|vector| &vector.valid).map(|valid| valid.over(len)).reduce(|a, b| a.and(&b));
        let reached = if len == self.len { live.clone() } else { Mask::filled(1, live.any()) };
        let live = &valid.as_ref().map_or(reached.clone(), |valid| valid.and(&reached));
        let args = &vectors.into_iter().map(|vector| vector.values).collect::<Vec<_>>();
        let kinds = &step.args.iter().map(|&arg| self.steps[arg].kind).collect::<Vec<_>>();
        let call = &Call { step, args, kinds, live, max_bytes: self.max_bytes };
        use Operation::*;
        let values = match step.operation {
            Not => Values::Bool(args[0].bools()?.not()),
            Compare => Values::Bool(compare::compare(&args[0], &args[1], step.setting as u8)?),
            Like => Values::Bool(like::like(args[0].texts()?, step.values?.values, live)),
            In => {
                let found = compare::is_among(&args[0], &load_values(kinds[0], kinds[0].width(), step.values?)?)?;
                // With a NULL in the list, a value that is not found may yet be that one.
                let known =
                    (step.setting != 0).then(|| valid.as_ref().map_or(found.clone(), |valid| valid.and(&found)));
                return Some(Vector { values: Values::Bool(found), valid: known.or(valid) });
            }
            Add | Subtract | Multiply | Divide | Remainder | Quotient | Modulus => arithmetic::binary(call)?,
            Negative | Abs => arithmetic::signed(call)?,
            Cast => cast::cast(call)?,
            Round => rounding::round(call)?,
            Floor | Ceil => rounding::to_whole(call)?,
            Sqrt => Values::Float(map(args[0].floats()?, f64::sqrt)),
            Truncate => dates::truncate(call)?,
            Lower | Upper | Length | Substring | Concat | Trim | Replace | Position | SplitPart => text::compute(call)?,
            _ => dates::compute(call)?,
        };
        Some(Vector { values, valid })
    }
}

/// The kind of an input, by the step that reads it.
pub fn kind_of(steps: &[Step], input: usize) -> Option<Kind> {
    steps.iter().find(|step| step.operation == Operation::Column && step.setting == input as i64).map(|step| step.kind)
}

/// The value of the last step in each row.
pub fn evaluate(steps: &[Step], inputs: &[Slices], row_count: usize) -> Option<DecodedChunk> {
    let inputs = inputs.iter().enumerate().map(|(at, &column)| {
        let kind = kind_of(steps, at).filter(|_| row_count > 0 && column.length == row_count)?;
        load(kind, kind.width(), column).map(Some)
    });
    let frame = Frame::new(steps, row_count, inputs.collect::<Option<_>>()?);
    let (last, all) = (steps.len().checked_sub(1)?, Mask::filled(row_count, true));
    let kind = steps[last].kind;
    if matches!(kind, Kind::String | Kind::Binary) && frame.dictionary_of(last).is_some() {
        return frame.over_entries(last, &all, |Vector { values, valid }, indices| match values {
            Values::Text(texts) => Some(store_coded(indices, texts, valid.as_ref())),
            _ => None,
        });
    }
    Some(store(kind, frame.whole(frame.run(last, &all)?)?))
}

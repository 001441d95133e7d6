//! The values that a step gives. A vector of one row stands for that value in every row.

use super::mask::Mask;
use crate::byte_arrays::{ByteArrays, OVERCOPY, copy_short};
use crate::memory::Buffer;
use crate::simd::vectorized;
use bytemuck::Pod;
use std::borrow::Cow;
use std::ops::{Deref, Range};

pub enum Slice<'a, T: Pod> {
    Borrowed(&'a [T]),
    Owned(Buffer<T>),
}

impl<T: Pod> Deref for Slice<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Borrowed(values) => values,
            Self::Owned(values) => values,
        }
    }
}

#[inline(always)]
pub fn map<'a, T: Copy, U: Pod>(values: &[T], compute: impl Fn(T) -> U) -> Slice<'a, U> {
    let mut out = Buffer::new();
    let slots = out.grow(values.len());
    vectorized(
        #[inline(always)]
        || slots.iter_mut().zip(values).for_each(|(slot, &value)| *slot = compute(value)),
    );
    Slice::Owned(out)
}

/// Either side may be one value for every row.
#[inline(always)]
pub fn map_pairs<'a, T: Pod>(left: &[T], right: &[T], compute: impl Fn(T, T) -> T) -> Slice<'a, T> {
    match (left, right) {
        (_, &[only]) => map(left, |value| compute(value, only)),
        (&[only], _) => map(right, |value| compute(only, value)),
        _ => {
            let mut out = Buffer::new();
            let slots = out.grow(left.len()).iter_mut().zip(left.iter().zip(right));
            vectorized(
                #[inline(always)]
                || slots.for_each(|(slot, (&a, &b))| *slot = compute(a, b)),
            );
            Slice::Owned(out)
        }
    }
}

/// The value for a row, in a list that may have one value for all.
#[inline]
pub fn at<T: Copy>(values: &[T], row: usize) -> T {
    values[row.min(values.len() - 1)]
}

pub struct Texts<'a> {
    pub offsets: Slice<'a, u32>,
    pub data: Slice<'a, u8>,
}

impl From<ByteArrays> for Texts<'_> {
    fn from(ByteArrays { offsets, data }: ByteArrays) -> Self {
        Self { offsets: Slice::Owned(offsets), data: Slice::Owned(data) }
    }
}

impl Texts<'_> {
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Where all the values lie in `data`.
    pub fn span(&self) -> Range<usize> {
        self.offsets[0] as usize..self.offsets[self.len()] as usize
    }

    #[inline]
    fn range(&self, row: usize) -> Range<usize> {
        let row = row.min(self.len() - 1);
        self.offsets[row] as usize..self.offsets[row + 1] as usize
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        &self.data[self.range(row)]
    }

    /// Builds a value for each live row, unless together they pass `max_bytes`. The others are empty.
    pub fn build(live: &Mask, max_bytes: usize, append: impl FnMut(usize, &mut Buffer) -> Option<()>) -> Option<Self> {
        // WebAssembly has one copy of the loop, since pages must download it.
        #[cfg(target_family = "wasm")]
        let append: &mut dyn FnMut(usize, &mut Buffer) -> Option<()> = &mut { append };
        Self::build_by(live, max_bytes, append)
    }

    #[inline(never)]
    fn build_by(
        live: &Mask,
        max_bytes: usize,
        mut append: impl FnMut(usize, &mut Buffer) -> Option<()>,
    ) -> Option<Self> {
        let mut out = ByteArrays::default();
        for (row, end) in out.offsets.grow(live.len()).iter_mut().enumerate() {
            if live.get(row) {
                append(row, &mut out.data).filter(|()| out.data.len() <= max_bytes)?;
            }
            *end = out.data.len() as u32;
        }
        Some(out.into())
    }

    fn take<'b>(&self, rows: &[u32], max_bytes: usize) -> Option<Texts<'b>> {
        let size = crate::byte_arrays::total_size(rows.iter().map(|&row| self.range(row as usize).len()));
        if size > max_bytes {
            return None;
        }
        let (mut out, mut end) = (ByteArrays::default(), 0);
        let data = out.data.grow_padded(size, OVERCOPY);
        for (offset, &row) in out.offsets.grow(rows.len()).iter_mut().zip(rows) {
            let range = self.range(row as usize);
            copy_short(&self.data, range.start, range.len(), data, end);
            end += range.len();
            *offset = end as u32;
        }
        Some(out.into())
    }
}

pub enum Values<'a> {
    Bool(Mask),
    /// Integers, dates and times, and decimals for as long as they fit.
    Int(Slice<'a, i64>),
    Wide(Cow<'a, [i128]>),
    Float(Slice<'a, f64>),
    Text(Texts<'a>),
}

impl<'a> Values<'a> {
    pub fn narrowed(wide: Vec<i128>) -> Self {
        let fits = wide.iter().all(|&value| i64::try_from(value).is_ok());
        if fits { Self::Int(map(&wide, |value| value as i64)) } else { Self::Wide(wide.into()) }
    }

    /// Computes an exact value for each live row. The others are zero.
    pub fn exact(live: &Mask, mut compute: impl FnMut(usize) -> Option<i128>) -> Option<Self> {
        let mut out = vec![0; live.len()];
        for row in live.ones() {
            out[row] = compute(row)?;
        }
        Some(Self::narrowed(out))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Bool(values) => values.len(),
            Self::Int(values) => values.len(),
            Self::Wide(values) => values.len(),
            Self::Float(values) => values.len(),
            Self::Text(values) => values.len(),
        }
    }

    pub fn bools(&self) -> Option<&Mask> {
        if let Self::Bool(values) = self { Some(values) } else { None }
    }

    pub fn ints(&self) -> Option<&[i64]> {
        if let Self::Int(values) = self { Some(values) } else { None }
    }

    pub fn floats(&self) -> Option<&[f64]> {
        if let Self::Float(values) = self { Some(values) } else { None }
    }

    pub fn texts(&self) -> Option<&Texts<'a>> {
        if let Self::Text(values) = self { Some(values) } else { None }
    }

    #[inline]
    pub fn exact_at(&self, row: usize) -> Option<i128> {
        match self {
            Self::Int(values) => Some(at(values, row).into()),
            Self::Wide(values) => Some(at(values, row)),
            _ => None,
        }
    }
}

pub struct Vector<'a> {
    pub values: Values<'a>,
    /// `None` if no row is null.
    pub valid: Option<Mask>,
}

impl<'a> From<Values<'a>> for Vector<'a> {
    fn from(values: Values<'a>) -> Self {
        Self { values, valid: None }
    }
}

impl Vector<'_> {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn valid_over(&self, len: usize) -> Mask {
        self.valid.as_ref().map_or_else(|| Mask::filled(len, true), |valid| valid.over(len))
    }

    /// The rows that are TRUE, rather than FALSE or NULL.
    pub fn true_over(&self, len: usize) -> Option<Mask> {
        Some(self.values.bools()?.over(len).and(&self.valid_over(len)))
    }

    pub fn view(&self) -> Vector<'_> {
        let values = match &self.values {
            Values::Bool(values) => Values::Bool(values.clone()),
            Values::Int(values) => Values::Int(Slice::Borrowed(values)),
            Values::Wide(values) => Values::Wide(Cow::Borrowed(values)),
            Values::Float(values) => Values::Float(Slice::Borrowed(values)),
            Values::Text(Texts { offsets, data }) => {
                Values::Text(Texts { offsets: Slice::Borrowed(offsets), data: Slice::Borrowed(data) })
            }
        };
        Vector { values, valid: self.valid.clone() }
    }

    pub fn take<'b>(&self, rows: &[u32], max_bytes: usize) -> Option<Vector<'b>> {
        fn gather<'b, T: Pod>(values: &[T], rows: &[u32]) -> Slice<'b, T> {
            map(rows, |row| at(values, row as usize))
        }
        let values = match &self.values {
            Values::Bool(values) => Values::Bool(values.take(rows)),
            Values::Int(values) => Values::Int(gather(values, rows)),
            Values::Wide(values) => Values::narrowed(rows.iter().map(|&row| values[row as usize]).collect()),
            Values::Float(values) => Values::Float(gather(values, rows)),
            Values::Text(values) => Values::Text(values.take(rows, max_bytes)?),
        };
        Some(Vector { values, valid: self.valid.as_ref().map(|valid| valid.take(rows)) })
    }
}

/// Takes each row from the choice that claims it, and leaves the others null. There is at least one choice.
pub fn merge<'b>(choices: &[(Vector, Mask)], max_bytes: usize) -> Option<Vector<'b>> {
    fn fixed<'b, T: Pod>(parts: Vec<(&[T], &Mask)>) -> Slice<'b, T> {
        let mut out = Buffer::filled(parts[0].1.len(), T::zeroed());
        for (values, rows) in parts {
            rows.ones().for_each(|row| out[row] = at(values, row));
        }
        Slice::Owned(out)
    }
    let len = choices[0].1.len();
    let none = Mask::filled(len, false);
    let valid = choices.iter().fold(none.clone(), |all, (vector, rows)| all.or(&rows.and(&vector.valid_over(len))));
    let chosen = |row: usize| choices.iter().find(|(_, rows)| rows.get(row)).map(|(vector, _)| &vector.values);
    let ints = choices.iter().map(|(vector, rows)| Some((vector.values.ints()?, rows))).collect();
    let floats = choices.iter().map(|(vector, rows)| Some((vector.values.floats()?, rows))).collect();
    let values = match (&choices[0].0.values, ints, floats) {
        (_, Some(ints), _) => Values::Int(fixed(ints)),
        (_, _, Some(floats)) => Values::Float(fixed(floats)),
        (Values::Bool(_), ..) => Values::Bool(
            choices.iter().try_fold(none, |all, (vector, rows)| Some(all.or(&vector.true_over(len)?.and(rows))))?,
        ),
        (Values::Text(_), ..) => Values::Text(Texts::build(&valid, max_bytes, |row, out| {
            chosen(row)?.texts().map(|texts| out.append(texts.get(row)))
        })?),
        _ => Values::exact(&valid, |row| chosen(row)?.exact_at(row))?,
    };
    Some(Vector { values, valid: Some(valid) })
}

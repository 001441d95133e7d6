//! Casts between numbers, and of numbers to and from their plainest text.

use super::Kind;
use super::arithmetic::{divide, magnitude_bits, rescaler, within_range};
use super::frame::Call;
use super::rounding::{power_of_ten, unscaled};
use super::vector::{Slice, Texts, Values, map};
use crate::memory::Buffer;

/// Text that ends in a digit, which leaves out the words and suffixes that Rust and Java read differently.
fn plain(text: &[u8]) -> Option<&str> {
    str::from_utf8(text).ok().filter(|_| text.last().is_some_and(u8::is_ascii_digit))
}

fn text_to_double<'a>(call: &Call, texts: &Texts) -> Option<Values<'a>> {
    let mut out = Buffer::filled(call.live.len(), 0.0);
    for row in call.live.ones() {
        out[row] = plain(texts.get(row))?.parse().ok()?;
    }
    Some(Values::Float(Slice::Owned(out)))
}

fn append_digits(value: i64, out: &mut Buffer) {
    let mut rest = value.unsigned_abs();
    let text = out.grow(usize::from(value < 0) + rest.max(1).ilog10() as usize + 1);
    for digit in text.iter_mut().rev() {
        *digit = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    if value < 0 {
        text[0] = b'-';
    }
}

fn exact_to_float<'a>(call: &Call) -> Option<Slice<'a, f64>> {
    let (values, scale, is_single) = (&call.args[0], call.kinds[0].scale(), call.step.kind == Kind::Float32);
    match values {
        Values::Int(values) if scale == 0 && is_single => return Some(map(values, |value| (value as f32).into())),
        Values::Int(values) if !is_single && (scale == 0 || magnitude_bits(values) <= 53) => {
            if let Some(divisor) = power_of_ten(scale) {
                return Some(map(values, |value| value as f64 / divisor));
            }
        }
        _ => {}
    }
    // Parsing rounds once, where a conversion and a division would round twice.
    let mut out = Buffer::filled(call.live.len(), 0.0);
    for row in call.live.ones() {
        let text = format!("{}e-{scale}", values.exact_at(row)?);
        out[row] = if is_single { text.parse::<f32>().ok()?.into() } else { text.parse().ok()? };
    }
    Some(Slice::Owned(out))
}

pub fn cast<'a>(call: &Call) -> Option<Values<'a>> {
    let (values, from, to) = (&call.args[0], call.kinds[0].scale(), call.step.kind);
    match (values, to) {
        (Values::Float(values), Kind::Float32) => {
            return Some(Values::Float(map(values, |value| (value as f32).into())));
        }
        (Values::Float(values), Kind::Float64) => return Some(Values::Float(map(values, |value| value))),
        (Values::Text(texts), Kind::Float64) => return text_to_double(call, texts),
        (Values::Int(values), Kind::String) => {
            let print = |row: usize, out: &mut Buffer| {
                append_digits(values[row], out);
                Some(())
            };
            return Texts::build(call.live, call.max_bytes, print).map(Values::Text);
        }
        (_, Kind::Float32 | Kind::Float64) => return exact_to_float(call).map(Values::Float),
        (Values::Int(values), _) if to.scale() >= from => {
            let factor = 10i128.checked_pow(to.scale() - from)?;
            let bits = magnitude_bits(values) + (2 * factor as u128 - 1).ilog2();
            if bits <= 62 || factor == 1 {
                return within_range(call, map(values, |value| value * factor as i64), bits);
            }
        }
        _ => {}
    }
    let (range, rescale, unit) = (to.range()?, rescaler(from, to.scale())?, 10i128.checked_pow(from)?);
    let power = power_of_ten(to.scale());
    Values::exact(call.live, |row| {
        let result = match (values, to) {
            (Values::Float(values), Kind::Int(_)) => values[row].is_finite().then_some(values[row] as i128),
            (Values::Float(values), _) => unscaled(values[row], power?).map(i128::from),
            (Values::Text(texts), Kind::Int(_)) => plain(texts.get(row))?.parse::<i64>().ok().map(i128::from),
            (_, Kind::Int(_)) => Some(divide(values.exact_at(row)?, unit)?.0),
            _ => rescale(values.exact_at(row)?),
        };
        result.filter(|result| range.contains(result))
    })
}

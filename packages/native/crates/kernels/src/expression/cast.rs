//! Casts between numbers.

use super::Kind;
use super::arithmetic::{divide, magnitude_bits, rescaler, within_range};
use super::frame::Call;
use super::vector::{Slice, Values, map};
use crate::memory::Buffer;

/// The largest power of ten that a double holds exactly.
const EXACT_POWER: u32 = 22;

fn exact_to_float<'a>(call: &Call) -> Option<Slice<'a, f64>> {
    let (values, scale, is_single) = (&call.args[0], call.kinds[0].scale(), call.step.kind == Kind::Float32);
    match values {
        Values::Int(values) if scale == 0 && is_single => return Some(map(values, |value| (value as f32).into())),
        Values::Int(values) if !is_single && (scale == 0 || scale <= EXACT_POWER && magnitude_bits(values) <= 53) => {
            let divisor = 10u128.pow(scale) as f64;
            return Some(map(values, |value| value as f64 / divisor));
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
    Values::exact(call.live, |row| {
        let result = match (values, to) {
            (Values::Float(values), Kind::Int(_)) => values[row].is_finite().then_some(values[row] as i128),
            (_, Kind::Int(_)) => Some(divide(values.exact_at(row)?, unit)?.0),
            _ => rescale(values.exact_at(row)?),
        };
        result.filter(|result| range.contains(result))
    })
}

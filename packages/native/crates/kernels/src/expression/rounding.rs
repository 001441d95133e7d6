//! Rounds doubles as Spark does, which is by their shortest decimal text; and finds floors and ceilings.

use super::frame::Call;
use super::vector::{Slice, Values};
use super::{Kind, Operation};
use crate::memory::Buffer;

/// The largest power of ten that a double holds exactly.
const EXACT_POWER: u32 = 22;

/// The digits of `value` down to the place whose inverse is `power`, half away from zero; if they are at most 14.
///
/// A tie then has at most 15 digits, so it is the shortest text of its double, and the two doubles compare as their texts do.
#[inline]
pub fn unscaled(value: f64, power: f64) -> Option<i64> {
    let scaled = Some(value.abs() * power).filter(|&scaled| scaled < 1e14)? as i64;
    let rounded = scaled + i64::from(value.abs() >= (scaled as f64 + 0.5) / power);
    Some(if value < 0.0 { -rounded } else { rounded })
}

pub fn power_of_ten(places: u32) -> Option<f64> {
    (places <= EXACT_POWER).then(|| 10u128.pow(places) as f64)
}

pub fn round<'a>(call: &Call) -> Option<Values<'a>> {
    let (values, power) = (call.args[0].floats()?, power_of_ten(call.step.setting.try_into().ok()?)?);
    let mut out = Buffer::filled(values.len(), 0.0);
    for row in call.live.ones() {
        let value = values[row];
        let rounded = if value.is_finite() { unscaled(value, power)? as f64 / power } else { value };
        out[row] = if call.step.kind == Kind::Float32 { (rounded as f32).into() } else { rounded };
    }
    Some(Values::Float(Slice::Owned(out)))
}

pub fn to_whole<'a>(call: &Call) -> Option<Values<'a>> {
    let (is_floor, unit) = (call.step.operation == Operation::Floor, 10i128.checked_pow(call.kinds[0].scale())?);
    Values::exact(call.live, |row| match &call.args[0] {
        // As in Java, this saturates, and takes NaN as 0.
        Values::Float(values) => Some((if is_floor { values[row].floor() } else { values[row].ceil() } as i64).into()),
        values => {
            let (quotient, rest) = super::arithmetic::divide(values.exact_at(row)?, unit)?;
            Some(quotient + if is_floor { rest.signum().min(0) } else { rest.signum().max(0) })
        }
    })
}

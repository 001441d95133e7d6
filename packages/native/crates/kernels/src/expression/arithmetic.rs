//! Integers and decimals are worked on 64 bits at a time where their sizes prove that enough, and else in 128.

use super::frame::Call;
use super::mask::Mask;
use super::vector::{Slice, Values, map, map_pairs};
use super::{Kind, Operation};
use crate::simd::vectorized;

/// No value is larger, in magnitude, than two to this power.
pub fn magnitude_bits(values: &[i64]) -> u32 {
    let all = vectorized(
        #[inline(always)]
        || values.iter().fold(0, |all, value| all | (value ^ value >> 63)),
    );
    64 - all.leading_zeros()
}

/// Values of at most `bits` bits as a result, if every live one is in its range.
pub fn within_range<'a>(call: &Call, values: Slice<'a, i64>, bits: u32) -> Option<Values<'a>> {
    let range = call.step.kind.range()?;
    if !range.contains(&(1 << bits)) {
        let [least, most] = [range.start(), range.end()].map(|&end| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        if Mask::from_values(&values, |value| (value < least) | (value > most)).and(call.live).any() {
            return None;
        }
    }
    Some(Values::Int(values))
}

/// The processor divides 64 bits far sooner than 128.
#[inline]
pub fn divide(dividend: i128, divisor: i128) -> Option<(i128, i128)> {
    match (i64::try_from(dividend), i64::try_from(divisor)) {
        (Ok(a), Ok(b)) if b != -1 => Some((a.checked_div(b)?.into(), (a % b).into())),
        _ => Some((dividend.checked_div(divisor)?, dividend % divisor)),
    }
}

/// Half away from zero.
fn divide_rounded(dividend: i128, divisor: i128) -> Option<i128> {
    let (quotient, rest) = divide(dividend, divisor)?;
    let is_half = rest != 0 && rest.unsigned_abs() >= divisor.unsigned_abs() - rest.unsigned_abs();
    Some(if is_half { quotient + dividend.signum() * divisor.signum() } else { quotient })
}

/// Gives the function that moves a value from one scale to another.
pub fn rescaler(from: u32, to: u32) -> Option<impl Fn(i128) -> Option<i128>> {
    let factor = 10i128.checked_pow(from.abs_diff(to))?;
    Some(move |value: i128| match to.cmp(&from) {
        std::cmp::Ordering::Equal => Some(value),
        std::cmp::Ordering::Greater => value.checked_mul(factor),
        std::cmp::Ordering::Less => divide_rounded(value, factor),
    })
}

fn floats<'a>(call: &Call) -> Option<Values<'a>> {
    let (a, b, operation) = (call.args[0].floats()?, call.args[1].floats()?, call.step.operation);
    let divides = !matches!(operation, Operation::Add | Operation::Subtract | Operation::Multiply);
    if divides && Mask::from_values(b, |value| value == 0.0).over(call.live.len()).and(call.live).any() {
        return None;
    }
    let values = match operation {
        Operation::Add => map_pairs(a, b, |a, b| a + b),
        Operation::Subtract => map_pairs(a, b, |a, b| a - b),
        Operation::Multiply => map_pairs(a, b, |a, b| a * b),
        Operation::Divide => map_pairs(a, b, |a, b| a / b),
        Operation::Remainder => map_pairs(a, b, |a, b| a % b),
        Operation::Modulus => map_pairs(a, b, |a, b| if a % b < 0.0 { (a % b + b) % b } else { a % b }),
        _ => return None,
    };
    Some(Values::Float(if call.step.kind == Kind::Float32 {
        map(&values, |value| (value as f32).into())
    } else {
        values
    }))
}

/// The result and its most bits, where no value can pass 64. Each side is first multiplied by its factor.
fn narrow<'a>(operation: Operation, sides: [&[i64]; 2], factors: [i128; 2]) -> Option<(Slice<'a, i64>, u32)> {
    let [a, b] = sides;
    let [a_bits, b_bits] = [0, 1].map(|side| magnitude_bits(sides[side]) + (2 * factors[side] as u128 - 1).ilog2());
    let bits = if operation == Operation::Multiply { a_bits + b_bits } else { a_bits.max(b_bits) + 1 };
    let [a_factor, b_factor] = factors.map(|factor| factor as i64);
    let values = match (operation, b) {
        _ if bits > 62 => return None,
        (Operation::Add, _) if factors == [1, 1] => map_pairs(a, b, |a, b| a + b),
        (Operation::Add, _) => map_pairs(a, b, |a, b| a * a_factor + b * b_factor),
        (Operation::Subtract, _) => map_pairs(a, b, |a, b| a * a_factor - b * b_factor),
        (Operation::Multiply, _) => map_pairs(a, b, |a, b| a * b),
        (Operation::Remainder, &[divisor @ (2..)]) if factors == [1, 1] && a_bits.max(b_bits) < 32 => {
            // The fraction of a quotient, times the divisor, is the remainder.
            let inverse = u64::MAX / divisor as u64 + 1;
            map(a, |value| {
                let rest = ((u128::from(inverse.wrapping_mul(value.unsigned_abs())) * divisor as u128) >> 64) as i64;
                if value < 0 { -rest } else { rest }
            })
        }
        (Operation::Remainder, &[divisor @ (1..)]) if factors == [1, 1] => map(a, |value| value % divisor),
        _ => return None,
    };
    Some((values, bits))
}

pub fn binary<'a>(call: &Call) -> Option<Values<'a>> {
    let (kind, operation, [a, b]) = (call.step.kind, call.step.operation, call.args) else { return None };
    if kind.is_float() {
        return floats(call);
    }
    let scales = [call.kinds[0].scale(), call.kinds[1].scale()];
    let is_product = operation == Operation::Multiply;
    let scale = if is_product { scales[0] + scales[1] } else { scales[0].max(scales[1]) };
    let [a_factor, b_factor] = scales.map(|own| 10i128.checked_pow(if is_product { 0 } else { scale - own }));
    let factors = [a_factor?, b_factor?];
    if let (Values::Int(a), Values::Int(b), true) = (a, b, kind.scale() == scale)
        && let Some((values, bits)) = narrow(operation, [a, b], factors)
    {
        return within_range(call, values, bits);
    }
    let (range, to_result, unit) = (kind.range()?, rescaler(scale, kind.scale())?, 10i128.checked_pow(kind.scale())?);
    Values::exact(call.live, |row| {
        let (x, y) = (a.exact_at(row)?.checked_mul(factors[0])?, b.exact_at(row)?.checked_mul(factors[1])?);
        let result = match operation {
            Operation::Add => to_result(x.checked_add(y)?),
            Operation::Subtract => to_result(x.checked_sub(y)?),
            Operation::Multiply => to_result(x.checked_mul(y)?),
            Operation::Divide => divide_rounded(x.checked_mul(unit)?, y),
            Operation::Quotient => Some(divide(x, y)?.0),
            _ => match divide(x, y)?.1 {
                rest @ ..0 if operation == Operation::Modulus => to_result(divide(rest.checked_add(y)?, y)?.1),
                rest => to_result(rest),
            },
        };
        result.filter(|result| range.contains(result))
    })
}

pub fn signed<'a>(call: &Call) -> Option<Values<'a>> {
    let is_abs = call.step.operation == Operation::Abs;
    if let Values::Float(values) = &call.args[0] {
        return Some(Values::Float(map(values, |value| if is_abs { value.abs() } else { -value })));
    }
    let range = call.step.kind.range()?;
    Values::exact(call.live, |row| {
        let value = call.args[0].exact_at(row)?;
        if is_abs { value.checked_abs() } else { value.checked_neg() }.filter(|result| range.contains(result))
    })
}

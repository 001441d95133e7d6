//! The parts of dates, and of times in a zone whose offset, in seconds, is the step's setting.

use super::Operation;
use super::frame::Call;
use super::vector::{Values, map};

const MICROS_PER_SECOND: i64 = 1_000_000;
const SECONDS_PER_DAY: i64 = 86_400;
const DAYS_PER_ERA: i64 = 146_097;
/// Days from 0000-03-01 to 1970-01-01. Years counted from March end with their leap day.
const EPOCH_SHIFT: i64 = 719_468;

/// The year that starts in March, and the days since then.
#[inline]
fn from_march(days: i64) -> (i64, u32) {
    let shifted = i64::from(days as i32) + EPOCH_SHIFT;
    let of_era = shifted.rem_euclid(DAYS_PER_ERA) as u32;
    let year = (of_era - of_era / 1460 + of_era / 36_524 - of_era / 146_096) / 365;
    (shifted.div_euclid(DAYS_PER_ERA) * 400 + i64::from(year), of_era - (365 * year + year / 4 - year / 100))
}

/// January is this many days after the first of March.
const JANUARY: u32 = 306;

#[inline]
fn day_of_month(days: i64) -> i64 {
    i64::from((5 * from_march(days).1 + 2) % 153 / 5 + 1)
}

#[inline]
fn month(days: i64) -> i64 {
    i64::from(((5 * from_march(days).1 + 2) / 153 + 2) % 12 + 1)
}

/// Monday is 0.
#[inline]
fn weekday(days: i64) -> i64 {
    days.wrapping_add(3).rem_euclid(7)
}

/// The first day of the week, for a span of 0; or of the month, the quarter or the year, for one of 1, 3 or 12 months.
fn start_of(days: i64, months: i64) -> i64 {
    if months == 0 {
        return days - weekday(days);
    }
    let first = |days: i64| days - day_of_month(days) + 1;
    (0..(month(days) - 1) % months).fold(first(days), |days, _| first(days - 1))
}

/// The second argument is a span: microseconds if it is positive, and else the negated months of `start_of`.
pub fn truncate<'a>(call: &Call) -> Option<Values<'a>> {
    const MICROS_PER_DAY: i64 = SECONDS_PER_DAY * MICROS_PER_SECOND;
    let (values, &[span]) = (call.args[0].ints()?, call.args[1].ints()?) else { return None };
    let offset = call.step.setting * MICROS_PER_SECOND;
    Values::exact(call.live, |row| {
        let local = values[row].checked_add(offset)?;
        let start = match span {
            1.. => local.checked_sub(local.rem_euclid(span)),
            _ => start_of(local.div_euclid(MICROS_PER_DAY), -span).checked_mul(MICROS_PER_DAY),
        };
        start?.checked_sub(offset).map(i128::from)
    })
}

pub fn compute<'a>(call: &Call) -> Option<Values<'a>> {
    let (values, offset) = (call.args[0].ints()?, call.step.setting);
    let seconds = |micros: i64| micros.div_euclid(MICROS_PER_SECOND) + offset;
    Some(Values::Int(match call.step.operation {
        Operation::Year => map(values, |days| {
            let (year, day) = from_march(days);
            year + i64::from(day >= JANUARY)
        }),
        Operation::Quarter => map(values, |days| (month(days) + 2) / 3),
        Operation::Month => map(values, month),
        Operation::Day => map(values, day_of_month),
        Operation::DayOfYear => map(values, |days| {
            let (year, day) = from_march(days);
            let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
            i64::from(if day >= JANUARY { day - JANUARY + 1 } else { day + 60 + u32::from(is_leap) })
        }),
        Operation::DayOfWeek => map(values, |days| days.wrapping_add(4).rem_euclid(7) + 1),
        Operation::Weekday => map(values, weekday),
        Operation::Hour => map(values, |micros| seconds(micros).rem_euclid(SECONDS_PER_DAY) / 3600),
        Operation::Minute => map(values, |micros| seconds(micros).rem_euclid(3600) / 60),
        Operation::Second => map(values, |micros| seconds(micros).rem_euclid(60)),
        Operation::ToDays => map(values, |micros| seconds(micros).div_euclid(SECONDS_PER_DAY)),
        Operation::ToMicros => {
            let micros = |row: usize| (values[row] * SECONDS_PER_DAY - offset).checked_mul(MICROS_PER_SECOND);
            return Values::exact(call.live, |row| micros(row).map(i128::from));
        }
        _ => return None,
    }))
}

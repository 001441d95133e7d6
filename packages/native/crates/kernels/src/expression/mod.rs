//! Runs the programs that `@varve/expressions` compiles.
//!
//! Nothing here raises an error about a value. Where a row overflows, or needs more than this code does, the whole call
//! gives `None`, and the TypeScript evaluator then finds the result or the error.

mod arithmetic;
mod buffers;
mod cast;
mod compare;
mod dates;
mod filter;
mod frame;
mod like;
mod mask;
mod rounding;
mod text;
mod vector;

pub use buffers::Slices;
pub use filter::{FilterInput, FilterRequest, Filtered, filter};
pub use frame::evaluate;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Boolean,
    /// With its bytes in memory.
    Int(usize),
    Decimal {
        precision: u32,
        scale: u32,
    },
    Float32,
    Float64,
    String,
    Binary,
}

impl Kind {
    fn width(self) -> usize {
        match self {
            Self::Int(width) => width,
            Self::Decimal { .. } => 16,
            Self::Float32 => 4,
            Self::Float64 => 8,
            Self::Boolean | Self::String | Self::Binary => 0,
        }
    }

    fn is_float(self) -> bool {
        matches!(self, Self::Float32 | Self::Float64)
    }

    fn scale(self) -> u32 {
        if let Self::Decimal { scale, .. } = self { scale } else { 0 }
    }

    /// The unscaled values of an integer or a decimal.
    fn range(self) -> Option<std::ops::RangeInclusive<i128>> {
        match self {
            Self::Int(width) => Some(-1 << (8 * width - 1)..=(1 << (8 * width - 1)) - 1),
            Self::Decimal { precision, .. } => 10i128.checked_pow(precision).map(|limit| 1 - limit..=limit - 1),
            _ => None,
        }
    }
}

macro_rules! operations {
    ($($name:literal $variant:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operation { $($variant),* }

        pub const OPERATIONS: &[(&str, Operation)] = &[$(($name, Operation::$variant)),*];
    };
}

operations! {
    "column" Column "constant" Constant
    "and" And "or" Or "not" Not "isnull" IsNull "isnotnull" IsNotNull "case" Case "coalesce" Coalesce
    "compare" Compare "in" In "like" Like
    "+" Add "-" Subtract "*" Multiply "/" Divide "%" Remainder "div" Quotient "pmod" Modulus
    "negative" Negative "abs" Abs "cast" Cast
    "round" Round "floor" Floor "ceil" Ceil "sqrt" Sqrt "extreme" Extreme
    "lower" Lower "upper" Upper "length" Length "substring" Substring "concat" Concat "trim" Trim "replace" Replace
    "instr" Position "split_part" SplitPart
    "year" Year "quarter" Quarter "month" Month "day" Day "dayofyear" DayOfYear "dayofweek" DayOfWeek "weekday" Weekday
    "hour" Hour "minute" Minute "second" Second "toDays" ToDays "toMicros" ToMicros "truncate" Truncate
}

pub struct Step<'a> {
    pub operation: Operation,
    /// Earlier steps.
    pub args: Vec<usize>,
    pub kind: Kind,
    pub setting: i64,
    pub values: Option<Slices<'a>>,
}

/// The inputs that a step reads, in order, each once.
fn inputs_of(steps: &[Step], step: usize) -> Vec<usize> {
    let Step { operation, args, setting, .. } = &steps[step];
    if *operation == Operation::Column {
        return vec![*setting as usize];
    }
    let mut inputs = Vec::new();
    for input in args.iter().flat_map(|&arg| inputs_of(&steps[..step], arg)) {
        if let Err(at) = inputs.binary_search(&input) {
            inputs.insert(at, input);
        }
    }
    inputs
}

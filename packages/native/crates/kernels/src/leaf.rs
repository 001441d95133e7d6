use crate::error::{Result, ensure, fail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PhysicalType {
    Boolean,
    Int32,
    Int64,
    Int96,
    Float,
    Double,
    ByteArray,
    FixedLenByteArray,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    None,
    Utf8,
    Int8,
    Int16,
    Float16,
    Decimal128,
    Decimal256,
    Int96Micros,
    Int96Nanos,
}

#[derive(Clone, Copy, Debug)]
pub struct Ancestor {
    pub is_list: bool,
    pub nullable: bool,
}

#[derive(Clone, Debug)]
pub struct Leaf {
    pub physical_type: PhysicalType,
    pub type_length: usize,
    pub conversion: Conversion,
    pub unsigned: bool,
    pub nullable: bool,
    pub ancestors: Vec<Ancestor>,
}

/// The levels that describe one node on the path to a leaf.
#[derive(Clone, Copy)]
pub(crate) struct NodeLevels {
    pub is_list: bool,
    pub nullable: bool,
    /// How many lists lie above the node. An entry that repeats no deeper than this may start a slot.
    pub repetition: u8,
    /// The definition level from which the innermost of those lists has an element.
    pub has_slot: u8,
    /// The definition level from which the node is not null.
    pub defined: u8,
}

impl Leaf {
    /// The bytes of one stored value, or 0 for booleans and byte arrays.
    pub(crate) fn stored_width(&self) -> usize {
        match self.physical_type {
            PhysicalType::Boolean | PhysicalType::ByteArray => 0,
            PhysicalType::Int32 | PhysicalType::Float => 4,
            PhysicalType::Int64 | PhysicalType::Double => 8,
            PhysicalType::Int96 => 12,
            PhysicalType::FixedLenByteArray => self.type_length,
        }
    }

    /// The bytes of one value in memory, or 0 for booleans and unconverted byte arrays.
    pub(crate) fn memory_width(&self) -> usize {
        match self.conversion {
            Conversion::None | Conversion::Utf8 | Conversion::Float16 => self.stored_width(),
            Conversion::Int8 => 1,
            Conversion::Int16 => 2,
            Conversion::Int96Micros | Conversion::Int96Nanos => 8,
            Conversion::Decimal128 => 16,
            Conversion::Decimal256 => 32,
        }
    }

    /// Whether values are stored just as they lie in memory.
    pub(crate) fn is_verbatim(&self) -> bool {
        matches!(self.conversion, Conversion::None | Conversion::Utf8 | Conversion::Float16)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        use PhysicalType::{ByteArray, FixedLenByteArray, Int32, Int64, Int96};
        let (stored, length) = (self.physical_type, self.type_length);
        let has_width = stored != FixedLenByteArray || (1..=i32::MAX as usize).contains(&length);
        ensure!(has_width, CorruptData, "A fixed-length byte array cannot be {length} bytes wide.");
        let fits = match self.conversion {
            Conversion::None => true,
            Conversion::Utf8 => stored == ByteArray,
            Conversion::Int8 | Conversion::Int16 => stored == Int32,
            Conversion::Float16 => stored == FixedLenByteArray && length == 2,
            Conversion::Decimal128 | Conversion::Decimal256 => {
                matches!(stored, Int32 | Int64 | ByteArray | FixedLenByteArray)
            }
            Conversion::Int96Micros | Conversion::Int96Nanos => stored == Int96,
        };
        ensure!(fits, UnsupportedFeature, "{stored:?} values have no {:?} conversion.", self.conversion);
        Ok(())
    }

    /// The levels of each ancestor, and last those of the leaf.
    pub(crate) fn levels(&self) -> Result<Vec<NodeLevels>> {
        let own = Ancestor { is_list: false, nullable: self.nullable };
        let (mut repetition, mut has_slot, mut defined) = (0, 0, 0u8);
        let mut nodes = Vec::with_capacity(self.ancestors.len() + 1);
        for &Ancestor { is_list, nullable } in self.ancestors.iter().chain([&own]) {
            if defined > 252 || nodes.len() > 1000 {
                fail!(LimitExceeded, "The column is nested more deeply than the addon allows.");
            }
            defined += u8::from(nullable);
            nodes.push(NodeLevels { is_list, nullable, repetition, has_slot, defined });
            if is_list {
                repetition += 1;
                defined += 1;
                has_slot = defined;
            }
        }
        Ok(nodes)
    }
}

/// Calls a function that is generic over a byte width with a constant for the common widths, and 0 for others.
macro_rules! by_width {
    ($width:expr, $function:ident($($argument:expr),*)) => {
        match $width {
            1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            4 => $function::<4>($($argument),*),
            8 => $function::<8>($($argument),*),
            16 => $function::<16>($($argument),*),
            _ => $function::<0>($($argument),*),
        }
    };
}

pub(crate) use by_width;

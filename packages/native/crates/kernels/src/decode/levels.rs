//! Reads the repetition and definition levels of a page.

use crate::bits;
use crate::encodings::bit_packing::width_of;
use crate::encodings::cursor::Cursor;
use crate::encodings::hybrid;
use crate::error::{Result, ensure, fail};
use crate::header::Encoding;

#[derive(Default)]
pub struct LevelBytes<'a> {
    pub repetition: &'a [u8],
    pub definition: &'a [u8],
}

/// Takes the bytes of one kind of level from the front of a V1 page.
pub fn take<'a>(input: &mut Cursor<'a>, encoding: Encoding, greatest: u8, count: usize) -> Result<&'a [u8]> {
    match encoding {
        _ if greatest == 0 => Ok(&[]),
        Encoding::Rle => input.prefixed(),
        Encoding::BitPacked => input.take((count * width_of(greatest.into())).div_ceil(8)),
        _ => fail!(CorruptData, "Levels cannot have the {encoding:?} encoding."),
    }
}

pub fn decode(input: &[u8], encoding: Encoding, greatest: u8, out: &mut [u8]) -> Result<()> {
    let width = width_of(greatest.into());
    if greatest == 0 {
        out.fill(0);
    } else if encoding == Encoding::BitPacked {
        // This old encoding starts from the most significant bit.
        for (index, level) in out.iter_mut().enumerate() {
            *level = (index * width..(index + 1) * width)
                .fold(0, |level, at| level << 1 | u8::from(bits::get(input, at ^ 7)));
        }
    } else {
        hybrid::decode_levels(input, width, out)?;
    }
    let found = out.iter().fold(0, |found, &level| found.max(level));
    ensure!(found <= greatest, CorruptData, "A page holds level {found}, but the schema allows {greatest} at most.");
    Ok(())
}

use crate::error::{Error, Result, fail};
use crate::memory::Buffer;

/// The unread part of some input. Reading past its end is an error.
pub struct Cursor<'a>(pub &'a [u8]);

#[cold]
pub fn cut_short() -> Error {
    Error::corrupt("A page ends before the data that it declares.")
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).ok_or_else(cut_short)
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        self.0.split_off_first().copied().ok_or_else(cut_short)
    }

    /// The bytes that follow a four-byte length.
    pub fn prefixed(&mut self) -> Result<&'a [u8]> {
        let len = crate::bits::load_u64(self.take(4)?, 0);
        self.take(len as usize)
    }

    #[inline]
    pub fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        fail!(CorruptData, "A variable-length integer is longer than ten bytes.")
    }

    /// A varint that counts something, so fits 32 bits.
    #[inline]
    pub fn size(&mut self) -> Result<usize> {
        let size = u32::try_from(self.varint()?).map_err(|_| Error::corrupt("A count is larger than 32 bits."))?;
        Ok(size as usize)
    }

    pub fn zigzag(&mut self) -> Result<i64> {
        let value = self.varint()?;
        Ok((value >> 1) as i64 ^ -((value & 1) as i64))
    }
}

#[inline]
pub fn put_varint(out: &mut Buffer, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

pub fn put_zigzag(out: &mut Buffer, value: i64) {
    put_varint(out, (value << 1 ^ value >> 63) as u64);
}

/// Appends what `write` appends, after its four-byte length.
pub fn put_prefixed(out: &mut Buffer, write: impl FnOnce(&mut Buffer)) {
    let start = out.len();
    out.grow(4);
    write(out);
    let len = (out.len() - start - 4) as u32;
    out[start..start + 4].copy_from_slice(&len.to_le_bytes());
}

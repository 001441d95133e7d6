//! Tells whether a caller's buffer has changed, without keeping a copy of it.

/// The bytes' CRC-32, which processors work out at about the speed of memory.
pub fn fingerprint(bytes: &[u8]) -> f64 {
    f64::from(crc32fast::hash(bytes))
}

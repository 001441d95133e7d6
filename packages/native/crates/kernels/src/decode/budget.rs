use super::DecodeRequest;
use crate::error::{Result, ensure};

/// Counts the bytes of a result before they are allocated.
pub struct Budget {
    limit: usize,
    spent: usize,
    scratch_limit: usize,
}

impl Budget {
    pub fn new(request: &DecodeRequest) -> Self {
        let limit = request.max_decoded_bytes;
        Self { limit, spent: 0, scratch_limit: limit.max(request.max_page_bytes) }
    }

    pub fn remaining(&self) -> usize {
        self.limit - self.spent
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        let limit = self.limit;
        ensure!(
            bytes <= self.remaining(),
            LimitExceeded,
            "The column decodes to more than limits.decodedBytes ({limit})."
        );
        self.spent += bytes;
        Ok(())
    }

    pub fn spend_bits(&mut self, count: usize, each: usize, more: usize) -> Result<()> {
        let bits = (count as u64).saturating_mul(each as u64).saturating_add(more as u64);
        self.spend(usize::try_from(bits / 8).unwrap_or(usize::MAX))
    }

    /// Allows a buffer that lives only while one page is decoded.
    pub fn allow_scratch(&self, count: usize, width: usize) -> Result<()> {
        let (bytes, limit) = (count.saturating_mul(width), self.limit);
        let fits = bytes <= self.scratch_limit;
        ensure!(fits, LimitExceeded, "A page decodes to {bytes} bytes, more than limits.decodedBytes ({limit}).");
        Ok(())
    }
}

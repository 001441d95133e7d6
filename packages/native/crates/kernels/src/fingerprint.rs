//! Tells whether a caller's buffers have changed, without keeping a copy of them.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const BLOCK_BYTES: usize = 256 << 10;
/// A thread must have this much to do to repay its start.
const BLOCKS_PER_THREAD: usize = 4;

/// Mixes the CRC-32 of each block, which processors work out at about the speed of memory.
///
/// The caller waits for it, so it starts threads of its own rather than queue behind other jobs.
pub fn fingerprint(parts: &[&[u8]], most_threads: usize) -> f64 {
    let blocks: Vec<_> = parts.iter().flat_map(|part| part.chunks(BLOCK_BYTES)).collect();
    let (next, sum) = (AtomicUsize::new(0), AtomicU64::new(0));
    let work = || {
        let take = || Some(next.fetch_add(1, Relaxed)).and_then(|at| Some((at, blocks.get(at)?)));
        while let Some((at, block)) = take() {
            let words = [crc32fast::hash(block), block.len() as u32];
            sum.fetch_add(xxh3_64_with_seed(bytemuck::bytes_of(&words), at as u64), Relaxed);
        }
    };
    let bytes: usize = parts.iter().map(|part| part.len()).sum();
    std::thread::scope(|scope| {
        for _ in 1..most_threads.min(bytes / (BLOCKS_PER_THREAD * BLOCK_BYTES)) {
            // The share of a thread that cannot start falls to the others.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    (sum.into_inner() >> 11) as f64
}

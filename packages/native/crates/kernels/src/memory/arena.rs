//! The pool behind large buffers.
//!
//! Touching fresh memory costs more than decoding into it. So buffers are cut from regions of huge pages, lowest
//! address first, and freed pages stay resident for reuse: up to a bound, and only while the pool is busy.

use super::system::{HUGE_PAGE, Region};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Blocks are multiples of this size.
pub const UNIT: usize = 4 << 10;
const REGION_BYTES: usize = 64 << 20;
const MAX_IDLE_PAGES: usize = (512 << 20) / HUGE_PAGE;
const IDLE_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Default)]
struct Page {
    used_bytes: usize,
    resident: bool,
}

struct Segment {
    region: Region,
    /// Sorted offsets into the region. No two ranges touch.
    free: Vec<Range<usize>>,
    pages: Vec<Page>,
}

struct Arena {
    segments: Vec<Segment>,
    /// Resident pages that hold no block.
    idle_pages: usize,
    allocations: u64,
    has_sweeper: bool,
}

static ARENA: Mutex<Arena> = Mutex::new(Arena::new());

fn lock() -> MutexGuard<'static, Arena> {
    ARENA.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The address of `len` initialised bytes with unspecified contents. `len` is a multiple of `UNIT`.
pub fn allocate(len: usize) -> Option<usize> {
    lock().allocate(len)
}

/// # Safety
/// The range must be all of a block from `allocate`, or its tail in whole units, and must not be used again.
pub unsafe fn release(address: usize, len: usize) {
    let mut arena = lock();
    arena.release(address, len);
    if arena.idle_pages > MAX_IDLE_PAGES {
        arena.trim(MAX_IDLE_PAGES);
    }
    if arena.idle_pages > 0 && !arena.has_sweeper {
        arena.has_sweeper = std::thread::Builder::new().name("varve-sweeper".into()).spawn(sweep_when_idle).is_ok();
    }
}

/// How much the pool can give before it must touch fresh memory.
pub fn idle_bytes() -> usize {
    lock().idle_pages * HUGE_PAGE
}

fn sweep_when_idle() {
    loop {
        let before = lock().allocations;
        std::thread::sleep(IDLE_TIME);
        let mut arena = lock();
        if arena.allocations == before {
            arena.trim(0);
            arena.has_sweeper = false;
            return;
        }
    }
}

/// Each page that a range touches, with how many of its bytes the range covers.
fn pages_of(range: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
    (range.start / HUGE_PAGE..range.end.div_ceil(HUGE_PAGE))
        .map(move |page| (page, range.end.min((page + 1) * HUGE_PAGE) - range.start.max(page * HUGE_PAGE)))
}

impl Arena {
    const fn new() -> Self {
        Self { segments: Vec::new(), idle_pages: 0, allocations: 0, has_sweeper: false }
    }

    fn allocate(&mut self, len: usize) -> Option<usize> {
        self.allocations += 1;
        let first_fit = self.segments.iter().enumerate().find_map(|(index, segment)| {
            segment.free.iter().position(|range| range.len() >= len).map(|hole| (index, hole))
        });
        let (index, hole) = match first_fit {
            Some(found) => found,
            None => {
                let region = Region::new(len.max(REGION_BYTES).next_multiple_of(HUGE_PAGE))?;
                let pages = vec![Page::default(); region.len / HUGE_PAGE];
                self.segments.push(Segment { free: std::iter::once(0..region.len).collect(), region, pages });
                (self.segments.len() - 1, 0)
            }
        };
        let segment = &mut self.segments[index];
        let start = segment.free[hole].start;
        segment.free[hole].start += len;
        if segment.free[hole].is_empty() {
            segment.free.remove(hole);
        }
        for (page, bytes) in pages_of(start..start + len) {
            let page = &mut segment.pages[page];
            self.idle_pages -= usize::from(page.resident && page.used_bytes == 0);
            *page = Page { used_bytes: page.used_bytes + bytes, resident: true };
        }
        Some(segment.region.start + start)
    }

    fn release(&mut self, address: usize, len: usize) {
        let holds = |region: &Region| (region.start..region.start + region.len).contains(&address);
        let segment = self.segments.iter_mut().find(|segment| holds(&segment.region)).expect("a block of this arena");
        let mut range = address - segment.region.start..address - segment.region.start + len;
        for (page, bytes) in pages_of(range.clone()) {
            segment.pages[page].used_bytes -= bytes;
            self.idle_pages += usize::from(segment.pages[page].used_bytes == 0);
        }
        let next = segment.free.partition_point(|hole| hole.start < range.start);
        if segment.free.get(next).is_some_and(|hole| hole.start == range.end) {
            range.end = segment.free.remove(next).end;
        }
        match segment.free[..next].last_mut() {
            Some(hole) if hole.end == range.start => hole.end = range.end,
            _ => segment.free.insert(next, range),
        }
    }

    /// Gives idle pages back to the system, those least likely to be reused first.
    fn trim(&mut self, keep: usize) {
        for segment in self.segments.iter_mut().rev() {
            for (index, page) in segment.pages.iter_mut().enumerate().rev() {
                if self.idle_pages > keep && page.resident && page.used_bytes == 0 {
                    // SAFETY: the page is in the region and holds no block, and the lock keeps it so.
                    unsafe { segment.region.discard(index) };
                    page.resident = false;
                    self.idle_pages -= 1;
                }
            }
        }
        self.segments.retain(|segment| segment.pages.iter().any(|page| page.resident));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_never_overlap_and_all_memory_goes_back() {
        let mut arena = Arena::new();
        let mut live: Vec<(usize, usize)> = Vec::new();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            if live.len() < 60 && random.bool() {
                let len = UNIT * random.usize(1..3000);
                let start = arena.allocate(len).unwrap();
                assert!(live.iter().all(|&(other, size)| other + size <= start || start + len <= other));
                live.push((start, len));
            } else if !live.is_empty() {
                let (start, len) = live.swap_remove(random.usize(..live.len()));
                let kept = UNIT * random.usize(..len / UNIT) * random.usize(..2);
                arena.release(start + kept, len - kept);
                live.extend((kept > 0).then_some((start, kept)));
                arena.trim(8);
                assert!(arena.idle_pages <= 8);
            }
        }
        live.into_iter().for_each(|(start, len)| arena.release(start, len));
        assert!(arena.segments.iter().all(|segment| segment.free.len() == 1));
        arena.trim(0);
        assert!(arena.segments.is_empty());
    }
}

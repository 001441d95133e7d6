//! The pool behind large buffers.
//!
//! Touching fresh memory costs more than decoding into it. So buffers are cut from regions of huge pages, lowest
//! address first, and freed pages stay resident for reuse. A thread gives back those that go unused: after a second
//! down to a bound, and the rest after some more.

use super::system::{HUGE_PAGE, Region};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Blocks are multiples of this size.
pub const UNIT: usize = 4 << 10;
const REGION_BYTES: usize = 64 << 20;
const SPARE_PAGES: usize = (512 << 20) / HUGE_PAGE;
const TICK: Duration = Duration::from_secs(1);
/// A spare page that no work has needed for this many ticks goes back too.
const SPARE_TICKS: usize = 8;
/// Work that draws the pool down is expected to go on for this many ticks.
const FORESEEN_TICKS: usize = 4;
/// How many pages go back in one hold of the lock.
const STEP_PAGES: usize = 8;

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
    idle_at_tick: usize,
    /// The fewest idle pages that there were in each tick, from this one back.
    unused_pages: [usize; SPARE_TICKS],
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
    if arena.idle_pages > 0 && !arena.has_sweeper {
        arena.has_sweeper = std::thread::Builder::new().name("varve-sweeper".into()).spawn(sweep).is_ok();
    }
}

/// How much the pool can give before it must touch fresh memory.
pub fn idle_bytes() -> usize {
    lock().idle_pages * HUGE_PAGE
}

fn sweep() {
    loop {
        std::thread::sleep(TICK);
        let surplus = lock().tick();
        for done in (0..surplus).step_by(STEP_PAGES) {
            lock().discard(STEP_PAGES.min(surplus - done));
            // The lock is not fair, and the event loop may be waiting for it.
            std::thread::sleep(Duration::from_micros(100));
        }
        let mut arena = lock();
        if arena.idle_pages == 0 {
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
        Self {
            segments: Vec::new(),
            idle_pages: 0,
            idle_at_tick: 0,
            unused_pages: [0; SPARE_TICKS],
            has_sweeper: false,
        }
    }

    fn allocate(&mut self, len: usize) -> Option<usize> {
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
        self.unused_pages[0] = self.unused_pages[0].min(self.idle_pages);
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

    /// Starts the next tick, and tells how many pages should go back.
    ///
    /// A collection frees a whole result at once, often just as the next one is being made. So pages that were freed
    /// during this tick stay, and so do those that the work is about to reach.
    fn tick(&mut self) -> usize {
        let foreseen = self.idle_at_tick.saturating_sub(self.idle_pages) * FORESEEN_TICKS;
        let long_unused = self.unused_pages.into_iter().min().unwrap_or(0);
        let surplus = long_unused.max(self.unused_pages[0].saturating_sub(SPARE_PAGES)).saturating_sub(foreseen);
        self.idle_at_tick = self.idle_pages - surplus;
        self.unused_pages = self.unused_pages.map(|pages| pages.saturating_sub(surplus));
        self.unused_pages.rotate_right(1);
        self.unused_pages[0] = self.idle_at_tick;
        surplus
    }

    /// Gives up to `count` idle pages back to the system, those least likely to be reused first.
    fn discard(&mut self, count: usize) {
        let keep = self.idle_pages.saturating_sub(count);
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
                arena.discard(arena.idle_pages.saturating_sub(8));
                assert!(arena.idle_pages <= 8);
            }
        }
        live.into_iter().for_each(|(start, len)| arena.release(start, len));
        assert!(arena.segments.iter().all(|segment| segment.free.len() == 1));
        arena.discard(usize::MAX);
        assert!(arena.segments.is_empty());
    }

    /// An arena whose `pages` have just been freed. None was touched, so they cost nothing.
    fn just_freed(pages: usize) -> Arena {
        let mut arena = Arena::new();
        let start = arena.allocate(pages * HUGE_PAGE).unwrap();
        arena.release(start, pages * HUGE_PAGE);
        arena
    }

    fn idle_after_tick(arena: &mut Arena) -> usize {
        let surplus = arena.tick();
        arena.discard(surplus);
        arena.idle_pages
    }

    #[test]
    fn unused_pages_stay_for_a_tick_and_the_spare_ones_for_some_more() {
        let mut arena = just_freed(1000);
        assert_eq!(idle_after_tick(&mut arena), 1000);
        for _ in 1..SPARE_TICKS {
            assert_eq!(idle_after_tick(&mut arena), SPARE_PAGES);
        }
        assert_eq!(idle_after_tick(&mut arena), 0);
    }

    #[test]
    fn pages_stay_while_work_draws_on_them_but_not_for_a_stream() {
        let mut arena = just_freed(1000);
        idle_after_tick(&mut arena);
        arena.allocate(200 * HUGE_PAGE).unwrap();
        assert_eq!(idle_after_tick(&mut arena), 800);
        let mut stream = || {
            let start = arena.allocate(10 * HUGE_PAGE).unwrap();
            arena.release(start, 10 * HUGE_PAGE);
            idle_after_tick(&mut arena)
        };
        assert_eq!(stream(), SPARE_PAGES + 10);
        assert_eq!((0..SPARE_TICKS).map(|_| stream()).min(), Some(10));
    }
}

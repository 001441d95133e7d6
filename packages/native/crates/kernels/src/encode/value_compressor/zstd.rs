//! Zstandard frames with one match a value. The library codes the matches that are found here.

use super::{GOLDEN, MAX_OFFSET, MIN_COPY, Shape, shared_bytes};
use crate::bits::{load_u64, low_bits};
use crate::memory::Buffer;
use std::cell::RefCell;
use std::ptr::NonNull;
use zstd_safe::zstd_sys::{self as sys, ZSTD_Sequence, ZSTD_cParameter as Parameter};

const BLOCK_BYTES: usize = zstd_safe::BLOCKSIZE_MAX as usize;
/// Fewer levels do not repay a block, and a code table, of their own.
const MIN_LEVEL_BLOCK_BYTES: usize = 256;
const BLOCK_DELIMITERS: Parameter = Parameter::ZSTD_c_experimentalParam11;
const VALIDATE_SEQUENCES: Parameter = Parameter::ZSTD_c_experimentalParam12;
const REPCODE_RESOLUTION: Parameter = Parameter::ZSTD_c_experimentalParam19;

thread_local! {
    static ENCODER: RefCell<Option<Encoder>> = RefCell::new(Encoder::new());
}

/// Appends the frame of a page. Gives `None` if it should be dropped, as many values recur or the library refused.
pub fn put(shape: Shape, page: &[u8], values_start: usize, out: &mut Buffer) -> Option<()> {
    ENCODER.with_borrow_mut(|encoder| {
        let Encoder { context, sequences } = encoder.as_mut()?;
        let mut blocks = Blocks::new(sequences);
        if values_start >= MIN_LEVEL_BLOCK_BYTES {
            blocks.end_at(values_start);
        }
        let mut recurrences = Recurrences::new();
        match shape {
            Shape::Longs => match_longs(page, values_start, &mut blocks, &mut recurrences),
            Shape::ByteArrays => match_byte_arrays(page, values_start, &mut blocks, &mut recurrences),
        }
        blocks.end_at(page.len());
        let start = out.len();
        let room = out.grow(zstd_safe::compress_bound(page.len()));
        // SAFETY: the context is live, each pointer comes with its slice's length, and the library checks the sequences.
        let written = unsafe {
            sys::ZSTD_CCtx_reset(context.as_ptr(), sys::ZSTD_ResetDirective::ZSTD_reset_session_only);
            sys::ZSTD_compressSequences(
                context.as_ptr(),
                room.as_mut_ptr().cast(),
                room.len(),
                sequences.as_ptr(),
                sequences.len(),
                page.as_ptr().cast(),
                page.len(),
            )
        };
        // An error is a size near the largest.
        (written <= room.len()).then(|| out.truncate(start + written))?;
        (!recurrences.are_common()).then_some(())
    })
}

/// Each value repeats the high bytes that it shares with the one before.
fn match_longs(page: &[u8], values_start: usize, blocks: &mut Blocks, recurrences: &mut Recurrences) {
    let longs = page[values_start..].as_chunks::<8>().0;
    for (index, pair) in longs.windows(2).enumerate() {
        let shared = (u64::from_le_bytes(pair[0]) ^ u64::from_le_bytes(pair[1])).leading_zeros() as usize / 8;
        recurrences.note(u64::from_le_bytes(pair[1]));
        blocks.repeat(values_start + index * 8 + 16 - shared, shared, 8);
    }
}

/// Each value repeats the start of the one before, from the second byte of its length if the first differs.
fn match_byte_arrays(page: &[u8], values_start: usize, blocks: &mut Blocks, recurrences: &mut Recurrences) {
    let (mut at, mut offset) = (values_start, 0);
    while at < page.len() {
        let size = (4 + load_u64(page, at) as u32 as usize).min(page.len() - at);
        let ends = (load_u64(page, at) & low_bits(8 * size), if size > 8 { load_u64(page, at + size - 8) } else { 0 });
        recurrences.note(ends.0.wrapping_mul(GOLDEN) ^ ends.1);
        if (1..=MAX_OFFSET).contains(&offset) {
            let skipped = usize::from(page[at] != page[at - offset]);
            let mut end = skipped + shared_bytes(page, at + skipped - offset, at + skipped);
            while end > 15 && end < size && page[at + end] == page[at + end - offset] {
                end += 1;
            }
            blocks.repeat(at + skipped, end.min(size) - skipped, offset);
        }
        (at, offset) = (at + size, size);
    }
}

/// Counts the values that are like one farther back than their neighbour, which only a full search would match.
struct Recurrences {
    /// By some bits of a value's hash, some more of them.
    seen: [u16; 1 << 13],
    latest: u64,
    values: usize,
    recurring: usize,
}

impl Recurrences {
    fn new() -> Self {
        Self { seen: [0; 1 << 13], latest: 0, values: 0, recurring: 0 }
    }

    #[inline(always)]
    fn note(&mut self, value: u64) {
        let hash = (value ^ value >> 32).wrapping_mul(GOLDEN);
        let (slot, mark) = (&mut self.seen[(hash >> 51) as usize], (hash >> 35) as u16);
        self.recurring += usize::from((*slot == mark) & (value != self.latest));
        (*slot, self.latest, self.values) = (mark, value, self.values + 1);
    }

    fn are_common(&self) -> bool {
        self.recurring * 32 > self.values.max(64)
    }
}

/// The matches of a page, in order, with the ends of its blocks among them.
struct Blocks<'a> {
    sequences: &'a mut Vec<ZSTD_Sequence>,
    /// The bytes that the sequences stand for.
    covered: usize,
    /// Where the open block must end by.
    limit: usize,
}

impl<'a> Blocks<'a> {
    fn new(sequences: &'a mut Vec<ZSTD_Sequence>) -> Self {
        sequences.clear();
        Self { sequences, covered: 0, limit: BLOCK_BYTES }
    }

    /// Says that `len` bytes at `at` are those `offset` earlier. Too few are passed over.
    #[inline(always)]
    fn repeat(&mut self, at: usize, len: usize, offset: usize) {
        let len = len.min(BLOCK_BYTES);
        if len < MIN_COPY {
            return;
        }
        if at + len > self.limit {
            self.end_at(at);
        }
        self.push(at, len, offset);
    }

    #[cold]
    fn end_at(&mut self, at: usize) {
        while self.limit - BLOCK_BYTES < at {
            self.push(at.min(self.limit), 0, 0);
            self.limit = self.covered + BLOCK_BYTES;
        }
    }

    #[inline(always)]
    fn push(&mut self, at: usize, len: usize, offset: usize) {
        let literals = (at - self.covered) as u32;
        self.sequences.push(ZSTD_Sequence {
            offset: offset as u32,
            litLength: literals,
            matchLength: len as u32,
            rep: 0,
        });
        self.covered = at + len;
    }
}

struct Encoder {
    context: NonNull<sys::ZSTD_CCtx>,
    sequences: Vec<ZSTD_Sequence>,
}

impl Encoder {
    fn new() -> Option<Self> {
        // SAFETY: the call takes nothing, and gives null if it fails.
        let encoder = Self { context: NonNull::new(unsafe { sys::ZSTD_createCCtx() })?, sequences: Vec::new() };
        // No search runs, so the level only sizes tables that go unused.
        let settings = [
            (Parameter::ZSTD_c_compressionLevel, 1),
            (Parameter::ZSTD_c_minMatch, MIN_COPY as i32),
            (BLOCK_DELIMITERS, 1),
            (VALIDATE_SEQUENCES, 1),
            (REPCODE_RESOLUTION, 1),
        ];
        // SAFETY: the context is live, and the library checks each value.
        let takes = |(name, value)| unsafe {
            sys::ZSTD_isError(sys::ZSTD_CCtx_setParameter(encoder.context.as_ptr(), name, value)) == 0
        };
        settings.into_iter().all(takes).then_some(encoder)
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        // SAFETY: `new` made the context, and nothing else owns it.
        unsafe { sys::ZSTD_freeCCtx(self.context.as_ptr()) };
    }
}

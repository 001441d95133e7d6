//! What the collector is told of the buffers that it is handed.
//!
//! V8 runs a full collection for every 30 to 64 MiB of new external memory, which costs about as much as decoding that
//! much. So during heavy work memory is announced in advance, and each buffer is then set against the announcement.
//! V8 never counts less than there is, and collects when the announcement is renewed: once the pool is about to grow.

use napi::sys;
use std::cell::Cell;
use std::time::{Duration, Instant};

/// The least that is handed over between two renewals.
const LEAST_STEP_BYTES: usize = 128 << 20;
/// How much more than a step is announced.
const SPARE_BYTES: usize = 384 << 20;
/// Work that hands over less than this announces nothing.
const UNANNOUNCED_BYTES: usize = 32 << 20;
/// About what jobs take from the pool while a collection runs.
const RESERVE_BYTES: usize = 64 << 20;
/// A stream holds less than this, so more is what a caller keeps.
const STREAMED_BYTES: usize = 320 << 20;
/// A wait this long between two buffers ends a bout of work.
const PAUSE: Duration = Duration::from_millis(50);

thread_local! {
    // A JavaScript thread has one collector, whatever the number of environments on it.
    static ANNOUNCED: Cell<usize> = const { Cell::new(0) };
    static UNANNOUNCED: Cell<usize> = const { Cell::new(0) };
    static UNCOLLECTED: Cell<usize> = const { Cell::new(0) };
    /// When the last buffer was handed over, and the bytes of its bout.
    static BOUT: Cell<Option<(Instant, usize)>> = const { Cell::new(None) };
    static STEP: Cell<usize> = const { Cell::new(LEAST_STEP_BYTES) };
}

/// A collection takes as long as the heap is large, so steps grow with it, and collections stay a fixed share of the work.
pub fn note_heap(bytes: usize) {
    STEP.set(LEAST_STEP_BYTES.max(bytes / 2));
}

pub fn collected(len: usize) {
    UNCOLLECTED.set(UNCOLLECTED.get().saturating_sub(len));
}

/// Collections find nothing while a caller keeps every buffer, so steps grow with what it keeps, too.
fn step() -> usize {
    STEP.get().max(UNCOLLECTED.get().saturating_sub(STREAMED_BYTES) / 4)
}

/// Whether this buffer is the first after a large result, which the caller is likely to have dropped by now.
fn follows_large_bout(len: usize) -> bool {
    let now = Instant::now();
    let (last, bytes) = BOUT.get().unwrap_or((now, 0));
    let has_paused = now - last >= PAUSE;
    BOUT.set(Some((now, if has_paused { len } else { bytes + len })));
    has_paused && bytes >= 2 * step()
}

/// # Safety
/// `env` must be the environment of the current call.
unsafe fn announce(env: sys::napi_env, bytes: usize) {
    let (change, mut total) = (bytes as i64 - ANNOUNCED.get() as i64, 0);
    // SAFETY: the caller gives the current environment, and `total` is a valid place.
    if change != 0 && unsafe { sys::napi_adjust_external_memory(env, change, &mut total) } == sys::Status::napi_ok {
        ANNOUNCED.set(bytes);
    }
}

/// Call once the engine has counted a new buffer of `len` bytes.
///
/// # Safety
/// As for `announce`.
pub unsafe fn handed_over(env: sys::napi_env, len: usize) {
    UNCOLLECTED.set(UNCOLLECTED.get() + len);
    let unannounced = UNANNOUNCED.get() + len.saturating_sub(ANNOUNCED.get());
    let left = ANNOUNCED.get().saturating_sub(len);
    let has_stepped = follows_large_bout(len) || (left > 0 && left <= SPARE_BYTES);
    let is_due = unannounced >= UNANNOUNCED_BYTES || (has_stepped && varve_kernels::idle_bytes() < RESERVE_BYTES);
    UNANNOUNCED.set(if is_due { 0 } else { unannounced });
    // SAFETY: the caller gives the current environment.
    unsafe { announce(env, if is_due { (step() + SPARE_BYTES).max(left + LEAST_STEP_BYTES) } else { left }) };
}

//! Builds a chunk's dictionary, where one pays.

use super::levels::Levels;
use super::numbering::number_words;
use super::values::{Source, SourceBytes, Values, outside_dictionary};
use crate::bits::{self, Bits};
use crate::encodings::bit_packing::width_of;
use crate::error::Result;
use crate::interner::{FULL, Interner};
use crate::memory::Buffer;

/// Fewer values than this are cheaper to number than to sample.
const SAMPLE_FROM: usize = 4096;

pub struct Dictionary {
    pub values: Values<'static>,
    /// For the values of the leading rows, up to the level entry `end_entry`.
    pub indices: Buffer<u32>,
    pub end_entry: usize,
}

/// Tells from a sample whether values repeat too seldom for a dictionary to pay.
///
/// If each of N values occurs m times, a sample of n holds about n²(m − 1) / 2N repeats. The gaps are random, since
/// even ones would miss runs and cycles.
struct Sample {
    interner: Interner,
    population: usize,
    taken: usize,
    state: u64,
}

impl Sample {
    fn new(population: usize) -> Self {
        Self { interner: Interner::new(usize::MAX, 0), population, taken: 0, state: 1 }
    }

    fn gap(&mut self) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let uniform = ((self.state >> 32) + 1) as f64 / (1u64 << 32) as f64;
        1 + (-uniform.ln() * (self.population as f64).sqrt() / 8.0) as usize
    }

    fn take(&mut self, value: &[u8]) {
        self.interner.intern(value, 0..value.len());
        self.taken += 1;
    }

    /// The sample takes about 8√N values, so this many repeats put m above 4/3, however soon they come.
    fn shows_repeats(&self) -> bool {
        self.taken - self.interner.entries.len() > 10
    }
}

impl Dictionary {
    pub fn index_width(&self) -> usize {
        width_of(self.values.len() as u64 - 1).max(1)
    }

    pub fn of_values(values: &Values, levels: &Levels, room: usize) -> Option<Self> {
        let (data, width) = values.fixed().filter(|_| room > 0)?;
        let count = values.len();
        if count >= SAMPLE_FROM {
            let (mut sample, mut at) = (Sample::new(count), 0);
            while at < count && !sample.shows_repeats() {
                sample.take(values.get(at));
                at += sample.gap();
            }
            if !sample.shows_repeats() {
                return None;
            }
        }
        if matches!(width, 4 | 8) {
            let (entries, indices) =
                if width == 4 { number_words::<4>(data, room) } else { number_words::<8>(data, room) };
            return Self::if_it_pays(Values::Fixed { data: entries, width }, indices, levels);
        }
        let (mut interner, mut indices) = (Interner::new(room, 0), Buffer::new());
        let ranges = (0..count).map(|position| position * width..position * width + width);
        let numbered = interner.intern_all(data, ranges, indices.grow(count));
        indices.truncate(numbered);
        let entries = Values::Fixed { data: interner.entries.data, width };
        Self::if_it_pays(entries, indices, levels)
    }

    pub fn of_sources(sources: &[Source], levels: &Levels, room: usize) -> Result<Option<Self>> {
        let count = levels.value_count();
        if room == 0 {
            return Ok(None);
        }
        let pieces = sources.iter().map(|source| Ok((source.bytes()?, &source.written))).collect::<Result<Vec<_>>>()?;
        if count >= SAMPLE_FROM {
            let (mut sample, mut skipped) = (Sample::new(count), 0);
            'sampling: for (bytes, written) in &pieces {
                let mut from = 0;
                while let Some(slot) = Some(written.select(from, skipped)).filter(|&slot| slot < written.len()) {
                    sample.take(&bytes.data[bytes.range(bytes.entry(slot)?)]);
                    if sample.shows_repeats() {
                        break 'sampling;
                    }
                    (from, skipped) = (slot, sample.gap());
                }
                skipped -= bits::count(written.bytes(), from..written.len());
            }
            if !sample.shows_repeats() {
                return Ok(None);
            }
        }
        let (mut interner, mut indices) = (Interner::new(room, 4), Buffer::with_capacity(count));
        // The number of each entry of the pieces' own dictionary, for as long as they share it.
        let (mut known, mut known_for) = (Buffer::new(), None);
        for (bytes, written) in &pieces {
            let identity = Some((std::ptr::from_ref(bytes.offsets), bytes.data.as_ptr()));
            if bytes.indices.is_some() && known_for != identity {
                known.reset(bytes.offsets.len() - 1).fill(FULL);
                known_for = identity;
            }
            let (before, wanted) = (indices.len(), written.count());
            let numbered = number_bytes(bytes, written, &mut interner, &mut known, indices.grow(wanted))?;
            if numbered < wanted {
                indices.truncate(before + numbered);
                break;
            }
        }
        Ok(Self::if_it_pays(Values::Bytes(interner.entries), indices, levels))
    }

    /// Keeps the indices of whole rows, if they and the dictionary are smaller than the values that they stand for.
    fn if_it_pays(values: Values<'static>, mut indices: Buffer<u32>, levels: &Levels) -> Option<Self> {
        let (end_entry, count) = levels.row_of_value(indices.len());
        indices.truncate(count);
        let dictionary = (count > 0).then_some(Self { values, indices, end_entry })?;
        let cost = dictionary.values.plain_bytes(0..dictionary.values.len()) + count * dictionary.index_width() / 8;
        let mut plain = 0;
        let pays = dictionary.indices.iter().any(|&index| {
            plain = usize::saturating_add(plain, dictionary.values.plain_bytes(index as usize..index as usize + 1));
            plain > cost
        });
        pays.then_some(dictionary)
    }
}

/// Numbers a piece's values until the dictionary is full, and returns how many that is.
fn number_bytes(
    bytes: &SourceBytes,
    written: &Bits,
    interner: &mut Interner,
    known: &mut [u32],
    out: &mut [u32],
) -> Result<usize> {
    let Some(indices) = bytes.indices else {
        if out.len() < written.len() {
            return Ok(interner.intern_all(bytes.data, written.ones().map(|slot| bytes.range(slot)), out));
        }
        let ranges = bytes.offsets.windows(2).map(|pair| pair[0] as usize..pair[1] as usize);
        return Ok(interner.intern_all(bytes.data, ranges, out));
    };
    let mut count = 0;
    for (&word, block) in written.words().iter().zip(indices.chunks(64)) {
        for bit in bits::ones(word) {
            let entry = u32::from_le_bytes(block[bit]) as usize;
            let number = known.get_mut(entry).ok_or_else(|| outside_dictionary(entry))?;
            if *number == FULL {
                *number = interner.intern(bytes.data, bytes.range(entry));
                if *number == FULL {
                    return Ok(count);
                }
            }
            out[count] = *number;
            count += 1;
        }
    }
    Ok(count)
}

use super::*;

const CODECS: [Codec; 2] = [Codec::Snappy, Codec::Zstd];

fn longs(count: u64, next: impl FnMut(u64) -> u64) -> Vec<u8> {
    (0..count).map(next).flat_map(u64::to_le_bytes).collect()
}

/// By the codec's library.
fn unpacked(codec: Codec, stream: &[u8], len: usize) -> Vec<u8> {
    let mut page = vec![0; len];
    let written = match codec {
        Codec::Snappy => snap::raw::Decoder::new().decompress(stream, &mut page).unwrap(),
        _ => zstd_safe::decompress(&mut page[..], stream).unwrap(),
    };
    page.truncate(written);
    page
}

fn general_size(codec: Codec, page: &[u8]) -> usize {
    let mut stream = Buffer::new();
    compress(codec, None, page, &mut stream).unwrap();
    stream.len()
}

fn check_round_trip(shape: Shape, values: &[u8], random: &mut fastrand::Rng, round: usize) {
    let level_bytes = if round.is_multiple_of(97) { 140_000 } else { [0, 8, 300][round % 3] };
    let page: Vec<u8> = (0..level_bytes).map(|_| random.u8(..3)).chain(values.iter().copied()).collect();
    for codec in CODECS.into_iter().filter(|_| !page.is_empty()) {
        let mut stream = Buffer::new();
        ValueCompressor::new(codec, shape).put(&page, level_bytes, &mut stream).unwrap();
        assert!(unpacked(codec, &stream, page.len()) == page, "{codec:?}, round {round}");
    }
}

#[test]
fn the_libraries_read_any_longs() {
    let mut random = fastrand::Rng::with_seed(11);
    for round in 0..2000 {
        let (base, spread) = (random.u64(..), random.u32(..=64));
        let count = random.u64(..if round % 40 == 0 { 40_000 } else { 100 });
        let values = longs(count, |_| base.wrapping_add(random.u64(..).unbounded_shr(spread)));
        check_round_trip(Shape::Longs, &values, &mut random, round);
    }
}

#[test]
fn the_libraries_read_any_byte_arrays() {
    let mut random = fastrand::Rng::with_seed(14);
    for round in 0..1500 {
        let (mut values, longest) = (Vec::new(), [3, 14, 100, 400, [70_000, 140_000][round / 5 % 2]][round % 5]);
        let noise = if round % 7 == 0 { u32::MAX } else { random.u32(1..200) };
        for _ in 0..random.usize(..(150_000 / longest).min(if round % 50 < 5 { 20_000 } else { 100 }) + 2) {
            let len = random.usize(longest - 3..=longest) * random.usize(..20).min(1);
            values.extend((len as u32).to_le_bytes());
            values.extend((0..len).map(|_| u8::from(random.u32(..noise) == 0)));
        }
        values.truncate(values.len().saturating_sub(round % 3));
        check_round_trip(Shape::ByteArrays, &values, &mut random, round);
    }
}

#[test]
fn noise_at_the_start_of_a_page_does_not_keep_the_rest_from_shrinking() {
    let (mut random, mut page) = (fastrand::Rng::with_seed(15), Vec::new());
    for row in 0..20_000 {
        page.extend(32u32.to_le_bytes());
        page.extend((0..32).map(|at| if row < 1000 || at < 2 { random.u8(..) } else { at }));
    }
    for codec in CODECS {
        let mut stream = Buffer::new();
        ValueCompressor::new(codec, Shape::ByteArrays).compress(&page, 0, &mut stream).unwrap();
        assert!(stream.len() <= general_size(codec, &page), "{codec:?}");
    }
}

#[test]
fn pages_stay_about_as_small_as_the_libraries_make_them() {
    let mut random = fastrand::Rng::with_seed(12);
    let rising = longs(20_000, |row| (1 << 50) + row);
    let (cycle, noise) = (longs(20_000, |row| row % 100), longs(20_000, |_| random.u64(..)));
    for codec in CODECS {
        let mut compressor = ValueCompressor::new(codec, Shape::Longs);
        for (index, (values, is_rising)) in [(&rising, true), (&noise, false), (&cycle, false)].into_iter().enumerate()
        {
            let (page, mut stream) = ([&[7; 100], &values[..]].concat(), Buffer::new());
            compressor.compress(&page, 100, &mut stream).unwrap();
            assert_eq!(unpacked(codec, &stream, page.len()), page);
            assert_eq!(compressor.allowed_ratio.is_some(), is_rising, "{codec:?}, page {index}");
            let general = general_size(codec, &page);
            assert!(stream.len() as f64 <= general as f64 * 1.03, "page {index}: {} for {general}", stream.len());
        }
    }
}

#[test]
fn zstd_finds_values_that_begin_to_recur_after_a_trial() {
    let mut random = fastrand::Rng::with_seed(16);
    let numbers: Vec<u64> = (0..20_000).map(|_| (1 << 40) + random.u64(..1 << 24)).collect();
    let coded = |number: u64| [&18u32.to_le_bytes(), format!("user_{number}").as_bytes()].concat();
    for (shape, period) in [(Shape::Longs, 500), (Shape::Longs, 9000), (Shape::ByteArrays, 500)] {
        let page = |period: usize| match shape {
            Shape::Longs => longs(20_000, |row| numbers[row as usize % period]),
            Shape::ByteArrays => (0..20_000).flat_map(|row| coded(numbers[row % period])).collect(),
        };
        let (mut compressor, mut stream) = (ValueCompressor::new(Codec::Zstd, shape), Buffer::new());
        compressor.compress(&page(20_000), 0, &mut stream).unwrap();
        assert!(compressor.allowed_ratio.is_some());
        stream.clear();
        compressor.compress(&page(period), 0, &mut stream).unwrap();
        assert_eq!(stream.len(), general_size(Codec::Zstd, &page(period)));
    }
}

#[test]
fn values_that_recur_only_after_the_sample_cost_at_most_a_twentieth() {
    let mut random = fastrand::Rng::with_seed(17);
    let numbers: Vec<u64> = (0..131_072).map(|_| (1 << 40) + random.u64(..1 << 24)).collect();
    for codec in CODECS {
        for (fresh, period) in [(0, 3500), (4000, 50), (4000, 2000), (70_000, 10)] {
            let mut compressor = ValueCompressor::new(codec, Shape::Longs);
            let recurring = longs(131_072, |row| numbers[if row < fresh { row } else { row % period } as usize]);
            for page in [longs(131_072, |row| numbers[row as usize]), recurring] {
                let mut stream = Buffer::new();
                compressor.compress(&page, 0, &mut stream).unwrap();
                let general = general_size(codec, &page);
                assert!(
                    stream.len() as f64 <= general as f64 * 1.05,
                    "{codec:?} {period}: {} for {general}",
                    stream.len()
                );
            }
        }
    }
}

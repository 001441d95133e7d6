mod arbitrary_pages;

#[test]
fn k8_random_pages_are_decoded_or_refused() {
    let mut random = fastrand::Rng::with_seed(6);
    let mut accepted = 0;
    for _ in 0..100_000 {
        let rows = random.u8(1..12);
        let mut input = vec![random.u8(..), random.u8(..), random.u8(..) & !4, rows, random.u8(..)];
        let dictionary = random.bool().then(|| (1, random.u8(..4)));
        for (encoding, entries) in dictionary.into_iter().chain([(random.u8(..), rows)]) {
            let len = random.u8(..64);
            input.extend([encoding, entries, len]);
            // Small bytes make plausible lengths and run headers.
            input.extend((0..len).map(|_| random.u8(..) >> random.u8(..12).min(7)));
        }
        accepted += usize::from(arbitrary_pages::decode(&input));
    }
    assert!((1000..99_000).contains(&accepted), "{accepted} were accepted");
}

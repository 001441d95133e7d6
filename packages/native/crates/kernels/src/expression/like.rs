use super::mask::Mask;
use super::vector::Texts;
use memchr::memmem::Finder;

const ANY_RUN: i16 = -1;
const ANY_CHARACTER: i16 = -2;

fn next_character(text: &[u8], at: usize) -> usize {
    at + (text[at].leading_ones() as usize).max(1)
}

/// Backs up only to the latest `%`, so the time is at most the product of the two lengths.
fn matches(pattern: &[i16], text: &[u8]) -> bool {
    let (mut step, mut at, mut retry) = (0, 0, None);
    while at < text.len() {
        match pattern.get(step).copied() {
            Some(ANY_RUN) if step + 1 == pattern.len() => return true,
            Some(ANY_RUN) => retry = Some((step, at)),
            Some(ANY_CHARACTER) => at = next_character(text, at),
            Some(byte) if byte == i16::from(text[at]) => at += 1,
            _ => {
                let Some((run, from)) = retry else { return false };
                (step, at) = (run, next_character(text, from));
                // Nothing can match before the next byte that the pattern asks for.
                if let Ok(wanted) = u8::try_from(pattern[run + 1]) {
                    let Some(skipped) = text.iter().skip(at).position(|&byte| byte == wanted) else { return false };
                    at += skipped;
                }
                retry = Some((run, at));
            }
        }
        step += 1;
    }
    pattern[step..].iter().all(|&rest| rest == ANY_RUN)
}

/// `pattern` holds 16-bit steps: bytes and wildcards.
pub fn like(texts: &Texts, pattern: &[u8], live: &Mask) -> Mask {
    let pattern: Vec<i16> = pattern.as_chunks().0.iter().map(|&step| i16::from_le_bytes(step)).collect();
    let longest = pattern.split(|&step| step < 0).max_by_key(|run| run.len()).unwrap_or_default();
    let mut found = Mask::filled(live.len(), false);
    if longest.is_empty() || pattern[0] >= 0 {
        live.ones().filter(|&row| matches(&pattern, texts.get(row))).for_each(|row| found.set(row));
        return found;
    }
    // One search through all the rows' bytes, for what a match must hold, passes over most rows.
    let needle: Vec<u8> = longest.iter().map(|&byte| byte as u8).collect();
    let is_enough = pattern.len() == needle.len() + 2 && [pattern[0], pattern[needle.len() + 1]] == [ANY_RUN; 2];
    let (finder, offsets, span) = (Finder::new(&needle), &texts.offsets[..], texts.span());
    let (mut from, mut row) = (span.start, 0);
    while let Some(skipped) = finder.find(&texts.data[from..span.end]) {
        let hit = from + skipped;
        while offsets[row + 1] as usize <= hit {
            row += 1;
        }
        from = offsets[row + 1] as usize;
        if hit + needle.len() <= from && (is_enough || matches(&pattern, texts.get(row))) {
            found.set(row);
        }
    }
    found
}

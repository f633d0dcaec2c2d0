//! The anti-replay window.

/// How many sequence numbers are remembered, counting back from the highest seen.
pub const WINDOW: u64 = 1024;

/// A word more than the window, so that moving on only ever clears whole words.
const WORDS: u64 = WINDOW / 64 + 1;

/// A ring of bits, one for each recent sequence number.
#[derive(Debug)]
pub(super) struct ReplayWindow {
    highest: u64,
    seen: [u64; WORDS as usize],
}

impl ReplayWindow {
    /// A window in which everything up to `highest` has been seen.
    pub fn after(highest: u64) -> Self {
        let mut seen = [u64::MAX; WORDS as usize];
        seen[word(highest)] >>= 63 - highest % 64;
        Self { highest, seen }
    }

    pub fn highest(&self) -> u64 {
        self.highest
    }

    /// The first sequence number in or after the window whose low half is `low`. If the sender
    /// meant another, the tag will not match.
    pub fn extend(&self, low: u32) -> Option<u64> {
        let ahead = low.wrapping_sub(self.lowest() as u32);
        self.lowest().checked_add(ahead.into())
    }

    pub fn is_fresh(&self, sequence: u64) -> bool {
        sequence > self.highest
            || (sequence >= self.lowest() && self.seen[word(sequence)] & bit(sequence) == 0)
    }

    /// Marks `sequence` as seen, and tells whether it was fresh.
    pub fn insert(&mut self, sequence: u64) -> bool {
        if !self.is_fresh(sequence) {
            return false;
        }
        for entered in (self.highest / 64 + 1..=sequence / 64).take(WORDS as usize) {
            self.seen[word(entered * 64)] = 0;
        }
        self.highest = self.highest.max(sequence);
        self.seen[word(sequence)] |= bit(sequence);
        true
    }

    fn lowest(&self) -> u64 {
        self.highest.saturating_sub(WINDOW - 1)
    }
}

fn word(sequence: u64) -> usize {
    (sequence / 64 % WORDS) as usize
}

fn bit(sequence: u64) -> u64 {
    1 << (sequence % 64)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn it_agrees_with_a_set() {
        let mut random = fastrand::Rng::with_seed(1);
        for start in [0, 1, 63, 64, 5000, (1 << 32) - 9000] {
            let mut window = ReplayWindow::after(start);
            let (mut seen, mut highest) = (HashSet::new(), start);
            for _ in 0..50_000 {
                let reach = if random.u8(..) == 0 { 3 * WINDOW } else { 8 };
                let sequence = random.u64(highest.saturating_sub(WINDOW + 70)..highest + reach);
                let fresh =
                    sequence > start && sequence + WINDOW > highest && seen.insert(sequence);
                assert_eq!(window.insert(sequence), fresh, "{sequence} after {highest}");
                highest = highest.max(sequence);
            }
        }
    }

    #[test]
    fn the_high_half_is_inferred_on_both_sides_of_a_wrap() {
        const WRAP: u64 = 1 << 32;
        for (highest, low, expected) in [
            (0, 1, Some(1)),
            (0, u32::MAX, Some(WRAP - 1)),
            (WRAP - 5, 3, Some(WRAP + 3)),
            (WRAP + 3, u32::MAX - 4, Some(WRAP - 5)),
            (WRAP + WINDOW - 2, u32::MAX, Some(WRAP - 1)),
            (WRAP + WINDOW - 1, u32::MAX, Some(2 * WRAP - 1)),
            (u64::MAX - 1, u32::MAX, Some(u64::MAX)),
            (u64::MAX - 1, 0, None),
        ] {
            let window = ReplayWindow::after(highest);
            assert_eq!(window.extend(low), expected, "{low} after {highest}");
        }
    }
}

//! The scheduler of batches. It picks out the messages that can run side by side, keeps a driver's
//! lanes full of them, and runs the rest one at a time. It knows no algorithm.
//!
//! Messages share lanes if their keys are of one kind and their lengths in one band. Lengths are
//! sorted without a branch, which mixed traffic would mispredict.

use core::mem;
use core::num::NonZero;
use core::ops::RangeInclusive;

use crate::budget::Budget;
use crate::target::cold_path;

/// The most messages in flight.
pub(crate) const MOST_LANES: usize = 16;

/// The messages that are sorted at a time.
pub(crate) const WINDOW: usize = u64::BITS as usize;

/// How many messages ahead a key is fetched, when they run one at a time.
const FETCH_AHEAD: usize = 2;

/// What the scheduler needs of the entries of any batch.
pub(crate) trait Entries<'k>: Copy {
    type Entry;
    const HAS_ONE_KEY: bool;

    fn text_len(entry: &Self::Entry) -> usize;

    /// Starts to fetch the line that tells how the rest of the entry's key is laid out.
    fn fetch_key_start(self, entry: &Self::Entry);

    /// Starts to fetch the rest.
    fn fetch_key(self, entry: &Self::Entry);
}

/// What is to be done with each entry of a batch. No entry's result may depend on the order.
pub(crate) trait Work<'k>: Entries<'k> {
    type Key: 'k;
    /// The fewest entries that [`Self::run_in_lanes`] can gain on, if it ever does.
    const FEWEST_IN_LANES: Option<usize>;

    fn key(self, entry: &Self::Entry) -> &'k Self::Key;

    /// Takes from the queue, and runs, whatever gains from lanes.
    fn run_in_lanes(self, budget: &mut Budget<'_>, queue: &mut Queue<'_, Self, Self::Entry>);

    fn run_alone(self, budget: &mut Budget<'_>, entry: &mut Self::Entry);

    /// The same, in the least stack and not the least time.
    fn run_sparingly(self, budget: &mut Budget<'_>, entry: &mut Self::Entry);

    /// That, for an entry that the quick way does not suit.
    #[inline(never)]
    fn run_out_of_line(self, budget: &mut Budget<'_>, entry: &mut Self::Entry) {
        self.run_sparingly(budget, entry);
    }
}

/// Runs every entry once.
#[inline(always)]
pub(crate) fn schedule<'k, W: Work<'k>>(
    work: W,
    budget: &mut Budget<'_>,
    entries: &mut [W::Entry],
) {
    for window in entries.chunks_mut(WINDOW) {
        let mut left = Set(u64::MAX >> (WINDOW - window.len()));
        if !W::HAS_ONE_KEY {
            window.iter().for_each(|entry| work.fetch_key_start(entry));
        }
        if W::FEWEST_IN_LANES.is_some_and(|fewest| window.len() >= fewest)
            && Budget::has_spare_stack()
        {
            let queue = &mut Queue { work, window, left };
            work.run_in_lanes(budget, queue);
            left = queue.left;
        }
        let mut unfetched = left;
        let mut fetch_next = |window: &[W::Entry]| {
            if let Some(index) = unfetched.next().filter(|_| !W::HAS_ONE_KEY) {
                work.fetch_key(&window[index]);
            }
        };
        (0..FETCH_AHEAD).for_each(|_| fetch_next(window));
        for index in left {
            fetch_next(window);
            work.run_alone(budget, &mut window[index]);
        }
    }
}

/// Some of the entries in a window. It iterates over their indices.
#[derive(Clone, Copy)]
pub(crate) struct Set(u64);

impl Set {
    /// Quicker than counting them, on a target without that instruction.
    #[inline(always)]
    pub(crate) fn has_at_least(mut self, count: usize) -> bool {
        for _ in 1..count {
            self.0 &= self.0.wrapping_sub(1);
        }
        self.0 != 0
    }
}

impl Iterator for Set {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let index = NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(index as usize)
    }
}

/// A window of a batch. Whatever is not taken from it runs alone afterwards.
pub(crate) struct Queue<'w, W, E> {
    pub(crate) work: W,
    window: &'w mut [E],
    left: Set,
}

impl<'k, W: Work<'k>> Queue<'_, W, W::Entry> {
    /// The entries whose texts have these lengths, unless the window is too small to have the `fewest`.
    #[inline(always)]
    pub(crate) fn band(&self, lengths: RangeInclusive<usize>, fewest: usize) -> Set {
        if self.window.len() < fewest || self.left.0 == 0 {
            return Set(0);
        }
        let (least, range) = (*lengths.start(), lengths.end() - lengths.start());
        let is_in = |entry| u64::from(W::text_len(entry).wrapping_sub(least) <= range);
        let entries = self.window.iter().rev();
        Set(entries.fold(0, |set, entry| 2 * set + is_in(entry)) & self.left.0)
    }

    /// The first key in `waiting` that has a `kind`, if at least the `fewest` entries wait from
    /// there on. Those before it are dropped from `waiting`.
    #[inline(always)]
    pub(crate) fn leader(
        &self,
        waiting: &mut Set,
        fewest: usize,
        kind: impl Fn(&W::Key) -> Option<u16>,
    ) -> Option<&'k W::Key> {
        while waiting.has_at_least(fewest) {
            let key = self.work.key(&self.window[{ *waiting }.next()?]);
            if kind(key).is_some() || W::HAS_ONE_KEY {
                return kind(key).map(|_| key);
            }
            waiting.next();
        }
        None
    }

    /// Offers `admit` the waiting entries whose keys are of the `leader`'s kind, until it has
    /// accepted the `most`. Those that were offered no longer wait. Returns those it accepted.
    #[inline(always)]
    pub(crate) fn gather<'e>(
        &'e mut self,
        waiting: &mut Set,
        (leader, kind): (&W::Key, impl Fn(&W::Key) -> Option<u16>),
        most: usize,
        mut admit: impl FnMut(&'e mut W::Entry) -> bool,
    ) -> Set {
        let (work, wanted) = (self.work, kind(leader));
        let mut members = Members::of(self.window, *waiting);
        let (mut others, mut refused, mut room) = (0, 0, most);
        while room > 0
            && let Some((index, entry)) = members.next_with_index()
        {
            if !W::HAS_ONE_KEY && kind(work.key(entry)) != wanted {
                others |= 1 << index;
            } else if admit(entry) {
                room -= 1;
            } else {
                cold_path();
                refused |= 1 << index;
            }
        }
        let group = waiting.0 ^ members.unseen.0 ^ others ^ refused;
        *waiting = Set(members.unseen.0 | others);
        Set(group)
    }

    /// Shows `finish` each entry of a group, after its place in that group.
    #[inline(always)]
    pub(crate) fn finish(&mut self, group: Set, mut finish: impl FnMut(usize, &mut W::Entry)) {
        self.left.0 &= !group.0;
        let window = &mut *self.window;
        for (place, index) in group.enumerate() {
            finish(place, &mut window[index]);
        }
    }

    /// The entries of a group, in order, which the caller is to finish.
    #[inline(always)]
    pub(crate) fn take(&mut self, group: Set) -> Members<'_, W::Entry> {
        self.left.0 &= !group.0;
        Members::of(self.window, group)
    }
}

pub(crate) struct Members<'e, E> {
    rest: &'e mut [E],
    /// The index of the first of the rest.
    start: usize,
    unseen: Set,
}

impl<'e, E> Members<'e, E> {
    #[inline(always)]
    fn of(window: &'e mut [E], members: Set) -> Self {
        Self {
            rest: window,
            start: 0,
            unseen: members,
        }
    }

    #[inline(always)]
    fn next_with_index(&mut self) -> Option<(usize, &'e mut E)> {
        let index = self.unseen.next()?;
        let (seen, rest) = mem::take(&mut self.rest).split_at_mut(index + 1 - self.start);
        let entry = seen.last_mut()?;
        (self.rest, self.start) = (rest, index + 1);
        Some((index, entry))
    }
}

impl<'e, E> Iterator for Members<'e, E> {
    type Item = &'e mut E;

    #[inline(always)]
    fn next(&mut self) -> Option<&'e mut E> {
        self.next_with_index().map(|(_, entry)| entry)
    }
}

/// Takes every message through one of `width` lanes, and refills each lane as its message ends.
///
/// `start` sees a message once it is in its lane. `advance` works on all the lanes, and empties
/// those whose messages have ended; it is told how many are busy.
#[inline(always)]
pub(crate) fn keep_full<L>(
    budget: &mut Budget<'_>,
    width: usize,
    waiting: impl Iterator<Item = L>,
    start: impl FnMut(&mut Budget<'_>, &mut L),
    advance: impl FnMut(&mut Budget<'_>, &mut [Option<L>], usize),
) {
    let mut lanes = [const { None }; MOST_LANES];
    let lanes = &mut lanes[..width.min(MOST_LANES)];
    keep_these_full(budget, lanes, waiting, start, advance);
}

/// [`keep_full`], for lanes so large that the stack has room only for those in use.
#[inline(always)]
pub(crate) fn keep_these_full<L>(
    budget: &mut Budget<'_>,
    lanes: &mut [Option<L>],
    mut waiting: impl Iterator<Item = L>,
    mut start: impl FnMut(&mut Budget<'_>, &mut L),
    mut advance: impl FnMut(&mut Budget<'_>, &mut [Option<L>], usize),
) {
    loop {
        let mut busy = 0;
        for lane in &mut *lanes {
            if lane.is_none() {
                let Some(next) = waiting.next() else { continue };
                start(budget, lane.insert(next));
            }
            busy += 1;
        }
        if busy == 0 {
            return;
        }
        advance(budget, lanes, busy);
    }
}

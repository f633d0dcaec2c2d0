//! The scheduler of batches. It sorts messages into those that can run side by side, and keeps a
//! driver's lanes full of them. It knows no algorithm.

use core::hint::select_unpredictable;
use core::slice;

use crate::budget::Budget;

/// The most messages in flight.
pub(crate) const MOST_LANES: usize = 16;

/// No driver gains on fewer messages than this.
const FEWEST: usize = 3;

/// Some of the messages in a window, a bit for each.
type Set = u64;

/// The messages that are sorted at a time.
const WINDOW: usize = Set::BITS as usize;

/// How many messages ahead a key is fetched, when they run one at a time.
const FETCH_AHEAD: usize = 2;

/// Messages of one class can run side by side.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Class(u32);

impl Class {
    /// That of a message which runs on its own.
    pub(crate) const ALONE: Self = Self(0);

    /// Messages whose keys are of one `kind`, and whose lengths are in one `band`. It takes the
    /// `fewest` of them to gain from lanes.
    #[inline(always)]
    pub(crate) fn new(kind: u16, band: u8, fewest: u8) -> Self {
        debug_assert!(usize::from(fewest) >= FEWEST);
        Self(u32::from(kind) << 16 | u32::from(band) << 8 | u32::from(fewest))
    }

    /// Without a branch, which mixed traffic would mispredict.
    #[inline(always)]
    pub(crate) fn only_if(self, condition: bool) -> Self {
        select_unpredictable(condition, self, Self::ALONE)
    }

    #[inline(always)]
    fn fewest(self) -> u32 {
        self.0 & 0xff
    }
}

/// What is to be done with each entry of a batch. No entry's result may depend on the order.
pub(crate) trait Work: Copy {
    type Entry;
    /// Whether any entry can have a class other than [`Class::ALONE`].
    const HAS_LANES: bool;

    fn class(self, entry: &mut Self::Entry) -> Class;

    /// Starts to fetch the line that tells how the rest of the entry's key is laid out.
    fn fetch_key_start(self, entry: &Self::Entry);

    /// Starts to fetch the rest.
    fn fetch_key(self, entry: &Self::Entry);

    fn run_alone(self, budget: &mut Budget<'_>, entry: &mut Self::Entry);

    /// Runs entries that are of one class.
    fn run_together<'e>(
        self,
        budget: &mut Budget<'_>,
        entries: impl Iterator<Item = &'e mut Self::Entry>,
    ) where
        Self::Entry: 'e;
}

/// Runs every entry once.
#[inline]
pub(crate) fn schedule<W: Work>(work: W, budget: &mut Budget<'_>, entries: &mut [W::Entry]) {
    for window in entries.chunks_mut(WINDOW) {
        window.iter().for_each(|entry| work.fetch_key_start(entry));
        let mut alone = Set::MAX >> (WINDOW - window.len());
        if W::HAS_LANES && window.len() >= FEWEST && Budget::has_stack_for_lanes() {
            alone = run_classes(work, budget, window, alone);
        }
        for entry in Members::fetching(work, window, alone, FETCH_AHEAD) {
            work.run_alone(budget, entry);
        }
    }
}

/// Runs each class that has enough members, and returns the entries that are left.
#[inline(always)]
fn run_classes<W: Work>(
    work: W,
    budget: &mut Budget<'_>,
    window: &mut [W::Entry],
    mut unsorted: Set,
) -> Set {
    let mut left = unsorted;
    while unsorted.count_ones() >= FEWEST as u32 {
        let (mut first, mut alike, mut alone) = (Class::ALONE, 0, 0);
        for (index, entry) in window.iter_mut().enumerate() {
            let class = work.class(entry).only_if(unsorted >> index & 1 != 0);
            first = select_unpredictable(first == Class::ALONE, class, first);
            alike |= Set::from(class == first) << index;
            alone |= Set::from(class == Class::ALONE) << index;
        }
        unsorted &= !(alike | alone);
        alike &= !alone;
        if alike != 0 && alike.count_ones() >= first.fewest() {
            work.run_together(
                budget,
                Members::fetching(work, window, alike, MOST_LANES / 2),
            );
            left &= !alike;
        }
    }
    left
}

/// The members of a set, in order. Each one's key has been fetched a few turns before.
struct Members<'e, W: Work> {
    work: W,
    /// The two sets count from the first of these.
    rest: slice::IterMut<'e, W::Entry>,
    members: Set,
    unfetched: Set,
}

impl<'e, W: Work> Members<'e, W> {
    #[inline(always)]
    fn fetching(work: W, window: &'e mut [W::Entry], members: Set, ahead: usize) -> Self {
        let mut this = Self {
            work,
            rest: window.iter_mut(),
            members,
            unfetched: members,
        };
        (0..ahead).for_each(|_| this.fetch_next());
        this
    }

    #[inline(always)]
    fn fetch_next(&mut self) {
        let index = self.unfetched.trailing_zeros() as usize;
        if let Some(entry) = self.rest.as_slice().get(index) {
            self.work.fetch_key(entry);
        }
        self.unfetched &= self.unfetched.wrapping_sub(1);
    }
}

impl<'e, W: Work> Iterator for Members<'e, W> {
    type Item = &'e mut W::Entry;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.members == 0 {
            return None;
        }
        self.fetch_next();
        let skipped = self.members.trailing_zeros();
        self.members = self.members >> skipped >> 1;
        self.unfetched = self.unfetched >> skipped >> 1;
        self.rest.nth(skipped as usize)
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
    mut waiting: impl Iterator<Item = L>,
    mut start: impl FnMut(&mut Budget<'_>, &mut L),
    mut advance: impl FnMut(&mut Budget<'_>, &mut [Option<L>], usize),
) {
    let mut lanes = [const { None }; MOST_LANES];
    let lanes = &mut lanes[..width.min(MOST_LANES)];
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

//! Many hashes at once. Each message has a lane, which feeds the driver whole blocks straight from
//! the message, and puts the others together itself.

use super::{Engine, Running};
use crate::budget::{Budget, SLICE};
use crate::buffers::Meter;
use crate::drivers::{Compression, Streams, sha_padding};
use crate::lanes::{MOST_LANES, keep_these_full};
use crate::secret::{ByteArray, Wiped, copy_secret};
use crate::target::BARE_METAL;

/// The most lanes. On bare metal all of them would not fit on the stack.
const WIDEST: usize = if BARE_METAL { 12 } else { MOST_LANES };

/// The messages of a batch, by number. Each may have a key or a prefix of its own.
pub(crate) trait Jobs<C: Compression> {
    /// The hash or HMAC that the message continues.
    fn start(&self, job: usize) -> &Running<C>;

    /// The message's piece of this number, or `None` from the first number past its last.
    fn piece(&self, job: usize, number: usize) -> Option<&[u8]>;

    /// Takes the message's digest. Messages end in any order.
    fn deliver(&mut self, job: usize, digest: &[u8]);
}

impl<C: Compression> Engine<'_, '_, C> {
    /// Hashes the first `count` jobs.
    #[inline]
    pub(crate) fn finish_each(&mut self, jobs: &mut impl Jobs<C>, count: usize) {
        let width = self.tier.lanes().min(count);
        let width = match () {
            () if C::FLAGS_LAST_BLOCK || !Budget::has_spare_stack() => 1,
            () if width > 1 && are_short(jobs, count, self.tier.shortest_in_lanes()) => 1,
            () if !Budget::has_whole_stack() => width.min(2),
            () => width,
        };
        match width {
            ..=1 => (0..count).for_each(|job| self.finish_alone(jobs, job)),
            2 => self.in_frame::<2>(width, jobs, count),
            // Long words make for half as many lanes, of twice the size.
            3..=4 if C::WORD == 8 => self.in_frame::<4>(width, jobs, count),
            _ if C::WORD == 8 => self.in_frame::<{ WIDEST / 2 }>(width, jobs, count),
            3..=8 => self.in_frame::<8>(width, jobs, count),
            _ => self.in_frame::<WIDEST>(width, jobs, count),
        }
    }

    #[inline(never)]
    fn finish_alone(&mut self, jobs: &mut impl Jobs<C>, job: usize) {
        let (start, mut digest) = (jobs.start(job), Wiped::<C::State>::zeroed());
        match (jobs.piece(job, 0), jobs.piece(job, 1)) {
            (Some(only), None) => start.finish_with(self, only, &mut digest),
            _ => {
                let pieces = (0..).map_while(|number| jobs.piece(job, number));
                start.finish_pieces(self, pieces, &mut digest);
            }
        }
        let digest = start.truncated(&digest);
        jobs.deliver(job, digest);
    }

    #[inline(never)]
    fn in_frame<const ROOM: usize>(&mut self, width: usize, jobs: &mut impl Jobs<C>, count: usize) {
        let lanes = &mut [const { None }; ROOM];
        self.in_lanes(&mut lanes[..width.min(ROOM)], jobs, count);
    }

    #[inline(never)]
    fn in_lanes(&mut self, lanes: &mut [Option<Lane<C>>], jobs: &mut impl Jobs<C>, count: usize) {
        let tier = self.tier;
        let advance = |budget: &mut Budget<'_>, lanes: &mut [Option<Lane<C>>], busy: usize| {
            let mut streams = Streams::new();
            for lane in lanes.iter_mut().flatten() {
                lane.offer(budget, &*jobs, &mut streams);
            }
            let blocks = SLICE / C::BLOCK / busy.next_power_of_two();
            while let bytes @ 1.. = streams.step(blocks) {
                tier.absorb_streams(budget.spend(bytes), &mut streams);
            }
            let taken = streams.len();
            for place in lanes {
                if place.as_mut().is_some_and(|lane| lane.move_on(jobs, taken)) {
                    *place = None;
                }
            }
        };
        keep_these_full(
            self.budget,
            lanes,
            (0..count).map(Lane::new),
            |_, _| (),
            advance,
        );
    }
}

/// Whether the first messages are shorter than that on average, judging by their first pieces.
#[inline]
fn are_short<C: Compression>(jobs: &impl Jobs<C>, count: usize, shortest: usize) -> bool {
    let count = count.min(MOST_LANES);
    let mut pieces =
        (0..count).flat_map(|job| (0..4).map_while(move |number| jobs.piece(job, number)));
    let mut missing = count * shortest;
    pieces.all(|piece| {
        missing = missing.saturating_sub(piece.len());
        missing != 0
    })
}

/// What a lane last offered the driver.
#[derive(Clone, Copy)]
enum Offered {
    Nothing,
    /// Blocks in the message itself.
    Message,
    /// Its own block, with the ends of pieces.
    Joined,
    /// Its own block, with the end of the message, and no room for the length.
    End,
    /// Its own block, with the length.
    Length,
    /// Its own block, with an HMAC's inner digest.
    Outer,
}

struct Lane<C: Compression> {
    state: Wiped<C::State>,
    block: Wiped<C::Block>,
    job: usize,
    /// Where the message goes on: a piece, and a place in it.
    piece: usize,
    offset: usize,
    offered: Offered,
    /// The bytes before that piece, prefix included.
    len: u64,
}

impl<C: Compression> Lane<C> {
    #[inline(always)]
    fn new(job: usize) -> Self {
        Self {
            state: Wiped::zeroed(),
            block: Wiped::zeroed(),
            job,
            piece: 0,
            offset: 0,
            len: 0,
            offered: Offered::Nothing,
        }
    }

    /// Adds the next blocks, at least one, to `streams`.
    #[inline(always)]
    fn offer<'a>(
        &'a mut self,
        budget: &mut Budget<'_>,
        jobs: &'a impl Jobs<C>,
        streams: &mut Streams<'a, C>,
    ) {
        let start = jobs.start(self.job);
        *self.block = ByteArray::ZEROS;
        let in_message = match (self.offered, start.outer()) {
            (Offered::Nothing, _) => {
                copy_secret(self.state.as_mut(), start.state.as_ref());
                copy_secret(self.block.as_mut(), start.pending());
                self.len = start.len;
                self.read(budget, jobs, start.pending().len())
            }
            (Offered::Message | Offered::Joined, _) => self.read(budget, jobs, 0),
            (Offered::Length, Some(outer)) => {
                sha_padding::to_big_endian::<C>(&mut self.state);
                let inner = start.truncated(&self.state);
                copy_secret(self.block.as_mut(), inner);
                sha_padding::mark_end::<C>(&mut self.block, inner.len());
                sha_padding::put_length::<C>(&mut self.block, (C::BLOCK + inner.len()) as u64);
                copy_secret(self.state.as_mut(), outer.as_ref());
                self.offered = Offered::Outer;
                None
            }
            _ => {
                self.put_length();
                None
            }
        };
        streams.push(&mut self.state, in_message.unwrap_or(self.block.as_ref()));
    }

    /// Returns blocks in the message, or else completes the lane's own, of which some is `filled`.
    #[inline(always)]
    fn read<'a>(
        &mut self,
        budget: &mut Budget<'_>,
        jobs: &'a impl Jobs<C>,
        mut filled: usize,
    ) -> Option<&'a [u8]> {
        while let Some(piece) = jobs.piece(self.job, self.piece) {
            let rest = piece.get(self.offset..).unwrap_or_default();
            if filled == 0 && rest.len() >= C::BLOCK {
                self.offered = Offered::Message;
                return Some(rest);
            }
            let part = &rest[..rest.len().min(C::BLOCK - filled)];
            copy_secret(&mut self.block.as_mut()[filled..], part);
            filled += part.len();
            self.offset += part.len();
            if filled == C::BLOCK {
                self.offered = Offered::Joined;
                return None;
            }
            // Many short pieces are work too.
            budget.count_segment();
            self.len = self.len.wrapping_add(piece.len() as u64);
            (self.piece, self.offset) = (self.piece + 1, 0);
        }
        self.offered = Offered::End;
        if sha_padding::mark_end::<C>(&mut self.block, filled) {
            self.put_length();
        }
        None
    }

    #[inline(always)]
    fn put_length(&mut self) {
        sha_padding::put_length::<C>(&mut self.block, self.len);
        self.offered = Offered::Length;
    }

    /// Notes that the driver has `taken` so many bytes. Returns whether the job is done.
    #[inline(always)]
    fn move_on(&mut self, jobs: &mut impl Jobs<C>, taken: usize) -> bool {
        let start = jobs.start(self.job);
        match (self.offered, start.outer()) {
            (Offered::Message, _) => self.offset += taken,
            (Offered::Length, None) | (Offered::Outer, _) => {
                sha_padding::to_big_endian::<C>(&mut self.state);
                let digest = start.truncated(&self.state);
                jobs.deliver(self.job, digest);
                return true;
            }
            _ => {}
        }
        false
    }
}

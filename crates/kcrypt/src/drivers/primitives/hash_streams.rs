//! Several messages' blocks, for a hash's driver to compress side by side.

use core::marker::PhantomData;
use core::{ptr, slice};

use super::Compression;
use crate::lanes::MOST_LANES;

/// One lane's work.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Stream {
    state: *mut u8,
    data: *const u8,
}

/// States, and as many blocks for each. They are taken in steps, between which softirqs may run.
pub(crate) struct Streams<'a, C: Compression> {
    streams: [Stream; MOST_LANES],
    count: usize,
    /// The bytes of whole blocks that every stream has.
    len: usize,
    step_start: usize,
    step_len: usize,
    borrows: PhantomData<(&'a mut C::State, &'a [u8])>,
}

impl<'a, C: Compression> Streams<'a, C> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        let unused = Stream {
            state: ptr::null_mut(),
            data: ptr::null(),
        };
        Self {
            streams: [unused; MOST_LANES],
            count: 0,
            len: usize::MAX,
            step_start: 0,
            step_len: 0,
            borrows: PhantomData,
        }
    }

    /// Adds a stream, and starts the steps afresh. All go as far as the shortest one's whole blocks.
    #[inline(always)]
    pub(crate) fn push(&mut self, state: &'a mut C::State, data: &'a [u8]) {
        self.streams[self.count] = Stream {
            state: ptr::from_mut(state).cast(),
            data: data.as_ptr(),
        };
        self.count += 1;
        self.len = self.len.min(data.len() - data.len() % C::BLOCK);
        (self.step_start, self.step_len) = (0, 0);
    }

    /// Moves on to the next step, of at most `blocks` each, and returns its bytes in all.
    #[inline(always)]
    pub(crate) fn step(&mut self, blocks: usize) -> usize {
        self.step_start += self.step_len;
        self.step_len = blocks.min((self.len - self.step_start) / C::BLOCK) * C::BLOCK;
        self.step_len * self.count
    }

    /// The bytes that each stream advances by in all the steps.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Shows `absorb` this step of each stream from the `first` on.
    #[inline(always)]
    pub(in crate::drivers) fn each_from(
        &mut self,
        first: usize,
        mut absorb: impl FnMut(&mut C::State, &[u8]),
    ) {
        for stream in self.streams[..self.count].iter().skip(first) {
            // SAFETY: `push` borrowed both for `'a`, and a step ends within every stream's data.
            let (state, blocks) = unsafe {
                let start = stream.data.add(self.step_start);
                (
                    &mut *stream.state.cast(),
                    slice::from_raw_parts(start, self.step_len),
                )
            };
            absorb(state, blocks);
        }
    }
}

#[allow(dead_code, reason = "the generic drivers have no lanes")]
impl<C: Compression> Streams<'_, C> {
    #[inline(always)]
    pub(in crate::drivers) fn count(&self) -> usize {
        self.count
    }

    /// Takes this step of the streams from the `first` on through `function`, `WIDTH` at a time,
    /// for as long as the `fewest` are left. Returns the first that it has not taken. Idle lanes
    /// repeat a busy one.
    ///
    /// # Safety
    /// `function` may be called on `WIDTH` streams, of which some may be the same.
    #[inline(always)]
    pub(in crate::drivers) unsafe fn in_groups<const WIDTH: usize>(
        &mut self,
        mut first: usize,
        fewest: usize,
        function: impl Fn(*const Stream, usize, usize),
    ) -> usize {
        while self.count.saturating_sub(first) >= fewest.max(1) && self.step_len != 0 {
            let (group, busy) = (&mut self.streams[first..][..WIDTH], self.count - first);
            let leader = group[0];
            group.iter_mut().skip(busy).for_each(|idle| *idle = leader);
            let (start, len) = (self.step_start, self.step_len);
            function(group.as_ptr(), start, start + len);
            first += WIDTH;
        }
        first
    }
}

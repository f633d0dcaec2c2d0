//! Keys as the drivers' lanes read them, and the lists in which they get their messages.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// A key of primitive `P`, without its tier's type, so that each lane can have its own.
pub(crate) struct LaneKey<'k, P> {
    address: *const u8,
    kind: u16,
    key: PhantomData<&'k P>,
}

impl<P> Clone for LaneKey<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for LaneKey<'_, P> {}

impl<'k, P> LaneKey<'k, P> {
    /// The key of the tier with this `priority`, with so many `rounds` if it is an AES key.
    ///
    /// # Safety
    /// `key` is of the type that this tier's lanes read for `P`.
    #[inline(always)]
    #[allow(dead_code, reason = "the generic drivers have no lanes")]
    pub(in crate::drivers) unsafe fn new<K>(key: &'k K, priority: u32, rounds: u32) -> Self {
        Self {
            address: core::ptr::from_ref(key).cast(),
            kind: (priority << 4 | rounds) as u16,
            key: PhantomData,
        }
    }

    /// Keys of one kind have the same tier and size, and so can share a pass.
    #[inline(always)]
    pub(crate) fn kind(self) -> u16 {
        self.kind
    }
}

/// Room for the jobs of a [`Jobs`]. It lies apart, so that the rest of that can be in registers.
pub(crate) type Room<J, const N: usize> = [MaybeUninit<J>; N];

#[inline(always)]
pub(crate) const fn room<J, const N: usize>() -> Room<J, N> {
    [const { MaybeUninit::uninit() }; N]
}

/// Up to `N` jobs for a driver's lanes, under keys of one kind.
pub(crate) struct Jobs<'a, P, J, const N: usize> {
    jobs: &'a mut Room<J, N>,
    len: usize,
    leader: LaneKey<'a, P>,
    has_one_key: bool,
}

impl<'a, P, J: Copy, const N: usize> Jobs<'a, P, J, N> {
    /// An empty list, for the `leader` and keys of its kind.
    #[inline(always)]
    pub(crate) fn new(jobs: &'a mut Room<J, N>, leader: LaneKey<'a, P>) -> Self {
        Self {
            jobs,
            len: 0,
            leader,
            has_one_key: true,
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Adds the job that `make` builds around the address of its `own` key, or else the leader's.
    /// There must be room.
    #[inline(always)]
    pub(super) fn add(&mut self, own: Option<LaneKey<'a, P>>, make: impl FnOnce(*const u8) -> J) {
        let key = own.unwrap_or(self.leader);
        assert!(key.kind == self.leader.kind, "a group has one kind of key");
        self.has_one_key &= own.is_none();
        self.jobs[self.len].write(make(key.address));
        self.len += 1;
    }

    /// Hands the jobs over, and starts again.
    #[inline(always)]
    pub(crate) fn take(&mut self) -> Jobs<'_, P, J, N> {
        Jobs {
            jobs: self.jobs,
            len: core::mem::take(&mut self.len),
            leader: self.leader,
            has_one_key: self.has_one_key,
        }
    }
}

#[allow(dead_code, reason = "the generic drivers have no lanes")]
impl<'a, P, J: Copy, const N: usize> Jobs<'a, P, J, N> {
    #[inline(always)]
    pub(in crate::drivers) fn has_one_key(&self) -> bool {
        self.has_one_key
    }

    /// The jobs, for the driver whose key is `own`. Copies of the first follow them, up to `width`.
    #[inline(always)]
    pub(in crate::drivers) fn for_driver(
        self,
        own: Option<LaneKey<'_, P>>,
        width: usize,
    ) -> &'a [J] {
        let is_alike = own.is_some_and(|own| own.kind == self.leader.kind);
        assert!(is_alike, "a group has one kind of key");
        if self.len == 0 {
            return &[];
        }
        let (jobs, idle) = self.jobs[..width].split_at_mut(self.len);
        idle.iter_mut().for_each(|idle| *idle = jobs[0]);
        // SAFETY: `add` has written the first `len`, and the others are copies.
        unsafe { core::slice::from_raw_parts(self.jobs.as_ptr().cast(), width) }
    }
}

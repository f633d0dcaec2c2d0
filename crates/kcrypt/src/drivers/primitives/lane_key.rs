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

    /// Where the key is, for a lane beside one that has `other`.
    #[inline(always)]
    pub(super) fn beside(self, other: Self) -> *const u8 {
        assert!(self.kind == other.kind, "a class has one kind of key");
        self.address
    }
}

/// Up to `N` jobs for a driver's lanes, under keys of one kind. The assembly reads it.
#[repr(C)]
pub(crate) struct Jobs<'a, P, J, const N: usize> {
    jobs: [MaybeUninit<J>; N],
    len: usize,
    first_key: LaneKey<'a, P>,
    has_one_key: bool,
}

impl<'a, P, J: Copy, const N: usize> Jobs<'a, P, J, N> {
    /// An empty list, for keys like `first_key`.
    #[inline(always)]
    pub(crate) fn like(first_key: LaneKey<'a, P>) -> Self {
        Self {
            jobs: [const { MaybeUninit::uninit() }; N],
            len: 0,
            first_key,
            has_one_key: true,
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Adds the job that `make` builds around the key's address. There must be room.
    #[inline(always)]
    pub(super) fn add(&mut self, key: LaneKey<'a, P>, make: impl FnOnce(*const u8) -> J) {
        let address = key.beside(self.first_key);
        self.has_one_key &= address == self.first_key.address;
        self.jobs[self.len].write(make(address));
        self.len += 1;
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }
}

#[allow(dead_code, reason = "the generic drivers have no lanes")]
impl<P, J: Copy, const N: usize> Jobs<'_, P, J, N> {
    #[inline(always)]
    pub(in crate::drivers) fn has_one_key(&self) -> bool {
        self.has_one_key
    }

    /// The jobs, for the driver whose key is `own`.
    #[inline(always)]
    pub(in crate::drivers) fn for_driver(&self, own: Option<LaneKey<'_, P>>) -> &[J] {
        assert!(
            own.is_some_and(|own| own.kind == self.first_key.kind),
            "a class has one kind of key"
        );
        // SAFETY: `add` has written the first `len`.
        unsafe { self.jobs[..self.len].assume_init_ref() }
    }

    /// The same, with copies of the first in the idle lanes up to `width`. It is empty or full.
    #[inline(always)]
    pub(in crate::drivers) fn padded(&mut self, own: Option<LaneKey<'_, P>>, width: usize) -> &[J] {
        let Some(&first) = self.for_driver(own).first() else {
            return &[];
        };
        self.jobs[self.len..width].fill(MaybeUninit::new(first));
        // SAFETY: those beyond `len` have just been written.
        unsafe { self.jobs[..width].assume_init_ref() }
    }
}

//! CBC chains side by side. Each block of a chain waits for the one before, so it takes several
//! chains to keep the AES units busy.

use super::{AesEncryptKey, Block, Jobs, LaneKey, Room};
use crate::buffers::InOut;
use crate::lanes::MOST_LANES;

/// The chains that every driver with lanes takes at once, whatever their keys.
pub(crate) const NARROW_CHAINS: usize = 8;

/// One lane's work. Its text has the length that all the lanes share.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Chain {
    /// The round keys.
    pub(in crate::drivers) key: *const u8,
    /// The block before the text's first, which is replaced by the last.
    pub(in crate::drivers) block: *mut Block,
    pub(in crate::drivers) src: *const u8,
    pub(in crate::drivers) dst: *mut u8,
}

/// The next `len` bytes of several chains.
pub(crate) struct Chains<'a> {
    pub(in crate::drivers) jobs: Jobs<'a, AesEncryptKey, Chain, MOST_LANES>,
    len: usize,
    writes: bool,
}

impl<'a> Chains<'a> {
    /// For keys like the `leader`, and at most the `longest` step. Unless it `writes` their
    /// ciphertexts, the chains are MACs.
    #[inline(always)]
    pub(crate) fn new(
        room: &'a mut Room<Chain, MOST_LANES>,
        leader: LaneKey<'a, AesEncryptKey>,
        writes: bool,
        longest: usize,
    ) -> Self {
        Self {
            jobs: Jobs::new(room, leader),
            len: longest,
            writes,
        }
    }

    /// Adds a chain. All go as far as the shortest text's whole blocks.
    #[inline(always)]
    pub(crate) fn push(
        &mut self,
        key: Option<LaneKey<'a, AesEncryptKey>>,
        block: &'a mut Block,
        text: InOut<'a>,
    ) {
        self.len = self.len.min(text.len());
        self.jobs.add(key, |key| Chain {
            key,
            block,
            src: text.src(),
            dst: text.dst(),
        });
    }

    /// The same for a MAC, whose text is only read.
    #[inline(always)]
    pub(crate) fn push_mac(
        &mut self,
        key: Option<LaneKey<'a, AesEncryptKey>>,
        block: &'a mut Block,
        text: &'a [u8],
    ) {
        assert!(!self.writes, "a MAC has no destination");
        self.len = self.len.min(text.len());
        self.jobs.add(key, |key| Chain {
            key,
            block,
            src: text.as_ptr(),
            dst: core::ptr::null_mut(),
        });
    }

    /// The bytes that each chain advances by.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len - self.len % size_of::<Block>()
    }

    #[inline(always)]
    #[allow(dead_code, reason = "the generic driver has no lanes")]
    pub(in crate::drivers) fn writes(&self) -> bool {
        self.writes
    }
}

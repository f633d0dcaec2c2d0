//! A hash or an HMAC (RFC 2104) in progress. An HMAC key is one that has had no data yet.

use super::Engine;
use crate::budget::SLICE;
use crate::buffers::Meter;
use crate::drivers::{Blake2sTier, Compression, Outer};
use crate::secret::{ByteArray, Wiped, copy_secret, map_words, wipe, wiping_stack};
use crate::{Lengths, Section};

/// What tells apart the hashes that share a compression function.
pub(crate) struct Parameters<C: Compression> {
    pub(crate) start: C::State,
    pub(crate) digest_len: usize,
}

/// It is wiped on drop.
pub(crate) struct Running<C: Compression> {
    pub(super) state: Wiped<C::State>,
    /// The bytes that are not yet in the state.
    pending: Wiped<C::Block>,
    /// Those that are, and those too.
    pub(super) len: u64,
    /// An HMAC's state after its outer pad.
    outer: Wiped<C::State>,
    is_hmac: bool,
    pub(super) parameters: &'static Parameters<C>,
}

const INNER_PAD: u64 = u64::from_ne_bytes([0x36; 8]);
const OUTER_PAD: u64 = u64::from_ne_bytes([0x5c; 8]);

impl<C: Compression> Running<C> {
    /// The bytes that [`Self::save`] needs.
    pub(crate) const SAVED_LEN: usize = 8 + C::State::LEN + C::BLOCK;

    #[inline]
    pub(crate) fn new(parameters: &'static Parameters<C>) -> Self {
        Self {
            state: Wiped::copy_of(&parameters.start),
            pending: Wiped::zeroed(),
            len: 0,
            outer: Wiped::zeroed(),
            is_hmac: false,
            parameters,
        }
    }

    /// The bytes of blocks that [`Self::set_hmac_key`] compresses.
    #[inline]
    pub(crate) fn work_to_set_key(key: &[u8]) -> usize {
        2 * C::BLOCK + if key.len() > C::BLOCK { key.len() } else { 0 }
    }

    /// Starts afresh as an HMAC, in place.
    #[inline]
    pub(crate) fn set_hmac_key(&mut self, engine: &mut Engine<'_, '_, C>, key: &[u8]) {
        let start = &self.parameters.start;
        let mut pad = Wiped::<C::Block>::zeroed();
        if key.len() > C::BLOCK {
            let mut digest = Wiped::<C::State>::zeroed();
            engine.finish(start, 0, key, &mut digest);
            copy_secret(pad.as_mut(), self.truncated(&digest));
        } else {
            copy_secret(pad.as_mut(), key);
        }
        // No softirq runs from here on, so none can cut the key short by a panic.
        let (simd, tier) = (engine.budget.spend(2 * C::BLOCK), engine.tier);
        let add =
            |pad: &mut [u8], mask| wiping_stack::<64>(|| map_words(pad, |_, word| word ^ mask));
        (*self.state, *self.outer) = (*start, *start);
        (self.len, self.is_hmac) = (C::BLOCK as u64, true);
        add(pad.as_mut(), OUTER_PAD);
        tier.absorb(simd, &mut self.outer, 0, pad.as_ref());
        add(pad.as_mut(), OUTER_PAD ^ INNER_PAD);
        if C::FLAGS_LAST_BLOCK {
            copy_secret(self.pending.as_mut(), pad.as_ref());
        } else {
            tier.absorb(simd, &mut self.state, 0, pad.as_ref());
        }
    }

    /// A new hash of the same function, to [copy](Self::copy_from) into.
    #[inline]
    pub(crate) fn blank(&self) -> Self {
        Self::new(self.parameters)
    }

    /// [`Clone::clone_from`] that leaves no copy in a register or on the stack.
    #[inline]
    pub(crate) fn copy_from(&mut self, other: &Self) {
        copy_secret(self.state.as_mut(), other.state.as_ref());
        *self.pending = ByteArray::ZEROS;
        copy_secret(self.pending.as_mut(), other.pending());
        copy_secret(self.outer.as_mut(), other.outer.as_ref());
        (self.len, self.is_hmac, self.parameters) = (other.len, other.is_hmac, other.parameters);
    }

    /// Writes what data changes to the start of `bytes`. The Linux module's glue reads this layout.
    #[inline]
    pub(crate) fn save(&self, bytes: &mut [u8]) {
        bytes[..8].copy_from_slice(&self.len.to_le_bytes());
        copy_secret(&mut bytes[8..], self.state.as_ref());
        copy_secret(&mut bytes[8 + C::State::LEN..], self.pending());
    }

    /// Reads that back. Any contents are harmless.
    #[inline]
    pub(crate) fn load(&mut self, bytes: &[u8]) {
        self.len = bytes
            .first_chunk()
            .map_or(0, |len| u64::from_le_bytes(*len));
        let (state, pending) = bytes[8..].split_at(C::State::LEN);
        let pending = &pending[..self.pending().len()];
        copy_secret(self.state.as_mut(), state);
        copy_secret(self.pending.as_mut(), pending);
    }

    #[inline(always)]
    pub(super) fn pending(&self) -> &[u8] {
        &self.pending.as_ref()[..kept_back::<C>(self.len)]
    }

    #[inline(always)]
    pub(super) fn outer(&self) -> Option<&C::State> {
        self.is_hmac.then_some(&self.outer)
    }

    /// The part of an untruncated digest that counts.
    #[inline(always)]
    pub(crate) fn truncated<'d>(&self, digest: &'d C::State) -> &'d [u8] {
        &digest.as_ref()[..self.parameters.digest_len.min(C::State::LEN)]
    }

    /// The bytes of blocks that [`Self::update`] compresses, given `len` more.
    #[inline(always)]
    fn work_to_update(&self, len: usize) -> usize {
        let len = self.pending().len().saturating_add(len);
        len - kept_back::<C>(len as u64)
    }

    /// The same for [`Self::finish_with`].
    #[inline(always)]
    pub(crate) fn work_to_finish(&self, len: usize) -> usize {
        let inner = Self::work_to_digest(self.pending().len().saturating_add(len));
        inner.saturating_add(usize::from(self.is_hmac) * C::BLOCK)
    }

    /// The same for a whole message.
    #[inline(always)]
    pub(crate) fn work_to_digest(len: usize) -> usize {
        let ending = if C::FLAGS_LAST_BLOCK {
            C::BLOCK - 1
        } else {
            C::BLOCK + 2 * C::WORD
        };
        len.max(1).saturating_add(ending) / C::BLOCK * C::BLOCK
    }

    /// Adds `data` if no block is compressed for it, and says whether it has.
    #[inline(always)]
    fn buffer(&mut self, data: &[u8]) -> bool {
        let fits = self.work_to_update(data.len()) == 0;
        if fits {
            let filled = self.pending().len();
            copy_secret(&mut self.pending.as_mut()[filled..], data);
            self.len = self.len.wrapping_add(data.len() as u64);
        }
        fits
    }

    #[inline]
    pub(crate) fn update(&mut self, engine: &mut Engine<'_, '_, C>, mut data: &[u8]) {
        if self.buffer(data) {
            // Many short pieces are work too.
            engine.budget.count_segment();
            return;
        }
        let filled = self.pending().len();
        let mut before = self.len.wrapping_sub(filled as u64);
        self.len = self.len.wrapping_add(data.len() as u64);
        if filled != 0 {
            let head;
            (head, data) = data.split_at(C::BLOCK - filled);
            copy_secret(&mut self.pending.as_mut()[filled..], head);
            engine.absorb(&mut self.state, before, self.pending.as_ref());
            before = before.wrapping_add(C::BLOCK as u64);
        }
        let (whole, tail) = data.split_at(data.len() - kept_back::<C>(data.len() as u64));
        engine.absorb(&mut self.state, before, whole);
        wipe(self.pending.as_mut());
        copy_secret(self.pending.as_mut(), tail);
    }

    /// Writes the untruncated digest of the data so far and then `last`.
    #[inline(always)]
    pub(crate) fn finish_with(
        &self,
        engine: &mut Engine<'_, '_, C>,
        last: &[u8],
        digest: &mut C::State,
    ) {
        let pending = self.pending();
        let rest = match (pending, last) {
            ([], rest) | (rest, []) => rest,
            _ => return self.finish_joined(engine, last, digest),
        };
        let before = self.len.wrapping_sub(pending.len() as u64);
        let inner_len = self.parameters.digest_len;
        let outer = self.outer().map(|state| Outer { state, inner_len });
        engine.finish_nested(&self.state, before, rest, outer, digest);
    }

    /// The same, where a block is made from both.
    #[inline(never)]
    fn finish_joined(&self, engine: &mut Engine<'_, '_, C>, last: &[u8], digest: &mut C::State) {
        self.finish_pieces(engine, [last].into_iter(), digest);
    }

    /// The same for any number of last pieces.
    #[inline]
    pub(crate) fn finish_pieces<'p>(
        &self,
        engine: &mut Engine<'_, '_, C>,
        pieces: impl Iterator<Item = &'p [u8]>,
        digest: &mut C::State,
    ) {
        let mut own = self.blank();
        own.copy_from(self);
        pieces.for_each(|piece| own.update(engine, piece));
        own.finish_with(engine, &[], digest);
    }
}

impl Running<Blake2sTier> {
    pub(crate) const BLAKE2S_KEY_LENGTHS: &Lengths = &Lengths::between(0, 32);

    /// Starts afresh with a key of at most 32 bytes (RFC 7693, 3.3).
    #[inline]
    pub(crate) fn set_blake2s_key(&mut self, key: &[u8]) {
        (*self.state, *self.pending, self.len) = (self.parameters.start, [0; 64], 0);
        if !key.is_empty() {
            self.state[1] ^= key.len() as u8;
            copy_secret(&mut *self.pending, key);
            self.len = 64;
        }
    }
}

/// How many of `len` bytes wait for more.
#[inline(always)]
fn kept_back<C: Compression>(len: u64) -> usize {
    match len % C::BLOCK as u64 {
        0 if C::FLAGS_LAST_BLOCK && len != 0 => C::BLOCK,
        partial => partial as usize,
    }
}

/// Whole requests, which each choose whether to open a section.
impl<C: Compression> Running<C> {
    #[inline]
    pub(crate) fn rekey_hmac(&mut self, tier: C, key: &[u8]) {
        let work = Self::work_to_set_key(key);
        Engine::run(tier, None, work, |engine| self.set_hmac_key(engine, key));
    }

    #[inline]
    pub(crate) fn add(&mut self, tier: C, held: Option<&Section<'_>>, data: &[u8]) {
        if self.buffer(data) {
            return;
        }
        match self.work_to_update(data.len()) {
            work @ ..=SLICE => Engine::run(tier, held, work, |engine| self.update(engine, data)),
            work => self.add_long(tier, held, work, data),
        }
    }

    /// Softirqs run on the way, and a handler's panic must leave all of `data` added or none.
    #[inline(never)]
    fn add_long(&mut self, tier: C, held: Option<&Section<'_>>, work: usize, data: &[u8]) {
        let mut own = self.blank();
        own.copy_from(self);
        Engine::run(tier, held, work, |engine| {
            own.update(engine, data);
            self.copy_from(&own);
        });
    }

    #[inline(always)]
    pub(crate) fn digest_with(
        &self,
        tier: C,
        held: Option<&Section<'_>>,
        last: &[u8],
        digest: &mut C::State,
    ) {
        Engine::run(
            tier,
            held,
            self.work_to_finish(last.len()),
            #[inline(always)]
            |engine| self.finish_with(engine, last, digest),
        );
    }
}

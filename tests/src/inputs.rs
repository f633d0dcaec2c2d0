//! Seeded inputs, and how far the sweeps go.

use std::ops::{Deref, DerefMut};

pub use fastrand::Rng;
use kcrypt::Buffers;

/// `full`, or `short` when `KCRYPT_SWEEP=short`, which is for emulators.
pub fn sweep<T>(short: T, full: T) -> T {
    if std::env::var_os("KCRYPT_SWEEP").is_some_and(|form| form == "short") {
        short
    } else {
        full
    }
}

/// Every length to 4,200 bytes, those around a slice's end, and 1 MiB.
#[must_use]
pub fn every_length() -> Vec<usize> {
    let dense: Vec<_> = sweep(
        (0..=290).chain((291..=2100).step_by(37)).collect(),
        (0..=4200).collect(),
    );
    let long = [
        16_367,
        16_384,
        16_385,
        16_400,
        16_401,
        32_768 + 17,
        sweep(1 << 16, 1 << 20),
    ];
    [dense, long.to_vec()].concat()
}

/// A length that is often short or near a power of two, and sometimes several slices.
pub fn length(rng: &mut Rng) -> usize {
    match rng.u8(..32) {
        0..8 => rng.usize(..70),
        8..16 => (16usize << rng.u8(..8)) + rng.usize(..33) - 16,
        16..31 => rng.usize(..2200),
        _ => rng.usize(16_000..40_000),
    }
}

/// `len` random bytes.
pub fn bytes(rng: &mut Rng, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    rng.fill(&mut bytes);
    bytes
}

/// Lengths that add up to `len`, empty and one-byte ones included.
pub fn cuts(rng: &mut Rng, mut len: usize) -> Vec<usize> {
    let mut cuts = Vec::new();
    for _ in 0..rng.usize(..8) {
        let most = [0, 1, 17, 70, len, len][rng.usize(..6)];
        cuts.push(rng.usize(..=most.min(len)));
        len -= cuts[cuts.len() - 1];
    }
    cuts.insert(rng.usize(..=cuts.len()), len);
    cuts
}

const FENCE_LEN: usize = 64;
static FENCES: [u8; FENCE_LEN + 64] = [0xa5; _];

/// A buffer at a random alignment, between fences that are checked when it is dropped.
#[derive(Debug)]
pub struct Fenced {
    storage: Vec<u8>,
    start: usize,
}

impl Fenced {
    /// A copy of `bytes`.
    pub fn new(rng: &mut Rng, bytes: &[u8]) -> Self {
        let start = FENCE_LEN + rng.usize(..64);
        Self {
            storage: [&FENCES[..start], bytes, &FENCES[..FENCE_LEN]].concat(),
            start,
        }
    }

    /// `len` bytes that are neither zero nor anyone's result.
    pub fn blank(rng: &mut Rng, len: usize) -> Self {
        Self::new(rng, &vec![0x3c; len])
    }
}

impl Deref for Fenced {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.storage[self.start..self.storage.len() - FENCE_LEN]
    }
}

impl DerefMut for Fenced {
    fn deref_mut(&mut self) -> &mut [u8] {
        let end = self.storage.len() - FENCE_LEN;
        &mut self.storage[self.start..end]
    }
}

impl Drop for Fenced {
    fn drop(&mut self) {
        let (before, after) = (
            &self.storage[..self.start],
            &self.storage[self.start + self.len()..],
        );
        let intact = *before == FENCES[..self.start] && *after == FENCES[..FENCE_LEN];
        assert!(
            intact || std::thread::panicking(),
            "a write outside a buffer of {}",
            self.len()
        );
    }
}

/// Bytes cut at random into separately fenced segments.
#[derive(Debug)]
pub struct Segments(Vec<Fenced>);

impl Segments {
    /// A copy of `bytes`.
    pub fn new(rng: &mut Rng, mut bytes: &[u8]) -> Self {
        let cuts = cuts(rng, bytes.len()).into_iter();
        Self(
            cuts.map(|len| Fenced::new(rng, bytes.split_off(..len).unwrap()))
                .collect(),
        )
    }

    /// The segments, to read.
    #[must_use]
    pub fn parts(&self) -> Vec<&[u8]> {
        self.0.iter().map(|segment| &**segment).collect()
    }

    /// The segments, to write.
    pub fn parts_mut(&mut self) -> Vec<&mut [u8]> {
        self.0.iter_mut().map(|segment| &mut **segment).collect()
    }

    /// The bytes in one piece.
    #[must_use]
    pub fn joined(&self) -> Vec<u8> {
        self.parts().concat()
    }
}

/// The ways to lay out a [`kcrypt::Buffers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// [`kcrypt::Buffers::in_place`].
    InPlace,
    /// [`kcrypt::Buffers::separate`].
    Separate,
    /// [`kcrypt::Buffers::scattered`].
    Scattered,
    /// [`kcrypt::Buffers::gathered`], to one segment.
    GatheredToFlat,
    /// [`kcrypt::Buffers::gathered`].
    Gathered,
}

impl Shape {
    /// Every shape.
    pub const ALL: [Self; 5] = [
        Self::InPlace,
        Self::Separate,
        Self::Scattered,
        Self::GatheredToFlat,
        Self::Gathered,
    ];

    /// Whether the result replaces the source.
    #[must_use]
    pub fn is_in_place(self) -> bool {
        matches!(self, Self::InPlace | Self::Scattered)
    }

    /// Runs `call` on `input` laid out this way, and returns its result and the output.
    pub fn run<R>(
        self,
        rng: &mut Rng,
        input: &[u8],
        call: impl FnOnce(Buffers<'_>) -> R,
    ) -> (R, Vec<u8>) {
        let (mut call, mut result) = (Some(call), None);
        let output = self.run_erased(rng, input, &mut |text| {
            result = call.take().map(|call| call(text))
        });
        (result.unwrap(), output)
    }

    fn run_erased(self, rng: &mut Rng, input: &[u8], call: &mut dyn FnMut(Buffers<'_>)) -> Vec<u8> {
        let flat = |rng: &mut Rng, bytes: &[u8]| Segments(vec![Fenced::new(rng, bytes)]);
        let blank = vec![0x3c; input.len()];
        let (src, mut dst) = match self {
            Self::InPlace => (flat(rng, input), flat(rng, input)),
            Self::Separate => (flat(rng, input), flat(rng, &blank)),
            Self::Scattered => (flat(rng, input), Segments::new(rng, input)),
            Self::GatheredToFlat => (Segments::new(rng, input), flat(rng, &blank)),
            Self::Gathered => (Segments::new(rng, input), Segments::new(rng, &blank)),
        };
        let (from, mut to) = (src.parts(), dst.parts_mut());
        call(match self {
            Self::InPlace => Buffers::in_place(to[0]),
            Self::Separate => Buffers::separate(from[0], to[0]).unwrap(),
            Self::Scattered => Buffers::scattered(&mut to),
            Self::GatheredToFlat | Self::Gathered => Buffers::gathered(&from, &mut to).unwrap(),
        });
        assert!(src.joined() == input, "{self:?} changed its source");
        dst.joined()
    }
}

//! Many packets for one entry into the section.

use core::fmt;

use super::aead::{LEAST_WORK, driver, open_checked, reject, seal_checked, verdict};
use super::route::{self, Grouping};
use super::{AfterBadTag, Request};
use crate::Error;
use crate::budget::{Budget, SLICE};
use crate::buffers::{Buffers, InOut, Input};
use crate::drivers::{BLOCK, Direction, Job, OneShotDriver};
use crate::modes::{AeadAlgorithm, Header, sized};
use crate::secret::{Secret, tag_matches};

/// The most packets that a driver is given together.
const GROUP: usize = 8;

/// One message of a batch, with its own nonce, AAD, text, tag and result.
///
/// ```
/// use kcrypt::{AesGcm, Buffers, Packet};
///
/// let gcm = AesGcm::new(&[7; 32])?;
/// let mut frames = [[1; 80], [2; 80]];
/// let mut packets = Vec::new();
/// for (number, frame) in frames.iter_mut().enumerate() {
///     let (text, tag) = frame.split_last_chunk_mut().unwrap();
///     packets.push(Packet::new([number as u8; 12], b"header", Buffers::in_place(text), tag));
/// }
/// gcm.seal_batch(&mut packets)?;
///
/// assert_eq!(gcm.open_appended(&[1; 12], b"header", &mut frames[1])?, [2; 64]);
/// # Ok::<(), kcrypt::Error>(())
/// ```
pub struct Packet<'a, Nonce> {
    nonce: Nonce,
    aad: &'a [u8],
    text: Buffers<'a>,
    tag: &'a mut [u8; 16],
    result: Result<(), Error>,
}

impl<'a, Nonce> Packet<'a, Nonce> {
    /// Describes a packet. Sealing writes `tag`, and opening only reads it.
    #[inline]
    #[must_use]
    pub fn new(nonce: Nonce, aad: &'a [u8], text: Buffers<'a>, tag: &'a mut [u8; 16]) -> Self {
        Self {
            nonce,
            aad,
            text,
            tag,
            result: Err(Error::NotRun),
        }
    }

    /// How its last batch went for this packet.
    ///
    /// # Errors
    /// What sealing or opening it alone would have given, or [`Error::NotRun`] if the batch was
    /// refused or cut short before it had finished this packet.
    #[inline]
    pub fn result(&self) -> Result<(), Error> {
        self.result
    }
}

impl<Nonce> fmt::Debug for Packet<'_, Nonce> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut packet = f.debug_struct("Packet");
        packet
            .field("text", &self.text)
            .field("result", &self.result)
            .finish_non_exhaustive()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Batch {
    Seal,
    Open(AfterBadTag),
}

impl<A: AeadAlgorithm> Request<'_, A> {
    pub(crate) fn batch(
        self,
        batch: Batch,
        packets: &mut [Packet<'_, A::Nonce>],
    ) -> Result<(), Error> {
        // First, so that neither a refusal nor a softirq handler's panic leaves an earlier `Ok`.
        for packet in &mut *packets {
            packet.result = Err(Error::NotRun);
        }
        self.run(|mode, budget| {
            let (grouping, mut rest) = (Grouping::of(mode), &mut *packets);
            while !rest.is_empty() {
                let mut done = 0;
                if let Some(grouping) = grouping
                    && grouping.starts_at(rest, |packet| packet.text.len())
                {
                    done = run_group(mode, budget, batch, grouping, rest);
                }
                if done == 0 {
                    run_alone(mode, budget, batch, &mut rest[0]);
                }
                rest = &mut rest[done.max(1)..];
            }
        })?;
        match packets.iter().filter(|it| it.result.is_err()).count() {
            0 => Ok(()),
            count => Err(Error::PacketsFailed { count }),
        }
    }
}

/// Gives the driver as many of the leading packets as `grouping` and a slice take, and counts them.
#[inline(never)]
fn run_group<A: AeadAlgorithm>(
    mode: &A,
    budget: &mut Budget<'_>,
    batch: Batch,
    grouping: Grouping,
    packets: &mut [Packet<'_, A::Nonce>],
) -> usize {
    let mut nonces = [[0; 12]; GROUP];
    let mut computed = Secret::<{ GROUP * BLOCK }>::zeroed();
    let (computed, _) = computed.as_chunks_mut();
    let mut tags = computed.iter_mut();
    let mut jobs: [Job<'_>; GROUP] = core::array::from_fn(|_| Job {
        nonce: &[0; 12],
        aad: &[],
        text: InOut::in_place(&mut []),
        tag: tags.next().expect("there is a tag for each job"),
    });
    let (mut count, mut work) = (0, 0);
    for ((job, scratch), packet) in jobs.iter_mut().zip(&mut nonces).zip(&mut *packets) {
        let text = packet.text.flat().filter(|text| grouping.takes(text.len()));
        let message = route::one_shot(mode, packet.nonce.as_ref(), &Input::new(packet.aad), text);
        let Some(message) = message.filter(|message| work + message.work() <= SLICE) else {
            break;
        };
        (count, work) = (count + 1, work + message.work());
        job.nonce = sized(mode.base_nonce(message.nonce, scratch));
        (job.aad, job.text) = (message.aad, message.text);
        if let Batch::Seal = batch {
            job.tag = packet.tag;
        }
    }
    let direction = match batch {
        Batch::Seal => Direction::Encrypt,
        Batch::Open(_) => Direction::Decrypt,
    };
    driver(mode.base()).batch(budget.spend(work), direction, &mut jobs[..count]);

    for (packet, computed) in packets.iter_mut().zip(&computed[..count]) {
        packet.result = match batch {
            Batch::Open(after_bad_tag) if !tag_matches(computed, packet.tag) => {
                let nonce = mode.base_nonce(packet.nonce.as_ref(), &mut nonces[0]);
                reject(
                    mode.base(),
                    budget,
                    nonce,
                    &mut packet.text,
                    packet.tag,
                    after_bad_tag,
                );
                Err(Error::BadTag)
            }
            _ => Ok(()),
        };
    }
    count
}

#[inline(always)]
fn run_alone<A: AeadAlgorithm>(
    mode: &A,
    budget: &mut Budget<'_>,
    batch: Batch,
    packet: &mut Packet<'_, A::Nonce>,
) {
    let (nonce, aad) = (packet.nonce.as_ref(), Input::new(packet.aad));
    match (
        route::one_shot(mode, nonce, &aad, packet.text.flat()),
        batch,
    ) {
        (Some(message), Batch::Seal) => {
            message.seal(mode, budget, packet.tag);
            packet.result = Ok(());
        }
        (Some(message), Batch::Open(after_bad_tag)) => {
            packet.result = verdict(message.open(mode, budget, packet.tag, after_bad_tag));
        }
        (None, _) => packet.result = run_any_shape(mode, budget, batch, packet),
    }
}

#[inline(never)]
fn run_any_shape<A: AeadAlgorithm>(
    mode: &A,
    budget: &mut Budget<'_>,
    batch: Batch,
    packet: &mut Packet<'_, A::Nonce>,
) -> Result<(), Error> {
    let (nonce, aad) = (packet.nonce.as_ref(), &Input::new(packet.aad));
    let text = &mut packet.text;
    budget.spend(LEAST_WORK);
    A::check(nonce.len(), BLOCK, aad.len() as u64, text.len() as u64)?;
    match batch {
        Batch::Seal => {
            let header = &Header::sealing(nonce, aad, BLOCK);
            seal_checked(mode, budget, header, text, packet.tag);
            Ok(())
        }
        Batch::Open(after_bad_tag) => {
            let header = &Header::opening(nonce, aad, packet.tag);
            verdict(open_checked(mode, budget, header, text, after_bad_tag))
        }
    }
}

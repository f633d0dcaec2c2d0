//! Many packets for one entry into the section.

use core::fmt;

use super::request::{one_shot, open_checked, opens, reject, seal_checked, verdict};
use super::{AfterBadTag, Request, on_key_and_within};
use crate::Error;
use crate::algorithms::AeadAlgorithm;
use crate::budget::{Budget, SLICE};
use crate::buffers::{Buffers, InOut, Input};
use crate::drivers::{BLOCK, Direction, Job, OneShotDriver};
use crate::modes::Header;
use crate::secret::{Secret, tag_matches};

/// The fewest short packets in a row that are worth giving to a driver together, and the most.
const FEWEST: usize = 4;
const GROUP: usize = 8;
/// Even an empty packet is work.
const LEAST_WORK: usize = 4 * BLOCK;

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

on_key_and_within! {
    impl[A: AeadAlgorithm] A {
        /// Seals each packet. One that fails does not affect the others.
        ///
        /// # Errors
        /// [`Error::PacketsFailed`], and then [`Packet::result`] says how each went;
        /// [`Error::SimdUnusable`], and then no packet has run.
        pub fn seal_batch(&self, packets: &mut [Packet<'_, A::Nonce>]) -> Result<(), Error> {
            self.request().batch(Task::Seal, packets)
        }

        /// Opens each packet as [`open_buffers`](Self::open_buffers) would. `Ok` means that all
        /// are authentic. One bad tag does not affect the others.
        ///
        /// # Errors
        /// As [`seal_batch`](Self::seal_batch).
        pub fn open_batch(&self, packets: &mut [Packet<'_, A::Nonce>]) -> Result<(), Error> {
            self.request().batch(Task::Open(AfterBadTag::Restore), packets)
        }

        /// Like [`open_batch`](Self::open_batch), but a forged packet is zeroed, not restored.
        ///
        /// # Errors
        /// The same.
        pub fn open_batch_or_wipe(&self, packets: &mut [Packet<'_, A::Nonce>]) -> Result<(), Error> {
            self.request().batch(Task::Open(AfterBadTag::Wipe), packets)
        }
    }
}

#[derive(Clone, Copy)]
enum Task {
    Seal,
    Open(AfterBadTag),
}

impl<A: AeadAlgorithm> Request<'_, A> {
    fn batch(self, task: Task, packets: &mut [Packet<'_, A::Nonce>]) -> Result<(), Error> {
        // First, so that neither a refusal nor a softirq handler's panic leaves an earlier `Ok`.
        for packet in &mut *packets {
            packet.result = Err(Error::NotRun);
        }
        self.run(|mode, budget| {
            let Some(first) = packets.first() else { return };
            let driver = mode
                .one_shot(first.nonce.as_ref(), &mut [0; 12])
                .map(|(driver, _)| driver);
            let longest = driver.map_or(0, OneShotDriver::longest_batched);
            let mut rest = &mut *packets;
            while !rest.is_empty() {
                let mut done = 0;
                // Without a branch for each, which mixed traffic would mispredict.
                let short = |all, packet: &Packet<'_, _>| all & (packet.text.len() <= longest);
                if Budget::has_spare_stack()
                    && rest
                        .get(..FEWEST)
                        .is_some_and(|next| next.iter().fold(true, short))
                {
                    done = run_group(mode, budget, task, longest, rest);
                }
                if done == 0 {
                    run_alone(mode, budget, task, &mut rest[0]);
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

/// Gives the driver the leading packets that are flat, short and fit in a slice, and counts them.
#[inline(never)]
fn run_group<A: AeadAlgorithm>(
    mode: &A,
    budget: &mut Budget<'_>,
    task: Task,
    longest: usize,
    packets: &mut [Packet<'_, A::Nonce>],
) -> usize {
    let mut rooms = [[0; 12]; GROUP];
    let mut computed = Secret::<{ GROUP * BLOCK }>::zeroed();
    let (computed, _) = computed.as_chunks_mut();
    let mut tags = computed.iter_mut();
    let mut jobs: [Job<'_>; GROUP] = core::array::from_fn(|_| Job {
        nonce: &[0; 12],
        aad: &[],
        text: InOut::in_place(&mut []),
        tag: tags.next().expect("there is a tag for each job"),
    });
    let (mut driver, mut count, mut bytes) = (None, 0, 0);
    for ((job, room), packet) in jobs.iter_mut().zip(&mut rooms).zip(&mut *packets) {
        let Some(text) = packet.text.flat().filter(|text| text.len() <= longest) else {
            break;
        };
        let nonce = packet.nonce.as_ref();
        let Some((one_shot, nonce)) = one_shot(mode, nonce, room, packet.aad, text.len()) else {
            break;
        };
        let size = work_in(packet.aad, &text);
        if bytes + size > SLICE {
            break;
        }
        (job.nonce, job.aad, job.text) = (nonce, packet.aad, text);
        if matches!(task, Task::Seal) {
            job.tag = packet.tag;
        }
        (driver, count, bytes) = (Some(one_shot), count + 1, bytes + size);
    }
    let Some(driver) = driver else { return 0 };
    let direction = if matches!(task, Task::Seal) {
        Direction::Encrypt
    } else {
        Direction::Decrypt
    };
    driver.batch(budget.spend(bytes), direction, &mut jobs[..count]);

    for (packet, computed) in packets.iter_mut().zip(&computed[..count]) {
        packet.result = match task {
            Task::Seal => Ok(()),
            Task::Open(_) if tag_matches(computed, packet.tag) => Ok(()),
            Task::Open(after_bad_tag) => {
                let (nonce, text) = (packet.nonce.as_ref(), &mut packet.text);
                Err(reject(mode, budget, nonce, text, packet.tag, after_bad_tag))
            }
        };
    }
    count
}

#[inline]
fn work_in(aad: &[u8], text: &InOut<'_>) -> usize {
    (aad.len() + text.len()).max(LEAST_WORK)
}

#[inline(always)]
fn run_alone<A: AeadAlgorithm>(
    mode: &A,
    budget: &mut Budget<'_>,
    task: Task,
    packet: &mut Packet<'_, A::Nonce>,
) {
    let (given, aad, room) = (packet.nonce.as_ref(), packet.aad, &mut [0; 12]);
    if let Some(mut text) = packet.text.flat()
        && let Some((driver, nonce)) = one_shot(mode, given, room, aad, text.len())
    {
        let simd = budget.spend(work_in(aad, &text));
        packet.result = match task {
            Task::Seal => {
                driver.one_shot(simd, Direction::Encrypt, nonce, aad, text, packet.tag);
                Ok(())
            }
            Task::Open(_) if opens(driver, simd, nonce, aad, text.reborrow(), packet.tag) => Ok(()),
            Task::Open(after_bad_tag) => {
                let text = &mut Buffers::from_flat(text);
                Err(reject(mode, budget, given, text, packet.tag, after_bad_tag))
            }
        };
    } else {
        packet.result = run_any_shape(mode, budget, task, packet);
    }
}

#[inline(never)]
fn run_any_shape<A: AeadAlgorithm>(
    mode: &A,
    budget: &mut Budget<'_>,
    task: Task,
    packet: &mut Packet<'_, A::Nonce>,
) -> Result<(), Error> {
    let header = Header {
        nonce: packet.nonce.as_ref(),
        aad: Input::new(packet.aad),
        tag_len: BLOCK,
    };
    let text = &mut packet.text;
    budget.spend(LEAST_WORK);
    A::check(&header, text.len() as u64)?;
    match task {
        Task::Seal => {
            seal_checked(mode, budget, &header, text, packet.tag);
            Ok(())
        }
        Task::Open(after_bad_tag) => verdict(open_checked(
            mode,
            budget,
            &header,
            text,
            packet.tag,
            after_bad_tag,
        )),
    }
}

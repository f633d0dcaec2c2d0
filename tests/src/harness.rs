//! Runs an algorithm with every operand against a guard page, and checks each result.

// The key lives in guarded memory, and is dropped there.
#![allow(unsafe_code)]

use std::fmt;

use kcrypt::{Driver, Error};

use crate::assert_bytes;
use crate::catalogue::{Action, Algorithm, BATCH, COPIES, Call, Message, Operands, Request, SHIFT};
use crate::guarded::{Guarded, Side};
use crate::inputs::{Rng, bytes};

/// A key and its messages: one, or enough for a batch if the algorithm has batches.
#[derive(Clone, Debug)]
#[expect(missing_docs)]
pub struct Case {
    pub algorithm: Algorithm,
    pub key: Vec<u8>,
    pub messages: Vec<Message>,
}

impl Case {
    /// A case whose first text is the shortest that the algorithm takes from `len` bytes on.
    ///
    /// `public` picks the other lengths and the IVs, and `secret` the key, the AAD and the texts.
    pub fn random(
        algorithm: Algorithm,
        len: usize,
        aad_len: usize,
        public: &mut Rng,
        secret: &mut Rng,
    ) -> Self {
        let len = (len..).find(|&len| (algorithm.takes)(len)).unwrap();
        let key = bytes(secret, *public.choice(algorithm.key_lens).unwrap());
        let (iv_len, alike) = (*public.choice(algorithm.iv_lens).unwrap(), public.bool());
        let count = algorithm
            .calls
            .iter()
            .map(|call| call.count())
            .max()
            .unwrap();
        let messages = (0..count).map(|index| {
            let mut vary = |len| {
                if alike || index == 0 {
                    len
                } else {
                    public.usize(..=len)
                }
            };
            let (len, aad_len) = (vary(len), vary(if algorithm.has_aad { aad_len } else { 0 }));
            // Three long ones are enough to share lanes, and more would only take time.
            let [len, aad_len] = [len, aad_len].map(|len| if index < 3 { len } else { len % 2048 });
            let len = (len..).find(|&len| (algorithm.takes)(len)).unwrap();
            let mut message = Message {
                iv: bytes(public, iv_len),
                aad: bytes(secret, aad_len),
                plaintext: bytes(secret, len),
                ..Message::default()
            };
            (algorithm.complete)(&key, &mut message);
            message
        });
        Self {
            algorithm,
            messages: messages.collect(),
            key,
        }
    }

    /// Makes every message a copy of the first, so that they are sure to share lanes.
    pub fn make_alike(&mut self) {
        self.messages = vec![self.messages[0].clone(); self.messages.len()];
    }
}

/// One thing that the harness does with a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Setting it up in an empty slot.
    Init,
    /// Setting it up over another.
    Rekey,
    /// Using it.
    Run(Request),
    /// Dropping it.
    Drop,
}

/// Where the harness has got to, for messages.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs)]
pub struct Position {
    pub algorithm: &'static str,
    pub driver: &'static Driver,
    pub step: Step,
    pub side: Side,
    /// The lengths of the key, and of the first message's AAD and text.
    pub lengths: [usize; 3],
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            algorithm,
            step,
            side,
            lengths: [key, aad, text],
            ..
        } = self;
        let driver = self.driver.name();
        write!(
            f,
            "{algorithm} on {driver}, {step:?}, key {key}, AAD {aad}, text {text}, guard at {side:?}"
        )
    }
}

/// Watches the steps.
pub trait Observer {
    /// Must call `step` once. It does not allocate.
    fn observe(&mut self, position: Position, step: &mut dyn FnMut());

    /// Sees each secret operand before a step.
    fn secret(&mut self, _bytes: &mut [u8]) {}

    /// Sees each result of a step, before the harness reads it.
    fn public(&mut self, _bytes: &mut [u8]) {}

    /// Sees the key's memory after set-up and after drop. It may have uninitialised gaps.
    fn key_memory(&mut self, _position: Position, _memory: *const [u8]) {}
}

/// Only runs the steps.
impl Observer for () {
    fn observe(&mut self, _: Position, step: &mut dyn FnMut()) {
        step();
    }
}

/// Guarded memory for every operand. The same lengths always get the same addresses.
#[derive(Debug, Default)]
pub struct Harness {
    key_bytes: Guarded,
    slot: Guarded,
    messages: [[Guarded; 6]; BATCH],
}

impl Harness {
    /// Sets the case's key up on `driver`, makes every request, and drops the key.
    pub fn run(
        &mut self,
        case: &Case,
        driver: &'static Driver,
        side: Side,
        observer: &mut dyn Observer,
    ) {
        let (algorithm, first) = (case.algorithm, &case.messages[0]);
        let lengths = [case.key.len(), first.aad.len(), first.plaintext.len()];
        let at = |step| Position {
            algorithm: algorithm.name,
            driver,
            step,
            side,
            lengths,
        };

        let key = self.key_bytes.copy(side, &case.key);
        observer.secret(key);
        let memory: *mut [u8] = self.slot.against(side, algorithm.layout.size());
        // SAFETY: the memory is unused, and a multiple of its alignment away from a page boundary.
        let slot = unsafe { &mut *(algorithm.place)(memory.cast()) };
        observer.observe(at(Step::Init), &mut || slot.init(driver, key));
        observer.observe(at(Step::Rekey), &mut || slot.rekey(driver, key));
        let slot = &raw mut *slot;
        observer.key_memory(at(Step::Rekey), memory);

        for request in algorithm.requests() {
            let position = at(Step::Run(request));
            let count = request.call.count();
            let messages = &case.messages[..count];
            let mut regions = self.messages.iter_mut();
            let mut operands: [_; BATCH] = std::array::from_fn(|index| {
                let nothing = Message::default();
                let message = messages.get(index).unwrap_or(&nothing);
                lay_out(
                    regions.next().unwrap(),
                    side,
                    request,
                    key,
                    message,
                    observer,
                )
            });
            let mut outcome = Err(Error::NotRun);
            observer.observe(position, &mut || {
                // SAFETY: the slot is filled, and nothing changes it until it is dropped below.
                outcome = unsafe { &*slot }.run(request, &mut operands[..count]);
            });
            let rejects = request.action == Action::Reject;
            assert_eq!(
                outcome,
                if rejects { Err(Error::BadTag) } else { Ok(()) },
                "{position}"
            );
            for (operands, message) in operands.iter_mut().zip(messages) {
                observer.public(operands.dst);
                observer.public(operands.tag);
                observer.public(operands.digest);
                check(request, operands, message, position);
            }
        }

        // SAFETY: the slot is filled, and is not used again.
        observer.observe(at(Step::Drop), &mut || unsafe { slot.drop_in_place() });
        observer.key_memory(at(Step::Drop), memory);
    }
}

/// The tag that [`Action::Reject`] is given. Which of its bytes is wrong is a secret too.
#[must_use]
pub fn forged<T: AsMut<[u8]>>(mut tag: T) -> T {
    if let Some(&last) = tag.as_mut().last() {
        tag.as_mut()[usize::from(last) % 12] ^= 1;
    }
    tag
}

/// What a call that makes a digest leaves in its operand.
fn digests(call: Call, message: &Message) -> Vec<u8> {
    message
        .digest
        .repeat(if call == Call::DigestBatch { COPIES } else { 1 })
}

fn lay_out<'a>(
    [iv, aad, src, dst, tag, digest]: &'a mut [Guarded; 6],
    side: Side,
    Request { call, action }: Request,
    key: &'a [u8],
    message: &Message,
    observer: &mut dyn Observer,
) -> Operands<'a> {
    let (input, received) = match action {
        Action::Encrypt => (&message.plaintext, [0; 16]),
        Action::Decrypt => (&message.ciphertext, message.tag),
        Action::Reject => (&message.ciphertext, forged(message.tag)),
    };
    let received_digest = match action {
        Action::Encrypt => vec![0x3c; digests(call, message).len()],
        Action::Decrypt => message.digest.clone(),
        Action::Reject => forged(message.digest.clone()),
    };
    let digest = digest.copy(side, &received_digest);
    let shift = if call == Call::Shifted { SHIFT } else { 0 };
    let dst = dst.against(side, shift + input.len());
    match call {
        Call::Separate | Call::Segments => dst.fill(0x3c),
        _ => dst[shift..].copy_from_slice(input),
    }
    let (aad, src, tag) = (
        aad.copy(side, &message.aad),
        src.copy(side, input),
        tag.copy(side, &received),
    );
    for operand in [&mut *aad, src, dst, tag, digest] {
        observer.secret(operand);
    }
    Operands {
        key,
        iv: iv.copy(side, &message.iv),
        aad,
        src,
        dst,
        tag: tag.try_into().unwrap(),
        digest,
    }
}

fn check(request: Request, operands: &Operands<'_>, message: &Message, position: Position) {
    let output = &operands.dst[..message.plaintext.len()];
    match request.action {
        Action::Encrypt => {
            let tag_len = if request.call == Call::ShortTag {
                12
            } else {
                16
            };
            assert_bytes!(output, message.ciphertext, "{position}");
            assert_bytes!(
                operands.tag[..tag_len],
                message.tag[..tag_len],
                "tag of {position}"
            );
            assert_bytes!(
                operands.digest,
                digests(request.call, message),
                "digest of {position}"
            );
        }
        Action::Decrypt => assert_bytes!(output, message.plaintext, "{position}"),
        Action::Reject => assert!(
            output == message.ciphertext || output.iter().all(|&byte| byte == 0),
            "{position}: unverified plaintext is left"
        ),
    }
}

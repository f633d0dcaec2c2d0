//! The stack's cipher as Linux used to run it.

use std::sync::{Arc, Weak};

use anyhow::Result;
use kcrypt::Buffers;
use kcrypt::registry::{Aead, Descriptor, Kind, Registry};
use kcrypt_core::softirq::SoftirqLock;
use kcrypt_legacy::{Completion, Cryptd, Event, Request, ScalarFallback, SimdHelper, Submitted};
use netstack::esp::{Direction, Outcome, Packet};

use super::traffic::{PAYLOAD, Traffic};
use crate::linux::stack::{Engine, Paths, Stack};

/// Twice what the client can have in flight, damaged copies included.
const REQUESTS: usize = 128;

fn rfc4106() -> Result<&'static Descriptor> {
    Ok(Registry::builtin().find(Kind::Aead, "rfc4106(gcm(aes))")?)
}

/// Synchronous, on the generic driver whenever SIMD is unusable.
pub struct ScalarEngine {
    seal: ScalarFallback<dyn Aead>,
    open: ScalarFallback<dyn Aead>,
}

impl ScalarEngine {
    pub fn new(seal: &[u8], open: &[u8]) -> Result<Self> {
        Ok(Self {
            seal: ScalarFallback::aead(rfc4106()?, seal)?,
            open: ScalarFallback::aead(rfc4106()?, open)?,
        })
    }

    fn fallbacks(&self) -> u64 {
        self.seal.fallbacks() + self.open.fallbacks()
    }
}

impl Engine for ScalarEngine {
    fn run(&mut self, direction: Direction, batch: &mut [Packet], paths: &mut Paths) {
        let before = self.fallbacks();
        for packet in &mut *batch {
            let parts = packet.parts();
            // By Linux's convention the AAD ends in a copy of the IV.
            let (aad, text) = ([parts.aad, parts.iv], Buffers::in_place(parts.text));
            packet.outcome = Outcome::from(match direction {
                Direction::Seal => self.seal.seal(parts.iv, &aad, text, parts.tag),
                Direction::Open => self.open.open(parts.iv, &aad, text, parts.tag),
            });
        }
        let fell_back = self.fallbacks() - before;
        paths.scalar += fell_back;
        paths.simd += batch.len() as u64 - fell_back;
    }
}

/// Asynchronous, through the simd helper. All of the bookkeeping below is what that costs a caller.
pub struct CryptdEngine {
    seal: SimdHelper,
    open: SimdHelper,
    pool: Arc<SoftirqLock<Pool>>,
    completion: Completion,
}

/// A softirq cannot allocate, so requests are made ahead. Only the stack's holder takes this lock.
struct Pool {
    #[expect(clippy::vec_box, reason = "cryptd takes and returns the boxes")]
    free: Vec<Box<Request>>,
    /// The packet that each deferred request stands for, by its `context`.
    parked: Vec<Packet>,
}

impl CryptdEngine {
    /// Returns the engine's maker, to be called once there is a `stack` for completions to resume.
    pub fn prepare(
        seal: &[u8],
        open: &[u8],
        cryptd: &Cryptd,
    ) -> Result<impl FnOnce(Weak<SoftirqLock<Stack<Traffic>>>) -> Self + use<>> {
        let seal = SimdHelper::new(rfc4106()?, seal, cryptd)?;
        let open = SimdHelper::new(rfc4106()?, open, cryptd)?;
        let pool = Arc::new(SoftirqLock::new(Pool {
            free: (0..REQUESTS as u64).map(new_request).collect(),
            parked: (0..REQUESTS).map(|_| Packet::new(PAYLOAD)).collect(),
        }));
        Ok(move |stack: Weak<SoftirqLock<_>>| Self {
            seal,
            open,
            pool: pool.clone(),
            completion: Completion::new(move |event| {
                if let (Event::Done(request), Some(stack)) = (event, stack.upgrade()) {
                    stack.with(|stack| resume(stack, &pool, request));
                }
            }),
        })
    }
}

impl Engine for CryptdEngine {
    fn run(&mut self, direction: Direction, batch: &mut [Packet], paths: &mut Paths) {
        let (helper, direction) = match direction {
            Direction::Seal => (&self.seal, kcrypt_legacy::Direction::Encrypt),
            Direction::Open => (&self.open, kcrypt_legacy::Direction::Decrypt),
        };
        self.pool.with(|pool| {
            for packet in batch {
                let Some(mut request) = pool.free.pop() else {
                    return;
                };
                let slot = request.context as usize;
                request.direction = direction;
                load(&mut request, packet);
                match helper.submit(request, &self.completion) {
                    Submitted::Done(request) => {
                        unload(&request, packet);
                        pool.free.push(request);
                        paths.simd += 1;
                    }
                    Submitted::InProgress | Submitted::Busy => {
                        pool.parked[slot].copy_from(packet);
                        packet.outcome = Outcome::Deferred;
                        paths.deferred += 1;
                    }
                    Submitted::Full(request) | Submitted::ShutDown(request) => {
                        pool.free.push(request)
                    }
                }
            }
        });
    }
}

/// Carries on, on cryptd's thread, where the softirq left off.
fn resume(stack: &mut Stack<Traffic>, pool: &SoftirqLock<Pool>, request: Box<Request>) {
    let direction = match request.direction {
        kcrypt_legacy::Direction::Encrypt => Direction::Seal,
        kcrypt_legacy::Direction::Decrypt => Direction::Open,
    };
    pool.with(|pool| {
        let packet = &mut pool.parked[request.context as usize];
        unload(&request, packet);
        stack.finish(direction, packet);
        pool.free.push(request);
    });
    while stack.poll(Direction::Seal) {}
}

fn new_request(slot: u64) -> Box<Request> {
    let mut request = Request::new();
    (request.iv, request.tag, request.context) = (vec![0; 8], vec![0; 16], slot);
    request.aad.reserve(20);
    request.text.reserve(PAYLOAD + Packet::OVERHEAD);
    request
}

fn load(request: &mut Request, packet: &mut Packet) {
    let parts = packet.parts();
    request.iv.copy_from_slice(parts.iv);
    parts.aad.clone_into(&mut request.aad);
    request.aad.extend_from_slice(parts.iv);
    (*parts.text).clone_into(&mut request.text);
    request.tag.copy_from_slice(parts.tag);
}

fn unload(request: &Request, packet: &mut Packet) {
    let parts = packet.parts();
    parts.text.copy_from_slice(&request.text);
    parts.tag.copy_from_slice(&request.tag);
    packet.outcome = request.result().into();
}

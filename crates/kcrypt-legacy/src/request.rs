//! A request that can outlive its caller, and the answers to submitting one.

use std::fmt;

use kcrypt::Error;

use crate::cryptd::Job;
use crate::inbox::Link;

/// Which way a request goes. For an AEAD they mean sealing and opening.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Plaintext to ciphertext.
    Encrypt,
    /// Ciphertext to plaintext.
    Decrypt,
}

/// One message, with its own buffers and the room that queueing it takes. Make it in a task, and
/// use it as often as you like.
pub struct Request {
    /// Which way it goes.
    pub direction: Direction,
    /// The IV, as the [registry](kcrypt::registry) takes it.
    pub iv: Vec<u8>,
    /// An AEAD's associated data.
    pub aad: Vec<u8>,
    /// The text, which the result replaces.
    pub text: Vec<u8>,
    /// An AEAD's tag. Sealing makes one of this length.
    pub tag: Vec<u8>,
    /// Whether it may wait behind a full queue instead of being refused.
    pub may_backlog: bool,
    /// The caller's own, to know the request by when it comes back.
    pub context: u64,
    pub(crate) result: Result<(), Error>,
    /// Present while cryptd has the request.
    pub(crate) job: Option<Job>,
    pub(crate) link: Link,
}

impl Request {
    /// An encryption with empty buffers.
    #[must_use]
    pub fn new() -> Box<Self> {
        Box::new(Self {
            direction: Direction::Encrypt,
            iv: Vec::new(),
            aad: Vec::new(),
            text: Vec::new(),
            tag: Vec::new(),
            may_backlog: false,
            context: 0,
            result: Err(Error::NotRun),
            job: None,
            link: Link::default(),
        })
    }

    /// How its last submission went.
    ///
    /// # Errors
    /// The driver's, or [`Error::NotRun`] if it was refused or never submitted.
    pub fn result(&self) -> Result<(), Error> {
        self.result
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("direction", &self.direction)
            .field("context", &self.context)
            .field("result", &self.result)
            .finish_non_exhaustive()
    }
}

/// The answer to [`SimdHelper::submit`](crate::SimdHelper::submit). The completion is called only
/// if the answer does not hold the request.
#[derive(Debug)]
#[must_use = "it may hold the request"]
pub enum Submitted {
    /// It ran on the spot; see [`Request::result`].
    Done(Box<Request>),
    /// It is in the queue: Linux's `-EINPROGRESS`.
    InProgress,
    /// It is in the backlog, and the caller should slow down: Linux's `-EBUSY`.
    Busy,
    /// The queue is full, and the request is untouched: Linux's `-ENOSPC`.
    Full(Box<Request>),
    /// cryptd has been shut down, and the request is untouched.
    ShutDown(Box<Request>),
}

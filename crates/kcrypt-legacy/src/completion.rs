//! How a queued request comes back.

use std::fmt;
use std::sync::{Arc, mpsc};

use crate::{Request, Submitted};

/// What cryptd tells a [`Completion`].
#[derive(Debug)]
pub enum Event<'a> {
    /// A request that was answered [`Submitted::Busy`] has moved from the backlog to the queue.
    InProgress(&'a Request),
    /// The request has run. This happens exactly once for each that was queued.
    Done(Box<Request>),
}

/// A callback, which cryptd's thread calls with softirqs masked. Many requests can share one.
#[derive(Clone)]
pub struct Completion(pub(crate) Arc<dyn Fn(Event<'_>) + Send + Sync>);

impl Completion {
    /// Wraps `callback`. If calling or dropping it panics on cryptd's thread, cryptd carries on.
    pub fn new(callback: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self(Arc::new(callback))
    }
}

impl fmt::Debug for Completion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Completion").finish_non_exhaustive()
    }
}

/// A completion that a task can sleep on, like Linux's `crypto_wait_req`.
#[derive(Debug)]
pub struct Waiter {
    completion: Completion,
    done: mpsc::Receiver<Box<Request>>,
}

impl Waiter {
    /// A waiter, good for any number of requests.
    #[must_use]
    pub fn new() -> Self {
        let (sender, done) = mpsc::channel();
        let completion = Completion::new(move |event| {
            if let Event::Done(request) = event {
                // With the waiter gone, nobody wants the request back.
                sender.send(request).ok();
            }
        });
        Self { completion, done }
    }

    /// What to submit requests with.
    #[must_use]
    pub fn completion(&self) -> &Completion {
        &self.completion
    }

    /// The request in `answer`, or else the next one that cryptd completes for this waiter.
    /// It sleeps, so only a task may call it.
    #[inline]
    #[must_use]
    pub fn wait(&self, answer: Submitted) -> Box<Request> {
        match answer {
            Submitted::Done(request) | Submitted::Full(request) | Submitted::ShutDown(request) => {
                request
            }
            Submitted::InProgress | Submitted::Busy => {
                self.done.recv().expect("the waiter holds a sender")
            }
        }
    }
}

impl Default for Waiter {
    fn default() -> Self {
        Self::new()
    }
}

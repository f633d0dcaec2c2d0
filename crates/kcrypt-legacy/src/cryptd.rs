//! The worker thread and its queue.

use std::collections::VecDeque;
use std::io;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::thread::{self, JoinHandle, Thread};

use kcrypt::Error;
use kcrypt_core::context::with_softirqs_masked;

use crate::helper::Transform;
use crate::inbox::Inbox;
use crate::{Completion, Event, Request, Submitted};

/// The top bit of [`Shared::state`].
const SHUT_DOWN: usize = 1 << (usize::BITS - 1);

/// A worker thread that runs requests in the order of their submission. Linux has one for each CPU.
///
/// Dropping it is the same as [`shut_down`](Self::shut_down).
#[derive(Debug)]
pub struct Cryptd {
    pub(crate) queue: Queue,
    worker: Option<JoinHandle<()>>,
}

impl Cryptd {
    /// How many requests can wait outside the backlog: Linux's `cryptd_max_cpu_qlen`.
    pub const QUEUE_LIMIT: usize = 1000;

    /// Starts the thread.
    ///
    /// # Errors
    /// If the OS refuses a thread.
    pub fn start() -> io::Result<Self> {
        let shared = Arc::<Shared>::default();
        let worker = Worker {
            shared: shared.clone(),
            waiting: VecDeque::new(),
            backlog: VecDeque::new(),
            served: 0,
        };
        let worker = thread::Builder::new()
            .name("cryptd".into())
            .spawn(|| worker.run())?;
        Ok(Self {
            queue: Queue {
                shared,
                worker: worker.thread().clone(),
            },
            worker: Some(worker),
        })
    }

    /// Refuses new requests, and waits until all that were accepted have completed.
    pub fn shut_down(self) {}
}

impl Drop for Cryptd {
    fn drop(&mut self) {
        self.queue.shared.state.fetch_or(SHUT_DOWN, AcqRel);
        self.queue.worker.unpark();
        // Dropped by a completion, it cannot wait for itself; the queue still drains.
        if let Some(worker) = self.worker.take()
            && worker.thread().id() != thread::current().id()
        {
            worker.join().ok();
        }
    }
}

/// What a queued request needs besides its buffers. It keeps the key alive.
pub(crate) struct Job {
    transform: Arc<Transform>,
    completion: Completion,
    backlogged: bool,
}

#[derive(Debug, Default)]
struct Shared {
    /// How many requests are accepted and not yet started, and [`SHUT_DOWN`]. Sharing a word means
    /// that none can be accepted after the worker has seen the queue closed and empty.
    state: AtomicUsize,
    inbox: Inbox,
}

/// The submitters' end.
#[derive(Clone, Debug)]
pub(crate) struct Queue {
    shared: Arc<Shared>,
    worker: Thread,
}

impl Queue {
    #[cold]
    pub fn push(
        &self,
        mut request: Box<Request>,
        transform: &Arc<Transform>,
        completion: &Completion,
    ) -> Submitted {
        request.result = Err(Error::NotRun);
        let limit = if request.may_backlog {
            SHUT_DOWN
        } else {
            Cryptd::QUEUE_LIMIT
        };
        let admit = |state| (state < limit).then_some(state + 1);
        let backlogged = match self.shared.state.try_update(AcqRel, Acquire, admit) {
            Ok(ahead) => ahead >= Cryptd::QUEUE_LIMIT,
            Err(state) if state & SHUT_DOWN != 0 => return Submitted::ShutDown(request),
            Err(_) => return Submitted::Full(request),
        };
        transform.queued.fetch_add(1, Relaxed);
        request.job = Some(Job {
            transform: transform.clone(),
            completion: completion.clone(),
            backlogged,
        });
        self.shared.inbox.push(request);
        self.worker.unpark();
        if backlogged {
            Submitted::Busy
        } else {
            Submitted::InProgress
        }
    }
}

struct Worker {
    shared: Arc<Shared>,
    waiting: VecDeque<(Box<Request>, Job)>,
    /// The places of backlogged requests, counted from the first request ever.
    backlog: VecDeque<u64>,
    served: u64,
}

impl Worker {
    fn run(mut self) {
        loop {
            self.collect();
            if !self.waiting.is_empty() {
                self.serve_one();
            } else if self.shared.state.load(Acquire) == SHUT_DOWN {
                return;
            } else {
                thread::park();
            }
        }
    }

    fn collect(&mut self) {
        for mut request in self.shared.inbox.take_all() {
            let job = request.job.take().expect("a queued request has a job");
            if job.backlogged {
                let place = self.served + self.waiting.len() as u64;
                self.backlog.push_back(place);
            }
            self.waiting.push_back((request, job));
        }
    }

    fn serve_one(&mut self) {
        self.shared.state.fetch_sub(1, AcqRel);
        // The place that has come free goes to the oldest request in the backlog.
        if let Some(place) = self.backlog.pop_front() {
            let (promoted, job) = &self.waiting[(place - self.served) as usize];
            job.tell(Event::InProgress(promoted));
        }
        let (mut request, job) = self.waiting.pop_front().expect("one is waiting");
        self.served += 1;
        request.result = contain_panic(|| job.transform.run(&mut request))
            .unwrap_or(Err(Error::Driver("it panicked")));
        job.tell(Event::Done(request));
        // Only now may an atomic caller go direct, or it could overtake this completion.
        job.transform.queued.fetch_sub(1, Release);
        job.release();
    }
}

impl Job {
    fn tell(&self, event: Event<'_>) {
        contain_panic(|| with_softirqs_masked(|| (self.completion.0)(event)));
    }

    /// The job may be the last owner of its key and its completion. They go one at a time, since a
    /// drop that panics while another unwinds would abort the process.
    fn release(self) {
        contain_panic(|| drop(self.transform));
        contain_panic(|| drop(self.completion));
    }
}

/// Runs a user's code on the worker, which must live on for the other requests. Returns `None` after
/// a panic, which the panic hook has reported.
fn contain_panic<R>(f: impl FnOnce() -> R) -> Option<R> {
    let payload = match catch_unwind(AssertUnwindSafe(f)) {
        Ok(result) => return Some(result),
        Err(payload) => payload,
    };
    if let Err(next_payload) = catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        // Dropping this one too could go on for ever.
        mem::forget(next_payload);
    }
    None
}

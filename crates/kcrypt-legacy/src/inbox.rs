//! A list that any context can add a request to, without a lock or an allocation.

// The requests themselves are the nodes.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::Request;

/// A request's pointer to the one that was added before it.
#[derive(Default)]
pub(crate) struct Link(AtomicPtr<Request>);

/// A stack that is only ever emptied whole, so that reusing a request cannot confuse it.
#[derive(Debug, Default)]
pub(crate) struct Inbox {
    newest: AtomicPtr<Request>,
}

impl Inbox {
    pub fn push(&self, request: Box<Request>) {
        let request = Box::into_raw(request);
        self.newest.update(Release, Relaxed, |older| {
            // SAFETY: the request is ours until the exchange succeeds.
            unsafe { (*request).link.0.store(older, Relaxed) };
            request
        });
    }

    /// Empties the list, and returns what it held, oldest first.
    pub fn take_all(&self) -> impl Iterator<Item = Box<Request>> {
        let mut newest_first = Vec::new();
        let mut next = self.newest.swap(ptr::null_mut(), Acquire);
        while !next.is_null() {
            // SAFETY: it came from `Box::into_raw` in `push`, and the swap made the list ours.
            let request = unsafe { Box::from_raw(next) };
            next = request.link.0.load(Relaxed);
            newest_first.push(request);
        }
        newest_first.into_iter().rev()
    }
}

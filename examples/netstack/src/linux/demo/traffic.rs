//! Numbered payloads, each of which its receiver checks byte for byte.

use std::collections::VecDeque;
use std::time::Instant;

use hdrhistogram::Histogram;
use netstack::esp::DropReason;

use crate::linux::stack::Host;

pub const PAYLOAD: usize = 1400;
/// The most requests that may be unanswered. They fit in a socket's buffer, so a slow or starved
/// server holds the client back and loses nothing.
const IN_FLIGHT: usize = 32;

/// An IP protocol number that is set aside for experiments.
const NEXT_HEADER: u8 = 253;
const NUMBER: usize = size_of::<u64>();
/// A prime, so that the contents come round only after this many payloads.
const PATTERNS: usize = 4093;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Client,
    Server,
}

pub struct Traffic {
    role: Role,
    mixed_lengths: bool,
    noise: Vec<u8>,
    to_send: VecDeque<u64>,
    sent_at: [Instant; IN_FLIGHT],
    next_expected: u64,
    pub requested: u64,
    pub received: u64,
    pub reordered: u64,
    pub wrong: u64,
    /// The client's round trips, in nanoseconds.
    pub latency: Histogram<u64>,
}

impl Traffic {
    pub fn new(role: Role, mixed_lengths: bool) -> Self {
        let mut noise = vec![0; PATTERNS + PAYLOAD];
        fastrand::Rng::with_seed(0).fill(&mut noise);
        Self {
            role,
            mixed_lengths,
            noise,
            to_send: VecDeque::with_capacity(IN_FLIGHT),
            sent_at: [Instant::now(); IN_FLIGHT],
            next_expected: 0,
            requested: 0,
            received: 0,
            reordered: 0,
            wrong: 0,
            latency: Histogram::new_with_max(3600 * 1_000_000_000, 3)
                .expect("the bounds are valid"),
        }
    }

    /// Queues up to `count` of the client's requests.
    pub fn request(&mut self, count: u64) {
        let end = (self.requested + count).min(self.received + IN_FLIGHT as u64);
        self.to_send.extend(self.requested..end);
        self.requested = end;
    }

    /// What follows the number in a payload.
    fn body(&self, number: u64) -> &[u8] {
        let longest = PAYLOAD - NUMBER;
        let len = if self.mixed_lengths {
            (number % (longest as u64 + 1)) as usize
        } else {
            longest
        };
        &self.noise[(number % PATTERNS as u64) as usize..][..len]
    }

    fn check(&self, next_header: u8, payload: &[u8]) -> Option<u64> {
        let (number, body) = payload.split_first_chunk()?;
        let number = u64::from_le_bytes(*number);
        let plausible = number < self.next_expected + IN_FLIGHT as u64;
        (plausible && next_header == NEXT_HEADER && body == self.body(number)).then_some(number)
    }
}

impl Host for Traffic {
    const LONGEST_PAYLOAD: usize = PAYLOAD;

    fn take(&mut self, buffer: &mut [u8]) -> Option<(u8, usize)> {
        let number = self.to_send.pop_front()?;
        if self.role == Role::Client {
            self.sent_at[number as usize % IN_FLIGHT] = Instant::now();
        }
        let body = self.body(number);
        buffer[..NUMBER].copy_from_slice(&number.to_le_bytes());
        buffer[NUMBER..][..body.len()].copy_from_slice(body);
        Some((NEXT_HEADER, NUMBER + body.len()))
    }

    fn deliver(&mut self, next_header: u8, payload: &[u8]) -> Result<(), DropReason> {
        // More than the client may have in flight means a duplicate, and must not grow the queue.
        let has_space = self.to_send.len() < IN_FLIGHT;
        let Some(number) = self.check(next_header, payload).filter(|_| has_space) else {
            self.wrong += 1;
            return Err(DropReason::BadPayload);
        };
        self.received += 1;
        self.reordered += u64::from(number < self.next_expected);
        self.next_expected = self.next_expected.max(number + 1);
        match self.role {
            Role::Server => self.to_send.push_back(number),
            Role::Client => {
                let round_trip = self.sent_at[number as usize % IN_FLIGHT].elapsed();
                self.latency.saturating_record(round_trip.as_nanos() as u64);
            }
        }
        Ok(())
    }

    fn has_replies(&self) -> bool {
        !self.to_send.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn payloads(count: u64) -> Vec<Vec<u8>> {
        let (mut client, mut buffer) = (Traffic::new(Role::Client, false), [0; PAYLOAD]);
        client.request(count);
        std::iter::from_fn(|| {
            client
                .take(&mut buffer)
                .map(|(_, len)| buffer[..len].to_vec())
        })
        .collect()
    }

    #[test]
    fn any_wrong_byte_is_noticed() {
        let (mut server, good) = (Traffic::new(Role::Server, false), payloads(1).remove(0));
        for index in 0..PAYLOAD {
            let mut bad = good.clone();
            bad[index] ^= 1;
            assert_eq!(
                server.deliver(NEXT_HEADER, &bad),
                Err(DropReason::BadPayload)
            );
        }
        assert!(server.deliver(NEXT_HEADER, &good[..PAYLOAD - 1]).is_err());
        assert_eq!(server.deliver(NEXT_HEADER, &good), Ok(()));
        assert_eq!((server.wrong, server.received), (PAYLOAD as u64 + 1, 1));
    }

    #[test]
    fn an_overtaken_payload_counts_as_reordered() {
        let (mut server, payloads) = (Traffic::new(Role::Server, false), payloads(4));
        for index in [0, 2, 1, 3] {
            server.deliver(NEXT_HEADER, &payloads[index]).unwrap();
        }
        assert_eq!(server.reordered, 1);
    }

    #[test]
    fn the_client_stops_at_its_window() {
        assert_eq!(payloads(1000).len(), IN_FLIGHT);
    }
}

//! Finding a sender that is 2^32 or more ahead (RFC 4303, A3).

use netstack::esp::DropReason::{BadTag, Replayed};
use netstack::esp::{CipherKind, Direction, RESYNC_TRIES};

use crate::link::{KINDS, Link, WRAP, from_scapy};

const REACH: u64 = RESYNC_TRIES as u64;

/// Gives `link` all but the last of the failures that start a search.
fn fail_until_a_search_is_due(link: &mut Link, datagram: &[u8]) {
    for _ in 1..RESYNC_TRIES {
        assert_eq!(link.receive_any(datagram), Err(BadTag));
    }
}

fn forged(link: &mut Link, payload_len: usize) -> Vec<u8> {
    let mut datagram = link.send(&vec![0; payload_len]);
    *datagram.last_mut().unwrap() ^= 1;
    datagram
}

#[test]
fn a_forged_aead_packet_is_restored_only_if_it_may_be_retried() {
    for kind in [CipherKind::AesGcm, CipherKind::ChaCha20Poly1305] {
        for extended_sequence in [false, true] {
            let mut link = Link::new(kind, extended_sequence, 0);
            let datagram = forged(&mut link, 100);
            let mut packet = [link.admit(&datagram).unwrap()];
            link.cipher.run(Direction::Open, &mut packet);
            assert_eq!(packet[0].outcome.check(), Err(BadTag));
            assert_eq!(packet[0].datagram() == datagram, extended_sequence);
            let is_wiped = packet[0].parts().text.iter().all(|&byte| byte == 0);
            assert_eq!(is_wiped, !extended_sequence);
        }
    }
}

#[test]
fn an_independent_sender_is_found_five_high_halves_on() {
    for kind in KINDS {
        let (mut link, datagram) = (
            Link::new(kind, true, 0),
            from_scapy(&format!("{kind:?}-far-ahead")),
        );
        fail_until_a_search_is_due(&mut link, &datagram);
        assert_eq!((link.inbound.highest_seen(), link.retries.len()), (0, 0));
        assert_eq!(link.receive_any(&datagram), Ok((4, from_scapy("ipv4"))));
        assert_eq!(
            (link.inbound.highest_seen(), link.retries.len()),
            (5 * WRAP + 4, 5)
        );
        assert_eq!(link.receive_any(&datagram), Err(Replayed));
    }
}

#[test]
fn traffic_goes_on_from_there_and_nothing_earlier_gets_in() {
    for kind in KINDS {
        for (ahead, len) in [(1, 0), (2, 1400), (REACH, 9000)] {
            let start = 3 * WRAP + 5000;
            let mut link = Link::new(kind, true, start);
            let mut sender = Link::new(kind, true, start + ahead * WRAP);
            let payload = Vec::from_iter((0..len).map(|it| it as u8));
            fail_until_a_search_is_due(&mut link, &sender.send(&payload));
            for _ in 0..3 {
                assert_eq!(link.receive(&sender.send(&payload)).as_ref(), Ok(&payload));
            }
            assert_eq!(link.retries.len() as u64, ahead);

            let earlier = Link::new(kind, true, start + 100).send(&[]);
            for _ in 0..2 * RESYNC_TRIES {
                assert_eq!(link.receive(&earlier), Err(BadTag));
            }
            assert_eq!(link.inbound.highest_seen(), sender.outbound.last_used());
        }
    }
}

#[test]
fn a_search_that_finds_nothing_moves_nothing() {
    for kind in KINDS {
        let mut link = Link::new(kind, true, 0);
        let out_of_reach = Link::new(kind, true, (REACH + 1) * WRAP).send(&[]);
        for datagram in [out_of_reach, forged(&mut Link::new(kind, true, WRAP), 0)] {
            fail_until_a_search_is_due(&mut link, &datagram);
            assert_eq!(link.receive(&datagram), Err(BadTag));
        }
        assert_eq!(
            (link.inbound.highest_seen(), link.retries.len()),
            (0, 2 * RESYNC_TRIES)
        );
        let first = link.send(&[1]);
        assert_eq!(link.receive(&first), Ok(vec![1]));
    }
}

#[test]
fn a_search_stops_at_the_last_high_half() {
    let mut link = Link::new(CipherKind::AesGcm, true, u64::MAX - 3 * WRAP + 1);
    let from_the_start = Link::new(CipherKind::AesGcm, true, 7).send(&[]);
    fail_until_a_search_is_due(&mut link, &from_the_start);
    assert_eq!(link.receive(&from_the_start), Err(BadTag));
    assert_eq!(link.retries.len(), 2);
}

#[test]
fn only_an_unbroken_run_of_failures_under_esn_starts_a_search() {
    let mut link = Link::new(CipherKind::AesGcm, true, 0);
    for _ in 0..3 {
        let (bad, good) = (forged(&mut link, 0), link.send(&[]));
        fail_until_a_search_is_due(&mut link, &bad);
        assert_eq!(link.receive(&good), Ok(vec![]));
    }
    let mut plain = Link::plain();
    let bad = forged(&mut plain, 0);
    for _ in 0..3 {
        fail_until_a_search_is_due(&mut plain, &bad);
    }
    assert_eq!([link.retries.len(), plain.retries.len()], [0, 0]);
}

#[test]
fn forgeries_at_most_double_the_work() {
    for lens in [[0, 0], [0, 9000], [9000, 0]] {
        let mut link = Link::new(CipherKind::AesGcm, true, 0);
        let [usual, last_of_run] = lens.map(|len| forged(&mut link, len));
        let mut bytes = 0;
        for count in 1..=40 * RESYNC_TRIES {
            let datagram = if count % RESYNC_TRIES == 0 {
                &last_of_run
            } else {
                &usual
            };
            assert_eq!(link.receive(datagram), Err(BadTag));
            bytes += datagram.len();
            assert!(link.retries.len() <= count && link.retries.iter().sum::<usize>() <= bytes);
        }
        assert!(!link.retries.is_empty());
    }
}

//! The queue's limit, backlog and shutdown.

use std::sync::Barrier;
use std::thread;

use kcrypt::Error;
use kcrypt_legacy::{Cryptd, Request, Submitted};

use crate::support::*;

#[track_caller]
fn assert_untouched(request: &Request, number: u64) {
    assert_eq!(request.context, number);
    assert_eq!(request.result(), Err(Error::NotRun));
    assert_eq!([&request.text, &request.tag], [&[0; 16]; 2]);
}

#[test]
fn a_full_queue_refuses_or_backlogs() {
    let cryptd = Cryptd::start().unwrap();
    let (helper, (completion, seen)) = (gcm(&cryptd), recorder());
    let stalled = stall(&helper);
    let submit = |number, may_backlog| {
        let mut request = packet(number);
        request.may_backlog = may_backlog;
        in_collision(|| helper.submit(request, &completion))
    };
    for number in 0..1000 {
        let answer = submit(number, number % 2 == 0);
        assert!(matches!(answer, Submitted::InProgress), "{number}");
    }
    for number in [1000, 1001] {
        match submit(5000, false) {
            Submitted::Full(request) => assert_untouched(&request, 5000),
            answer => panic!("{answer:?}"),
        }
        assert!(matches!(submit(number, true), Submitted::Busy));
    }

    drop(stalled);
    cryptd.shut_down();
    let mut expected = vec![
        Seen::InProgress(1000),
        Seen::Done(0),
        Seen::InProgress(1001),
    ];
    expected.extend((1..=1001).map(Seen::Done));
    assert_eq!(Vec::from_iter(seen.try_iter()), expected);
}

#[test]
fn after_shutdown_a_request_comes_back_intact() {
    let cryptd = Cryptd::start().unwrap();
    let (helper, (completion, seen)) = (gcm(&cryptd), recorder());
    cryptd.shut_down();
    let mut request = packet(7);
    request.may_backlog = true;
    match in_collision(|| helper.submit(request, &completion)) {
        Submitted::ShutDown(request) => assert_untouched(&request, 7),
        answer => panic!("{answer:?}"),
    }
    assert_eq!(seen.try_iter().count(), 0);
}

#[test]
fn each_accepted_request_completes_once_and_in_order_while_shutdown_races() {
    const CPUS: u64 = 4;
    let cryptd = Cryptd::start().unwrap();
    let (helper, (completion, seen)) = (gcm(&cryptd), recorder());
    let under_way = Barrier::new(CPUS as usize + 1);
    let submit_all = |cpu: u64| {
        let accepted = (0..3000).map(|index| index * CPUS + cpu).filter(|&number| {
            if number / CPUS == 1500 {
                under_way.wait();
            }
            let mut request = packet(number);
            request.may_backlog = cpu == 0;
            let answer = in_collision(|| helper.submit(request, &completion));
            matches!(answer, Submitted::InProgress | Submitted::Busy)
        });
        Vec::from_iter(accepted)
    };
    let accepted = thread::scope(|scope| {
        let cpus = Vec::from_iter((0..CPUS).map(|cpu| scope.spawn(move || submit_all(cpu))));
        under_way.wait();
        cryptd.shut_down();
        Vec::from_iter(cpus.into_iter().map(|cpu| cpu.join().unwrap()))
    });

    let mut completed = vec![Vec::new(); CPUS as usize];
    for event in seen.try_iter() {
        if let Seen::Done(number) = event {
            completed[(number % CPUS) as usize].push(number);
        }
    }
    assert!(accepted[0].len() >= 1500);
    assert_eq!(completed, accepted);
}

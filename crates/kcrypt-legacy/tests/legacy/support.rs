use std::sync::{Mutex, mpsc};
use std::time::Duration;

use hex_literal::hex;
use kcrypt::registry::{Descriptor, Kind, Registry};
use kcrypt_core::fpu::{self, Policy};
use kcrypt_core::softirq::{self, Handler, Vector};
use kcrypt_legacy::{Completion, Cryptd, Event, Request, SimdHelper, Submitted};

/// Test case 2 of the GCM specification: a zero key, nonce and block.
pub const CIPHERTEXT: [u8; 16] = hex!("0388dace60b6a392f328c2b971b2fe78");
pub const TAG: [u8; 16] = hex!("ab6e47d42cec13bdf53a67b21257bddf");

pub fn best(kind: Kind, algorithm: &str) -> &'static Descriptor {
    Registry::builtin().find(kind, algorithm).unwrap()
}

pub fn gcm(cryptd: &Cryptd) -> SimdHelper {
    SimdHelper::new(best(Kind::Aead, "gcm(aes)"), &[0; 16], cryptd).unwrap()
}

pub fn packet(number: u64) -> Box<Request> {
    let mut request = Request::new();
    (request.iv, request.text, request.tag) = (vec![0; 12], vec![0; 16], vec![0; 16]);
    request.context = number;
    request
}

#[track_caller]
pub fn assert_sealed(request: &Request) {
    assert_eq!(request.result(), Ok(()));
    assert_eq!(request.text, CIPHERTEXT);
    assert_eq!(request.tag, TAG);
}

/// Runs `f` as a softirq.
pub fn in_softirq<R: Send>(f: impl FnOnce() -> R + Send) -> R {
    let (f, result) = (Mutex::new(Some(f)), Mutex::new(None));
    let handler = || *result.lock().unwrap() = f.lock().unwrap().take().map(|f| f());
    let vector = Vector::new(0);
    softirq::with_handler(vector, Handler::new(&handler), || softirq::raise(vector)).unwrap();
    result.into_inner().unwrap().expect("the softirq ran")
}

/// Runs `f` as a softirq that lands in a task's section, on a kernel from before the fix.
pub fn in_collision<R: Send>(f: impl FnOnce() -> R + Send) -> R {
    fpu::set_policy(Policy::PreemptOnly).unwrap();
    fpu::with_section(|_| in_softirq(f)).unwrap()
}

#[derive(Debug, PartialEq)]
pub enum Seen {
    InProgress(u64),
    Done(u64),
}

/// A completion that checks and reports each event.
pub fn recorder() -> (Completion, mpsc::Receiver<Seen>) {
    let (sender, seen) = mpsc::channel();
    let completion = Completion::new(move |event| {
        assert!(kcrypt_core::context::softirqs_masked());
        let event = match event {
            Event::InProgress(request) => Seen::InProgress(request.context),
            Event::Done(request) => {
                assert_sealed(&request);
                Seen::Done(request.context)
            }
        };
        sender.send(event).unwrap();
    });
    (completion, seen)
}

/// Keeps cryptd inside the completion of one of `helper`'s requests until the result is dropped.
pub fn stall(helper: &SimdHelper) -> mpsc::Sender<()> {
    let (entered, stalled) = mpsc::channel();
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let completion = Completion::new(move |_| {
        entered.send(()).unwrap();
        released.lock().unwrap().recv().ok();
    });
    let answer = in_collision(|| helper.submit(packet(0), &completion));
    assert!(matches!(answer, Submitted::InProgress), "{answer:?}");
    stalled.recv_timeout(Duration::from_secs(600)).unwrap();
    release
}

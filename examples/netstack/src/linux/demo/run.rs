//! One load, in one mode.

use std::net::{Ipv4Addr, UdpSocket};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use hdrhistogram::Histogram;
use kcrypt_core::softirq::{self, SoftirqLock};
use kcrypt_core::{counters, fpu};
use kcrypt_legacy::Cryptd;
use netstack::esp::{Association, Cipher, CipherKind, Inbound, Outbound};

use super::disk;
use super::faults::FaultyWire;
use super::legacy::{CryptdEngine, ScalarEngine};
use super::mode::Mode;
use super::traffic::{Role, Traffic};
use crate::linux::os::{self, ThreadId};
use crate::linux::stack::{self, Engine, Paths, RECEIVE_IRQ, Stack, Synchronous, TRANSMIT, Wire};

/// The client sends this many requests at each tick.
const BURST: u64 = 4;
const TICK: Duration = Duration::from_micros(250);
/// How long the client waits for a reply.
const PATIENCE: Duration = Duration::from_secs(10);
/// The most that one tick takes off that, so that stopping the process does not use it up.
const LONGEST_TICK: Duration = Duration::from_millis(50);

const ASSOCIATION: Association = Association {
    spi: 0x1000,
    kind: CipherKind::AesGcm,
    extended_sequence: true,
};
/// Every run crosses into the high half of the sequence number.
const FIRST_SEQUENCE: u64 = (1 << 32) - 100;

type SharedStack = Arc<SoftirqLock<Stack<Traffic>>>;

/// What the client is to do.
pub trait Load: Send {
    /// Whether the wires add bad packets, and payloads take every length.
    const HOSTILE: bool;

    /// Called on the client's thread once both threads take interrupts.
    fn start(&mut self, _threads: [ThreadId; 2]) {}

    /// How many requests are still to come, after `requested` of them. Once 0, it stays 0.
    fn remaining(&mut self, requested: u64) -> u64;
}

/// Packets are counted in both directions. The server's cipher sees each of them once.
pub struct Report {
    pub mode: Mode,
    pub driver: &'static str,
    pub sent: u64,
    pub delivered: u64,
    pub reordered: u64,
    pub wrong: u64,
    pub injected: u64,
    pub dropped: u64,
    pub stuck: bool,
    pub server: counters::Counters,
    pub paths: Paths,
    pub latency: Histogram<u64>,
    pub elapsed: Duration,
    pub disk_mb_s: f64,
}

impl Report {
    /// Fails unless every good packet arrived, intact and in order, and no other did.
    pub fn check(&self) -> Result<()> {
        let Self {
            sent,
            delivered,
            reordered,
            wrong,
            injected,
            dropped,
            ..
        } = self;
        let mode = self.mode.name();
        ensure!(*wrong == 0, "{mode}: {wrong} payloads were wrong");
        ensure!(
            sent == delivered,
            "{mode}: {sent} packets were sent, but {delivered} delivered"
        );
        ensure!(
            injected == dropped,
            "{mode}: {injected} packets were bad, but {dropped} dropped"
        );
        ensure!(
            *reordered == 0,
            "{mode}: {reordered} packets came out of order"
        );
        ensure!(
            !self.stuck,
            "{mode}: a softirq is stuck, for requests went unanswered"
        );
        Ok(())
    }
}

pub fn run<L: Load>(mode: Mode, load: &mut L) -> Result<Report> {
    let bind = || UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot use loopback");
    let (client_socket, server_socket) = (bind()?, bind()?);
    client_socket.connect(server_socket.local_addr()?)?;
    server_socket.connect(client_socket.local_addr()?)?;
    let injected = Arc::new(AtomicU64::new(0));
    let wire = |socket: &UdpSocket, seed| -> Result<Box<dyn Wire>> {
        let socket = socket.try_clone()?;
        if !L::HOSTILE {
            return Ok(Box::new(socket));
        }
        let (random, injected) = (fastrand::Rng::with_seed(seed), injected.clone());
        Ok(Box::new(FaultyWire {
            socket,
            random,
            injected,
        }))
    };

    let (request_key, reply_key) = (os::random::<36>()?, os::random::<36>()?);
    let engine = synchronous(&request_key, &reply_key)?;
    let driver = engine.seal.driver().name();
    let client = new_stack::<L>(Role::Client, wire(&client_socket, 1)?, Box::new(engine));
    let (client, cryptd) = (Arc::new(client), Cryptd::start()?);
    let server = new_server::<L>(
        mode,
        wire(&server_socket, 2)?,
        &reply_key,
        &request_key,
        &cryptd,
    )?;

    let (stop, (started, server_thread)) = (AtomicBool::new(false), mpsc::channel());
    let run_server = || {
        // Owned here, so that an early failure hangs up on the client.
        let started = started;
        fpu::set_policy(mode.policy())?;
        stack::serve(&server, &[(server_socket.as_fd(), RECEIVE_IRQ)], || {
            started.send(ThreadId::current())?;
            Ok((disk::keep_busy(&stop)?, counters::read()))
        })
    };
    let run_client = || {
        let server_thread = server_thread;
        stack::serve(&client, &[(client_socket.as_fd(), RECEIVE_IRQ)], || {
            load.start([ThreadId::current(), server_thread.recv()?]);
            let start = Instant::now();
            let all_dropped = || dropped(&client) + dropped(&server) >= injected.load(Relaxed);
            Ok((drive(&client, load, all_dropped), start.elapsed()))
        })
    };
    let (served, driven) = thread::scope(|scope| {
        let server = scope.spawn(run_server);
        let driven = scope.spawn(run_client).join();
        stop.store(true, Relaxed);
        (server.join(), driven)
    });
    cryptd.shut_down();
    let (disk_mb_s, server_counters) = served.ok().context("the server panicked")??;
    let (finished, elapsed) = driven.ok().context("the client panicked")??;

    let both = |count: fn(&mut Stack<Traffic>) -> u64| client.with(count) + server.with(count);
    Ok(Report {
        mode,
        driver,
        sent: both(|it| it.counters.sent),
        delivered: both(|it| it.counters.delivered),
        reordered: both(|it| it.host.reordered),
        wrong: both(|it| it.host.wrong),
        injected: injected.load(Relaxed),
        dropped: dropped(&client) + dropped(&server),
        stuck: !finished,
        server: server_counters,
        paths: server.with(|it| it.counters.paths),
        latency: client.with(|it| it.host.latency.clone()),
        elapsed,
        disk_mb_s,
    })
}

/// The client's task. It tells whether every request was answered.
fn drive(client: &SharedStack, load: &mut impl Load, all_dropped: impl Fn() -> bool) -> bool {
    let (mut requested, mut answered, mut silence) = (0, 0, Duration::ZERO);
    while silence < PATIENCE {
        let tick = Instant::now();
        let (remaining, answered_before) = (load.remaining(requested), answered);
        (requested, answered) = client.with(|stack| {
            stack.host.request(remaining.min(BURST));
            softirq::raise(TRANSMIT);
            (stack.host.requested, stack.host.received)
        });
        if remaining == 0 && answered >= requested && all_dropped() {
            return true;
        }
        while let Some(left) = TICK.checked_sub(tick.elapsed()) {
            os::idle(left);
        }
        if answered == answered_before {
            silence += tick.elapsed().min(LONGEST_TICK);
        } else {
            silence = Duration::ZERO;
        }
    }
    false
}

fn dropped(stack: &SharedStack) -> u64 {
    stack.with(|stack| stack.counters.dropped.iter().sum())
}

fn synchronous(seal: &[u8], open: &[u8]) -> Result<Synchronous> {
    Ok(Synchronous {
        seal: Cipher::new(CipherKind::AesGcm, seal)?,
        open: Cipher::new(CipherKind::AesGcm, open)?,
    })
}

fn new_server<L: Load>(
    mode: Mode,
    wire: Box<dyn Wire>,
    seal: &[u8],
    open: &[u8],
    cryptd: &Cryptd,
) -> Result<SharedStack> {
    let server = |engine| new_stack::<L>(Role::Server, wire, engine);
    Ok(match mode {
        Mode::LegacyScalar => Arc::new(server(Box::new(ScalarEngine::new(seal, open)?))),
        Mode::LegacyCryptd => {
            let engine = CryptdEngine::prepare(seal, open, cryptd)?;
            Arc::new_cyclic(|stack| server(Box::new(engine(Weak::clone(stack)))))
        }
        _ => Arc::new(server(Box::new(synchronous(seal, open)?))),
    })
}

fn new_stack<L: Load>(
    role: Role,
    wire: Box<dyn Wire>,
    engine: Box<dyn Engine>,
) -> SoftirqLock<Stack<Traffic>> {
    // The keys last for one run, so there is no state to keep.
    let mut outbound = Outbound::new(ASSOCIATION, FIRST_SEQUENCE, 0);
    outbound.allow_up_to(u64::MAX);
    let inbound = Inbound::new(ASSOCIATION, FIRST_SEQUENCE);
    SoftirqLock::new(Stack::new(
        Traffic::new(role, L::HOSTILE),
        outbound,
        inbound,
        wire,
        engine,
    ))
}

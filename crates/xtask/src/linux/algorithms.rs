//! Each of the module's algorithms alone: Linux's self-tests, and long scatterlists.

use anyhow::{Context, Result, ensure};
use xtask::guest::Guest;

use super::counters::Counters;

/// Each one's type, name, and the lengths of a key and an IV.
const ALGORITHMS: &[(&str, &str, usize, usize)] = &[
    ("aead", "gcm(aes)", 32, 12),
    ("aead", "rfc4106(gcm(aes))", 20, 8),
    ("aead", "rfc7539(chacha20,poly1305)", 32, 12),
    ("aead", "rfc7539esp(chacha20,poly1305)", 36, 8),
    ("skcipher", "xts(aes)", 64, 16),
    ("skcipher", "ctr(aes)", 24, 16),
    ("skcipher", "cbc(aes)", 16, 16),
];

/// They may end after `insmod` does. Until then each driver has a larva in the list.
pub fn wait_for_self_tests(guest: &mut Guest) -> Result<()> {
    guest
        .run("while grep -q larval /proc/crypto; do sleep 0.1; done")
        .map(drop)
}

/// To be called when the module has just been loaded, so that all its requests are the tests'.
pub fn check_self_tests(guest: &mut Guest) -> Result<()> {
    wait_for_self_tests(guest)?;
    let (listing, counters) = (guest.run("cat /proc/crypto")?, Counters::read(guest)?);
    for &(_, name, ..) in ALGORITHMS {
        let mut entries = listing.split("\n\n");
        let entry = entries
            .find(|it| field(it, "name") == name && field(it, "module") == "kcrypt")
            .with_context(|| format!("kcrypt has not registered {name}"))?;
        ensure!(
            field(entry, "selftest") == "passed" && field(entry, "async") == "no",
            "{name} is not tested and synchronous:\n{entry}"
        );
        // An algorithm for which Linux has no test is marked as passed, too.
        let [encrypted, decrypted] = counters.requests(name)?;
        ensure!(encrypted > 0 && decrypted > 0, "no test called {name}");
        let driver = field(entry, "driver");
        println!("self-test of {driver}: {encrypted} encryptions, {decrypted} decryptions");
    }
    Ok(())
}

fn field<'a>(entry: &'a str, name: &str) -> &'a str {
    let mut fields = entry.lines().filter_map(|line| line.split_once(':'));
    let found = fields.find(|(key, _)| key.trim() == name);
    found.map_or("", |(_, value)| value.trim())
}

/// What the best driver of each algorithm gives for long scatterlists.
pub fn scattered_answers(guest: &mut Guest) -> Result<Vec<String>> {
    let each = ALGORITHMS.iter().map(|(kind, name, key_len, iv_len)| {
        guest.run(&format!("scatter {kind} '{name}' {key_len} {iv_len}"))
    });
    each.collect()
}

/// Compares kcrypt's answers with those that Linux's own drivers gave.
pub fn check_scattered(guest: &mut Guest, expected: &[String]) -> Result<()> {
    let before = Counters::read(guest)?;
    let answers = scattered_answers(guest)?;
    let (counters, mut total) = (before.since(guest)?, 0);
    for ((&(_, name, ..), ours), theirs) in ALGORITHMS.iter().zip(answers).zip(expected) {
        ensure!(ours == *theirs, "{name} gave\n{ours}and Linux's\n{theirs}");
        let (requests, cases) = (counters.requests(name)?, ours.lines().count() as u64);
        ensure!(requests == [cases; 2], "kcrypt ran {requests:?} of {name}");
        total += 2 * cases;
    }
    let long = counters.get("allocations")?;
    ensure!(long > 0, "no list was too long for the stack");
    println!("AF_ALG: {total} requests agree with Linux's drivers; {long} had very long lists");
    Ok(())
}

pub fn check_half_shared(guest: &mut Guest) -> Result<()> {
    let before = Counters::read(guest)?;
    guest.run("insmod /half_shared.ko")?;
    let requests = before.since(guest)?.requests("ctr(aes)")?;
    ensure!(requests == [1, 0], "kcrypt ran {requests:?} of ctr(aes)");
    println!("a text that is half in place agrees with Linux's driver");
    Ok(())
}

//! Each of the module's algorithms alone: Linux's self-tests, and long scatterlists.

use anyhow::{Context, Result, bail, ensure};
use xtask::guest::Guest;

use super::counters::Counters;

/// Each one's type, name, and the lengths of a key and of an IV or a digest.
const ALGORITHMS: &[(&str, &str, usize, usize)] = &[
    ("aead", "gcm(aes)", 32, 12),
    ("aead", "rfc4106(gcm(aes))", 20, 8),
    ("aead", "rfc7539(chacha20,poly1305)", 32, 12),
    ("aead", "rfc7539esp(chacha20,poly1305)", 36, 8),
    ("aead", "rfc4309(ccm(aes))", 19, 8),
    ("aead", "authenc(hmac(sha1),cbc(aes))", 60, 16),
    ("aead", "authenc(hmac(sha256),cbc(aes))", 72, 16),
    ("aead", "authenc(hmac(sha384),cbc(aes))", 88, 16),
    ("aead", "authenc(hmac(sha512),cbc(aes))", 104, 16),
    ("aead", "authencesn(hmac(sha1),cbc(aes))", 60, 16),
    ("aead", "authencesn(hmac(sha256),cbc(aes))", 72, 16),
    ("aead", "authencesn(hmac(sha384),cbc(aes))", 88, 16),
    ("aead", "authencesn(hmac(sha512),cbc(aes))", 104, 16),
    ("skcipher", "xts(aes)", 64, 16),
    ("skcipher", "ctr(aes)", 24, 16),
    ("skcipher", "rfc3686(ctr(aes))", 36, 8),
    ("skcipher", "cbc(aes)", 16, 16),
    ("skcipher", "essiv(cbc(aes),sha256)", 32, 16),
    ("hash", "sha1", 0, 20),
    ("hash", "sha224", 0, 28),
    ("hash", "sha256", 0, 32),
    ("hash", "sha384", 0, 48),
    ("hash", "sha512", 0, 64),
    ("hash", "hmac(sha1)", 20, 20),
    ("hash", "hmac(sha224)", 131, 28),
    ("hash", "hmac(sha256)", 32, 32),
    ("hash", "hmac(sha384)", 48, 48),
    ("hash", "hmac(sha512)", 64, 64),
    ("hash", "cmac(aes)", 24, 16),
];

/// Linux has no vectors for these, so only the comparison with its drivers vouches for them.
fn lacks_self_test(name: &str) -> bool {
    name.starts_with("authencesn") || name == "authenc(hmac(sha384),cbc(aes))"
}

/// An algorithm's digests, or else its encryptions and decryptions.
fn requests(counters: &Counters, kind: &str, name: &str) -> Result<Vec<u64>> {
    Ok(match kind {
        "hash" => vec![counters.digests(name)?],
        _ => counters.requests(name)?.into(),
    })
}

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
    for &(kind, name, ..) in ALGORITHMS {
        let mut entries = listing.split("\n\n");
        let entry = entries
            .find(|it| field(it, "name") == name && field(it, "module") == "kcrypt")
            .with_context(|| format!("kcrypt has not registered {name}"))?;
        ensure!(
            field(entry, "selftest") == "passed" && field(entry, "async") != "yes",
            "{name} is not tested and synchronous:\n{entry}"
        );
        // An algorithm for which Linux has no test is marked as passed, too.
        let (requests, driver) = (requests(&counters, kind, name)?, field(entry, "driver"));
        match requests[..] {
            [0, 0] if lacks_self_test(name) => println!("Linux has no self-test of {driver}"),
            [digests @ (1..)] => println!("self-test of {driver}: {digests} digests"),
            [encrypted @ (1..), decrypted @ (1..)] => {
                println!("self-test of {driver}: {encrypted} encryptions, {decrypted} decryptions");
            }
            _ => bail!("no test called {name}"),
        }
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
    for ((&(kind, name, ..), ours), theirs) in ALGORITHMS.iter().zip(answers).zip(expected) {
        ensure!(ours == *theirs, "{name} gave\n{ours}and Linux's\n{theirs}");
        let (requests, cases) = (
            requests(&counters, kind, name)?,
            ours.lines().count() as u64,
        );
        let ran_all = cases > 0 && requests.iter().all(|&count| count == cases);
        ensure!(ran_all, "kcrypt ran {requests:?} of {name}");
        total += requests.iter().sum::<u64>();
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

pub fn check_hash_states(guest: &mut Guest) -> Result<()> {
    guest.run("insmod /hash_states.ko")?;
    println!("SHA states pass to and from Linux's drivers, and MACs can be cloned");
    Ok(())
}

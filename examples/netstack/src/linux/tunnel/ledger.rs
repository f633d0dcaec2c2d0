//! What the tunnel remembers about its keys, so that it never uses a nonce twice.
//!
//! Sequence numbers are reserved on disk before they are used, so a crash can only skip some.
//! Records are named after the key and not its file, so a copied key file finds the same ones.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::linux::os;

/// How many sequence numbers one write to disk pays for.
pub const RESERVATION: u64 = 1 << 20;

pub struct Ledger {
    /// The last sequence number that may have been sent, and the IV's offset from it.
    outbound: Record<2>,
    /// The highest sequence number received.
    inbound: Record<1>,
    iv_offset: u64,
}

impl Ledger {
    /// Takes sole charge of the records of two keys, given by their fingerprints.
    pub fn open(folder: &Path, out_key: &str, in_key: &str) -> Result<Self> {
        create_folder(folder).with_context(|| {
            format!(
                "cannot create {}; --state names another folder",
                folder.display()
            )
        })?;
        let outbound = Record::open(folder, &format!("out-{out_key}"))?;
        let inbound = Record::open(folder, &format!("in-{in_key}"))?;
        // The offset only rises, so the promise does not rest on chance. The random step is for
        // the day that the record is lost or rolled back: a repeated IV is then merely unlikely.
        let random = u64::from_ne_bytes(os::random()?);
        let iv_offset = match outbound.values {
            [_, 0] => (random >> 1) + 1,
            [_, offset] => offset.saturating_add(random >> 20),
        };
        Ok(Self {
            outbound,
            inbound,
            iv_offset,
        })
    }

    /// The last sequence number that this run or an earlier one may have used.
    pub fn reserved(&self) -> u64 {
        self.outbound.values[0]
    }

    pub fn iv_offset(&self) -> u64 {
        self.iv_offset
    }

    pub fn received(&self) -> u64 {
        self.inbound.values[0]
    }

    /// Reserves more sequence numbers, and returns the last of them once that is on disk.
    pub fn reserve(&mut self) -> Result<u64> {
        let reserved = self.reserved().saturating_add(RESERVATION);
        self.outbound.store([reserved, self.iv_offset])?;
        Ok(reserved)
    }

    pub fn record_received(&mut self, highest: u64) -> Result<()> {
        self.inbound.store([highest])
    }

    /// Hands back the reserved numbers after `last_sent`. Nothing may be sent afterwards.
    pub fn close(mut self, last_sent: u64, highest_received: u64) -> Result<()> {
        self.outbound.store([last_sent, self.iv_offset])?;
        self.record_received(highest_received)
    }
}

/// Makes sure that `folder` is there, and would still be after a power cut.
fn create_folder(folder: &Path) -> std::io::Result<()> {
    if !folder.is_dir() {
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)?;
        let folder = folder.canonicalize()?;
        for parent in folder.ancestors().filter_map(|it| File::open(it).ok()) {
            // Not every file system above it can be synced.
            parent.sync_all().ok();
        }
    }
    Ok(())
}

/// A locked file of numbers, all zero until they are first stored.
struct Record<const N: usize> {
    path: PathBuf,
    folder: File,
    values: [u64; N],
    _lock: File,
}

impl<const N: usize> Record<N> {
    fn open(folder: &Path, name: &str) -> Result<Self> {
        let path = folder.join(name);
        let cannot = |what| format!("cannot {what} {}", path.display());
        let lock = File::create(path.with_extension("lock")).with_context(|| cannot("lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another tunnel is using this key ({})", path.display())
            }
            other => other.with_context(|| cannot("lock"))?,
        }
        let values = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => [0; N],
            other => Self::decode(&other.with_context(|| cannot("read"))?).with_context(|| {
                format!(
                    "{} is damaged, so this key is no longer safe: both ends need new keys",
                    path.display()
                )
            })?,
        };
        Ok(Self {
            folder: File::open(folder)?,
            path,
            values,
            _lock: lock,
        })
    }

    /// Replaces the file in one step, and waits for the disk.
    fn store(&mut self, values: [u64; N]) -> Result<()> {
        let write = || {
            let draft = self.path.with_extension("new");
            let mut file = File::create(&draft)?;
            file.write_all(Self::encode(values).as_bytes())?;
            file.sync_all()?;
            fs::rename(draft, &self.path)?;
            self.folder.sync_all()
        };
        if values != self.values {
            write().with_context(|| format!("cannot write {}", self.path.display()))?;
            self.values = values;
        }
        Ok(())
    }

    /// A line for each number, with its complement as a check.
    fn encode(values: [u64; N]) -> String {
        values
            .map(|value| format!("{value:016x} {:016x}\n", !value))
            .concat()
    }

    fn decode(bytes: &[u8]) -> Option<[u64; N]> {
        let text = str::from_utf8(bytes).ok()?;
        let value = |line: &str| u64::from_str_radix(line.get(..16)?, 16).ok();
        let values: Vec<_> = text.lines().map(value).collect::<Option<_>>()?;
        let values = values.try_into().ok()?;
        (Self::encode(values) == text).then_some(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(folder: &Path) -> Result<Ledger> {
        Ledger::open(folder, "aa", "bb")
    }

    fn refusal(opened: Result<Ledger>) -> String {
        opened.err().expect("it is refused").to_string()
    }

    #[test]
    fn each_run_starts_above_all_that_earlier_ones_could_have_used() {
        let folder = tempfile::tempdir().unwrap();
        let (mut last_sequence, mut last_iv) = (0, 0);
        for crashes in [false, true, true, false, false, true, false] {
            let mut ledger = open(folder.path()).unwrap();
            assert_eq!(ledger.reserved(), last_sequence);
            assert!(last_sequence + 1 + ledger.iv_offset() > last_iv);

            let reserved = ledger.reserve().unwrap();
            last_sequence = if crashes { reserved } else { last_sequence + 5 };
            last_iv = last_sequence + ledger.iv_offset();
            if !crashes {
                ledger.close(last_sequence, 0).unwrap();
            }
        }
    }

    #[test]
    fn a_key_serves_one_tunnel_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let first = open(folder.path()).unwrap();
        let second = refusal(Ledger::open(folder.path(), "aa", "cc"));
        assert!(
            second.starts_with("another tunnel is using this key"),
            "{second}"
        );
        assert!(
            Ledger::open(folder.path(), "bb", "aa").is_ok(),
            "the peer may share the folder"
        );
        drop(first);
        assert!(open(folder.path()).is_ok());
    }

    #[test]
    fn what_was_received_is_remembered_for_its_own_key() {
        let folder = tempfile::tempdir().unwrap();
        open(folder.path())
            .unwrap()
            .record_received(1 << 40)
            .unwrap();
        assert_eq!(open(folder.path()).unwrap().received(), 1 << 40);
        assert_eq!(
            Ledger::open(folder.path(), "aa", "cc").unwrap().received(),
            0
        );
    }

    #[test]
    fn a_damaged_record_is_refused_and_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        open(folder.path()).unwrap().reserve().unwrap();
        let path = folder.path().join("out-aa");
        let good = fs::read(&path).unwrap();
        for index in 0..good.len() {
            let mut flipped = good.clone();
            flipped[index] ^= 1;
            for bad in [&flipped, &good[..index]] {
                fs::write(&path, bad).unwrap();
                assert!(refusal(open(folder.path())).contains("is damaged"));
                assert_eq!(fs::read(&path).unwrap(), bad);
            }
        }
    }

    #[test]
    fn nothing_is_reserved_if_the_write_fails() {
        let folder = tempfile::tempdir().unwrap();
        let mut ledger = open(folder.path()).unwrap();
        fs::create_dir(folder.path().join("out-aa.new")).unwrap();
        assert!(ledger.reserve().is_err());
        assert_eq!(ledger.reserved(), 0);
    }

    #[test]
    fn a_lost_record_starts_from_other_ivs() {
        let offset = || {
            open(tempfile::tempdir().unwrap().path())
                .unwrap()
                .iv_offset()
        };
        assert!(offset().abs_diff(offset()) > RESERVATION);
    }
}

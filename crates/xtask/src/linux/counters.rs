//! The module's counts of its requests.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use xtask::guest::Guest;

#[derive(Debug)]
pub struct Counters(BTreeMap<String, u64>);

impl Counters {
    pub fn read(guest: &mut Guest) -> Result<Self> {
        let text = guest.run("cat /sys/kernel/debug/kcrypt")?;
        let counters = text.lines().map(|line| {
            let (name, count) = line.rsplit_once(' ')?;
            Some((name.into(), count.parse().ok()?))
        });
        let counters = counters.collect::<Option<_>>();
        counters
            .map(Self)
            .with_context(|| format!("cannot read the counters:\n{text}"))
    }

    /// What has been counted since this reading.
    pub fn since(&self, guest: &mut Guest) -> Result<Self> {
        let mut now = Self::read(guest)?;
        for (name, count) in &mut now.0 {
            *count -= self.get(name)?;
        }
        Ok(now)
    }

    pub fn get(&self, name: &str) -> Result<u64> {
        let count = self.0.get(name).copied();
        count.with_context(|| format!("the module does not count \"{name}\""))
    }

    pub fn digests(&self, algorithm: &str) -> Result<u64> {
        self.get(&format!("{algorithm} digests"))
    }

    /// The algorithm's encryptions and decryptions that succeeded.
    pub fn requests(&self, algorithm: &str) -> Result<[u64; 2]> {
        Ok([
            self.get(&format!("{algorithm} encrypted"))?,
            self.get(&format!("{algorithm} decrypted"))?,
        ])
    }
}

//! A dm-crypt volume in memory, written by a process that keeps canaries in its vector registers.

use anyhow::{Context, Result, ensure};
use xtask::guest::Guest;

pub const SECTOR: u64 = 512;
/// The bytes of one round. Each goes to a new place, so that none hides what another got wrong.
pub const ROUND: u64 = 1 << 20;
pub const MOST_ROUNDS: u64 = 192;

const DEVICE: &str = "/dev/mapper/volume";

#[derive(Debug, Default)]
pub struct Volume {
    pub rounds: u64,
    pub writes: u64,
    /// The writes after which the canaries were gone.
    pub losses: u64,
}

/// Makes the disk, and the data of a round.
pub fn prepare(guest: &mut Guest) -> Result<()> {
    guest.run(&format!("truncate -s {} /tmp/disk", MOST_ROUNDS * ROUND))?;
    guest.run("losetup /dev/loop0 /tmp/disk")?;
    guest
        .run(&format!(
            "dd if=/dev/urandom of=/tmp/data bs={ROUND} count=1"
        ))
        .map(drop)
}

/// Opens it with the best driver of the moment, which encrypts in the writer's own system call.
pub fn open(guest: &mut Guest) -> Result<()> {
    let key: String = (0..64).map(|byte| format!("{byte:02x}")).collect();
    let sectors = MOST_ROUNDS * ROUND / SECTOR;
    let table =
        format!("0 {sectors} crypt aes-xts-plain64 {key} 0 /dev/loop0 0 1 no_write_workqueue");
    let create = format!("/sbin/dmsetup create volume --noudevsync --table '{table}'");
    guest.run(&format!("DM_DISABLE_UDEV=1 {create}")).map(drop)
}

pub fn close(guest: &mut Guest) -> Result<()> {
    guest
        .run("DM_DISABLE_UDEV=1 /sbin/dmsetup remove volume --noudevsync")
        .map(drop)
}

impl Volume {
    /// Writes one more round, from CPU 1.
    pub fn write_round(&mut self, guest: &mut Guest) -> Result<()> {
        let offset = self.rounds * ROUND;
        let said = guest.run(&format!("taskset -c 1 canary /tmp/data {DEVICE} {offset}"))?;
        let (writes, losses) = said.trim().split_once(' ').context(said.clone())?;
        self.rounds += 1;
        self.writes += writes.parse::<u64>()?;
        self.losses += losses.parse::<u64>()?;
        Ok(())
    }

    /// Checks that all rounds read back as they were written.
    pub fn read_back(&self, guest: &mut Guest) -> Result<()> {
        let rounds = self.rounds;
        let written = guest.run(&format!("cat $(yes /tmp/data | head -n {rounds}) | md5sum"))?;
        let read = format!("dd if={DEVICE} bs={ROUND} count={rounds} iflag=direct status=none");
        let read = guest.run(&format!("{read} | md5sum"))?;
        ensure!(
            read == written,
            "the volume does not read back as it was written"
        );
        Ok(())
    }
}

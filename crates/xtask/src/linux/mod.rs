//! `cargo xtask linux`: kcrypt as a module in Debian's Linux, on two emulated CPUs.

mod algorithms;
mod counters;
mod esp;
mod module;
mod volume;

use std::fs;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use xtask::command::step;
use xtask::guest::{ESP_MODULES, Flavour, Guest, Kernel, Root};
use xtask::paths;

use self::counters::Counters;
use self::module::Build;
use self::volume::Volume;

/// Linux's own drivers are its generic ones, so that nothing but kcrypt uses the vector registers.
const MODULES: &str =
    "veth loop dm-crypt ecb xts ccm cmac essiv algif_aead algif_hash algif_skcipher";

/// Warnings that any module built outside the tree causes, or an emulator that is kept waiting.
const EXPECTED_WARNINGS: &[&str] = &[
    "loading out-of-tree module taints kernel",
    "hrtimer: interrupt took",
    "clocksource:",
    "sched: DL replenish lagged",
    "sched: RT throttling activated",
];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Send and write less, and load the two test builds into only one of the kernels
    #[arg(long)]
    short: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let start = Instant::now();
    step("lint the module, and build the guest's programs");
    module::lint()?;
    let folder = paths::empty_scratch("linux/guest")?;
    let root = Root::new(&folder, &[("dmsetup", "dmsetup"), ("ethtool", "ethtool")])?;
    for name in ["canary", "scatter", "traffic"] {
        root.compile(&format!("crates/xtask/src/linux/programs/{name}.rs"), name)?;
    }

    for flavour in [Flavour::Cloud, Flavour::RealTime] {
        let kernel = Kernel::fetch(flavour)?;
        step(&format!("Linux {}", kernel.release));
        let headers = kernel.headers()?;
        let ordinary = module::build(&headers, Build::Ordinary)?;
        let functions = module::count_checked_assembly(&ordinary)?;
        println!("objtool: no warning, with {functions} assembly functions of all tiers");
        root.add_file(&ordinary, "kcrypt.ko")?;
        let test_builds = !args.short || flavour == Flavour::Cloud;
        if test_builds {
            root.add_file(&module::build(&headers, Build::Unguarded)?, "unguarded.ko")?;
            for (name, file) in module::build_tests(&headers)? {
                root.add_file(&file, &name)?;
            }
        }
        root.pack(&kernel, &format!("{ESP_MODULES} {MODULES}"))?;

        let machine = ["-cpu", "max", "-smp", "2"];
        let mut guest = Guest::boot(&folder, "oops=panic tsc=reliable", &machine)?;
        let result = check(&mut guest, flavour, args.short, test_builds);
        let log = paths::scratch("linux")?.join(format!("{}.log", kernel.release));
        if let Ok(text) = guest.run("dmesg") {
            fs::write(&log, text)?;
        }
        result.with_context(|| format!("the kernel's log is in {}", log.display()))?;
    }
    println!("\nall passed in {:.0?}", start.elapsed());
    Ok(())
}

fn check(guest: &mut Guest, flavour: Flavour, short: bool, test_builds: bool) -> Result<()> {
    let machine = guest.run("nproc; uname -v")?;
    ensure!(
        machine.starts_with("2\n")
            && machine.contains("PREEMPT_RT") == (flavour == Flavour::RealTime),
        "this is not the machine that was asked for: {machine}"
    );
    guest.run("mount -t debugfs debug /sys/kernel/debug")?;
    volume::prepare(guest)?;
    esp::set_up_peer(guest, flavour)?;
    let linux_answers = algorithms::scattered_answers(guest)?;

    guest.run("dmesg -c >/dev/null && insmod /kcrypt.ko")?;
    algorithms::check_self_tests(guest)?;
    algorithms::check_scattered(guest, &linux_answers)?;
    if test_builds {
        algorithms::check_half_shared(guest)?;
        algorithms::check_hash_states(guest)?;
    }
    let volume = write_under_traffic(guest, flavour, if short { 1 } else { 10 })?;

    // xfrm frees its associations a little later.
    guest
        .run("until grep -q '^kcrypt [0-9]* 0 ' /proc/modules; do sleep 0.1; done; rmmod kcrypt")?;
    volume::open(guest)?;
    volume.read_back(guest)?;
    volume::close(guest)?;
    println!("with the module unloaded, the volume reads back through Linux's own driver");
    check_log(guest)?;
    if test_builds {
        lose_canaries(guest)?;
    }
    Ok(())
}

/// Writes the volume beside the ESP traffic, until all that is to be shown has happened often enough.
fn write_under_traffic(guest: &mut Guest, flavour: Flavour, effort: u64) -> Result<Volume> {
    volume::open(guest)?;
    let before_traffic = Counters::read(guest)?;
    esp::start(guest, flavour)?;
    let (before, mut volume) = (Counters::read(guest)?, Volume::default());
    let counters = loop {
        volume.write_round(guest)?;
        esp::check_running(guest)?;
        let counters = before.since(guest)?;
        // On PREEMPT_RT a softirq is a thread, so it waits for a section to end.
        let nested = flavour == Flavour::RealTime || counters.get("saved on stack")? >= 10 * effort;
        if nested && volume.rounds >= 2 * effort && esp::least_in_softirq(&counters)? >= 50 * effort
        {
            break counters;
        }
        let more = volume.rounds < volume::MOST_ROUNDS;
        ensure!(more, "too few packets met the writer: {counters:#?}");
    };
    esp::finish(guest, &before_traffic)?;
    volume::close(guest)?;

    let [sectors, _] = counters.requests("xts(aes)")?;
    let bytes = volume.rounds * volume::ROUND;
    ensure!(
        sectors * volume::SECTOR == bytes,
        "kcrypt encrypted {sectors} sectors, but {bytes} bytes were written"
    );
    let (saved, allocations) = (
        counters.get("saved on stack")?,
        counters.get("allocations")?,
    );
    ensure!(allocations == 0, "{allocations} requests allocated");
    ensure!(
        flavour == Flavour::Cloud || saved == 0,
        "{saved} requests found the FPU busy on PREEMPT_RT"
    );
    println!("meanwhile dm-crypt wrote {sectors} sectors, and {saved} requests saved on the stack");
    let Volume { writes, losses, .. } = volume;
    ensure!(
        losses == 0,
        "the canaries were lost in {losses} of {writes} writes"
    );
    println!("the writer kept its canaries through all {writes} writes");
    Ok(volume)
}

fn check_log(guest: &mut Guest) -> Result<()> {
    let log = guest.run("dmesg -r")?;
    // The log was cleared just before the module was loaded.
    ensure!(
        log.contains(EXPECTED_WARNINGS[0]),
        "the log has lost its start"
    );
    let warnings: Vec<_> = (log.lines())
        .filter(|line| (0..=4).any(|level| line.starts_with(&format!("<{level}>"))))
        .filter(|line| !EXPECTED_WARNINGS.iter().any(|known| line.contains(known)))
        .collect();
    ensure!(
        warnings.is_empty(),
        "the kernel warned:\n{}",
        warnings.join("\n")
    );
    // A warning that is given only once may have been spent before then.
    const OUT_OF_TREE_AND_UNSIGNED: u32 = 1 << 12 | 1 << 13;
    let taint: u32 = guest.run("cat /proc/sys/kernel/tainted")?.trim().parse()?;
    ensure!(
        taint & !OUT_OF_TREE_AND_UNSIGNED == 0,
        "the kernel's taint is {taint:#x}"
    );
    println!("the kernel's log has no warning");
    Ok(())
}

fn lose_canaries(guest: &mut Guest) -> Result<()> {
    guest.run("insmod /unguarded.ko")?;
    algorithms::wait_for_self_tests(guest)?;
    volume::open(guest)?;
    let mut volume = Volume::default();
    volume.write_round(guest)?;
    let Volume { writes, losses, .. } = volume;
    ensure!(
        losses > 0,
        "the canaries survive without the guard, so they prove nothing"
    );
    println!("without the guard, the writer lost its canaries in {losses} of {writes} writes");
    Ok(())
}

//! The kernel's binaries, one for each adapter, and what each lets a section do.

use super::stress::POLICIES;

const ON_STACK: &[&str] = &["save-on-stack"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Adapter {
    pub binary: &'static str,
    /// The policies to run it under. One with no per-CPU state reports `save-on-stack`.
    pub policies: &'static [&'static str],
    /// Whether a `save-on-stack` section can be switched out.
    pub preemptible: bool,
}

const fn adapter(
    binary: &'static str,
    policies: &'static [&'static str],
    preemptible: bool,
) -> Adapter {
    Adapter {
        binary,
        policies,
        preemptible,
    }
}

pub const FPU_GUARD: Adapter = adapter("fpu-guard", ON_STACK, false);
pub const STACK_SAVING: Adapter = adapter("stack-saving", ON_STACK, true);
pub const CORE_CONTEXTS: Adapter = adapter("core-contexts", &POLICIES, true);
pub const OWN_CONTEXTS: Adapter = adapter("own-contexts", &POLICIES, true);
pub const SOFTIRQ_THREADS: Adapter = adapter("softirq-threads", &POLICIES, false);

pub const MINIMAL_PLATFORM: Adapter = adapter("minimal-platform", ON_STACK, true);
pub const GUARDED_PLATFORM: Adapter = adapter("guarded-platform", &["mask-softirqs"], false);
pub const LEAVES_ON_STACK: Adapter = adapter("leaves-on-stack", ON_STACK, false);

// These are never expected to pass the stress run.
pub const LEAVES_IN_GUARD: Adapter = adapter("leaves-in-guard", &[], false);
pub const LEAVES_PER_CPU: Adapter = adapter("leaves-per-cpu", &[], false);
pub const MISDECLARED_THREADS: Adapter = adapter("misdeclared-threads", &[], false);
pub const NO_TASK_HOOKS: Adapter = adapter("no-task-hooks", &[], false);
pub const UNPROTECTED: Adapter = adapter("unprotected", &[], false);

#[cfg(test)]
#[test]
fn the_manual_quotes_each_adapter_as_the_kernel_compiles_it() {
    let sh = xtask::command::sh();
    let manual = sh.read_file("docs/embedding.md").unwrap();
    let examples: Vec<_> = manual.split("```rust\n").skip(1).collect();
    let files = ["fpu_guard", "stack_saving", "core_contexts", "own_contexts"];
    assert_eq!(examples.len(), files.len());
    for (example, file) in examples.into_iter().zip(files) {
        let (example, _) = example.split_once("```").unwrap();
        let source = sh.read_file(format!("examples/kernel/src/adapter/{file}.rs"));
        assert!(example.contains("bind_platform!"), "{file}");
        assert!(source.unwrap().contains(example), "{file}");
    }
}

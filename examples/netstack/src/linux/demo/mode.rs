//! The five ways for the server to cope with a softirq that lands in a section.

use clap::ValueEnum;
use kcrypt_core::fpu::Policy;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    LegacyScalar,
    LegacyCryptd,
    MaskSoftirqs,
    NestedSave,
    SaveOnStack,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::LegacyScalar => "legacy-scalar",
            Self::LegacyCryptd => "legacy-cryptd",
            _ => self.policy().name(),
        }
    }

    pub fn policy(self) -> Policy {
        match self {
            Self::LegacyScalar | Self::LegacyCryptd => Policy::PreemptOnly,
            Self::MaskSoftirqs => Policy::MaskSoftirqs,
            Self::NestedSave => Policy::NestedSave,
            Self::SaveOnStack => Policy::SaveOnStack,
        }
    }

    /// What the softirq does.
    pub fn summary(self) -> &'static str {
        match self {
            Self::LegacyScalar => "falls back to the generic driver (old Linux)",
            Self::LegacyCryptd => "hands its packets to a worker thread (old Linux)",
            Self::MaskSoftirqs => "waits for the section to end (kcrypt's default, and Linux now)",
            Self::NestedSave => "saves the task's registers in a per-CPU area",
            Self::SaveOnStack => "saves the task's registers on its stack",
        }
    }
}

/// The choice of modes on the command line.
#[derive(Debug, clap::Args)]
pub struct Modes {
    /// Run only this mode; may be repeated
    #[arg(long, value_name = "MODE")]
    mode: Vec<Mode>,
}

impl Modes {
    pub fn chosen(&self) -> &[Mode] {
        match &self.mode[..] {
            [] => Mode::value_variants(),
            some => some,
        }
    }
}

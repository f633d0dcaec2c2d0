//! Why a section is refused.

use core::fmt;

use super::readiness::{self, NotReady};

/// Why SIMD cannot be used just now. The same call can succeed later, or from another context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SimdUnusable {
    /// This CPU's FPU has not been brought up, has gone offline, or can do less than the first
    /// CPU's. [`cpu::check`](crate::cpu::check) tells which, and so does this error's text if it is
    /// printed on that CPU.
    Offline,
    /// The caller is an NMI handler.
    Nmi,
    /// The caller is a hardirq that came while softirqs were masked or being served.
    Hardirq,
    /// The registers are in use, and the policy has nowhere to save them.
    Busy,
}

impl fmt::Display for SimdUnusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Offline => "SIMD is unusable: this CPU's FPU is not online",
            Self::Nmi => "SIMD is unusable in an NMI, except under the save-on-stack policy",
            Self::Hardirq => {
                "SIMD is unusable in a hardirq that came while softirqs were masked or being served"
            }
            Self::Busy => "SIMD is unusable: another section is using the vector registers",
        })?;
        match (*self == Self::Offline).then(readiness::check) {
            None | Some(Ok(()) | Err(NotReady::Offline)) => Ok(()),
            Some(Err(cause)) => write!(f, ": {cause}"),
        }
    }
}

impl core::error::Error for SimdUnusable {}

//! What Linux did, until 2025, when a softirq found the vector registers taken. It is here to be
//! compared with kcrypt's policies, not to be built on.
//!
//! - [`SimdHelper`] hands the request to a worker thread, [`Cryptd`], so its interface is
//!   asynchronous.
//! - [`ScalarFallback`] stays synchronous, and runs scalar code.
//!
//! ```
//! use kcrypt::registry::{Kind, Registry};
//! use kcrypt_core::fpu::{self, Policy};
//! use kcrypt_legacy::{Cryptd, Request, SimdHelper, Submitted, Waiter};
//!
//! let cryptd = Cryptd::start()?;
//! let gcm = Registry::builtin().find(Kind::Aead, "gcm(aes)")?;
//! let gcm = SimdHelper::new(gcm, &[7; 32], &cryptd)?;
//! let (waiter, mut request) = (Waiter::new(), Request::new());
//! (request.iv, request.text, request.tag) = (vec![0; 12], b"attack".to_vec(), vec![0; 16]);
//!
//! // The registers are taken, so the request goes to cryptd.
//! fpu::set_policy(Policy::PreemptOnly)?;
//! let answer = fpu::with_section(|_| gcm.submit(request, waiter.completion()))?;
//! assert!(matches!(answer, Submitted::InProgress));
//!
//! let request = waiter.wait(answer);
//! request.result()?;
//! assert_ne!(request.text, b"attack");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod completion;
mod cryptd;
mod helper;
mod inbox;
mod registration;
mod request;
mod scalar;

pub use completion::{Completion, Event, Waiter};
pub use cryptd::Cryptd;
pub use helper::SimdHelper;
pub use registration::{legacy_registry, register_simd_helper};
pub use request::{Direction, Request, Submitted};
pub use scalar::{GENERIC_AES_IS_SCALAR, ScalarFallback};

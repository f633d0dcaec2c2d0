//! AArch64 drivers, in assembly.

//! What the architectures share: how a `.s` file becomes a function, and the drivers around those
//! functions that are the same everywhere.

mod aes;
mod gcm;
mod polyval;

pub(super) use aes::{RoundKeys, Schedule, aes_driver, schedule_of};
pub(super) use gcm::gcm_driver;
pub(super) use polyval::polyval_driver;

/// Declares a naked function whose body is one invocation of an assembler macro.
///
/// A naked function has a mangled name and a section of its own on every object format, so two
/// versions of this crate can share a binary and the linker drops what is unused. It starts with a
/// landing pad, so that it may be called through a pointer where IBT or BTI is enforced, and
/// has unwind data. On x86-64 that stays right as long as frames are made by `unwind.s`, whose
/// `ret` is also the only way to return.
///
/// ```text
/// assembly! {
///     /// # Safety
///     /// ...
///     unsafe fn ecb_encrypt(key: *const RoundKeys, src: *const u8, dst: *mut u8, len: usize);
///     tier = "width=32, encoding=vex", // on x86-64 only: see `tier.s`
///     body = "ecb decrypt=0",
///     files = ["../partial.s", "rounds.s", "passes.s", "ecb.s"],
///     rounds = const offset_of!(RoundKeys, rounds),
/// }
/// ```
///
/// # Reading the files
///
/// They are format strings: `{rounds}` is an operand, and a literal brace is doubled. Under LTO one
/// assembler reads every crate's assembly, with one set of names for all of it. So ours have
/// prefixes, which comments leave out, and `cargo xtask cpus systems` holds the files to them:
///
/// - A macro's name starts with `{M}`, the function's own mangled name. No other function can have
///   that, so a macro is never defined twice and never purged.
/// - On x86-64 a symbol or label starts with `{L}`, which keeps it out of the object file.
/// - On AArch64 labels are numbers, and `common.s` frees the registers' names at a function's end.
///
/// A file opens with its method and its register map, which declares each register `secret` or
/// `public`. The wipes follow from that. Several names may share a register, but a name keeps its
/// register for the whole function.
///
/// A macro's comment says what it `Takes`, `Gives` and `Clobbers`, wherever its first sentence and
/// its parameters do not. Any macro may clobber the flags, unless its comment says otherwise.
///
/// Declare the function in a module, not in a method: the mangled name would then have a `$`, which
/// the assembler for Mach-O takes for a macro's argument.
///
/// # Build time
///
/// LLVM parses this text several times in an optimised build, and each expansion of a macro lexes
/// its whole body, untaken branches included. So a function lists only the files that it needs, and
/// a macro that is used for every round is defined for the tier rather than testing it.
macro_rules! assembly {
    (
        $(#[$attribute:meta])*
        $visibility:vis unsafe fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?;
        $(tier = $tier:expr,)?
        body = $body:expr,
        files = [$($path:literal),+ $(,)?]
        $(, $operand:ident = $kind:tt $value:expr)* $(,)?
    ) => {
        $crate::drivers::asm::naked_function! {
            [$(#[$attribute])* $visibility] $name($($argument: $type),*) $(-> $result)?;
            $(tier = $tier;)?
            [
                $(include_str!($path),)+
                concat!("{M}", $body),
                // Functions share lists of operands, and rustc refuses one that is not mentioned.
                concat!("//" $(, " {", stringify!($operand), "}")*),
            ]
            [M = sym $name, $($operand = $kind $value,)*]
        }
    };
}

#[cfg(target_arch = "x86_64")]
unsafe extern "C" {
    /// The text of `{L}`: the object format's prefix for labels that only the assembler sees, and
    /// then ours. A `sym` operand is the one way to put text into a template, so it poses as a
    /// static, to which nothing refers. `\x01` stops Mach-O's underscore from being added.
    #[cfg_attr(target_vendor = "apple", link_name = "\x01Lkcrypt_")]
    #[cfg_attr(not(target_vendor = "apple"), link_name = ".Lkcrypt_")]
    pub(crate) static PRIVATE_PREFIX: [u8; 0];
}

/// System V on every OS: there all vector registers are the caller's to save, Windows included.
#[cfg(target_arch = "x86_64")]
macro_rules! naked_function {
    (
        [$($head:tt)*] $name:ident($($arguments:tt)*) $(-> $result:ty)?;
        tier = $tier:expr; [$($text:tt)*] [$($operands:tt)*]
    ) => {
        #[unsafe(naked)]
        #[allow(named_asm_labels, reason = "Rust 1.88 overlooks that it is never inlined")]
        $($head)* unsafe extern "sysv64" fn $name($($arguments)*) $(-> $result)? {
            core::arch::naked_asm!(
                include_str!("../unwind.s"), // like the others, from the driver's folder
                include_str!("../tier.s"),
                concat!("{M}tier ", $tier),
                include_str!("../vector.s"),
                "{M}begin_function",
                "endbr64",
                $($text)*
                "{M}end_function",
                options(att_syntax),
                seh = const cfg!(any(windows, target_os = "uefi", target_os = "cygwin")) as u8,
                return_thunk = const cfg!(kcrypt_return_thunk) as u8,
                L = sym $crate::drivers::asm::PRIVATE_PREFIX,
                $($operands)*
            )
        }
    };
}

/// Every function is a leaf without a frame, so its unwind entry is empty. The assembler cannot
/// save its set of extensions, so those that the target lacks are turned off again by name.
#[cfg(target_arch = "aarch64")]
macro_rules! naked_function {
    ([$($head:tt)*] $name:ident($($arguments:tt)*) $(-> $result:ty)?; [$($text:tt)*] [$($operands:tt)*]) => {
        #[unsafe(naked)]
        $($head)* unsafe extern "C" fn $name($($arguments)*) $(-> $result)? {
            core::arch::naked_asm!(
                ".if {seh}\n.seh_proc {M}\n.seh_endprologue\n.else\n.cfi_startproc\n.endif",
                "hint #34", // bti c
                ".arch_extension fp",
                ".arch_extension simd",
                ".arch_extension aes",
                ".arch_extension sha2",
                ".arch_extension sha3",
                $($text)*
                "{M}forget_names",
                ".if !{sha3}\n.arch_extension nosha3\n.endif",
                ".if !{sha2}\n.arch_extension nosha2\n.endif",
                ".if !{aes}\n.arch_extension noaes\n.endif",
                ".if !{neon}\n.arch_extension nosimd\n.arch_extension nofp\n.endif",
                ".if {seh}\n.seh_endproc\n.else\n.cfi_endproc\n.endif",
                seh = const cfg!(any(windows, target_os = "uefi")) as u8,
                aes = const cfg!(target_feature = "aes") as u8,
                sha2 = const cfg!(target_feature = "sha2") as u8,
                sha3 = const cfg!(target_feature = "sha3") as u8,
                neon = const cfg!(target_feature = "neon") as u8,
                $($operands)*
            )
        }
    };
}

pub(crate) use assembly;
pub(crate) use naked_function;

//! How a `.s` file becomes a function.

/// Declares a naked function whose body is one invocation of an assembler macro.
///
/// A naked function has a mangled name and a section of its own on every object format, so two
/// versions of this crate can share a binary and the linker drops what is unused. It starts with a
/// landing pad, so that it may be called through a pointer where IBT or BTI is enforced, and
/// has unwind data. On x86-64 that stays right as long as frames are made by `unwind.s`.
///
/// ```text
/// assembly! {
///     /// # Safety
///     /// ...
///     unsafe fn ecb_encrypt(key: *const RoundKeys, src: *const u8, dst: *mut u8, len: usize);
///     body = "kcrypt_ecb_encrypt 64",
///     files = ["vector.s" as vector, "ecb.s" as ecb],
///     rounds = const offset_of!(RoundKeys, rounds),
/// }
/// ```
///
/// The files are format strings: `{rounds}` is an operand, and a literal brace is doubled.
///
/// Under LTO one assembler reads every crate's assembly, with one set of names for all of it.
/// `cargo xtask cpus systems` holds the files to these rules:
///
/// - A macro's name starts with `kcrypt_`. It cannot be defined twice, so a file called `NAME` here
///   ends with a macro `kcrypt_forget_NAME` that purges its others.
/// - On x86-64 a symbol or label starts with `{L}`, which keeps it out of the object file.
/// - On AArch64 labels are numbers, and registers are named with `kcrypt_name` and then forgotten.
macro_rules! assembly {
    (
        $(#[$attribute:meta])*
        $visibility:vis unsafe fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?;
        body = $body:expr,
        files = [$($path:literal as $file:ident),+ $(,)?]
        $(, $($operands:tt)*)?
    ) => {
        $crate::drivers::asm::naked_function! {
            [$(#[$attribute])* $visibility] $name($($argument: $type),*) $(-> $result)?;
            [
                $(include_str!($path),)+
                $body,
                $(concat!("kcrypt_forget_", stringify!($file)),)+
                $(concat!(".purgem kcrypt_forget_", stringify!($file)),)+
            ]
            [$($($operands)*)?]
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
    ([$($head:tt)*] $name:ident($($arguments:tt)*) $(-> $result:ty)?; [$($text:tt)*] [$($operands:tt)*]) => {
        #[unsafe(naked)]
        $($head)* unsafe extern "sysv64" fn $name($($arguments)*) $(-> $result)? {
            core::arch::naked_asm!(
                include_str!("../unwind.s"), // like the others, from the driver's folder
                "kcrypt_begin_function",
                "endbr64",
                $($text)*
                "kcrypt_end_function",
                "kcrypt_forget_unwind",
                ".purgem kcrypt_forget_unwind",
                options(att_syntax),
                seh = const cfg!(any(windows, target_os = "uefi", target_os = "cygwin")) as u8,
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
                #[cfg(any(windows, target_os = "uefi"))]
                ".seh_proc {this}\n.seh_endprologue",
                #[cfg(not(any(windows, target_os = "uefi")))]
                ".cfi_startproc",
                "hint #34", // bti c
                ".arch_extension fp",
                ".arch_extension simd",
                ".arch_extension aes",
                $($text)*
                #[cfg(not(target_feature = "aes"))]
                ".arch_extension noaes",
                #[cfg(not(target_feature = "neon"))]
                ".arch_extension nosimd",
                #[cfg(not(target_feature = "neon"))]
                ".arch_extension nofp",
                #[cfg(any(windows, target_os = "uefi"))]
                ".seh_endproc",
                #[cfg(not(any(windows, target_os = "uefi")))]
                ".cfi_endproc",
                #[cfg(any(windows, target_os = "uefi"))]
                this = sym $name,
                $($operands)*
            )
        }
    };
}

pub(crate) use assembly;
pub(crate) use naked_function;

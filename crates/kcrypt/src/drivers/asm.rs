//! How a `.s` file becomes a function.

/// Declares a naked function whose body is one invocation of an assembler macro.
///
/// A naked function has a mangled name and a section of its own on every object format, so two
/// versions of this crate can share a binary and the linker drops what is unused. It starts with a
/// landing pad, so that it may be called through a pointer where IBT or BTI is enforced.
///
/// ```text
/// assembly! {
///     /// # Safety
///     /// ...
///     unsafe fn ecb_encrypt(key: *const RoundKeys, src: *const u8, dst: *mut u8, len: usize);
///     body = "_ecb_encrypt 64",
///     files = ["vector.s" as vector, "ecb.s" as ecb],
///     rounds = const offset_of!(RoundKeys, rounds),
/// }
/// ```
///
/// The assembler keeps macros from one function to the next and refuses to define one twice. So a
/// file called `NAME` here ends with a macro `_forget_NAME` that purges its others. The files are
/// format strings: `{rounds}` is an operand, and a literal brace is doubled.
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
                $(concat!("_forget_", stringify!($file), "\n.purgem _forget_", stringify!($file)),)+
            ]
            [$($($operands)*)?]
        }
    };
}

/// System V on every OS: there all vector registers are the caller's to save, Windows included.
///
/// The files name registers with `.set`. COFF and Mach-O write each symbol's last value to the
/// object file and cannot write a register, and no prefix makes a symbol local on both. So `.set`
/// is replaced by a macro that also notes the name, and every name ends as zero. (`\+` counts the
/// uses of a macro, or the turns of a `.rept`.)
#[cfg(target_arch = "x86_64")]
macro_rules! naked_function {
    ([$($head:tt)*] $name:ident($($arguments:tt)*) $(-> $result:ty)?; [$($text:tt)*] [$($operands:tt)*]) => {
        #[unsafe(naked)]
        $($head)* unsafe extern "sysv64" fn $name($($arguments)*) $(-> $result)? {
            core::arch::naked_asm!(
                "endbr64",
                // On Mach-O a `.L` label is not local. The linker would take it for the start of
                // another function, and strip it if it is only reached by falling through.
                #[cfg(target_vendor = "apple")]
                "jmp 999f
                .pushsection __TEXT,__kcrypt,regular,pure_instructions+no_dead_strip
                999:",
                r"NAMES_SET = 0
                .macro .set name, value:vararg
                    \name = \value
                    NAMES_SET = \+ + 1
                    .macro _unset_\+
                        \name = 0
                    .endm
                .endm",
                $($text)*
                r".rept NAMES_SET
                    _unset_\+
                    .purgem _unset_\+
                .endr
                .purgem .set",
                #[cfg(target_vendor = "apple")]
                ".popsection",
                options(att_syntax),
                $($operands)*
            )
        }
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! naked_function {
    ([$($head:tt)*] $name:ident($($arguments:tt)*) $(-> $result:ty)?; [$($text:tt)*] [$($operands:tt)*]) => {
        #[unsafe(naked)]
        $($head)* unsafe extern "C" fn $name($($arguments)*) $(-> $result)? {
            core::arch::naked_asm!("hint #34", $($text)* $($operands)*) // bti c
        }
    };
}

pub(crate) use {assembly, naked_function};

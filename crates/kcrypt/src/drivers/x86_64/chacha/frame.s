// The registers and the stack frame that all ChaCha20 and Poly1305 code shares.
//
// An entry point opens the frame. The two subroutines, `keystream` and `absorb`, have none of
// their own: they work on their caller's, and take their arguments in the registers named here.

.set SRC,       %rsi
.set DST,       %r9
.set LEN,       %r8     // bytes of text that are left
.set CHUNK,     %r15    // bytes of keystream that this pass is for
.set UNHASHED,  %r14    // the next byte for Poly1305
.set COUNT,     %rdi    // double rounds in `keystream`, bytes in `absorb`
.set HASH0,     %r10    // the hash is HASH0 + 2^64 HASH1 + 2^128 HASH2, with HASH2 < 2^63
.set HASH1,     %r11
.set HASH2,     %rbx
.set TMP0,      %rcx    // %rax and %rdx are scratch too
.set TMP1,      %r12
.set TMP2,      %r13

// Offsets from %rbp, below the five saved registers.
.set .Lkey,       -48   // the key's address
.set .Lhash_end,  -56   // `keystream` hashes from UNHASHED up to here as it goes
.set .Laad,       -64   // the AAD's address
.set .Ltext_len,  -72
.set .Ltext,      -80   // where the ciphertext of a message being sealed starts
.set .Liv,        -96   // the next block's counter, then the nonce
.set .Lpad,       -112  // the second half of the Poly1305 key
.set .Lr1,        -120  // the first half, clamped
.set .Lr0,        -128
.set .Lr1_folded, -136  // 5 r1 / 4
.set .Lr_pow8,    -176  // r^8 and r^16, five words each, for IFMA
.set .Lr_pow16,   -216
.set .Lframe,     -224

// Names the vector registers for a width of \bytes.
//
// Each 128-bit lane of A, B, C and D holds a row of one block, so such a set of four registers is
// 1, 2 or 4 blocks. A pass runs as many sets side by side as the registers hold.
//
// AVX2 has none to spare then. Its last C lives in 32 aligned bytes at the bottom of the frame,
// and is worked on in the register that is otherwise SPARE0.
.macro _chacha_width bytes
    _tier \bytes
    .if VL == 64
        _chacha_sets 7, 28, 29, 30, 31
    .elseif VL == 32
        _chacha_sets 4, 14, 15, 15, 15
    .else
        _chacha_sets 3, 12, 13, 14, 15
    .endif
    .set .Lset_bytes, 4 * VL
    .set .Lpass_bytes, .Lsets * .Lset_bytes
    // Without IFMA, Poly1305 is scalar, and runs on the integer units during the vector rounds.
    .set .Lfused, 1 - VL / 64
.endm

.macro _chacha_sets sets, spare0, spare1, spare2, spare3
    .set .Lsets, \sets
    _chacha_name_set 0, 0, 1, 2, 3
    _chacha_name_set 1, 4, 5, 6, 7
    _chacha_name_set 2, 8, 9, 10, 11
    _chacha_name_set 3, 12, 13, 14, 15
    _chacha_name_set 4, 16, 17, 18, 19
    _chacha_name_set 5, 20, 21, 22, 23
    _chacha_name_set 6, 24, 25, 26, 27
    _alias SPARE0, \spare0
    _alias SPARE1, \spare1
    _alias SPARE2, \spare2
    _alias SPARE3, \spare3
.endm

.macro _chacha_name_set set, a, b, c, d
    _alias ROW_A\set, \a
    _alias ROW_B\set, \b
    _alias ROW_C\set, \c
    _alias ROW_D\set, \d
.endm

.macro _chacha_enter
    push    %rbp
    mov     %rsp, %rbp
    .irp saved, %rbx, %r12, %r13, %r14, %r15
        push    \saved
    .endr
    lea     .Lframe(%rbp), %rsp
    .if VL == 32
        and     $-32, %rsp
    .endif
.endm

// Wipes the registers and the secret part of the frame, and returns.
.macro _chacha_leave
    _wipe_range 0, (15+16*(VL/64))
    .if VL == 32
        vmovdqa %xmm0, (%rsp)
    .endif
    .irp offset, 0, 16, 32, 48, 64, 80, 96, 112
        _plain movdqu, %xmm0, .Lframe+\offset(%rbp)
    .endr
    .irp scratch, %eax, %ecx, %edx, %r10d, %r11d
        xor     \scratch, \scratch
    .endr
    lea     -40(%rbp), %rsp
    .irp saved, %r15, %r14, %r13, %r12, %rbx, %rbp
        pop     \saved
    .endr
    _return
.endm

.macro _forget_frame
    .irp name, width, sets, name_set, enter, leave
        .purgem _chacha_\name
    .endr
.endm

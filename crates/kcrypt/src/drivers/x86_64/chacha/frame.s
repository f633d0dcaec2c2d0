// The registers and the stack frame that all ChaCha20 and Poly1305 code shares.
//
// An entry point opens the frame. The two subroutines, `keystream` and `absorb`, have none of
// their own: they work on their caller's, and take their arguments in the registers named here.

.set {L}SRC,       %rsi
.set {L}DST,       %r9
.set {L}LEN,       %r8  // bytes of text that are left
.set {L}CHUNK,     %r15 // bytes of keystream that this pass is for
.set {L}UNHASHED,  %r14 // the next byte for Poly1305
.set {L}COUNT,     %rdi // double rounds in `keystream`, bytes in `absorb`
.set {L}HASH0,     %r10 // the hash is HASH0 + 2^64 HASH1 + 2^128 HASH2, with HASH2 < 2^63
.set {L}HASH1,     %r11
.set {L}HASH2,     %rbx
.set {L}TMP0,      %rcx // %rax and %rdx are scratch too
.set {L}TMP1,      %r12
.set {L}TMP2,      %r13

// Offsets from %rbp, below the five saved registers.
.set {L}key,       -48  // the key's address
.set {L}hash_end,  -56  // `keystream` hashes from UNHASHED up to here as it goes
.set {L}aad,       -64  // the AAD's address
.set {L}text_len,  -72
.set {L}text,      -80  // where the ciphertext of a message being sealed starts
.set {L}iv,        -96  // the next block's counter, then the nonce
.set {L}pad,       -112 // the second half of the Poly1305 key
.set {L}r1,        -120 // the first half, clamped
.set {L}r0,        -128
.set {L}r1_folded, -136 // 5 r1 / 4
.set {L}r_pow8,    -176 // r^8 and r^16, five words each, for IFMA
.set {L}r_pow16,   -216
.set {L}frame,     -224

// Names the vector registers for a width of \bytes.
//
// Each 128-bit lane of A, B, C and D holds a row of one block, so such a set of four registers is
// 1, 2 or 4 blocks. A pass runs as many sets side by side as the registers hold.
//
// AVX2 has none to spare then. Its last C lives in 32 aligned bytes at the bottom of the frame,
// and is worked on in the register that is otherwise SPARE0.
.macro kcrypt_chacha_width bytes
    kcrypt_tier \bytes
    .if {L}VL == 64
        kcrypt_chacha_sets 7, 28, 29, 30, 31
    .elseif {L}VL == 32
        kcrypt_chacha_sets 4, 14, 15, 15, 15
    .else
        kcrypt_chacha_sets 3, 12, 13, 14, 15
    .endif
    .set {L}set_bytes, 4 * {L}VL
    .set {L}pass_bytes, {L}sets * {L}set_bytes
    // Without IFMA, Poly1305 is scalar, and runs on the integer units during the vector rounds.
    .set {L}fused, 1 - {L}VL / 64
.endm

.macro kcrypt_chacha_sets sets, spare0, spare1, spare2, spare3
    .set {L}sets, \sets
    kcrypt_chacha_name_set 0, 0, 1, 2, 3
    kcrypt_chacha_name_set 1, 4, 5, 6, 7
    kcrypt_chacha_name_set 2, 8, 9, 10, 11
    kcrypt_chacha_name_set 3, 12, 13, 14, 15
    kcrypt_chacha_name_set 4, 16, 17, 18, 19
    kcrypt_chacha_name_set 5, 20, 21, 22, 23
    kcrypt_chacha_name_set 6, 24, 25, 26, 27
    kcrypt_alias {L}SPARE0, \spare0
    kcrypt_alias {L}SPARE1, \spare1
    kcrypt_alias {L}SPARE2, \spare2
    kcrypt_alias {L}SPARE3, \spare3
.endm

.macro kcrypt_chacha_name_set set, a, b, c, d
    kcrypt_alias {L}ROW_A\set, \a
    kcrypt_alias {L}ROW_B\set, \b
    kcrypt_alias {L}ROW_C\set, \c
    kcrypt_alias {L}ROW_D\set, \d
.endm

.macro kcrypt_chacha_enter
    kcrypt_push_frame saves_all=1
    lea     {L}frame(%rbp), %rsp
    .if {L}VL == 32
        and     $-32, %rsp
    .endif
.endm

// Wipes the registers and the secret part of the frame, and returns.
.macro kcrypt_chacha_leave
    kcrypt_wipe_range 0, (15+16*({L}VL/64))
    .if {L}VL == 32
        vmovdqa %xmm0, (%rsp)
    .endif
    .irp offset, 0, 16, 32, 48, 64, 80, 96, 112
        kcrypt_plain movdqu, %xmm0, {L}frame+\offset(%rbp)
    .endr
    .irp scratch, %eax, %ecx, %edx, %r10d, %r11d
        xor     \scratch, \scratch
    .endr
    kcrypt_return
.endm

.macro kcrypt_forget_frame
    .irp name, width, sets, name_set, enter, leave
        .purgem kcrypt_chacha_\name
    .endr
.endm

// The ChaCha20 block function (RFC 8439, section 2.3), on whole rows.
//
// One set alone waits on a chain of twelve operations a round, so several cost little more than
// one. A pass therefore runs just the sets that its bytes need, all at once.

// Brings a set's C into its register, or puts it away, if it is the one that lives in the frame.
.macro kcrypt_rounds_fetch_c set
    .if {L}VL == 32 && \set == 3
        vmovdqa 8(%rsp), {L}ROW_C3
    .endif
.endm

.macro kcrypt_rounds_stow_c set
    .if {L}VL == 32 && \set == 3
        vmovdqa {L}ROW_C3, 8(%rsp)
    .endif
.endm

// \sum += \addend; \mixed ^= \sum
.macro kcrypt_rounds_mix addend, sum, mixed
    kcrypt_op paddd, \addend, \sum, \sum
    kcrypt_xor \sum, \mixed, \mixed
.endm

// Rotates each word left. Without vprold, a rotation that is not by whole bytes needs SPARE0.
.macro kcrypt_rounds_rotate bits, row
    .if {L}VL == 64
        vprold  $\bits, \row, \row
    .elseif \bits == 16
        kcrypt_op pshufb, {constants}+{rotate_16}(%rip), \row, \row
    .elseif \bits == 8
        kcrypt_op pshufb, {constants}+{rotate_8}(%rip), \row, \row
    .else
        kcrypt_op psrld, $32-\bits, \row, {L}SPARE0
        kcrypt_op pslld, $\bits, \row, \row
        kcrypt_op por, {L}SPARE0, \row, \row
    .endif
.endm

// Half a round on each set in turn. That order keeps the sets out of step, so that they do not all
// want the shift units at once.
//
// A second half is given shuffles that turn the rows, so that diagonals become columns or the
// reverse. B is ready last and needed first, so it stays put and the other three turn.
.macro kcrypt_rounds_half sets, d_bits, b_bits, a_order=0, c_order=0
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            kcrypt_rounds_mix {L}ROW_B\set, {L}ROW_A\set, {L}ROW_D\set
            kcrypt_rounds_rotate \d_bits, {L}ROW_D\set
            kcrypt_rounds_fetch_c \set
            kcrypt_rounds_mix {L}ROW_D\set, {L}ROW_C\set, {L}ROW_B\set
            .if \a_order
                kcrypt_plain pshufd, $\a_order, {L}ROW_A\set, {L}ROW_A\set
                kcrypt_plain pshufd, $0x4e, {L}ROW_D\set, {L}ROW_D\set
                kcrypt_plain pshufd, $\c_order, {L}ROW_C\set, {L}ROW_C\set
            .endif
            kcrypt_rounds_stow_c \set
            kcrypt_rounds_rotate \b_bits, {L}ROW_B\set
        .endif
    .endr
.endm

.macro kcrypt_rounds_hash_slot enabled
    .if \enabled
        cmp     {L}hash_end(%rbp), {L}UNHASHED
        jae     {L}nothing_due\@
        kcrypt_poly_next_block
{L}nothing_due\@:
    .endif
.endm

// Twenty rounds. SSSE3 has 20 slots for a Poly1305 block and 12 blocks in a pass, and AVX2 has 32
// for 32, so the hash always reaches hash_end.
.macro kcrypt_rounds_twenty sets
    kcrypt_rounds_hash_slot ({L}VL==32)
    mov     $10, {L}COUNT
    .p2align 4
{L}double_round\@:
    kcrypt_rounds_half \sets, 16, 12
    kcrypt_rounds_hash_slot {L}fused
    kcrypt_rounds_half \sets, 8, 7, 0x93, 0x39
    kcrypt_rounds_hash_slot ({L}VL==32)
    kcrypt_rounds_half \sets, 16, 12
    kcrypt_rounds_hash_slot {L}fused
    kcrypt_rounds_half \sets, 8, 7, 0x39, 0x93
    dec     {L}COUNT
    jnz     {L}double_round\@
    kcrypt_rounds_hash_slot ({L}VL==32)
.endm

// Applies \op from SPARE0 to a row of each set.
.macro kcrypt_rounds_each sets, op, row
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            \op {L}SPARE0, \row\set
        .endif
    .endr
.endm

// Applies \op from each block's input to its rows A, B and D, and leaves that of C in SPARE0. With
// \advance, it moves iv past these blocks.
.macro kcrypt_rounds_with_input sets, op, advance
    kcrypt_broadcast {L}iv(%rbp), {L}SPARE0
    .if {L}VL > 16
        vpaddd  {constants}+{lane_numbers}(%rip), {L}SPARE0, {L}SPARE0
    .endif
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            \op {L}SPARE0, {L}ROW_D\set
            kcrypt_op paddd, {constants}+{set_steps}+64*({L}VL/32)(%rip), {L}SPARE0, {L}SPARE0
        .endif
    .endr
    .if \advance
        kcrypt_move {L}SPARE0_X, {L}iv(%rbp)
    .endif
    mov     {L}key(%rbp), %rax
    kcrypt_broadcast {constants}+{sigma}(%rip), {L}SPARE0
    kcrypt_rounds_each \sets, \op, {L}ROW_A
    kcrypt_broadcast (%rax), {L}SPARE0
    kcrypt_rounds_each \sets, \op, {L}ROW_B
    kcrypt_broadcast 16(%rax), {L}SPARE0
.endm

.macro kcrypt_rounds_feed_forward src, dst
    kcrypt_op paddd, \src, \dst, \dst
.endm

// AVX-512: reorders a set's lanes so that A, B, C and D are consecutive blocks.
.macro kcrypt_rounds_transpose a, b, c, d
    vshufi32x4 $0x44, \b, \a, {L}SPARE0     // a0 a1 b0 b1
    vshufi32x4 $0x44, \d, \c, {L}SPARE1     // c0 c1 d0 d1
    vshufi32x4 $0xee, \b, \a, {L}SPARE2     // a2 a3 b2 b3
    vshufi32x4 $0xee, \d, \c, {L}SPARE3     // c2 c3 d2 d3
    vshufi32x4 $0x88, {L}SPARE1, {L}SPARE0, \a
    vshufi32x4 $0xdd, {L}SPARE1, {L}SPARE0, \b
    vshufi32x4 $0x88, {L}SPARE3, {L}SPARE2, \c
    vshufi32x4 $0xdd, {L}SPARE3, {L}SPARE2, \d
.endm

// Returns with a pass of \sets sets if that is enough for CHUNK, and else falls through.
.macro kcrypt_rounds_pass sets
    .if \sets < {L}sets
        cmp     $\sets*{L}set_bytes, {L}CHUNK
        ja      {L}needs_more\@
    .endif
    kcrypt_rounds_with_input \sets, kcrypt_move, advance=0
    kcrypt_rounds_each \sets, kcrypt_move, {L}ROW_C
    kcrypt_rounds_stow_c (\sets-1)
    kcrypt_rounds_twenty \sets
    kcrypt_rounds_with_input \sets, kcrypt_rounds_feed_forward, advance=1
    .if {L}VL == 32 && \sets == 4
        kcrypt_rounds_each 3, kcrypt_rounds_feed_forward, {L}ROW_C
        kcrypt_rounds_feed_forward 8(%rsp), {L}ROW_C3
        kcrypt_rounds_stow_c 3
    .else
        kcrypt_rounds_each \sets, kcrypt_rounds_feed_forward, {L}ROW_C
    .endif
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if {L}VL == 64 && \set < \sets
            kcrypt_rounds_transpose {L}ROW_A\set, {L}ROW_B\set, {L}ROW_C\set, {L}ROW_D\set
        .endif
    .endr
    ret
{L}needs_more\@:
.endm

// The subroutine `keystream`: leaves at least CHUNK bytes of keystream, at most pass_bytes, in
// the sets from the first on, and moves iv past them. A fused width also hashes up to hash_end,
// which is whole blocks and at most one pass away. Clobbers COUNT and the scratch.
.macro kcrypt_rounds_keystream
    .irp sets, 1, 2, 3, 4, 5, 6, 7
        .if \sets <= {L}sets
            kcrypt_rounds_pass \sets
        .endif
    .endr
.endm

.macro kcrypt_forget_rounds
    .irp name, fetch_c, stow_c, mix, rotate, half, hash_slot, twenty
        .purgem kcrypt_rounds_\name
    .endr
    .irp name, each, with_input, feed_forward, transpose, pass, keystream
        .purgem kcrypt_rounds_\name
    .endr
.endm

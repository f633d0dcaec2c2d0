// The ChaCha20 block function (RFC 8439, section 2.3), on whole rows.
//
// One set alone waits on a chain of twelve operations a round, so several cost little more than
// one. A pass therefore runs just the sets that its bytes need, all at once.

// Brings a set's C into its register, or puts it away, if it is the one that lives in the frame.
.macro _rounds_fetch_c set
    .if VL == 32 && \set == 3
        vmovdqa 8(%rsp), ROW_C3
    .endif
.endm

.macro _rounds_stow_c set
    .if VL == 32 && \set == 3
        vmovdqa ROW_C3, 8(%rsp)
    .endif
.endm

// \sum += \addend; \mixed ^= \sum
.macro _rounds_mix addend, sum, mixed
    _op paddd, \addend, \sum, \sum
    _xor \sum, \mixed, \mixed
.endm

// Rotates each word left. Without vprold, a rotation that is not by whole bytes needs SPARE0.
.macro _rounds_rotate bits, row
    .if VL == 64
        vprold  $\bits, \row, \row
    .elseif \bits == 16
        _op pshufb, {constants}+{rotate_16}(%rip), \row, \row
    .elseif \bits == 8
        _op pshufb, {constants}+{rotate_8}(%rip), \row, \row
    .else
        _op psrld, $32-\bits, \row, SPARE0
        _op pslld, $\bits, \row, \row
        _op por, SPARE0, \row, \row
    .endif
.endm

// Half a round on each set in turn. That order keeps the sets out of step, so that they do not all
// want the shift units at once.
//
// A second half is given shuffles that turn the rows, so that diagonals become columns or the
// reverse. B is ready last and needed first, so it stays put and the other three turn.
.macro _rounds_half sets, d_bits, b_bits, a_order=0, c_order=0
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            _rounds_mix ROW_B\set, ROW_A\set, ROW_D\set
            _rounds_rotate \d_bits, ROW_D\set
            _rounds_fetch_c \set
            _rounds_mix ROW_D\set, ROW_C\set, ROW_B\set
            .if \a_order
                _plain pshufd, $\a_order, ROW_A\set, ROW_A\set
                _plain pshufd, $0x4e, ROW_D\set, ROW_D\set
                _plain pshufd, $\c_order, ROW_C\set, ROW_C\set
            .endif
            _rounds_stow_c \set
            _rounds_rotate \b_bits, ROW_B\set
        .endif
    .endr
.endm

.macro _rounds_hash_slot enabled
    .if \enabled
        cmp     .Lhash_end(%rbp), UNHASHED
        jae     .Lnothing_due\@
        _poly_next_block
.Lnothing_due\@:
    .endif
.endm

// Twenty rounds. SSSE3 has 20 slots for a Poly1305 block and 12 blocks in a pass, and AVX2 has 32
// for 32, so the hash always reaches .Lhash_end.
.macro _rounds_twenty sets
    _rounds_hash_slot (VL==32)
    mov     $10, COUNT
    .p2align 4
.Ldouble_round\@:
    _rounds_half \sets, 16, 12
    _rounds_hash_slot .Lfused
    _rounds_half \sets, 8, 7, 0x93, 0x39
    _rounds_hash_slot (VL==32)
    _rounds_half \sets, 16, 12
    _rounds_hash_slot .Lfused
    _rounds_half \sets, 8, 7, 0x39, 0x93
    dec     COUNT
    jnz     .Ldouble_round\@
    _rounds_hash_slot (VL==32)
.endm

// Applies \op from SPARE0 to a row of each set.
.macro _rounds_each sets, op, row
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            \op SPARE0, \row\set
        .endif
    .endr
.endm

// Applies \op from each block's input to its rows A, B and D, and leaves that of C in SPARE0. With
// \advance, it moves .Liv past these blocks.
.macro _rounds_with_input sets, op, advance
    _broadcast .Liv(%rbp), SPARE0
    .if VL > 16
        vpaddd  {constants}+{lane_numbers}(%rip), SPARE0, SPARE0
    .endif
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            \op SPARE0, ROW_D\set
            _op paddd, {constants}+{set_steps}+64*(VL/32)(%rip), SPARE0, SPARE0
        .endif
    .endr
    .if \advance
        _move SPARE0_X, .Liv(%rbp)
    .endif
    mov     .Lkey(%rbp), %rax
    _broadcast {constants}+{sigma}(%rip), SPARE0
    _rounds_each \sets, \op, ROW_A
    _broadcast (%rax), SPARE0
    _rounds_each \sets, \op, ROW_B
    _broadcast 16(%rax), SPARE0
.endm

.macro _rounds_feed_forward src, dst
    _op paddd, \src, \dst, \dst
.endm

// AVX-512: reorders a set's lanes so that A, B, C and D are consecutive blocks.
.macro _rounds_transpose a, b, c, d
    vshufi32x4 $0x44, \b, \a, SPARE0        // a0 a1 b0 b1
    vshufi32x4 $0x44, \d, \c, SPARE1        // c0 c1 d0 d1
    vshufi32x4 $0xee, \b, \a, SPARE2        // a2 a3 b2 b3
    vshufi32x4 $0xee, \d, \c, SPARE3        // c2 c3 d2 d3
    vshufi32x4 $0x88, SPARE1, SPARE0, \a
    vshufi32x4 $0xdd, SPARE1, SPARE0, \b
    vshufi32x4 $0x88, SPARE3, SPARE2, \c
    vshufi32x4 $0xdd, SPARE3, SPARE2, \d
.endm

// Returns with a pass of \sets sets if that is enough for CHUNK, and else falls through.
.macro _rounds_pass sets
    .if \sets < .Lsets
        cmp     $\sets*.Lset_bytes, CHUNK
        ja      .Lneeds_more\@
    .endif
    _rounds_with_input \sets, _move, advance=0
    _rounds_each \sets, _move, ROW_C
    _rounds_stow_c (\sets-1)
    _rounds_twenty \sets
    _rounds_with_input \sets, _rounds_feed_forward, advance=1
    .if VL == 32 && \sets == 4
        _rounds_each 3, _rounds_feed_forward, ROW_C
        _rounds_feed_forward 8(%rsp), ROW_C3
        _rounds_stow_c 3
    .else
        _rounds_each \sets, _rounds_feed_forward, ROW_C
    .endif
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if VL == 64 && \set < \sets
            _rounds_transpose ROW_A\set, ROW_B\set, ROW_C\set, ROW_D\set
        .endif
    .endr
    ret
.Lneeds_more\@:
.endm

// The subroutine `keystream`: leaves at least CHUNK bytes of keystream, at most .Lpass_bytes, in
// the sets from the first on, and moves .Liv past them. A fused width also hashes up to .Lhash_end,
// which is whole blocks and at most one pass away. Clobbers COUNT and the scratch.
.macro _rounds_keystream
    .irp sets, 1, 2, 3, 4, 5, 6, 7
        .if \sets <= .Lsets
            _rounds_pass \sets
        .endif
    .endr
.endm

.macro _forget_rounds
    .irp name, fetch_c, stow_c, mix, rotate, half, hash_slot, twenty
        .purgem _rounds_\name
    .endr
    .irp name, each, with_input, feed_forward, transpose, pass, keystream
        .purgem _rounds_\name
    .endr
.endm

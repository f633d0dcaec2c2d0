// The ChaCha20 block function (RFC 8439, section 2.3), on whole rows.
//
// One set alone waits on a chain of twelve operations a round, so several cost little more than
// one. A pass therefore runs just the sets that its bytes need, all at once.

.macro _rounds_add sets, src, dst
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            _op paddd, \src\set, \dst\set, \dst\set
        .endif
    .endr
.endm

// \dst = (\dst ^ \src) <<< \bits. Without vprold, SPARE1 and SPARE2 rotate by whole bytes.
.macro _rounds_xor_rotate sets, src, dst, bits
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            _xor \src\set, \dst\set, \dst\set
        .endif
    .endr
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set >= \sets
        .elseif VL == 64
            vprold  $\bits, \dst\set, \dst\set
        .elseif \bits == 16
            _op pshufb, SPARE1, \dst\set, \dst\set
        .elseif \bits == 8
            _op pshufb, SPARE2, \dst\set, \dst\set
        .else
            _op psrld, $32-\bits, \dst\set, SPARE0
            _op pslld, $\bits, \dst\set, \dst\set
            _op por, SPARE0, \dst\set, \dst\set
        .endif
    .endr
.endm

.macro _rounds_turn sets, row, order
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            _plain pshufd, $\order, \row\set, \row\set
        .endif
    .endr
.endm

// A round is these two halves. The second also turns the rows, so that diagonals become columns or
// the reverse. B is ready last and needed first, so it stays put and the other three turn.
.macro _rounds_first_half sets
    _rounds_add \sets, ROW_B, ROW_A
    _rounds_xor_rotate \sets, ROW_A, ROW_D, 16
    _rounds_add \sets, ROW_D, ROW_C
    _rounds_xor_rotate \sets, ROW_C, ROW_B, 12
.endm

.macro _rounds_second_half sets, a_order, c_order
    _rounds_add \sets, ROW_B, ROW_A
    _rounds_xor_rotate \sets, ROW_A, ROW_D, 8
    _rounds_turn \sets, ROW_A, \a_order
    _rounds_add \sets, ROW_D, ROW_C
    _rounds_turn \sets, ROW_D, 0x4e
    _rounds_xor_rotate \sets, ROW_C, ROW_B, 7
    _rounds_turn \sets, ROW_C, \c_order
.endm

.macro _rounds_hash_slot enabled
    .if \enabled
        cmp     .Lhash_end(%rbp), UNHASHED
        jae     .Lnothing_due\@
        _poly_next_block
.Lnothing_due\@:
    .endif
.endm

// Twenty rounds. At a fused width they have 20 or 30 slots for a Poly1305 block: more than the 12 or
// 24 blocks in a pass, so the hash always reaches .Lhash_end.
.macro _rounds_twenty sets
    .if VL < 64
        _broadcast {constants}+{rotate_16}(%rip), SPARE1
        _broadcast {constants}+{rotate_8}(%rip), SPARE2
    .endif
    mov     $10, COUNT
    .p2align 4
.Ldouble_round\@:
    _rounds_first_half \sets
    _rounds_hash_slot .Lfused
    _rounds_second_half \sets, 0x93, 0x39
    _rounds_hash_slot (VL==32)
    _rounds_first_half \sets
    _rounds_hash_slot .Lfused
    _rounds_second_half \sets, 0x39, 0x93
    dec     COUNT
    jnz     .Ldouble_round\@
.endm

// Puts the first set's starting rows in the spare registers, and applies \op from them to each set.
// Leaves in SPARE3 the last row of the block after those.
.macro _rounds_with_input sets, op
    mov     .Lkey(%rbp), %rax
    _broadcast {constants}+{sigma}(%rip), SPARE0
    _broadcast (%rax), SPARE1
    _broadcast 16(%rax), SPARE2
    _broadcast .Liv(%rbp), SPARE3
    .if VL > 16
        vpaddd  {constants}+{lane_numbers}(%rip), SPARE3, SPARE3
    .endif
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            \op SPARE0, ROW_A\set
            \op SPARE1, ROW_B\set
            \op SPARE2, ROW_C\set
            \op SPARE3, ROW_D\set
            _op paddd, {constants}+{set_steps}+64*(VL/32)(%rip), SPARE3, SPARE3
        .endif
    .endr
.endm

.macro _rounds_feed_forward src, dst
    _op paddd, \src, \dst, \dst
.endm

// Reorders a set's lanes so that A, B, C and D, in that order, are consecutive keystream.
.macro _rounds_serialize a, b, c, d
    .if VL == 64
        vshufi32x4 $0x44, \b, \a, SPARE0    // a0 a1 b0 b1
        vshufi32x4 $0x44, \d, \c, SPARE1    // c0 c1 d0 d1
        vshufi32x4 $0xee, \b, \a, SPARE2    // a2 a3 b2 b3
        vshufi32x4 $0xee, \d, \c, SPARE3    // c2 c3 d2 d3
        vshufi32x4 $0x88, SPARE1, SPARE0, \a
        vshufi32x4 $0xdd, SPARE1, SPARE0, \b
        vshufi32x4 $0x88, SPARE3, SPARE2, \c
        vshufi32x4 $0xdd, SPARE3, SPARE2, \d
    .elseif VL == 32
        vperm2i128 $0x31, \b, \a, SPARE0    // a1 b1
        vperm2i128 $0x20, \b, \a, \a
        vperm2i128 $0x20, \d, \c, \b
        vperm2i128 $0x31, \d, \c, \d
        vmovdqa SPARE0, \c
    .endif
.endm

// Returns with a pass of \sets sets if that is enough for CHUNK, and else falls through.
.macro _rounds_pass sets
    .if \sets < .Lsets
        cmp     $\sets*.Lset_bytes, CHUNK
        ja      .Lneeds_more\@
    .endif
    _rounds_with_input \sets, _move
    _rounds_twenty \sets
    _rounds_with_input \sets, _rounds_feed_forward
    _move SPARE3_X, .Liv(%rbp)
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            _rounds_serialize ROW_A\set, ROW_B\set, ROW_C\set, ROW_D\set
        .endif
    .endr
    ret
.Lneeds_more\@:
.endm

// The subroutine `keystream`: leaves at least CHUNK bytes of keystream, at most .Lpass_bytes, in the
// vector registers from 0 up, and moves .Liv past the sets that it made. A fused width also hashes
// up to .Lhash_end, which is whole blocks and at most one pass away. Clobbers COUNT and the scratch.
.macro _rounds_keystream
    .irp sets, 1, 2, 3, 4, 5, 6, 7
        .if \sets <= .Lsets
            _rounds_pass \sets
        .endif
    .endr
.endm

.macro _forget_rounds
    .irp name, add, xor_rotate, turn, first_half, second_half, hash_slot, twenty
        .purgem _rounds_\name
    .endr
    .irp name, with_input, feed_forward, serialize, pass, keystream
        .purgem _rounds_\name
    .endr
.endm

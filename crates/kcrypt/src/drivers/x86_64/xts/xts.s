// The entry points of XTS. masks.s has the maths. `keys` are the data keys of the function's
// direction, and the tweak keys lie `tweak_keys` bytes from them.

// Sets `out` to the mask of the block at offset LEN + `more`, up to 56 blocks on, as `_first_mask`
// would. V0_X is the mask at offset 0. Clobbers V1, V2 and %rax.
.macro _mask_at_end more, out
    lea \more(LEN), %rax
    shr $4, %eax
    _plain pshufd, $0x4e, V0_X, V1_X
    _plain movd, %eax, V2_X
    _op psllq, V2_X, V0_X, \out
    // Right by 64 - n, as 1 and then 63 - n: Bochs 2.7 takes a count of 64 for 0.
    _op psrlq, $1, V1_X, V1_X
    xor $63, %eax
    _plain movd, %eax, V2_X
    _op psrlq, V2_X, V1_X, V1_X
    _op_imm pclmulqdq, 0x10, {constants}+{modulus}(%rip), V1_X, V2_X
    _xor3 V1_X, V2_X, \out
.endm

// Runs one block in xmm registers. Clobbers V2.
.macro _xts_block mask, state
    _op pxor, (KEYS), \mask, V2_X
    _op pxor, V2_X, \state, \state
    _op pxor, LAST_SLOT(KEYS), \mask, V2_X
    _middle_rounds \state
    _last_round V2_X, \state
.endm

// Runs the whole block at offset LEN, and the PARTIAL_LEN bytes after it. Those are padded with the
// end of the first result, whose start becomes their output. Decryption uses the two masks in the
// other order. V0_X is the mask at offset 0. Clobbers V0 to V5, %rax and %r11.
.macro _steal
    .set STATE, V4_X
    .set PARTIAL, V5_X
    .set SHIFT, V1_X
    .set SHIFTS, %rax
    .set OVERLAP_AT, %r11               // the last 16 bytes, which end in the partial block
    _mask_at_end 16*DECRYPT, V3_X
    _mask_at_end 16*(1-DECRYPT), V0_X
    lea (LEN,PARTIAL_LEN), OVERLAP_AT
    _plain movdqu, (SRC,LEN), STATE
    _plain movdqu, (SRC,OVERLAP_AT), PARTIAL
    _xts_block V3_X, STATE

    lea {constants}+{shifts}(%rip), SHIFTS
    _plain movdqu, (SHIFTS,PARTIAL_LEN), SHIFT
    _op pshufb, SHIFT, STATE, V2_X
    _plain movdqu, V2_X, (DST,OVERLAP_AT)
    sub PARTIAL_LEN, SHIFTS
    _plain movdqu, 32(SHIFTS), SHIFT
    _op pshufb, SHIFT, PARTIAL, PARTIAL
    _wipe 2
    _op pcmpgtb, SHIFT, V2_X, V2_X      // ones where the shift left zeros
    _op pand, V2_X, STATE, STATE
    _op por, PARTIAL, STATE, STATE
    _xts_block V0_X, STATE
    _plain movdqu, STATE, (DST,LEN)
.endm

// After the passes: steals, or reports the next mask, or neither.
.macro _end_unit
    add EDGE_AT, LEN
    .if VL == 64
        _xor MASK0, LAST_KEY, V0
    .else
        _move (MASKS), V0
    .endif
    test PARTIAL_LEN, PARTIAL_LEN
    jz .Lno_stealing\@
    _steal
    jmp .Ldone\@
.Lno_stealing\@:
    test NEXT, NEXT
    jz .Ldone\@
    _mask_at_end 0, V0_X
    _plain movdqu, V0_X, (NEXT)
.Ldone\@:
.endm

// void unit(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, const Block *start,
//           Block *next)
//
// With a null `next`, `start` is the tweak. Otherwise it is the first block's mask, and the mask of
// the block after the last goes to `next`, unless that one is partial. Less than a block is
// ignored.
.macro _xts_unit length, decrypt
    _xts_roles \length, \decrypt, 0
    .set START, %r8
    .set NEXT, %r9
    .set PARTIAL_LEN, %r10
    cmp $32, LEN
    jae .Lseveral_blocks\@
    sub $16, LEN
    jb .Lempty\@
    _load_halves START, V0_X
    test NEXT, NEXT
    jnz .Lhave_mask\@
    _encrypt_block {tweak_keys}, V0_X
.Lhave_mask\@:
    test LEN, LEN
    jnz .Lonly_stealing\@
    _plain movdqu, (SRC), V1_X
    _xts_block V0_X, V1_X
    _plain movdqu, V1_X, (DST)
    test NEXT, NEXT
    jz .Lone_block_done\@
    _mask_at_end 16, V0_X
    _plain movdqu, V0_X, (NEXT)
.Lone_block_done\@:
    _wipe 0,1,2
.Lempty\@:
    _return

.Lonly_stealing\@:
    mov LEN, PARTIAL_LEN
    xor LEN, LEN
    _steal
    _wipe_range 0, 5
    _return

.Lseveral_blocks\@:
    _broadcast_halves START, V0, V1
    test NEXT, NEXT
    jnz .Lhave_masks\@
    _encrypt_tweaks
.Lhave_masks\@:
    mov LEN, PARTIAL_LEN
    lea -16(LEN), %rax
    and $15, PARTIAL_LEN
    cmovnz %rax, LEN
    and $-16, LEN                       // the bytes that the passes take
    _open_frame
    _plain pshufd, $0x4e, V0, V1
    .irp i, 0,1,2,3,4,5,6,7
        .if \i > 0 && \i != 5 && \i != 7
            cmp $\i*VL, LEN
            jbe .Lenough_masks\@
        .endif
        _start_mask \i, MASKS, V0, V1, LAST_KEY
    .endr
.Lenough_masks\@:
    _passes 16, _before_full_passes, _after_full_passes
    _end_unit
    _close_frame
.endm

.macro _next_number xmm
    _plain movq, NUMBER, \xmm
    add {stride}(PLAN), NUMBER
.endm

// Fills QUEUE with T[0] of the next LANES sectors.
.macro _fill_queue
    _next_number V0_X
    .if LANES > 1
        _next_number V1_X
        vinserti128 $(1), V1_X, V0_Y, V0_Y
    .endif
    .if LANES > 2
        _next_number V1_X
        _next_number V2_X
        vinserti128 $(1), V2_X, V1_Y, V1_Y
        vinserti64x4 $(1), V1_Y, V0, V0
    .endif
    _encrypt_tweaks
    _move V0, QUEUE(%rsp)
.endm

// Moves the head of the queue to UPCOMING and SWAPPED, and refills the queue if that empties it.
.macro _take_from_queue
    _broadcast QUEUE(%rsp,QUEUE_AT), V0
    _plain pshufd, $(0x4e), V0, V1
    _move V0, UPCOMING(%rsp)
    _move V1, SWAPPED(%rsp)
    add $(16), QUEUE_AT
    and $VL-1, QUEUE_AT
    jnz .Lqueued\@
    _fill_queue
.Lqueued\@:
.endm

.macro _restart_mask i, masks
    _start_mask \i, \masks, UPCOMING(%rsp), SWAPPED(%rsp), SAVED_LAST_KEY(%rsp)
.endm

// Asks for a later pass's text, unless that may lie past the last sector.
.macro _prefetch_sectors
    add $(LOOK_AHEAD), SRC              // no register is free
    cmp {last_start}(PLAN), SRC
    lea -LOOK_AHEAD(SRC), SRC
    ja .Lnear_the_end\@
    _prefetch LOOK_AHEAD, SRC, PASS/64
.Lnear_the_end\@:
.endm

// void sectors(const RoundKeys *keys, const u8 *src, u8 *dst, const Sectors *plan)
//
// Runs sectors of whole passes as one unbroken stream: a sector's last pass prepares the first
// masks of the next. Tweaks are encrypted a vector at a time, and at least a sector before that.
.macro _xts_sectors length, decrypt
    _xts_roles \length, \decrypt, 4
    .set PLAN, %r11
    .set QUEUE_AT, %r9
    .set NUMBER, %r10                   // of the next sector to join the queue
    .set QUEUE, OWN_SLOTS
    .set UPCOMING, OWN_SLOTS + VL
    .set SWAPPED, OWN_SLOTS + 2*VL
    .set SAVED_LAST_KEY, OWN_SLOTS + 3*VL
    mov %rcx, PLAN
    mov {first}(PLAN), NUMBER
    xor QUEUE_AT, QUEUE_AT
    _open_frame
    _move LAST_KEY, SAVED_LAST_KEY(%rsp)
    _fill_queue
    _take_from_queue
    .irp i, 0,1,2,3,4,5,6,7
        _restart_mask \i, MASKS
    .endr
    _before_full_passes
    _hold_keys
    .p2align 4
.Lsector\@:
    _take_from_queue
    mov {sector_len}(PLAN), LEN
    sub $PASS, LEN
    jz .Llast_pass\@
.Lpass\@:
    _prefetch_sectors
    _full_pass
    sub $PASS, LEN
    jnz .Lpass\@
.Llast_pass\@:
    .set RESTART, 1
    _prefetch_sectors
    _full_pass
    cmp {last_start}(PLAN), SRC
    jbe .Lsector\@
    _release_keys
    _after_full_passes
    _wipe_stack OWN_SLOTS, %rsp, 4
    _close_frame
.endm

.macro _forget_xts
    .irp name, _mask_at_end, _xts_block, _steal, _end_unit, _xts_unit, _next_number
        .purgem \name
    .endr
    .irp name, _fill_queue, _take_from_queue, _restart_mask, _prefetch_sectors, _xts_sectors
        .purgem \name
    .endr
.endm

// The entry points of XTS: one data unit, and a run of sectors. masks.s has the maths.

.macro _tweak_round slot, at
    _broadcast \at+16*\slot(KEYS), ROUND_KEY
    _op aesenc, ROUND_KEY, V0, V0
.endm

// Encrypts each lane of V0 under the schedule at KEYS + `at`.
.macro _encrypt_tweaks at
    _broadcast \at(KEYS), ROUND_KEY
    _xor ROUND_KEY, V0, V0
    _each_round \at, _tweak_round, \at
    _broadcast \at+LAST_SLOT(KEYS), ROUND_KEY
    _op aesenclast, ROUND_KEY, V0, V0
.endm

// void unit(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, const Block *start,
//           Block *next)
//
// With a null `next`, `start` is the tweak. Otherwise it is the first block's mask, and the mask
// of the block after the last goes to `next`. The tweak key is at `keys + tweak_keys`.
.macro _xts_unit length, decrypt, tweak_keys
    _xts_roles \length, \decrypt
    .set START, %r8
    .set NEXT, %r9
    and $-16, LEN
    cmp $16, LEN
    ja .Lseveral_blocks\@
    jb .Lempty\@
    _load_halves START, V0_X
    test NEXT, NEXT
    jnz .Lhave_mask\@
    _encrypt_block \tweak_keys, V0_X
.Lhave_mask\@:
    _load_halves SRC, V1_X
    _op pxor, (KEYS), V0_X, V2_X
    _op pxor, V2_X, V1_X, V1_X
    _op pxor, LAST_SLOT(KEYS), V0_X, V2_X
    _middle_rounds V1_X
    _last_round V2_X, V1_X
    _plain movdqu, V1_X, (DST)
    test NEXT, NEXT
    jz .Lone_block_done\@
    mov $1, %eax
    _store_product (NEXT)
.Lone_block_done\@:
    _wipe 0,1,2
.Lempty\@:
    _return

.Lseveral_blocks\@:
    _broadcast_halves START, V0, V1
    test NEXT, NEXT
    jnz .Lhave_masks\@
    _encrypt_tweaks \tweak_keys
.Lhave_masks\@:
    _open_frame
    _first_masks
    _passes 16, _before_full, _after_full
    test NEXT, NEXT
    jz .Ldone\@
    .if VL == 64
        _xor MASK0, LAST_KEY, V0
    .else
        _move MASKS(%rsp), V0
    .endif
    lea (EDGE_AT,LEN), %rax
    shr $4, %eax
    _store_product (NEXT)
.Ldone\@:
    _close_frame
.endm

.macro _next_number xmm
    _plain movq, NUMBER, \xmm
    add {stride}(PLAN), NUMBER
.endm

// Fills QUEUE with T[0] of the next LANES sectors.
.macro _fill_queue at
    _next_number V0_X
    .if LANES > 1
        _next_number V1_X
        vinserti128 $1, V1_X, V0_Y, V0_Y
    .endif
    .if LANES > 2
        _next_number V1_X
        _next_number V2_X
        vinserti128 $1, V2_X, V1_Y, V1_Y
        vinserti64x4 $1, V1_Y, V0, V0
    .endif
    _encrypt_tweaks \at
    _move V0, QUEUE(%rsp)
.endm

// void sectors(const RoundKeys *keys, const u8 *src, u8 *dst, const Sectors *plan)
//
// Tweaks are encrypted a vector at a time, and at least one sector early, which hides their latency.
.macro _xts_sectors length, decrypt, tweak_keys
    _xts_roles \length, \decrypt
    .set PLAN, %r8
    .set QUEUE_AT, %r9
    .set NUMBER, %r10                   // of the next sector to join the queue
    mov %rcx, PLAN
    mov {first}(PLAN), NUMBER
    xor QUEUE_AT, QUEUE_AT
    _open_frame
    _fill_queue \tweak_keys
.Lsector\@:
    mov {sector_len}(PLAN), LEN
    _broadcast QUEUE(%rsp,QUEUE_AT), V0
    _first_masks
    add $16, QUEUE_AT
    and $VL-1, QUEUE_AT
    jnz .Lqueued\@
    _fill_queue \tweak_keys
.Lqueued\@:
    _passes 16, _before_full, _after_full
    add EDGE_AT, LEN
    add LEN, SRC
    add LEN, DST
    cmp {last_start}(PLAN), SRC
    jbe .Lsector\@
    _wipe 0
    _move V0, QUEUE(%rsp)
    _close_frame
.endm

.macro _forget_xts
    .irp name, _xts_unit, _next_number, _tweak_round, _encrypt_tweaks, _fill_queue, _xts_sectors
        .purgem \name
    .endr
.endm

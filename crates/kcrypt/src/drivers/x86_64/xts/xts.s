// The entry points of XTS. masks.s has the maths. `keys` are the data keys of the function's
// direction, and the tweak keys lie `tweak_keys` bytes from them.

// Sets `out` to the mask of the block at offset LEN + `more`, up to 56 blocks on, as
// `kcrypt_first_mask` would. V0_X is the mask at offset 0. Clobbers V1, V2 and %rax.
.macro kcrypt_mask_at_end more, out
    lea \more({L}LEN), %rax
    shr $4, %eax
    kcrypt_plain pshufd, $0x4e, {L}V0_X, {L}V1_X
    kcrypt_plain movd, %eax, {L}V2_X
    kcrypt_op psllq, {L}V2_X, {L}V0_X, \out
    // Right by 64 - n, as 1 and then 63 - n: Bochs 2.7 takes a count of 64 for 0.
    kcrypt_op psrlq, $1, {L}V1_X, {L}V1_X
    xor $63, %eax
    kcrypt_plain movd, %eax, {L}V2_X
    kcrypt_op psrlq, {L}V2_X, {L}V1_X, {L}V1_X
    kcrypt_op_imm pclmulqdq, 0x10, {constants}+{modulus}(%rip), {L}V1_X, {L}V2_X
    kcrypt_xor3 {L}V1_X, {L}V2_X, \out
.endm

// Runs one block in xmm registers. Clobbers V2.
.macro kcrypt_xts_block mask, state
    kcrypt_op pxor, ({L}KEYS), \mask, {L}V2_X
    kcrypt_op pxor, {L}V2_X, \state, \state
    kcrypt_op pxor, {L}LAST_SLOT({L}KEYS), \mask, {L}V2_X
    kcrypt_middle_rounds \state
    kcrypt_last_round {L}V2_X, \state
.endm

// Runs the whole block at offset LEN, and the PARTIAL_LEN bytes after it. Those are padded with the
// end of the first result, whose start becomes their output. Decryption uses the two masks in the
// other order. V0_X is the mask at offset 0. Clobbers V0 to V5, %rax and %r11.
.macro kcrypt_steal
    .set {L}STATE, {L}V4_X
    .set {L}PARTIAL, {L}V5_X
    .set {L}SHIFT, {L}V1_X
    .set {L}SHIFTS, %rax
    .set {L}OVERLAP_AT, %r11            // the last 16 bytes, which end in the partial block
    kcrypt_mask_at_end 16*{L}DECRYPT, {L}V3_X
    kcrypt_mask_at_end 16*(1-{L}DECRYPT), {L}V0_X
    lea ({L}LEN,{L}PARTIAL_LEN), {L}OVERLAP_AT
    kcrypt_plain movdqu, ({L}SRC,{L}LEN), {L}STATE
    kcrypt_plain movdqu, ({L}SRC,{L}OVERLAP_AT), {L}PARTIAL
    kcrypt_xts_block {L}V3_X, {L}STATE

    lea {constants}+{shifts}(%rip), {L}SHIFTS
    kcrypt_plain movdqu, ({L}SHIFTS,{L}PARTIAL_LEN), {L}SHIFT
    kcrypt_op pshufb, {L}SHIFT, {L}STATE, {L}V2_X
    kcrypt_plain movdqu, {L}V2_X, ({L}DST,{L}OVERLAP_AT)
    sub {L}PARTIAL_LEN, {L}SHIFTS
    kcrypt_plain movdqu, 32({L}SHIFTS), {L}SHIFT
    kcrypt_op pshufb, {L}SHIFT, {L}PARTIAL, {L}PARTIAL
    kcrypt_wipe 2
    kcrypt_op pcmpgtb, {L}SHIFT, {L}V2_X, {L}V2_X  // ones where the shift left zeros
    kcrypt_op pand, {L}V2_X, {L}STATE, {L}STATE
    kcrypt_op por, {L}PARTIAL, {L}STATE, {L}STATE
    kcrypt_xts_block {L}V0_X, {L}STATE
    kcrypt_plain movdqu, {L}STATE, ({L}DST,{L}LEN)
.endm

// After the passes: steals, or reports the next mask, or neither.
.macro kcrypt_end_unit
    add {L}EDGE_AT, {L}LEN
    .if {L}VL == 64
        kcrypt_xor {L}MASK0, {L}LAST_KEY, {L}V0
    .else
        kcrypt_move ({L}MASKS), {L}V0
    .endif
    test {L}PARTIAL_LEN, {L}PARTIAL_LEN
    jz {L}no_stealing\@
    kcrypt_steal
    jmp {L}done\@
{L}no_stealing\@:
    test {L}NEXT, {L}NEXT
    jz {L}done\@
    kcrypt_mask_at_end 0, {L}V0_X
    kcrypt_plain movdqu, {L}V0_X, ({L}NEXT)
{L}done\@:
.endm

// void unit(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, const Block *start,
//           Block *next)
//
// With a null `next`, `start` is the tweak. Otherwise it is the first block's mask, and the mask of
// the block after the last goes to `next`, unless that one is partial. Less than a block is
// ignored.
.macro kcrypt_xts_unit length, decrypt
    kcrypt_xts_roles \length, \decrypt, 0
    .set {L}START, %r8
    .set {L}NEXT, %r9
    .set {L}PARTIAL_LEN, %r10
    cmp $32, {L}LEN
    jae {L}several_blocks\@
    sub $16, {L}LEN
    jb {L}empty\@
    kcrypt_load_halves {L}START, {L}V0_X
    test {L}NEXT, {L}NEXT
    jnz {L}have_mask\@
    kcrypt_encrypt_block {tweak_keys}, {L}V0_X
{L}have_mask\@:
    test {L}LEN, {L}LEN
    jnz {L}only_stealing\@
    kcrypt_plain movdqu, ({L}SRC), {L}V1_X
    kcrypt_xts_block {L}V0_X, {L}V1_X
    kcrypt_plain movdqu, {L}V1_X, ({L}DST)
    test {L}NEXT, {L}NEXT
    jz {L}one_block_done\@
    kcrypt_mask_at_end 16, {L}V0_X
    kcrypt_plain movdqu, {L}V0_X, ({L}NEXT)
{L}one_block_done\@:
    kcrypt_wipe 0,1,2
{L}empty\@:
    kcrypt_return

{L}only_stealing\@:
    mov {L}LEN, {L}PARTIAL_LEN
    xor {L}LEN, {L}LEN
    kcrypt_steal
    kcrypt_wipe_range 0, 5
    kcrypt_return

{L}several_blocks\@:
    kcrypt_broadcast_halves {L}START, {L}V0, {L}V1
    test {L}NEXT, {L}NEXT
    jnz {L}have_masks\@
    kcrypt_encrypt_tweaks
{L}have_masks\@:
    mov {L}LEN, {L}PARTIAL_LEN
    lea -16({L}LEN), %rax
    and $15, {L}PARTIAL_LEN
    cmovnz %rax, {L}LEN
    and $-16, {L}LEN                    // the bytes that the passes take
    kcrypt_open_frame
    kcrypt_plain pshufd, $0x4e, {L}V0, {L}V1
    .irp i, 0,1,2,3,4,5,6,7
        .if \i > 0 && \i != 5 && \i != 7
            cmp $\i*{L}VL, {L}LEN
            jbe {L}enough_masks\@
        .endif
        kcrypt_start_mask \i, {L}MASKS, {L}V0, {L}V1, {L}LAST_KEY
    .endr
{L}enough_masks\@:
    kcrypt_passes 16, kcrypt_before_full_passes, kcrypt_after_full_passes
    kcrypt_end_unit
    kcrypt_close_frame
.endm

.macro kcrypt_next_number xmm
    kcrypt_plain movq, {L}NUMBER, \xmm
    add {stride}({L}PLAN), {L}NUMBER
.endm

// Fills QUEUE with T[0] of the next LANES sectors.
.macro kcrypt_fill_queue
    kcrypt_next_number {L}V0_X
    .if {L}LANES > 1
        kcrypt_next_number {L}V1_X
        vinserti128 $(1), {L}V1_X, {L}V0_Y, {L}V0_Y
    .endif
    .if {L}LANES > 2
        kcrypt_next_number {L}V1_X
        kcrypt_next_number {L}V2_X
        vinserti128 $(1), {L}V2_X, {L}V1_Y, {L}V1_Y
        vinserti64x4 $(1), {L}V1_Y, {L}V0, {L}V0
    .endif
    kcrypt_encrypt_tweaks
    kcrypt_move {L}V0, {L}QUEUE(%rsp)
.endm

// Moves the head of the queue to UPCOMING and SWAPPED, and refills the queue if that empties it.
.macro kcrypt_take_from_queue
    kcrypt_broadcast {L}QUEUE(%rsp,{L}QUEUE_AT), {L}V0
    kcrypt_plain pshufd, $(0x4e), {L}V0, {L}V1
    kcrypt_move {L}V0, {L}UPCOMING(%rsp)
    kcrypt_move {L}V1, {L}SWAPPED(%rsp)
    add $(16), {L}QUEUE_AT
    and ${L}VL-1, {L}QUEUE_AT
    jnz {L}queued\@
    kcrypt_fill_queue
{L}queued\@:
.endm

.macro kcrypt_restart_mask i, masks
    kcrypt_start_mask \i, \masks, {L}UPCOMING(%rsp), {L}SWAPPED(%rsp), {L}SAVED_LAST_KEY(%rsp)
.endm

// Asks for a later pass's text, unless that may lie past the last sector.
.macro kcrypt_prefetch_sectors
    add $({L}LOOK_AHEAD), {L}SRC        // no register is free
    cmp {last_start}({L}PLAN), {L}SRC
    lea -{L}LOOK_AHEAD({L}SRC), {L}SRC
    ja {L}near_the_end\@
    kcrypt_prefetch {L}LOOK_AHEAD, {L}SRC, {L}PASS/64
{L}near_the_end\@:
.endm

// void sectors(const RoundKeys *keys, const u8 *src, u8 *dst, const Sectors *plan)
//
// Runs sectors of whole passes as one unbroken stream: a sector's last pass prepares the first
// masks of the next. Tweaks are encrypted a vector at a time, and at least a sector before that.
.macro kcrypt_xts_sectors length, decrypt
    kcrypt_xts_roles \length, \decrypt, 4
    .set {L}PLAN, %r11
    .set {L}QUEUE_AT, %r9
    .set {L}NUMBER, %r10                // of the next sector to join the queue
    .set {L}QUEUE, {L}OWN_SLOTS
    .set {L}UPCOMING, {L}OWN_SLOTS + {L}VL
    .set {L}SWAPPED, {L}OWN_SLOTS + 2*{L}VL
    .set {L}SAVED_LAST_KEY, {L}OWN_SLOTS + 3*{L}VL
    mov %rcx, {L}PLAN
    mov {first}({L}PLAN), {L}NUMBER
    xor {L}QUEUE_AT, {L}QUEUE_AT
    kcrypt_open_frame
    kcrypt_move {L}LAST_KEY, {L}SAVED_LAST_KEY(%rsp)
    kcrypt_fill_queue
    kcrypt_take_from_queue
    .irp i, 0,1,2,3,4,5,6,7
        kcrypt_restart_mask \i, {L}MASKS
    .endr
    kcrypt_before_full_passes
    kcrypt_hold_keys
    .p2align 4
{L}sector\@:
    kcrypt_take_from_queue
    mov {sector_len}({L}PLAN), {L}LEN
    sub ${L}PASS, {L}LEN
    jz {L}last_pass\@
{L}pass\@:
    kcrypt_prefetch_sectors
    kcrypt_full_pass
    sub ${L}PASS, {L}LEN
    jnz {L}pass\@
{L}last_pass\@:
    .set {L}RESTART, 1
    kcrypt_prefetch_sectors
    kcrypt_full_pass
    cmp {last_start}({L}PLAN), {L}SRC
    jbe {L}sector\@
    kcrypt_release_keys
    kcrypt_after_full_passes
    kcrypt_wipe_stack {L}OWN_SLOTS, %rsp, 4
    kcrypt_close_frame
.endm

.macro kcrypt_forget_xts
    .irp name, mask_at_end, xts_block, steal, end_unit, xts_unit, next_number, fill_queue
        .purgem kcrypt_\name
    .endr
    .irp name, take_from_queue, restart_mask, prefetch_sectors, xts_sectors
        .purgem kcrypt_\name
    .endr
.endm

// GCM's counter blocks, with the whitening key added. It builds on rounds.s.
//
// After a 12-byte nonce a group's counts run from 2 above a multiple of its size. So a vector of
// them is one XOR: of a constant, and a block that counts 1 above that multiple. Only the last two
// blocks need the next multiple. COUNTER has that block in every lane, and COUNT its count.
//
// A step with `any_count` may start anywhere, and its count may be secret. Then COUNTER has the
// next blocks byte-reversed, and a 32-bit addition wraps them as GCM's counter does.

{M}secret {L}COUNTER, 15
{M}secret {L}TAG_MASK, 15               // in the tail: the block that counts 1, and its encryption
.set {L}COUNT, %ecx
.set {L}COUNTS, {counts} + {L}GROUP - 128 // those of narrower groups come first

// Starts the counter at 2. The nonce has usually just been written in pieces, so a wide load would
// be a store-forwarding stall.
//   Takes:    12 bytes at `nonce`
//   Gives:    COUNTER, for a COUNT of 1
//   Clobbers: A, B, T
.macro {M}counter_from_nonce nonce
    .if {L}VL == 16
        {M}insn movd, (\nonce), {L}A
        {M}insn movd, 4(\nonce), {L}B
        {M}insn movd, 8(\nonce), {L}T
    .else
        vpbroadcastd (\nonce), {L}A
        vpbroadcastd 4(\nonce), {L}B
        vpbroadcastd 8(\nonce), {L}T
    .endif
    {M}op punpckldq, {L}B, {L}A, {L}A
    {M}op punpckldq, {gcm}+{big_endian_one}(%rip), {L}T, {L}T
    {M}op punpcklqdq, {L}T, {L}A, {L}A
    {M}broadcast {aes}({L}KEY), {L}COUNTER
    {M}xor {L}A, {L}COUNTER, {L}COUNTER
.endm

// Starts the counter at the block at `base`, and moves that block on.
//   Takes:    %eax: by how many
//   Gives:    COUNTER, and COUNT unless the step has `any_count`
//   Clobbers: A, B, %rax
.macro {M}counter_from_block base
    {M}load_halves \base, {L}B_X
    {M}reverse {L}B, {L}COUNTER
    {M}insn movd, %eax, {L}A_X
    {M}op paddd, {L}COUNTER_X, {L}A_X, {L}A_X
    {M}reverse {L}A, {L}A
    {M}insn movdqu, {L}A_X, (\base)
    {M}if_flag {any_count}, {L}any_count\@
    {M}insn movd, {L}COUNTER_X, {L}COUNT
    dec {L}COUNT
    {M}op pxor, {aes}({L}KEY), {L}B_X, {L}COUNTER_X
    {M}set_count {L}COUNTER
    jmp {L}started\@
{L}any_count\@:
    .if {L}VL > 16
        {M}spread {L}COUNTER
        vpaddd {gcm}+{lane_numbers}(%rip), {L}COUNTER, {L}COUNTER
    .endif
{L}started\@:
.endm

// Puts COUNT into every lane of the named register `block`.
//   Clobbers: %rax
.macro {M}set_count block
    mov {L}COUNT, %eax
    bswap %eax
    xor {aes}+12({L}KEY), %eax
    {M}op_imm pinsrd, 3, %eax, \block\()_X, \block\()_X
    {M}spread \block
.endm

// Makes the counter blocks of a group's vector `i`. They go in order.
//   Takes:    `block`: COUNTER, or a copy of it
//   Gives:    Vi; by the last, `block` and COUNT for the next group
//   Clobbers: %rax
.macro {M}counter_block i, block
    .set {L}FROM_NEXT, (\i+1)*{L}LANES + 2 - 8*{L}LANES // how many blocks so far need it
    .if {L}FROM_NEXT > 0 && {L}FROM_NEXT <= {L}LANES
        add $8*{L}LANES, {L}COUNT
        .if {L}FROM_NEXT < {L}LANES
            {M}move \block, {L}V\i
            {M}set_count \block
            vshufi64x2 $0, \block, {L}V\i, {L}V\i // two lanes of each
            {M}xor {gcm}+{L}COUNTS+\i*{L}VL(%rip), {L}V\i, {L}V\i
            .exitm
        .endif
        {M}set_count \block
    .endif
    {M}xor {gcm}+{L}COUNTS+\i*{L}VL(%rip), \block, {L}V\i
.endm

// Those of a whole group.
//   Gives:    V0 to V7, and COUNTER and COUNT past them
//   Clobbers: %rax
.macro {M}group_blocks
    .irpc i, 01234567
        {M}counter_block \i, {L}COUNTER
    .endr
.endm

// The same with `any_count`.
//   Clobbers: T, ROUND_KEY
.macro {M}any_group_blocks
    {M}broadcast {aes}({L}KEY), {L}ROUND_KEY
    {M}broadcast {gcm}+{lane_numbers}+16*{L}LANES(%rip), {L}T
    .irpc i, 01234567
        {M}reverse {L}COUNTER, {L}V\i
        {M}op paddd, {L}T, {L}COUNTER, {L}COUNTER
        {M}xor {L}ROUND_KEY, {L}V\i, {L}V\i
    .endr
.endm

// Readies the counter for the tail, after groups.
//   Gives:    COUNTER's copy in B, and TAG_MASK
//   Clobbers: %rax
.macro {M}split_counter
    {M}move {L}COUNTER, {L}B
    mov {aes}+12({L}KEY), %eax
    xor $(1<<24), %eax
    {M}op_imm pinsrd, 3, %eax, {L}TAG_MASK_X, {L}TAG_MASK_X
.endm

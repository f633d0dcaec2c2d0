// XTS on one data unit of any length, with ciphertext stealing. It builds on masks.s.
//
// Whole blocks take the passes. A lone block runs in xmm registers, and so do those of stealing
// that the passes cannot take, with masks worked out from that of the last pass.

.set {L}START, %r8                      // until MASKS takes over
.set {L}NEXT, %r9
.set {L}PARTIAL_LEN, %r10               // the bytes after the last whole block

// Stealing, when the passes are over. V0 to V3 hold masks and temporaries.
.set {L}SHIFTS, %rax
.set {L}OVERLAP_AT, %r11                // the last 16 bytes, which end in the partial block
.set {L}SHIFT, {L}V1_X
.set {L}STATE, {L}V4_X
.set {L}PARTIAL, {L}V5_X

// Works out the mask of the block at offset LEN + `more`, up to 56 blocks on, as `first_mask`
// would.
//   Takes:    V0_X: the mask at offset 0
//   Gives:    `out`
//   Clobbers: V1, V2, %rax
.macro {M}mask_at_end more, out
    lea \more({L}LEN), %rax
    shr $4, %eax
    {M}insn pshufd, $0x4e, {L}V0_X, {L}V1_X
    {M}insn movd, %eax, {L}V2_X
    {M}op psllq, {L}V2_X, {L}V0_X, \out
    // Right by 64 - n, as 1 and then 63 - n: Bochs 2.7 takes a count of 64 for 0.
    {M}op psrlq, $1, {L}V1_X, {L}V1_X
    xor $63, %eax
    {M}insn movd, %eax, {L}V2_X
    {M}op psrlq, {L}V2_X, {L}V1_X, {L}V1_X
    {M}op_imm pclmulqdq, 0x10, {constants}+{modulus}(%rip), {L}V1_X, {L}V2_X
    {M}xor3 {L}V1_X, {L}V2_X, \out
.endm

// Runs the block in `state` under `mask`, both xmm registers.
//   Clobbers: V2
.macro {M}xts_block mask, state
    {M}op pxor, ({L}KEYS), \mask, {L}V2_X
    {M}op pxor, {L}V2_X, \state, \state
    {M}op pxor, {L}LAST_SLOT({L}KEYS), \mask, {L}V2_X
    {M}middle_rounds \state
    {M}last_round {L}V2_X, \state
.endm

// Runs the last whole block and the partial one. That is padded with the end of the first result,
// whose start becomes its output. Decryption uses the two masks in the other order.
//   Takes:    the whole block at offset LEN, and PARTIAL_LEN bytes after it; V0_X: the mask at
//             offset 0; `first_done`: its result is at that offset of DST already
//   Clobbers: V0 to V5, SHIFTS, OVERLAP_AT
.macro {M}steal first_done=0
    lea ({L}LEN,{L}PARTIAL_LEN), {L}OVERLAP_AT
    .if \first_done
        {M}insn movdqu, ({L}DST,{L}LEN), {L}STATE
    .else
        {M}mask_at_end 16*{L}DECRYPT, {L}V3_X
        {M}insn movdqu, ({L}SRC,{L}LEN), {L}STATE
        {M}xts_block {L}V3_X, {L}STATE
    .endif
    {M}mask_at_end 16*(1-{L}DECRYPT), {L}V0_X
    {M}insn movdqu, ({L}SRC,{L}OVERLAP_AT), {L}PARTIAL

    lea {constants}+{shifts}(%rip), {L}SHIFTS
    {M}insn movdqu, ({L}SHIFTS,{L}PARTIAL_LEN), {L}SHIFT
    {M}op pshufb, {L}SHIFT, {L}STATE, {L}V2_X
    {M}insn movdqu, {L}V2_X, ({L}DST,{L}OVERLAP_AT)
    sub {L}PARTIAL_LEN, {L}SHIFTS
    {M}insn movdqu, 32({L}SHIFTS), {L}SHIFT
    {M}op pshufb, {L}SHIFT, {L}PARTIAL, {L}PARTIAL
    {M}zero {L}V2
    {M}op pcmpgtb, {L}SHIFT, {L}V2_X, {L}V2_X // ones where the shift left zeros
    {M}op pand, {L}V2_X, {L}STATE, {L}STATE
    {M}op por, {L}PARTIAL, {L}STATE, {L}STATE
    {M}xts_block {L}V0_X, {L}STATE
    {M}insn movdqu, {L}STATE, ({L}DST,{L}LEN)
.endm

// After the passes: steals, or writes the next mask to NEXT, or neither.
//   Clobbers: LEN, and what `steal` does
.macro {M}end_unit
    add {L}FINAL_AT, {L}LEN
    .if {L}REGISTERS == 32
        {M}xor {L}MASK0, {L}LAST_KEY, {L}V0
    .else
        {M}move ({L}MASKS), {L}V0
    .endif
    test {L}PARTIAL_LEN, {L}PARTIAL_LEN
    jz {L}no_stealing\@
    .if {L}DECRYPT
        {M}steal
    .else
        sub $(16), {L}LEN
        {M}steal first_done=1
    .endif
    jmp {L}done\@
{L}no_stealing\@:
    test {L}NEXT, {L}NEXT
    jz {L}done\@
    {M}mask_at_end 0, {L}V0_X
    {M}insn movdqu, {L}V0_X, ({L}NEXT)
{L}done\@:
.endm

// void unit(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, const Block *start,
//           Block *next)
// With a null `next`, `start` is the tweak. Otherwise it is the first block's mask, and the mask of
// the block after the last goes to `next`, unless that one is partial. Less than a block is
// ignored.
.macro {M}xts_unit
    cmp $(32), {L}LEN
    jae {L}several_blocks\@
    sub $(16), {L}LEN
    jb {L}empty\@
    {M}load_halves {L}START, {L}V0_X
    test {L}NEXT, {L}NEXT
    jnz {L}have_mask\@
    {M}encrypt_block {tweak_keys}, {L}V0_X
{L}have_mask\@:
    test {L}LEN, {L}LEN
    jnz {L}only_stealing\@
    {M}insn movdqu, ({L}SRC), {L}V1_X
    {M}xts_block {L}V0_X, {L}V1_X
    {M}insn movdqu, {L}V1_X, ({L}DST)
    test {L}NEXT, {L}NEXT
    jz {L}one_block_done\@
    {M}mask_at_end 16, {L}V0_X
    {M}insn movdqu, {L}V0_X, ({L}NEXT)
{L}one_block_done\@:
    {M}zero {L}V0, {L}V1, {L}V2
{L}empty\@:
    {M}return

{L}only_stealing\@:
    mov {L}LEN, {L}PARTIAL_LEN
    xor {L}LEN, {L}LEN
    {M}steal
    {M}zero {L}V0, {L}V1, {L}V2, {L}V3, {L}V4, {L}V5
    {M}return

{L}several_blocks\@:
    {M}broadcast_halves {L}START, {L}V0, {L}V1
    test {L}NEXT, {L}NEXT
    jnz {L}have_masks\@
    {M}encrypt_tweaks
{L}have_masks\@:
    mov {L}LEN, {L}PARTIAL_LEN
    and $(15), {L}PARTIAL_LEN
    .if {L}DECRYPT                      // its last whole block takes the next one's mask
        lea -16({L}LEN), %rax
        cmovnz %rax, {L}LEN
    .endif
    and $-16, {L}LEN                    // the bytes that the passes take
    {M}open_frame slots=0
    {M}insn pshufd, $(0x4e), {L}V0, {L}V1
    .irp i, 0,1,2,3,4,5,6,7
        .if \i > 0 && \i != 5 && \i != 7
            cmp $\i*{L}VL, {L}LEN
            jbe {L}enough_masks\@
        .endif
        {M}start_mask \i, {L}MASKS, {L}V0, {L}V1, {L}LAST_KEY
    .endr
{L}enough_masks\@:
    {M}passes 16, {M}before_full_passes, {M}after_full_passes
    {M}end_unit
    {M}close_frame
.endm

// CBC decryption, as a mode of passes.s: P[i] = AES^-1(C[i]) ^ C[i-1].
//
// In place, the block before a vector has been overwritten by the time that it is needed. So each
// vector of ciphertext stays in PREVIOUS, whose last lane is shifted in front of the next.

.set {L}IV, %r8
{M}secret {L}PREVIOUS, 14
{M}name_early_keys

// The three macros of a mode.
.macro {M}mode_input i, text, state
    {M}xor_memory \text, {L}FIRST_KEY, \state
.endm

.macro {M}mode_output i, text, state, full
    {M}move \text, {L}TEMP
    .if {L}VL == 32
        vperm2i128 $0x21, {L}TEMP, {L}PREVIOUS, {L}PREVIOUS
    .elseif {L}VL == 64
        valignq $6, {L}PREVIOUS, {L}TEMP, {L}PREVIOUS
    .endif
    {M}xor {L}LAST_KEY, {L}PREVIOUS, {L}PREVIOUS
    {M}last_round {L}PREVIOUS, \state
    {M}move {L}TEMP, {L}PREVIOUS
.endm

.macro {M}mode_between_rounds i
.endm

// void cbc_decrypt(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, Block *iv)
.macro {M}cbc_decrypt
    .set {L}DECRYPT, 1
    and $-16, {L}LEN
    jz {L}empty\@
    {M}load_halves {L}IV, {L}PREVIOUS_X
    {M}insn movdqu, -16({L}SRC,{L}LEN), {L}V0_X
    {M}insn movdqu, {L}V0_X, ({L}IV)
    cmp $(16), {L}LEN
    jne {L}several_blocks\@
    {M}op pxor, ({L}KEYS), {L}V0_X, {L}V0_X
    {M}op pxor, {L}LAST_SLOT({L}KEYS), {L}PREVIOUS_X, {L}PREVIOUS_X
    {M}middle_rounds {L}V0_X
    {M}last_round {L}PREVIOUS_X, {L}V0_X
    {M}insn movdqu, {L}V0_X, ({L}DST)
    {M}zero {L}V0, {L}PREVIOUS
    {M}return

{L}several_blocks\@:
    {M}spread {L}PREVIOUS
    {M}load_keys
    {M}passes 16
    {M}wipe {L}SECRETS
{L}empty\@:
    {M}return
.endm

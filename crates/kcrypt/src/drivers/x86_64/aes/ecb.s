// ECB in either direction, as a mode of passes.s, whose register map is all that it needs.

{M}name_early_keys

// The three macros of a mode.
.macro {M}mode_input i, text, state
    {M}xor_memory \text, {L}FIRST_KEY, \state
.endm

.macro {M}mode_output i, text, state, full
    {M}last_round {L}LAST_KEY, \state
.endm

.macro {M}mode_between_rounds i
.endm

// void ecb(const RoundKeys *keys, const u8 *src, u8 *dst, usize len)
.macro {M}ecb decrypt
    .set {L}DECRYPT, \decrypt
    and $-16, {L}LEN
    cmp $16, {L}LEN
    jne {L}not_one_block\@
    {M}load_halves {L}SRC, {L}V0_X
    {M}op pxor, ({L}KEYS), {L}V0_X, {L}V0_X
    {M}middle_rounds {L}V0_X
    {M}last_round {L}LAST_SLOT({L}KEYS), {L}V0_X
    {M}insn movdqu, {L}V0_X, ({L}DST)
    {M}zero {L}V0
    {M}return

{L}not_one_block\@:
    jb {L}empty\@
    {M}load_keys
    {M}passes 16
    {M}wipe {L}SECRETS
{L}empty\@:
    {M}return
.endm

// Counter modes, as a mode of passes.s. BASE is ordered so that the 32 bits that count are each
// lane's first word, where paddd wraps them without a carry.
//
// At a width of 16 every word of BASE is the count instead. Four are readied at once, and each is
// then put into a copy of FIRST_KEY, which has the rest of the block.

.set {L}COUNTER, %r8
.set {L}MASK, %r9                       // of the little-endian form
{M}secret {L}BASE, 14                   // the pass's first counter, in every lane
{M}public {L}REVERSE, 15                // of the big-endian form: a shuffle
{M}secret {L}COUNT_KEY, 11               // at a width of 16: what whitens the count, in every word
{M}name_early_keys

.set {L}DECRYPT, 0
.set {L}HASHED, 0                       // whether a pass hashes the one before: see ctr_hashed.s

// Sets up the passes. Only the little-endian form has a mask, which joins the whitening key.
//   Takes:    COUNTER, MASK, BIG_ENDIAN
//   Gives:    BASE, REVERSE, COUNT_KEY, FIRST_KEY, LAST_KEY
//   Clobbers: V0, TEMP
.macro {M}start_counter
    {M}broadcast_halves {L}COUNTER, {L}BASE, {L}TEMP
    .if {L}BIG_ENDIAN
        {M}broadcast {constants}+{reversal}(%rip), {L}REVERSE
        {M}op pshufb, {L}REVERSE, {L}BASE, {L}BASE
    .endif
    {M}load_keys
    .if !{L}BIG_ENDIAN
        {M}broadcast_halves {L}MASK, {L}TEMP, {L}V0
        {M}xor {L}TEMP, {L}FIRST_KEY, {L}FIRST_KEY
    .endif
    .if {L}VL == 16
        {M}insn pshufd, $(0xff*{L}BIG_ENDIAN), {L}FIRST_KEY, {L}COUNT_KEY
        {M}load_halves {L}COUNTER, {L}TEMP
        {M}xor {L}TEMP, {L}FIRST_KEY, {L}FIRST_KEY
        {M}insn pshufd, $(0), {L}BASE, {L}BASE
    .endif
.endm

// `mode_input` at a width of 16.
.macro {M}insert_count i, state
    .if \i % 4 == 0
        {M}op paddd, {constants}+{word_numbers}+4*\i(%rip), {L}BASE, {L}TEMP
        .if {L}BIG_ENDIAN
            {M}op pshufb, {L}REVERSE, {L}TEMP, {L}TEMP
        .endif
        {M}xor {L}COUNT_KEY, {L}TEMP, {L}TEMP
    .endif
    .set {L}LAST_WORD, 3*{L}BIG_ENDIAN  // reversing also turns the order of the four
    {M}op_imm insertps, 64*((\i%4)^{L}LAST_WORD)+16*{L}LAST_WORD, {L}TEMP, {L}FIRST_KEY, \state
.endm

// The three macros of a mode.
.macro {M}mode_input i, text, state
    .if {L}VL == 16
        {M}insert_count \i, \state
        .exitm
    .endif
    {M}op paddd, {constants}+{block_numbers}+\i*{L}VL(%rip), {L}BASE, \state
    .if {L}BIG_ENDIAN
        {M}op pshufb, {L}REVERSE, \state, \state
    .endif
    {M}xor {L}FIRST_KEY, \state, \state
.endm

.macro {M}mode_output i, text, state, full
    {M}xor_memory \text, {L}LAST_KEY, {L}TEMP
    {M}last_round {L}TEMP, \state
.endm

.macro {M}mode_between_rounds i
    .if \i == 0
        {M}op paddd, {constants}+{pass_lengths}+64*({L}VL/32)(%rip), {L}BASE, {L}BASE
    .endif
    .if {L}HASHED
        {M}hash_vector \i
    .endif
.endm

// void ctr(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, const Block *counter,
//          const Block *mask)
.macro {M}ctr big_endian
    .set {L}BIG_ENDIAN, \big_endian
    cmp $16, {L}LEN
    jne {L}not_one_block\@
    {M}load_halves {L}COUNTER, {L}V0_X
    .if !{L}BIG_ENDIAN
        {M}load_halves {L}MASK, {L}V1_X
        {M}op pxor, {L}V1_X, {L}V0_X, {L}V0_X
    .endif
    {M}op pxor, ({L}KEYS), {L}V0_X, {L}V0_X
    {M}middle_rounds {L}V0_X
    {M}load_halves {L}SRC, {L}V1_X
    {M}op pxor, {L}LAST_SLOT({L}KEYS), {L}V1_X, {L}V1_X
    {M}last_round {L}V1_X, {L}V0_X
    {M}insn movdqu, {L}V0_X, ({L}DST)
    {M}zero {L}V0, {L}V1
    {M}return

{L}not_one_block\@:
    test {L}LEN, {L}LEN
    jz {L}empty\@
    {M}start_counter
    {M}passes 1
    {M}wipe {L}SECRETS
{L}empty\@:
    {M}return
.endm

// The ChaCha20 block function (RFC 8439, section 2.3), on sets of blocks.
//
// One set alone is a chain of twelve dependent operations a round, so several cost little more than
// one. A pass therefore runs just the sets that its bytes need, all at once.
//
// The first four sets of a pass that has so many are transposed: set s then has column s of all
// their blocks. Diagonals are a matter of naming other registers, which saves a fifth of the work.
//
// frame.s has the register map. `sets` is how many run.

// Puts a set's C back, if it is the one that lives in the frame.
.macro {M}rounds_spill_c set
    .if {L}SPILLS && \set == 3
        {M}insn movdqa, {L}ROW_C3, 8(%rsp)
    .endif
.endm

// sum += addend; mixed ^= sum
.macro {M}rounds_mix addend, sum, mixed
    {M}op paddd, \addend, \sum, \sum
    {M}xor \sum, \mixed, \mixed
.endm

// Rotates each word of `row` left.
//   Clobbers: SPARE0, unless there is vprold or the rotation is by whole bytes
.macro {M}rounds_rotate bits, row
    .if {L}EVEX
        vprold  $\bits, \row, \row
    .elseif \bits == 16
        {M}op pshufb, {constants}+{rotate_16}(%rip), \row, \row
    .elseif \bits == 8
        {M}op pshufb, {constants}+{rotate_8}(%rip), \row, \row
    .else
        {M}op psrld, $32-\bits, \row, {L}SPARE0
        {M}op pslld, $\bits, \row, \row
        {M}op por, {L}SPARE0, \row, \row
    .endif
.endm

// Half a quarter round, on the registers of sets `a`, `b`, `c` and `d`.
//   Takes:    `a_order` and `c_order`, if any: shuffles that turn the rows, so that diagonals become
//             columns or the reverse. B is ready last and needed first, so it stays put
//   Clobbers: SPARE0
.macro {M}rounds_step a, b, c, d, d_bits, b_bits, a_order=0, c_order=0
    {M}rounds_mix {L}ROW_B\b, {L}ROW_A\a, {L}ROW_D\d
    {M}rounds_rotate \d_bits, {L}ROW_D\d
    .ifc \c, 3
        .set {L}FROM_SLOT, {L}SPILLS
    .else
        .set {L}FROM_SLOT, 0
    .endif
    .if {L}FROM_SLOT
        {M}op paddd, 8(%rsp), {L}ROW_D\d, {L}ROW_C3
        {M}xor {L}ROW_C3, {L}ROW_B\b, {L}ROW_B\b
        {M}rounds_spill_c 3
    .else
        {M}rounds_mix {L}ROW_D\d, {L}ROW_C\c, {L}ROW_B\b
    .endif
    .if \a_order
        {M}insn pshufd, $\a_order, {L}ROW_A\a, {L}ROW_A\a
        {M}insn pshufd, $0x4e, {L}ROW_D\d, {L}ROW_D\d
        {M}insn pshufd, $\c_order, {L}ROW_C\c, {L}ROW_C\c
    .endif
    {M}rounds_rotate \b_bits, {L}ROW_B\b
.endm

// Half a round on each set in turn. That order keeps the sets out of step, so that they do not all
// want the shift units at once.
//   Takes:    `diagonal`: which round; the rest as for `rounds_step`
//   Clobbers: SPARE0
.macro {M}rounds_half sets, diagonal, d_bits, b_bits, a_order=0, c_order=0
    .if \sets >= 4 && \diagonal
        {M}rounds_step 0, 1, 2, 3, \d_bits, \b_bits
        {M}rounds_step 1, 2, 3, 0, \d_bits, \b_bits
        {M}rounds_step 2, 3, 0, 1, \d_bits, \b_bits
        {M}rounds_step 3, 0, 1, 2, \d_bits, \b_bits
    .endif
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets && (\set >= 4 || \sets < 4)
            {M}rounds_step \set, \set, \set, \set, \d_bits, \b_bits, \a_order, \c_order
        .elseif \set < \sets && !\diagonal
            {M}rounds_step \set, \set, \set, \set, \d_bits, \b_bits
        .endif
    .endr
.endm

// If `enabled`, hashes a block unless UNHASHED has reached hash_end.
//   Clobbers: the scratch
.macro {M}rounds_hash_slot enabled
    .if \enabled
        cmp     {L}hash_end(%rbp), {L}UNHASHED
        jae     {L}caught_up\@
        {M}poly_next_block
{L}caught_up\@:
    .endif
.endm

// Twenty rounds. A fused pass has 20 slots for a Poly1305 block, or 32 if it has more blocks than
// that, so the hash always reaches hash_end.
//   Clobbers: ROUNDS_LEFT, the scratch, SPARE0
.macro {M}rounds_twenty sets
    .set {L}MORE_SLOTS, {L}FUSED && {L}pass_bytes > 20*16
    {M}require (!{L}FUSED||{L}pass_bytes<=32*16), "a pass has more blocks than slots to hash them"
    {M}rounds_hash_slot {L}MORE_SLOTS
    mov     $10, {L}ROUNDS_LEFT
    .p2align 4
{L}double_round\@:
    {M}rounds_half \sets, 0, 16, 12
    {M}rounds_hash_slot {L}FUSED
    {M}rounds_half \sets, 0, 8, 7, 0x93, 0x39
    {M}rounds_hash_slot {L}MORE_SLOTS
    {M}rounds_half \sets, 1, 16, 12
    {M}rounds_hash_slot {L}FUSED
    {M}rounds_half \sets, 1, 8, 7, 0x39, 0x93
    dec     {L}ROUNDS_LEFT
    jnz     {L}double_round\@
    {M}rounds_hash_slot {L}MORE_SLOTS
.endm

// If CHUNK needs only half of the one set, runs its twenty rounds and jumps to `done`. Each step
// waits for the one before, and a narrower one is done sooner.
//   Clobbers: ROUNDS_LEFT
.macro {M}rounds_twenty_narrow done
    cmp     ${L}set_bytes/2, {L}CHUNK
    ja      {L}whole_set\@
    mov     $10, {L}ROUNDS_LEFT
{L}double_round\@:
    {M}rounds_step 0_Y, 0_Y, 0_Y, 0_Y, 16, 12
    {M}rounds_step 0_Y, 0_Y, 0_Y, 0_Y, 8, 7, 0x93, 0x39
    {M}rounds_step 0_Y, 0_Y, 0_Y, 0_Y, 16, 12
    {M}rounds_step 0_Y, 0_Y, 0_Y, 0_Y, 8, 7, 0x39, 0x93
    dec     {L}ROUNDS_LEFT
    jnz     {L}double_round\@
    jmp     \done
{L}whole_set\@:
.endm

// Invokes `op sets, set, register` for one row of each set.
.macro {M}rounds_each sets, op, row
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            \op \sets, \set, \row\set
        .endif
    .endr
.endm

// The `op` that starts a register from the input row in SPARE0.
.macro {M}rounds_start sets, set, register
    .if \sets >= 4 && \set < 4
        {M}insn pshufd, $0x55*\set, {L}SPARE0, \register
    .else
        {M}move {L}SPARE0, \register
    .endif
.endm

// The `op` that adds that row after the rounds.
.macro {M}rounds_feed_forward sets, set, register
    {M}op paddd, {L}SPARE0, \register, \register
.endm

// The same two for row D, whose counter then moves on to the next set's.
.macro {M}rounds_start_d sets, set, register
    {M}move {L}SPARE0, \register
    {M}rounds_next_set
.endm

.macro {M}rounds_feed_forward_d sets, set, register
    {M}op paddd, {L}SPARE0, \register, \register
    {M}rounds_next_set
.endm

.macro {M}rounds_next_set
    {M}op paddd, {constants}+{set_steps}+64*({L}VL/32)(%rip), {L}SPARE0, {L}SPARE0
.endm

// Loads the input of the first set's row D into SPARE0.
.macro {M}rounds_load_d
    {M}broadcast {L}iv(%rbp), {L}SPARE0
    .if {L}VL > 16
        vpaddd  {constants}+{lane_numbers}(%rip), {L}SPARE0, {L}SPARE0
    .endif
.endm

// Invokes `op` for rows A and B of each set.
//   Gives:    the input of row C in SPARE0
//   Clobbers: %rax
.macro {M}rounds_with_key sets, op
    mov     {L}key(%rbp), %rax
    {M}broadcast {constants}+{sigma}(%rip), {L}SPARE0
    {M}rounds_each \sets, \op, {L}ROW_A
    {M}broadcast (%rax), {L}SPARE0
    {M}rounds_each \sets, \op, {L}ROW_B
    {M}broadcast 16(%rax), {L}SPARE0
.endm

// Transposes the words of one `row` of the first four sets, lane by lane.
//   Clobbers: `spare`
.macro {M}rounds_transpose_words row, spare={L}SPARE0
    {M}op punpckhdq, \row\()1, \row\()0, \spare
    {M}op punpckldq, \row\()1, \row\()0, \row\()0
    {M}op punpckldq, \row\()3, \row\()2, \row\()1
    {M}op punpckhdq, \row\()3, \row\()2, \row\()2
    {M}op punpckhqdq, \row\()2, \spare, \row\()3
    {M}op punpcklqdq, \row\()2, \spare, \spare
    {M}move \spare, \row\()2
    {M}op punpckhqdq, \row\()1, \row\()0, \spare
    {M}op punpcklqdq, \row\()1, \row\()0, \row\()0
    {M}move \spare, \row\()1
.endm

// Turns the first four sets back into rows.
//   Clobbers: SPARE0, and the frame's second slot
.macro {M}rounds_to_rows
    {M}rounds_transpose_words {L}ROW_A
    {M}rounds_transpose_words {L}ROW_B
    {M}rounds_transpose_words {L}ROW_D
    .if {L}SPILLS
        {M}insn movdqa, {L}ROW_A0, 8+{L}VL(%rsp)
        {M}insn movdqa, 8(%rsp), {L}ROW_C3
        {M}rounds_transpose_words {L}ROW_C, {L}ROW_A0
        {M}rounds_spill_c 3
        {M}insn movdqa, 8+{L}VL(%rsp), {L}ROW_A0
    .else
        {M}rounds_transpose_words {L}ROW_C
    .endif
.endm

// At a width of 64, reorders a set's lanes so that A, B, C and D are consecutive blocks.
//   Clobbers: SPARE0 to SPARE3
.macro {M}rounds_transpose a, b, c, d
    vshufi32x4 $0x44, \b, \a, {L}SPARE0 // a0 a1 b0 b1
    vshufi32x4 $0x44, \d, \c, {L}SPARE1 // c0 c1 d0 d1
    vshufi32x4 $0xee, \b, \a, {L}SPARE2 // a2 a3 b2 b3
    vshufi32x4 $0xee, \d, \c, {L}SPARE3 // c2 c3 d2 d3
    vshufi32x4 $0x88, {L}SPARE1, {L}SPARE0, \a
    vshufi32x4 $0xdd, {L}SPARE1, {L}SPARE0, \b
    vshufi32x4 $0x88, {L}SPARE3, {L}SPARE2, \c
    vshufi32x4 $0xdd, {L}SPARE3, {L}SPARE2, \d
.endm

// Returns with a pass of `sets` sets if that is enough for CHUNK, and else falls through.
.macro {M}rounds_pass sets
    .if \sets < {L}sets
        cmp     $\sets*{L}set_bytes, {L}CHUNK
        ja      {L}needs_more\@
    .endif
    {M}rounds_load_d
    {M}rounds_each \sets, {M}rounds_start_d, {L}ROW_D
    .if \sets >= 4
        {M}rounds_transpose_words {L}ROW_D
    .endif
    {M}rounds_with_key \sets, {M}rounds_start
    {M}rounds_each \sets, {M}rounds_start, {L}ROW_C
    {M}rounds_spill_c (\sets-1)
    .if {L}VL == 64 && \sets == 1
        {M}rounds_twenty_narrow {L}rounds_done\@
    .endif
    {M}rounds_twenty \sets
{L}rounds_done\@:
    .if \sets >= 4
        {M}rounds_to_rows
    .endif
    {M}rounds_load_d
    {M}rounds_each \sets, {M}rounds_feed_forward_d, {L}ROW_D
    {M}move {L}SPARE0_X, {L}iv(%rbp)
    {M}rounds_with_key \sets, {M}rounds_feed_forward
    .if {L}SPILLS && \sets == 4
        {M}rounds_each 3, {M}rounds_feed_forward, {L}ROW_C
        {M}op paddd, 8(%rsp), {L}ROW_C3, {L}ROW_C3
        {M}rounds_spill_c 3
    .else
        {M}rounds_each \sets, {M}rounds_feed_forward, {L}ROW_C
    .endif
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if {L}VL == 64 && \set < \sets
            {M}rounds_transpose {L}ROW_A\set, {L}ROW_B\set, {L}ROW_C\set, {L}ROW_D\set
        .endif
    .endr
    {M}ret
{L}needs_more\@:
.endm

// The subroutine `keystream`. With FUSED it also hashes up to hash_end, which is whole blocks and
// at most one pass away.
//   Takes:    CHUNK: at most pass_bytes
//   Gives:    at least that much keystream, in the sets from the first on; iv past them
//   Clobbers: ROUNDS_LEFT, the scratch, the spare registers
.macro {M}rounds_keystream
    .irp sets, 1, 2, 3, 4, 5, 6, 7
        .if \sets <= {L}sets
            {M}rounds_pass \sets
        .endif
    .endr
.endm

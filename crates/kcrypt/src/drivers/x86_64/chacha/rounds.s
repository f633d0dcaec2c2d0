// The ChaCha20 block function (RFC 8439, section 2.3), on whole rows.
//
// One set alone is a chain of twelve dependent operations a round, so several cost little more than
// one. A pass therefore runs just the sets that its bytes need, all at once.
//
// frame.s has the register map. `sets` is how many run.

// Brings a set's C into its register, if it is the one that lives in the frame.
.macro {M}rounds_reload_c set
    .if {L}SPILLS && \set == 3
        vmovdqa 8(%rsp), {L}ROW_C3
    .endif
.endm

// Puts it back.
.macro {M}rounds_spill_c set
    .if {L}SPILLS && \set == 3
        vmovdqa {L}ROW_C3, 8(%rsp)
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

// Half a round on each set in turn. That order keeps the sets out of step, so that they do not all
// want the shift units at once.
//   Takes:    `a_order` and `c_order`, in a second half: shuffles that turn the rows, so that
//             diagonals become columns or the reverse. B is ready last and needed first, so it
//             stays put and the other three turn
//   Clobbers: SPARE0
.macro {M}rounds_half sets, d_bits, b_bits, a_order=0, c_order=0
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            {M}rounds_mix {L}ROW_B\set, {L}ROW_A\set, {L}ROW_D\set
            {M}rounds_rotate \d_bits, {L}ROW_D\set
            {M}rounds_reload_c \set
            {M}rounds_mix {L}ROW_D\set, {L}ROW_C\set, {L}ROW_B\set
            .if \a_order
                {M}insn pshufd, $\a_order, {L}ROW_A\set, {L}ROW_A\set
                {M}insn pshufd, $0x4e, {L}ROW_D\set, {L}ROW_D\set
                {M}insn pshufd, $\c_order, {L}ROW_C\set, {L}ROW_C\set
            .endif
            {M}rounds_spill_c \set
            {M}rounds_rotate \b_bits, {L}ROW_B\set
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
    {M}rounds_half \sets, 16, 12
    {M}rounds_hash_slot {L}FUSED
    {M}rounds_half \sets, 8, 7, 0x93, 0x39
    {M}rounds_hash_slot {L}MORE_SLOTS
    {M}rounds_half \sets, 16, 12
    {M}rounds_hash_slot {L}FUSED
    {M}rounds_half \sets, 8, 7, 0x39, 0x93
    dec     {L}ROUNDS_LEFT
    jnz     {L}double_round\@
    {M}rounds_hash_slot {L}MORE_SLOTS
.endm

// Invokes `op SPARE0, register` for one row of each set.
.macro {M}rounds_each sets, op, row
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            \op {L}SPARE0, \row\set
        .endif
    .endr
.endm

// Invokes `op input, register` for rows A, B and D of each set.
//   Takes:    `advance`: move iv past these blocks
//   Gives:    the input of row C in SPARE0
//   Clobbers: %rax
.macro {M}rounds_with_input sets, op, advance
    {M}broadcast {L}iv(%rbp), {L}SPARE0
    .if {L}VL > 16
        vpaddd  {constants}+{lane_numbers}(%rip), {L}SPARE0, {L}SPARE0
    .endif
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            \op {L}SPARE0, {L}ROW_D\set
            {M}op paddd, {constants}+{set_steps}+64*({L}VL/32)(%rip), {L}SPARE0, {L}SPARE0
        .endif
    .endr
    .if \advance
        {M}move {L}SPARE0_X, {L}iv(%rbp)
    .endif
    mov     {L}key(%rbp), %rax
    {M}broadcast {constants}+{sigma}(%rip), {L}SPARE0
    {M}rounds_each \sets, \op, {L}ROW_A
    {M}broadcast (%rax), {L}SPARE0
    {M}rounds_each \sets, \op, {L}ROW_B
    {M}broadcast 16(%rax), {L}SPARE0
.endm

// The `op` that adds the input after the rounds.
.macro {M}rounds_feed_forward src, dst
    {M}op paddd, \src, \dst, \dst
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
    {M}rounds_with_input \sets, {M}move, advance=0
    {M}rounds_each \sets, {M}move, {L}ROW_C
    {M}rounds_spill_c (\sets-1)
    {M}rounds_twenty \sets
    {M}rounds_with_input \sets, {M}rounds_feed_forward, advance=1
    .if {L}SPILLS && \sets == 4
        {M}rounds_each 3, {M}rounds_feed_forward, {L}ROW_C
        {M}rounds_feed_forward 8(%rsp), {L}ROW_C3
        {M}rounds_spill_c 3
    .else
        {M}rounds_each \sets, {M}rounds_feed_forward, {L}ROW_C
    .endif
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if {L}VL == 64 && \set < \sets
            {M}rounds_transpose {L}ROW_A\set, {L}ROW_B\set, {L}ROW_C\set, {L}ROW_D\set
        .endif
    .endr
    ret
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

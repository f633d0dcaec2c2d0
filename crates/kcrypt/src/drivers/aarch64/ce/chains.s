// Eight CBC chains side by side, in blk0 to blk7. It builds on rounds.s.
//
// As in blocks.s, a chain is held without its last round key, so that the first AESE does all three
// XORs. An idle lane repeats a busy one. That is harmless in place too, since a step loads all its
// blocks before it stores any.

{M}name jobs, x1
{M}name bytes, x2                           // of each chain
{M}name offset, x3                          // of the block in hand
{M}name key0, x0
{M}name key1, x4
{M}name key2, x5
{M}name key3, x6
{M}name key4, x7
{M}name key5, x8
{M}name key6, x10
{M}name key7, x11
{M}secret outer0, 24                        // each chain's first round key ^ its last
{M}secret outer1, 25
{M}secret outer2, 26
{M}secret outer3, 27
{M}secret outer4, 28
{M}secret outer5, 29
{M}secret outer6, 30
{M}secret outer7, 31

// Loads chain i's round key of `slot` into odd_key, unless the chain before had the same.
.macro {M}chain_key i, slot, one_key
    .if \i == 0 || !\one_key
        ldr     q_odd_key, [key\i, #16 * \slot]
    .endif
.endm

// Invokes `step i, arguments` for each chain.
.macro {M}each_chain step, arguments:vararg
    .irp i, 0, 1, 2, 3, 4, 5, 6, 7
        \step \i, \arguments
    .endr
.endm

// The steps of `each_chain`. They clobber odd_key, in0 and scratch.
.macro {M}start_chain i, unused
    ldr     key\i, [jobs, #\i * {job} + {key}]
    ldr     scratch, [jobs, #\i * {job} + {block}]
    ldr     q_blk\i, [scratch]
    ldr     q_outer\i, [key\i]
    ldr     q_odd_key, [key\i, #16 * 14]
    {M}xor outer\i, odd_key
    {M}xor blk\i, odd_key
.endm

.macro {M}first_round i, unused
    ldr     scratch, [jobs, #\i * {job} + {src}]
    ldr     q_in0, [scratch, offset]
    {M}xor in0, outer\i
    {M}round encrypt, in0, blk\i
.endm

.macro {M}middle_round i, slot, one_key
    {M}chain_key \i, \slot, \one_key
    .if \slot == 13
        {M}substitute encrypt, blk\i, odd_key
    .else
        {M}round encrypt, odd_key, blk\i
    .endif
.endm

.macro {M}store_chain i, field, index, one_key
    {M}chain_key \i, 14, \one_key
    ldr     scratch, [jobs, #\i * {job} + \field]
    eor     in0.16b, blk\i\().16b, odd_key.16b
    str     q_in0, [scratch, \index]
.endm

// The rounds of `slots`, on every chain.
.macro {M}chain_rounds one_key, slots:vararg
    .irp slot, \slots
        {M}each_chain {M}middle_round, \slot, \one_key
    .endr
.endm

// chains(key, jobs, bytes)
// `key` is the first job's, and the other seven have as many rounds. `bytes` is whole blocks, and
// not zero.
.macro {M}chains one_key, writes
    {M}load_rounds
    {M}each_chain {M}start_chain
    mov     offset, xzr
1:  {M}each_chain {M}first_round
    tbz     rounds, #2, 3f                  // 10 rounds
    tbz     rounds, #1, 2f                  // 12 rounds
    {M}chain_rounds \one_key, 1, 2
2:  {M}chain_rounds \one_key, 3, 4
3:  {M}chain_rounds \one_key, 5, 6, 7, 8, 9, 10, 11, 12, 13
    .if \writes
        {M}each_chain {M}store_chain, {dst}, offset, \one_key
    .endif
    add     offset, offset, #16
    cmp     offset, bytes
    b.ne    1b
    {M}each_chain {M}store_chain, {block}, xzr, \one_key
    {M}wipe_secrets
    ret
.endm

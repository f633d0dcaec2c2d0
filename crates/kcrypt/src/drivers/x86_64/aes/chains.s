// Several CBC chains side by side, a chain in each 16-byte lane. It builds on rounds.s.
//
// As in cbc_encrypt.s, the next plaintext and the whitening key are XORed into the last round's key,
// which leaves nothing but AES rounds on a chain. Under one key the vectors have their full width.
// Otherwise each is one block, and reads its own round keys from memory: a table of them by lane
// would take all of a kernel's stack.
//
// An idle lane repeats a busy one. That is harmless in place too, since a step loads only the
// blocks after those that it stores.

.set {L}JOBS, %rsi                      // the arguments take SRC's and DST's places
.set {L}LAST, %rdx                      // the offset of the last block
.set {L}OFFSET, %rcx                    // and of the block in hand
.set {L}DECRYPT, 0

{M}name_states 01234567
{M}secret {L}ROUND_KEY, 8
{M}secret {L}FIRST_KEY, 9               // under one key, these two stay loaded
{M}secret {L}LAST_KEY, 10
{M}secret {L}NEXT, 11                   // the next plaintext ^ the whitening key
{M}secret {L}T, 12

// With a key for each chain, that of Vi.
.set {L}KEYS0, {L}KEYS
.set {L}KEYS1, %r8
.set {L}KEYS2, %r9
.set {L}KEYS3, %r10
.set {L}KEYS4, %r11
.set {L}KEYS5, %rbx
.set {L}KEYS6, %r12
.set {L}KEYS7, %r13

// Loads a block for each lane of vector `i`, from `at` its job's `field`, which is in %rax.
//   Gives:    the named register `out`
//   Clobbers: %rax
.macro {M}gather i, field, at, out
    .irpc lane, 0123
        .if \lane < {L}LANES
            mov (\i*{L}LANES+\lane)*{job}+\field({L}JOBS), %rax
            .if \lane == 0
                {M}insn movdqu, \at, \out\()_X
            .elseif {L}VL == 32
                vinserti128 $\lane, \at, \out, \out
            .else
                vinserti32x4 $\lane, \at, \out, \out
            .endif
        .endif
    .endr
.endm

// Stores them likewise.
//   Clobbers: %rax
.macro {M}scatter i, field, at, from
    .irpc lane, 0123
        .if \lane < {L}LANES
            mov (\i*{L}LANES+\lane)*{job}+\field({L}JOBS), %rax
            .if \lane == 0
                {M}insn movdqu, \from\()_X, \at
            .elseif {L}VL == 32
                vextracti128 $\lane, \from, \at
            .else
                vextracti32x4 $\lane, \from, \at
            .endif
        .endif
    .endr
.endm

// Invokes `step i, first_key, last_key` for each vector.
.macro {M}each_vector step
    .irpc i, 01234567
        .if !{L}ONE_KEY
            \step \i, ({L}KEYS\i), {L}LAST_SLOT({L}KEYS\i)
        .elseif \i*{L}LANES < {one_key_chains}
            \step \i, {L}FIRST_KEY, {L}LAST_KEY
        .endif
    .endr
.endm

// One round on every vector.
//   Clobbers: ROUND_KEY
.macro {M}chains_round slot, unused
    .if {L}ONE_KEY
        {M}broadcast 16*\slot({L}KEYS), {L}ROUND_KEY
    .endif
    .irpc i, 01234567
        .if !{L}ONE_KEY
            {M}op aesenc, 16*\slot({L}KEYS\i), {L}V\i, {L}V\i
        .elseif \i*{L}LANES < {one_key_chains}
            {M}op aesenc, {L}ROUND_KEY, {L}V\i, {L}V\i
        .endif
    .endr
.endm

// The three steps of `each_vector`. They clobber NEXT, T and %rax.
.macro {M}first_block i, first_key, last_key
    {M}gather \i, {block}, (%rax), {L}V\i
    {M}gather \i, {src}, (%rax), {L}NEXT
    {M}xor3 \first_key, {L}NEXT, {L}V\i
.endm

.macro {M}next_block i, first_key, last_key
    {M}gather \i, {src}, "16(%rax,{L}OFFSET)", {L}NEXT
    {M}xor \first_key, {L}NEXT, {L}NEXT
    {M}xor \last_key, {L}NEXT, {L}T
    {M}last_round {L}T, {L}V\i
    .if {L}WRITES
        {M}xor {L}V\i, {L}NEXT, {L}NEXT
        {M}scatter \i, {dst}, "(%rax,{L}OFFSET)", {L}NEXT
    .endif
.endm

.macro {M}last_block i, first_key, last_key
    {M}last_round \last_key, {L}V\i
    .if {L}WRITES
        {M}scatter \i, {dst}, "(%rax,{L}OFFSET)", {L}V\i
    .endif
    {M}scatter \i, {block}, (%rax), {L}V\i
.endm

// void chains(const RoundKeys *keys, const Chain jobs[], usize len)
// `keys` are the first job's, and the others' have as many rounds. There are `one_key_chains` jobs
// with `one_key`, and otherwise eight. `len` is whole blocks, and not zero.
.macro {M}chains one_key, writes
    .set {L}ONE_KEY, \one_key
    .set {L}WRITES, \writes
    .if {L}ONE_KEY
        {M}broadcast ({L}KEYS), {L}FIRST_KEY
        {M}broadcast {L}LAST_SLOT({L}KEYS), {L}LAST_KEY
    .else
        {M}require ({L}VL==16), "a key for each chain needs a width of 16"
        {M}push_frame saves_all=1
        .irpc i, 1234567
            mov \i*{job}+{key}({L}JOBS), {L}KEYS\i
        .endr
    .endif
    sub $16, {L}LAST
    xor %ecx, %ecx
    {M}each_vector {M}first_block
    .p2align 4
{L}step\@:
    {M}each_round 0, {M}chains_round
    cmp {L}LAST, {L}OFFSET
    je {L}last\@
    {M}each_vector {M}next_block
    add $16, {L}OFFSET
    jmp {L}step\@
{L}last\@:
    {M}each_vector {M}last_block
    {M}wipe {L}SECRETS
    {M}return
.endm

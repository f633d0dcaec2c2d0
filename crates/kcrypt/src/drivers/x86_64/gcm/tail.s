// The last one to eight vectors of a GCM text. gcm.s has the method and the register map.
//
// The key stream is one pass of just the tail's size. The final vector's, which may be partial,
// ends up in V7, and the others' from V0 on.

// The vectors of a 64-byte text, the commonest short one. Its pass lies on the straight path.
.set {L}STRAIGHT, 64 / {L}VL

// Starts the tail's sum with HASH and the lengths, which in a step are zero.
//   Takes:    POWERS: the key's address, less 16 if the lengths count as a block;
//             HASHED: AAD_ONLY or zero
//   Gives:    the sum; POWERS at the power for the tail's first block
//   Clobbers: A, B, T, U, %rax
.macro {M}start_sum
    mov {L}LEN, %rax
    neg %rax
    and $-16, %rax
    lea {powers}+{L}GROUP({L}POWERS,%rax), {L}POWERS
    {M}insn movdqa, ({L}POWERS,{L}HASHED), {L}B_X
    mov {L}FORM, %rax
    and $-8, %rax
    {M}insn movq, %rax, {L}A_X
    {M}insn pmovzxdq, {L}A_X, {L}A_X
    .if {L}VL > 16
        vinserti128 $(1), {L}A_X, {L}HASH_Y, {L}HASH_Y
        vinserti128 $(1), {powers}+{L}GROUP-16({L}KEY), {L}B_Y, {L}B_Y
    .endif
    {M}product {L}B, {L}HASH, 1
    .if {L}VL == 16
        {M}insn movdqa, {powers}+{L}GROUP-16({L}KEY), {L}B
        {M}product {L}A, {L}B
    .endif
.endm

// One round on `states` and TAG_MASK.
//   Clobbers: ROUND_KEY
.macro {M}tail_round slot, states
    {M}round aesenc, 16*\slot, \states, 1
.endm

// Encrypts the tail's counter blocks and TAG_MASK, at the label `ends` + `final`.
//   Takes:    `others`: the digits below `final`
//   Clobbers: %rax, ROUND_KEY
.macro {M}tail_pass ends, final, others
\ends\final:
    .if \final == 0 || \final+1 == {L}STRAIGHT
        // So few blocks that a loop would show.
        {M}each_round {aes}, {M}tail_round, \others\final
    .else
        {M}rounds \others\final, 1
    .endif
    {M}round aesenclast, 16*14, \others\final, 1
    .if \final != 7
        {M}move {L}V\final, {L}V7
    .endif
.endm

// Invokes `step ends, final, others, argument` for each size of tail.
.macro {M}each_tail step, ends, argument
    \step \ends, 7, 0123456, \argument
    \step \ends, 6, 012345, \argument
    \step \ends, 5, 01234, \argument
    \step \ends, 4, 0123, \argument
    \step \ends, 3, 012, \argument
    \step \ends, 2, 01, \argument
    \step \ends, 1, 0, \argument
    \step \ends, 0, , \argument
.endm

// `tail_pass`, if it is the one on the straight path.
.macro {M}straight_pass ends, final, others, unused
    .if \final+1 == {L}STRAIGHT
        {M}tail_pass \ends, \final, \others
    .endif
.endm

// `tail_pass` and a jump to `done`, if it is not.
.macro {M}other_pass ends, final, others, done
    .if \final+1 != {L}STRAIGHT
        {M}tail_pass \ends, \final, \others
        jmp \done
    .endif
.endm

// Jumps to the pass that ends with vector `i`, if the tail does.
.macro {M}if_final i, ends
    .if \i < 7
        cmp $(\i+1)*{L}VL, {L}LEN
        jbe \ends\i
    .endif
.endm

// Makes the key stream of a tail of STRAIGHT vectors. Any other leaves for `longer`, or its pass.
//   Takes:    the counter in B and COUNT; TAG_MASK
//   Gives:    the key stream and TAG_MASK
//   Clobbers: B, COUNT, ROUND_KEY, %rax
.macro {M}straight_stream ends, longer
    .irpc i, 0123
        .if \i+1 < {L}STRAIGHT
            {M}counter_block \i, {L}B
            {M}if_final \i, \ends
        .elseif \i+1 == {L}STRAIGHT
            {M}counter_block \i, {L}B
        .endif
    .endr
    cmp $64, {L}LEN
    ja \longer
    {M}each_tail {M}straight_pass, \ends
.endm

// Goes on from `longer`, and has the other passes, which jump to `done`.
.macro {M}other_streams ends, done
    .irpc i, 1234567
        .if \i >= {L}STRAIGHT
            .if \i*{L}VL % 64 == 0
                prefetcht0 {powers}+{L}GROUP-64-\i*{L}VL({L}KEY)
            .endif
            {M}counter_block \i, {L}B
            {M}if_final \i, \ends
        .endif
    .endr
    {M}each_tail {M}other_pass, \ends, \done
.endm

// One round on TAG_MASK alone.
.macro {M}mask_round slot, unused
    vaesenc {aes}+16*\slot({L}KEY), {L}TAG_MASK_X, {L}TAG_MASK_X
.endm

// Finishes the key stream of a long tail, and jumps to `done`.
//   Takes:    V0 to V7 short of their last round; the counter; the held keys
//   Gives:    the key stream and TAG_MASK; HASHED for no group
//   Clobbers: B, %rax
.macro {M}long_stream done
    {M}op_each aesenclast, {L}KEY14, 01234567
    {M}split_counter
    {M}each_round {aes}, {M}mask_round
    vaesenclast {L}KEY14_X, {L}TAG_MASK_X, {L}TAG_MASK_X
    mov {L}KEY, {L}HASHED
    .irpc final, 65
        cmp $(\final+1)*{L}VL, {L}LEN
        ja \done
        {M}move {L}V\final, {L}V7
    .endr
    jmp \done
.endm

// Runs the vectors before the final one in one direction, and adds their ciphertext to the sum.
//   Takes:    `done`: where it goes on, unless there are seven
.macro {M}whole_vectors_as decrypt, done
    .irpc i, 0123456
        .if \i > 0
            cmp $(\i+1)*{L}VL, {L}LEN
            jbe \done
        .endif
        .if {L}SEGMENTS
            {M}gather
        .else
            {M}move \i*{L}VL({L}SRC), {L}A
        .endif
        {M}xor {L}A, {L}V\i, {L}V\i
        .if {L}SEGMENTS
            {M}scatter {L}V\i
        .else
            {M}move {L}V\i, \i*{L}VL({L}DST)
        .endif
        {M}move \i*{L}VL({L}POWERS), {L}B
        .if \decrypt
            {M}reverse {L}A, {L}A
            {M}product {L}A, {L}B
        .else
            {M}reverse {L}V\i, {L}V\i
            {M}product {L}V\i, {L}B
        .endif
    .endr
.endm

// The same in either. Each has its own code, so that decryption's hash does not wait for AES.
//   Takes:    LEN: more than VL
//   Gives:    SRC, DST, POWERS and LEN at the final vector
//   Clobbers: V0 to V6, A, B, T, U, %rax
.macro {M}whole_vectors
    {M}if_flag {decrypt}, {L}decrypt\@
    {M}whole_vectors_as 0, {L}done\@
    jmp {L}done\@
{L}decrypt\@:
    {M}whole_vectors_as 1, {L}done\@
{L}done\@:
    lea -1({L}LEN), %rax
    and $-{L}VL, %rax
    .if !{L}SEGMENTS
        add %rax, {L}SRC
        add %rax, {L}DST
    .endif
    add %rax, {L}POWERS
    sub %rax, {L}LEN
.endm

// The same for a flat text at a width of 64. At a page's end a masked load of the final vector
// reaches back into these, and would wait for their stores. So the last 64 bytes are loaded first.
//   Gives:    a jump to `loaded` with what `partial_final` takes and the power in B, or to `done`
//   Clobbers: also %k1, and KEY4, which it wipes
.macro {M}whole_vectors_of_flat done, loaded
    vmovdqu8 -{L}VL({L}SRC,{L}LEN), {L}KEY4
    {M}whole_vectors
    {M}move {L}KEY4, {L}A
    {M}zero {L}KEY4
    {M}test_page_end {L}SRC
    jnz \done
    cmp ${L}VL, {L}LEN
    je \done
    {M}byte_mask {L}LEN, %k1, %rax
    neg {L}LEN
    {M}rotate_bytes {L}LEN, {L}A, {L}T, {L}U
    neg {L}LEN
    vmovdqu8 {L}A, {L}A{{%k1}}{{z}}
    {M}move ({L}POWERS), {L}B
    jmp \loaded
.endm

// Runs a flat text's final vector, if it is whole.
//   Takes:    its key stream in V7
//   Gives:    its ciphertext in A
//   Clobbers: V7
.macro {M}whole_final
    {M}move ({L}SRC), {L}A
    {M}xor {L}A, {L}V7, {L}V7
    {M}move {L}V7, ({L}DST)
    {M}if_flag {decrypt}, {L}hashed_as_read\@
    {M}move {L}V7, {L}A
{L}hashed_as_read\@:
.endm

// The same if it is partial.
//   Takes:    LEN: 1 to VL - 1; those bytes in A, padded with zeros, and any mask in %k1
//   Gives:    its ciphertext in A, padded with zeros
//   Clobbers: DST, POWERS, %rax, %k1, %k3, V7, T, U
.macro {M}partial_final
    {M}xor {L}A, {L}V7, {L}V7
    {M}if_flag {decrypt}, {L}hashed_as_read\@
    .if {L}HAS_MASKS
        vmovdqu8 {L}V7, {L}A{{%k1}}{{z}}
    .else
        lea {gcm}+{ones_then_zeros}+32(%rip), %rax
        sub {L}LEN, %rax
        {M}move (%rax), {L}A
        {M}and {L}V7, {L}A, {L}A
    .endif
{L}hashed_as_read\@:
    .if {L}HAS_MASKS
        {M}store_masked {L}V7, {L}DST, {L}LEN, {L}T, {L}U
    .else
        {M}store_last {L}V7, {L}DST, {L}LEN
    .endif
.endm

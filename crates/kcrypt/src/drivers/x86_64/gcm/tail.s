// The last one to eight vectors of a GCM text. gcm.s has the method and the register map.
//
// The key stream is one pass of just the tail's size, which always ends in V7. Each size then jumps
// into one run of code that applies and hashes it, with the pointers moved back to suit.

// Starts the tail's sum with HASH and, in a whole message, the lengths.
//   Takes:    `unmultiplied`: HASH is short of its last multiplication, so it takes one more H
//   Gives:    the sum; POWERS at the power for the tail's first block
//   Clobbers: A, B, T, U
.macro {M}start_sum unmultiplied
    mov {L}LEN, {L}POWERS
    neg {L}POWERS
    and $-16, {L}POWERS
    lea {powers}+{L}GROUP-16*{L}WHOLE({L}KEY,{L}POWERS), {L}POWERS
    {M}insn movdqa, -16*\unmultiplied({L}POWERS), {L}B_X
    .if {L}WHOLE
        {M}insn movq, {L}TEXT_LEN, {L}A_X
        {M}op_imm pinsrq, 1, {L}AAD_LEN, {L}A_X, {L}A_X
        {M}op psllq, $3, {L}A_X, {L}A_X
    .endif
    .if {L}WHOLE && {L}VL > 16
        vinserti128 $1, {L}A_X, {L}HASH_Y, {L}HASH_Y
        vinserti128 $1, {powers}+{L}GROUP-16({L}KEY), {L}B_Y, {L}B_Y
    .endif
    {M}product {L}B, {L}HASH, 1
    .if {L}WHOLE && {L}VL == 16
        {M}insn movdqa, {powers}+{L}GROUP-16({L}KEY), {L}B
        {M}product {L}A, {L}B
    .endif
.endm

// Makes the tail's key stream.
//   Takes:    `states` and `between`: as for `rounds`
//   Gives:    the `states`, if any, and a whole message's TAG_MASK
//   Clobbers: COUNTER, T, U
.macro {M}tail_stream states, between
    {M}counter_blocks \states, {L}WHOLE
    {M}rounds \states, {L}WHOLE, 0, \between
    {M}round aesenclast, 14, \states, {L}WHOLE
.endm

// Makes the key stream for a tail of `count` vectors, and jumps to the label `left` + `count`.
//   Takes:    `between`: hash the last group meanwhile, and start the sum afterwards
//   Gives:    LEN: the bytes in the last vector; SRC, DST and POWERS as if there were eight
.macro {M}tail_of count, states, left, between
    .ifb \between
        {M}prefetch 48, {L}POWERS, (\count*{L}VL-1)/64
    .endif
    {M}tail_stream \states, \between
    .ifnb \between
        {M}start_sum 0
    .endif
    .if \count < 8 && !{L}SEGMENTS
        sub $(8-\count)*{L}VL, {L}SRC
        sub $(8-\count)*{L}VL, {L}DST
    .endif
    .if \count < 8
        sub $(8-\count)*{L}VL, {L}POWERS
    .endif
    .if \count > 1
        sub $(\count-1)*{L}VL, {L}LEN
    .endif
    jmp \left\count
.endm

// `tail_of` for `odd` vectors in `states`, or else for `even`, with register `extra` too.
.macro {M}either_tail odd, even, extra, states, left, between
    cmp $\odd*{L}VL, {L}LEN
    ja {L}even\@
    {M}tail_of \odd, \states, \left, \between
{L}even\@:
    {M}tail_of \even, \extra\states, \left, \between
.endm

// `tail_of` for the size that LEN calls for, found by a binary search.
.macro {M}choose_tail left, between
    cmp $4*{L}VL, {L}LEN
    ja {L}from_5\@
    cmp $2*{L}VL, {L}LEN
    ja {L}from_3\@
    {M}either_tail 1, 2, 6, 7, \left, \between
{L}from_3\@:
    {M}either_tail 3, 4, 4, 567, \left, \between
{L}from_5\@:
    cmp $6*{L}VL, {L}LEN
    ja {L}from_7\@
    {M}either_tail 5, 6, 2, 34567, \left, \between
{L}from_7\@:
    {M}either_tail 7, 8, 0, 1234567, \left, \between
.endm

// Runs whole vector `i` of the tail, and adds its ciphertext to the sum.
//   Takes:    its key stream in `stream`
//   Clobbers: `stream`, A, B, T, U
.macro {M}tail_vector i, stream
    .if {L}SEGMENTS
        {M}gather
    .else
        {M}move \i*{L}VL({L}SRC), {L}A
    .endif
    {M}xor {L}A, \stream, \stream
    {M}store_vector \i, \stream
    .if {L}ENCRYPT
        {M}reverse \stream, {L}A
    .else
        {M}reverse {L}A, {L}A
    .endif
    {M}move \i*{L}VL({L}POWERS), {L}B
    {M}product {L}A, {L}B
.endm

// Runs a flat text's partial last vector.
//   Takes:    LEN: 1 to VL - 1; its key stream in V7
//   Gives:    its ciphertext in A, padded with zeros
//   Clobbers: SRC, DST, POWERS, %rax, %k1, V7, T
.macro {M}partial_vector
    add $(7*{L}VL), {L}SRC
    add $(7*{L}VL), {L}DST
    {M}load_last {L}SRC, {L}LEN
    {M}xor {L}A, {L}V7, {L}V7
    .if {L}HAS_MASKS
        vmovdqu8 {L}V7, ({L}DST){{%k1}}
        .if {L}ENCRYPT
            vmovdqu8 {L}V7, {L}A{{%k1}}{{z}}
        .endif
    .else
        .if {L}ENCRYPT
            lea {gcm}+{ones_then_zeros}+32(%rip), %rax
            sub {L}LEN, %rax
            {M}move (%rax), {L}A
            {M}and {L}V7, {L}A, {L}A
        .endif
        mov {L}LEN, %rcx
        .if {L}VL == 32
            cmp $(16), %ecx
            jb {L}partial_block\@
            vmovdqu {L}V7_X, ({L}DST)
            and $(15), %ecx
            jz {L}stored\@
            vextracti128 $(1), {L}V7, {L}V7_X
            add $(16), {L}DST
        .endif
{L}partial_block\@:
        {M}store_partial {L}V7_X, {L}DST
{L}stored\@:
    .endif
.endm

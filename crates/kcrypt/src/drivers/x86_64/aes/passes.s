// The loop of every mode whose blocks are independent.
//
// A pass takes up to eight vectors through the rounds side by side, which keeps two AES units of
// latency four busy. Full passes run while more than that is left. One last pass, of exactly the
// vectors that remain, does the rest; its final vector may be partial.
//
// A mode supplies three macros. `i` is a vector's place in the pass, and `text` its input: memory
// at any alignment, or a register. They may clobber TEMP.
//
//   kcrypt_enter i, text, state        sets `state` to the cipher's input, whitened
//   kcrypt_leave i, text, state, full  runs the last round, and leaves the output in `state`
//   kcrypt_prepare i                   work for the next pass, between the rounds of a full one
//
// Each vector is read for the last time before it is stored, and they are stored in order. So the
// destination may overlap the source from below.

// Names the upper register whose number is an expression.
.macro kcrypt_numbered name, number
    .irp n, 15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        .if \n == \number
            .set \name, {L}V\n
        .endif
    .endr
.endm

.macro kcrypt_pass_roles length, decrypt
    kcrypt_cipher \length, \decrypt
    .set {L}PASS, 8*{L}VL
    .set {L}EDGE_AT, %r11               // where the final vector starts
    kcrypt_alias {L}ROUND_KEY, 8        // V0 to V7 are the states
    kcrypt_alias {L}EDGE, 9             // the final vector
    kcrypt_alias {L}TEMP, 10
    kcrypt_alias {L}FIRST_KEY, 12
    kcrypt_alias {L}LAST_KEY, 13        // V11, V14 and V15 are the mode's

    // A broadcast to a zmm register takes turns from the AES units (9% on Zen 5). So for the length
    // of its full passes AVX-512 holds the round keys in KEY1 to KEY13.
    .set {L}FIRST_HELD, 19
    .irp slot, 1,2,3,4,5,6,7,8,9,10,11,12,13
        kcrypt_numbered {L}KEY\slot, {L}FIRST_HELD-1+\slot
    .endr
.endm

.macro kcrypt_hold_key slot, unused
    kcrypt_broadcast 16*\slot({L}KEYS), {L}KEY\slot
.endm

.macro kcrypt_hold_keys
    .if {L}VL == 64
        kcrypt_each_round 0, kcrypt_hold_key
    .endif
.endm

// A mode that holds keys below FIRST_HELD wipes those itself. It may have used LAST_KEY for one.
.macro kcrypt_release_keys
    .if {L}VL == 64
        kcrypt_wipe_range {L}FIRST_HELD, 31
        kcrypt_broadcast {L}LAST_SLOT({L}KEYS), {L}LAST_KEY
    .endif
.endm

.macro kcrypt_load_keys
    kcrypt_broadcast ({L}KEYS), {L}FIRST_KEY
    kcrypt_broadcast {L}LAST_SLOT({L}KEYS), {L}LAST_KEY
.endm

.macro kcrypt_round_with count, key
    .irp i, 0,1,2,3,4,5,6,7
        .if \i < \count
            kcrypt_round \key, {L}V\i
        .endif
    .endr
.endm

.macro kcrypt_round_on slot, count
    kcrypt_broadcast 16*\slot({L}KEYS), {L}ROUND_KEY
    kcrypt_round_with \count, {L}ROUND_KEY
.endm

.macro kcrypt_full_round slot, unused
    .if {L}VL == 64
        kcrypt_round_with 8, {L}KEY\slot
    .else
        kcrypt_round_on \slot, 8
    .endif
    .irp i, 0,1,2,3,4,5,6,7
        .if \slot == \i + 5
            kcrypt_prepare \i
        .endif
    .endr
.endm

.macro kcrypt_full_pass
    .irp i, 0,1,2,3,4,5,6,7
        kcrypt_enter \i, \i*{L}VL({L}SRC), {L}V\i
    .endr
    kcrypt_each_round 0, kcrypt_full_round
    .irp i, 0,1,2,3,4,5,6,7
        kcrypt_leave \i, \i*{L}VL({L}SRC), {L}V\i, 1
        kcrypt_move {L}V\i, \i*{L}VL({L}DST)
    .endr
    add ${L}PASS, {L}SRC
    add ${L}PASS, {L}DST
.endm

// The last pass: `whole` vectors from memory, then EDGE, whose output stays there.
.macro kcrypt_last_pass whole
    .irp i, 0,1,2,3,4,5,6
        .if \i < \whole
            kcrypt_enter \i, \i*{L}VL({L}SRC), {L}V\i
        .endif
    .endr
    kcrypt_enter \whole, {L}EDGE, {L}V\whole
    kcrypt_each_round 0, kcrypt_round_on, (\whole+1)
    .irp i, 0,1,2,3,4,5,6
        .if \i < \whole
            kcrypt_leave \i, \i*{L}VL({L}SRC), {L}V\i, 0
            kcrypt_move {L}V\i, \i*{L}VL({L}DST)
        .endif
    .endr
    kcrypt_leave \whole, {L}EDGE, {L}V\whole, 0
    kcrypt_move {L}V\whole, {L}EDGE
.endm

// Runs the last pass that EDGE_AT calls for, by a binary search of `count` sizes from `first` up.
.macro kcrypt_choose_last_pass first, count, done
    .if \count == 1
        .irp whole, 0,1,2,3,4,5,6,7
            .if \whole == \first
                kcrypt_last_pass \whole
            .endif
        .endr
        .if \first < 7
            jmp \done
        .endif
    .else
        cmp $(\first+\count/2)*{L}VL, {L}EDGE_AT
        jae {L}upper_half\@
        kcrypt_choose_last_pass \first, (\count/2), \done
{L}upper_half\@:
        kcrypt_choose_last_pass (\first+\count/2), (\count/2), \done
    .endif
.endm

// Loads EDGE from its LEN bytes, fewer than VL and a multiple of `grain`. Whole blocks do without
// a mask: a masked access waits for every store to the bytes that it leaves out.
.macro kcrypt_load_short_edge grain
    .if \grain == 16
        kcrypt_move ({L}SRC,{L}EDGE_AT), {L}EDGE_X
        .if {L}VL == 64
            cmp $32, {L}LEN
            jb {L}loaded\@
            vmovdqu ({L}SRC,{L}EDGE_AT), {L}EDGE_Y
            je {L}loaded\@
            vinserti32x4 $2, 32({L}SRC,{L}EDGE_AT), {L}EDGE, {L}EDGE
        .endif
    .elseif {L}VL == 64
        test $15, {L}LEN
        jnz {L}ragged\@
        kcrypt_load_short_edge 16
        jmp {L}loaded\@
{L}ragged\@:
        kcrypt_byte_mask {L}LEN, %k1, %rax
        vmovdqu8 ({L}SRC,{L}EDGE_AT), {L}EDGE{{%k1}}{{z}}
    .else
        lea ({L}SRC,{L}EDGE_AT), %r10
        mov {L}LEN, %r8
        .if {L}VL == 32
            cmp $16, {L}LEN
            jb {L}one_lane\@
            vmovdqu (%r10), {L}EDGE_X
            je {L}loaded\@
            add $16, %r10
            sub $16, {L}LEN
            kcrypt_load_partial %r10, {L}TEMP_X
            vinserti128 $1, {L}TEMP_X, {L}EDGE, {L}EDGE
            jmp {L}restore\@
        .endif
{L}one_lane\@:
        kcrypt_load_partial %r10, {L}EDGE_X
{L}restore\@:
        mov %r8, {L}LEN
    .endif
{L}loaded\@:
.endm

.macro kcrypt_store_short_edge grain
    .if \grain == 16
        .if {L}VL == 64
            cmp $32, {L}LEN
            jb {L}one_lane\@
            vmovdqu {L}EDGE_Y, ({L}DST,{L}EDGE_AT)
            je {L}stored\@
            vextracti32x4 $2, {L}EDGE, 32({L}DST,{L}EDGE_AT)
            jmp {L}stored\@
        .endif
{L}one_lane\@:
        kcrypt_move {L}EDGE_X, ({L}DST,{L}EDGE_AT)
    .elseif {L}VL == 64
        test $15, {L}LEN
        jnz {L}ragged\@
        kcrypt_store_short_edge 16
        jmp {L}stored\@
{L}ragged\@:
        vmovdqu8 {L}EDGE, ({L}DST,{L}EDGE_AT){{%k1}}
    .else
        lea ({L}DST,{L}EDGE_AT), %r10
        .if {L}VL == 32
            cmp $16, {L}LEN
            jb {L}one_lane\@
            vmovdqu {L}EDGE_X, (%r10)
            je {L}stored\@
            add $16, %r10
            vextracti128 $1, {L}EDGE, {L}EDGE_X
        .endif
{L}one_lane\@:
        kcrypt_store_partial {L}EDGE_X, %r10
        xor %eax, %eax
    .endif
{L}stored\@:
.endm

// Runs LEN bytes, a non-zero multiple of `grain` (1 or 16), from SRC to DST. The other arguments
// are optional macros, to run around the full passes if there are any. Afterwards SRC and DST point
// at the last pass, which had EDGE_AT + LEN bytes. Clobbers %rax and %k1, and with a grain of 1
// also %r8 and %r10.
.macro kcrypt_passes grain, before_full, after_full
    cmp ${L}PASS, {L}LEN
    jbe {L}last_pass\@
    \before_full
    kcrypt_hold_keys
    .p2align 4
{L}full_pass\@:
    cmp ${L}LOOK_AHEAD+{L}PASS, {L}LEN
    jb {L}near_the_end\@
    kcrypt_prefetch {L}LOOK_AHEAD, {L}SRC, {L}PASS/64
{L}near_the_end\@:
    kcrypt_full_pass
    sub ${L}PASS, {L}LEN
    cmp ${L}PASS, {L}LEN
    ja {L}full_pass\@
    kcrypt_release_keys
    \after_full

{L}last_pass\@:
    // A whole final vector takes a plain load and store: a masked store cannot be forwarded.
    lea -1({L}LEN), {L}EDGE_AT
    and $-{L}VL, {L}EDGE_AT
    sub {L}EDGE_AT, {L}LEN
    .if \grain < {L}VL
        cmp ${L}VL, {L}LEN
        je {L}load_whole\@
        kcrypt_load_short_edge \grain
        jmp {L}edge_loaded\@
    .endif
{L}load_whole\@:
    kcrypt_move ({L}SRC,{L}EDGE_AT), {L}EDGE
{L}edge_loaded\@:
    kcrypt_choose_last_pass 0, 8, {L}store_edge\@
{L}store_edge\@:
    .if \grain < {L}VL
        cmp ${L}VL, {L}LEN
        je {L}store_whole\@
        kcrypt_store_short_edge \grain
        jmp {L}edge_stored\@
    .endif
{L}store_whole\@:
    kcrypt_move {L}EDGE, ({L}DST,{L}EDGE_AT)
{L}edge_stored\@:
.endm

.macro kcrypt_forget_passes
    .irp name, pass_roles, numbered, hold_key, load_keys, round_with, round_on, full_round
        .purgem kcrypt_\name
    .endr
    .irp name, full_pass, last_pass, choose_last_pass, load_short_edge, hold_keys, release_keys
        .purgem kcrypt_\name
    .endr
    .irp name, store_short_edge, passes
        .purgem kcrypt_\name
    .endr
.endm

// The loop of every mode whose blocks are independent.
//
// A pass takes up to eight vectors through the rounds side by side, which keeps two AES units of
// latency four busy. Full passes run while more than that is left. One last pass, of exactly the
// vectors that remain, does the rest; its final vector may be partial.
//
// A mode supplies three macros. `i` is a vector's place in the pass, and `text` its input: memory
// at any alignment, or a register. They may clobber TEMP.
//
//   mode_input i, text, state         sets `state` to the cipher's input, whitened
//   mode_output i, text, state, full  runs the last round, and leaves the output in `state`
//   mode_between_rounds i             work for the next pass, during a full one
//
// Each vector is read for the last time before it is stored, and they are stored in order. So the
// destination may overlap the source from below.

.set {L}PASS, 8*{L}VL
.set {L}FINAL_AT, %r11                  // where the final vector starts

{M}name_states 01234567
{M}secret {L}ROUND_KEY, 8
{M}secret {L}FINAL, 9                   // the last pass's final vector
{M}secret {L}TEMP, 10
{M}secret {L}FOR_THE_MODE, 11           // as are 14 and 15, which a mode names if it needs them
{M}secret {L}FIRST_KEY, 12
{M}secret {L}LAST_KEY, 13

// A broadcast to a zmm register takes issue slots from the AES units (9% on Zen 5). So with 32
// registers the full passes hold their round keys in KEY1 to KEY13.
.if {L}REGISTERS == 32
    {M}held_key {L}KEY5, 23
    {M}held_key {L}KEY6, 24
    {M}held_key {L}KEY7, 25
    {M}held_key {L}KEY8, 26
    {M}held_key {L}KEY9, 27
    {M}held_key {L}KEY10, 28
    {M}held_key {L}KEY11, 29
    {M}held_key {L}KEY12, 30
    {M}held_key {L}KEY13, 31
.endif

// Names the four keys that only AES-192 and AES-256 have. A mode that needs these registers names
// others instead.
.macro {M}name_early_keys
    .if {L}REGISTERS == 32
        {M}held_key {L}KEY1, 19
        {M}held_key {L}KEY2, 20
        {M}held_key {L}KEY3, 21
        {M}held_key {L}KEY4, 22
    .endif
.endm

// Loads the outer round keys.
//   Gives:    FIRST_KEY and LAST_KEY, in every lane
.macro {M}load_keys
    {M}broadcast ({L}KEYS), {L}FIRST_KEY
    {M}broadcast {L}LAST_SLOT({L}KEYS), {L}LAST_KEY
.endm

// Loads one held key.
.macro {M}hold_key slot, unused
    {M}broadcast 16*\slot({L}KEYS), {L}KEY\slot
.endm

// Loads the keys that the full passes hold, if there are registers for them.
//   Gives:    KEY1 to KEY13
.macro {M}hold_keys
    .if {L}REGISTERS == 32
        {M}each_round 0, {M}hold_key
    .endif
.endm

// Wipes them.
//   Gives:    LAST_KEY again, since a mode may have held a key there
.macro {M}release_keys
    .if {L}REGISTERS == 32
        {M}wipe {L}HELD_KEYS
        {M}broadcast {L}LAST_SLOT({L}KEYS), {L}LAST_KEY
    .endif
.endm

// One round on `states`, with its key from memory.
//   Clobbers: ROUND_KEY
.macro {M}round_from_memory slot, states
    {M}broadcast 16*\slot({L}KEYS), {L}ROUND_KEY
    {M}round {L}ROUND_KEY, \states
.endm

// One round of a full pass. The mode's work follows the first eight that every key size has.
.macro {M}full_round slot, unused
    .if {L}REGISTERS == 32
        {M}round {L}KEY\slot, 01234567
    .else
        {M}round_from_memory \slot, 01234567
    .endif
    .if \slot >= 5 && \slot <= 12
        {M}mode_between_rounds (\slot-5)
    .endif
.endm

// Runs eight vectors from SRC to DST.
//   Takes:    the outer keys, and any held ones
//   Gives:    SRC and DST past them
//   Clobbers: V0 to V7, ROUND_KEY, TEMP
.macro {M}full_pass
    .irp i, 0,1,2,3,4,5,6,7
        {M}mode_input \i, \i*{L}VL({L}SRC), {L}V\i
    .endr
    {M}each_round 0, {M}full_round
    .irp i, 0,1,2,3,4,5,6,7
        {M}mode_output \i, \i*{L}VL({L}SRC), {L}V\i, 1
        {M}move {L}V\i, \i*{L}VL({L}DST)
    .endr
    add ${L}PASS, {L}SRC
    add ${L}PASS, {L}DST
.endm

// Runs the last pass.
//   Takes:    `states`: the digits from 0 to `final`; that vector in FINAL, and the others at SRC
//   Gives:    the final vector's output in FINAL, and the others' at DST
//   Clobbers: the states, ROUND_KEY, TEMP
.macro {M}last_pass final, states
    .irpc i, \states
        .if \i < \final
            {M}mode_input \i, \i*{L}VL({L}SRC), {L}V\i
        .endif
    .endr
    {M}mode_input \final, {L}FINAL, {L}V\final
    {M}each_round 0, {M}round_from_memory, \states
    .irpc i, \states
        .if \i < \final
            {M}mode_output \i, \i*{L}VL({L}SRC), {L}V\i, 0
            {M}move {L}V\i, \i*{L}VL({L}DST)
        .endif
    .endr
    {M}mode_output \final, {L}FINAL, {L}V\final, 0
    {M}move {L}V\final, {L}FINAL
.endm

// Runs the last pass whose final vector is number `even`, or else the one after, `odd`.
//   Takes:    `states`: the digits from 0 to `even`; `done`: where the shorter one goes on
.macro {M}either_last_pass even, odd, states, done
    cmp $\odd*{L}VL, {L}FINAL_AT
    jae {L}odd\@
    {M}last_pass \even, \states
    jmp \done
{L}odd\@:
    {M}last_pass \odd, \states\odd
.endm

// Runs the last pass that FINAL_AT calls for, found by a binary search.
.macro {M}choose_last_pass
    cmp $(4*{L}VL), {L}FINAL_AT
    jae {L}from_4\@
    cmp $(2*{L}VL), {L}FINAL_AT
    jae {L}from_2\@
    {M}either_last_pass 0, 1, 0, {L}done\@
    jmp {L}done\@
{L}from_2\@:
    {M}either_last_pass 2, 3, 012, {L}done\@
    jmp {L}done\@
{L}from_4\@:
    cmp $(6*{L}VL), {L}FINAL_AT
    jae {L}from_6\@
    {M}either_last_pass 4, 5, 01234, {L}done\@
    jmp {L}done\@
{L}from_6\@:
    {M}either_last_pass 6, 7, 0123456, {L}done\@
{L}done\@:
.endm

// Loads a final vector that is not whole. Whole blocks do without a mask, since a masked load
// stalls on any recent store to the bytes that it leaves out.
//   Takes:    LEN bytes at SRC + FINAL_AT: fewer than VL, and a multiple of `unit`
//   Gives:    FINAL
//   Clobbers: with a unit of 1: %rax, %r8, %r10, %k1, %k3, TEMP, ROUND_KEY
.macro {M}load_short_final unit
    .if \unit == 16
        {M}move ({L}SRC,{L}FINAL_AT), {L}FINAL_X
        .if {L}VL == 64
            cmp $32, {L}LEN
            jb {L}loaded\@
            vmovdqu ({L}SRC,{L}FINAL_AT), {L}FINAL_Y
            je {L}loaded\@
            vinserti32x4 $2, 32({L}SRC,{L}FINAL_AT), {L}FINAL, {L}FINAL
        .endif
    .elseif {L}HAS_MASKS
        test $15, {L}LEN
        jnz {L}partial\@
        {M}load_short_final 16
        jmp {L}loaded\@
{L}partial\@:
        {M}byte_mask {L}LEN, %k1, %rax
        lea ({L}SRC,{L}FINAL_AT), %r10
        {M}load_masked %r10, {L}LEN, {L}FINAL, {L}TEMP, {L}ROUND_KEY
    .else
        lea ({L}SRC,{L}FINAL_AT), %r10
        mov {L}LEN, %r8
        .if {L}VL == 32
            cmp $16, {L}LEN
            jb {L}one_lane\@
            vmovdqu (%r10), {L}FINAL_X
            je {L}loaded\@
            add $16, %r10
            sub $16, {L}LEN
            {M}load_partial %r10, {L}TEMP_X
            vinserti128 $1, {L}TEMP_X, {L}FINAL, {L}FINAL
            jmp {L}restore\@
        .endif
{L}one_lane\@:
        {M}load_partial %r10, {L}FINAL_X
{L}restore\@:
        mov %r8, {L}LEN
    .endif
{L}loaded\@:
.endm

// Stores it.
//   Takes:    FINAL; LEN, and any mask, as the load left them
//   Gives:    LEN bytes at DST + FINAL_AT
//   Clobbers: with a unit of 1: FINAL, %rax, %r10, %k3, TEMP, ROUND_KEY
.macro {M}store_short_final unit
    .if \unit == 16
        .if {L}VL == 64
            cmp $32, {L}LEN
            jb {L}one_lane\@
            vmovdqu {L}FINAL_Y, ({L}DST,{L}FINAL_AT)
            je {L}stored\@
            vextracti32x4 $2, {L}FINAL, 32({L}DST,{L}FINAL_AT)
            jmp {L}stored\@
        .endif
{L}one_lane\@:
        {M}move {L}FINAL_X, ({L}DST,{L}FINAL_AT)
    .elseif {L}HAS_MASKS
        test $15, {L}LEN
        jnz {L}partial\@
        {M}store_short_final 16
        jmp {L}stored\@
{L}partial\@:
        lea ({L}DST,{L}FINAL_AT), %r10
        {M}store_masked {L}FINAL, %r10, {L}LEN, {L}TEMP, {L}ROUND_KEY
    .else
        lea ({L}DST,{L}FINAL_AT), %r10
        .if {L}VL == 32
            cmp $16, {L}LEN
            jb {L}one_lane\@
            vmovdqu {L}FINAL_X, (%r10)
            je {L}stored\@
            add $16, %r10
            vextracti128 $1, {L}FINAL, {L}FINAL_X
        .endif
{L}one_lane\@:
        {M}store_partial {L}FINAL_X, %r10
        xor %eax, %eax
    .endif
{L}stored\@:
.endm

// Runs a text from SRC to DST.
//   Takes:    LEN: a non-zero multiple of `unit`, which is 1 or 16; the outer keys; optional macros
//             to run around the full passes, if there are any
//   Gives:    SRC and DST at the last pass, which had FINAL_AT + LEN bytes
//   Clobbers: V0 to V7, ROUND_KEY, FINAL, TEMP; with a unit of 1 also %rax, %r8, %r10, %k1, %k3
.macro {M}passes unit, before_full, after_full
    cmp ${L}PASS, {L}LEN
    jbe {L}last_pass\@
    \before_full
    {M}hold_keys
    .p2align 4
{L}full_pass\@:
    cmp ${L}LOOK_AHEAD+{L}PASS, {L}LEN
    jb {L}near_the_end\@
    {M}prefetch {L}LOOK_AHEAD, {L}SRC, {L}PASS/64
{L}near_the_end\@:
    {M}full_pass
    sub ${L}PASS, {L}LEN
    cmp ${L}PASS, {L}LEN
    ja {L}full_pass\@
    {M}release_keys
    \after_full

{L}last_pass\@:
    // A whole final vector takes a plain load and store: a masked store cannot be forwarded.
    lea -1({L}LEN), {L}FINAL_AT
    and $-{L}VL, {L}FINAL_AT
    sub {L}FINAL_AT, {L}LEN
    .if \unit < {L}VL
        cmp ${L}VL, {L}LEN
        je {L}load_whole\@
        {M}load_short_final \unit
        jmp {L}final_loaded\@
    .endif
{L}load_whole\@:
    {M}move ({L}SRC,{L}FINAL_AT), {L}FINAL
{L}final_loaded\@:
    {M}choose_last_pass
    .if \unit < {L}VL
        cmp ${L}VL, {L}LEN
        je {L}store_whole\@
        {M}store_short_final \unit
        jmp {L}final_stored\@
    .endif
{L}store_whole\@:
    {M}move {L}FINAL, ({L}DST,{L}FINAL_AT)
{L}final_stored\@:
.endm

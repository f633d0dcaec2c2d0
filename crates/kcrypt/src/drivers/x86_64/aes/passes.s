// The loop of every mode whose blocks are independent.
//
// A pass takes up to eight vectors through the rounds side by side, which keeps two AES units of
// latency four busy. Full passes run while more than that is left. One last pass, of exactly the
// vectors that remain, does the rest; its final vector may be partial.
//
// A mode supplies three macros. `i` is a vector's place in the pass, and `text` its input: memory
// at any alignment, or a register. They may clobber TEMP.
//
//   _enter i, text, state        sets `state` to the cipher's input, whitened
//   _leave i, text, state, full  runs the last round, and leaves the output in `state`
//   _prepare i                   work for the next pass, spread between the rounds of a full one
//
// Each vector is read for the last time before it is stored, and they are stored in order. So the
// destination may overlap the source from below.

// Names the upper register whose number is an expression.
.macro _numbered name, number
    .irp n, 15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        .if \n == \number
            .set \name, V\n
        .endif
    .endr
.endm

.macro _pass_roles length, decrypt
    _cipher \length, \decrypt
    .set PASS, 8*VL
    .set EDGE_AT, %r11                  // where the final vector starts
    _alias ROUND_KEY, 8                 // V0 to V7 are the states
    _alias EDGE, 9                      // the final vector
    _alias TEMP, 10
    _alias FIRST_KEY, 12
    _alias LAST_KEY, 13                 // V11, V14 and V15 are the mode's

    // A broadcast to a zmm register takes turns from the AES units (9% on Zen 5). So for the length
    // of its full passes AVX-512 holds the round keys in KEY1 to KEY13.
    .set FIRST_HELD, 19
    .irp slot, 1,2,3,4,5,6,7,8,9,10,11,12,13
        _numbered KEY\slot, FIRST_HELD-1+\slot
    .endr
.endm

.macro _hold_key slot, unused
    _broadcast 16*\slot(KEYS), KEY\slot
.endm

.macro _hold_keys
    .if VL == 64
        _each_round 0, _hold_key
    .endif
.endm

// A mode that holds keys below FIRST_HELD wipes those itself. It may have used LAST_KEY for one.
.macro _release_keys
    .if VL == 64
        _wipe_range FIRST_HELD, 31
        _broadcast LAST_SLOT(KEYS), LAST_KEY
    .endif
.endm

.macro _load_keys
    _broadcast (KEYS), FIRST_KEY
    _broadcast LAST_SLOT(KEYS), LAST_KEY
.endm

.macro _round_with count, key
    .irp i, 0,1,2,3,4,5,6,7
        .if \i < \count
            _round \key, V\i
        .endif
    .endr
.endm

.macro _round_on slot, count
    _broadcast 16*\slot(KEYS), ROUND_KEY
    _round_with \count, ROUND_KEY
.endm

.macro _full_round slot, unused
    .if VL == 64
        _round_with 8, KEY\slot
    .else
        _round_on \slot, 8
    .endif
    .irp i, 0,1,2,3,4,5,6,7
        .if \slot == \i + 5
            _prepare \i
        .endif
    .endr
.endm

.macro _full_pass
    .irp i, 0,1,2,3,4,5,6,7
        _enter \i, \i*VL(SRC), V\i
    .endr
    _each_round 0, _full_round
    .irp i, 0,1,2,3,4,5,6,7
        _leave \i, \i*VL(SRC), V\i, 1
        _move V\i, \i*VL(DST)
    .endr
    add $PASS, SRC
    add $PASS, DST
.endm

// The last pass: `whole` vectors from memory, then EDGE, whose output stays there.
.macro _last_pass whole
    .irp i, 0,1,2,3,4,5,6
        .if \i < \whole
            _enter \i, \i*VL(SRC), V\i
        .endif
    .endr
    _enter \whole, EDGE, V\whole
    _each_round 0, _round_on, (\whole+1)
    .irp i, 0,1,2,3,4,5,6
        .if \i < \whole
            _leave \i, \i*VL(SRC), V\i, 0
            _move V\i, \i*VL(DST)
        .endif
    .endr
    _leave \whole, EDGE, V\whole, 0
    _move V\whole, EDGE
.endm

// Runs the last pass that EDGE_AT calls for, by a binary search of `count` sizes from `first` up.
.macro _choose_last_pass first, count, done
    .if \count == 1
        .irp whole, 0,1,2,3,4,5,6,7
            .if \whole == \first
                _last_pass \whole
            .endif
        .endr
        .if \first < 7
            jmp \done
        .endif
    .else
        cmp $(\first+\count/2)*VL, EDGE_AT
        jae .Lupper_half\@
        _choose_last_pass \first, (\count/2), \done
.Lupper_half\@:
        _choose_last_pass (\first+\count/2), (\count/2), \done
    .endif
.endm

// Loads EDGE from its LEN bytes, fewer than VL and a multiple of `grain`. Whole blocks do without
// a mask: a masked access waits for every store to the bytes that it leaves out.
.macro _load_short_edge grain
    .if \grain == 16
        _move (SRC,EDGE_AT), EDGE_X
        .if VL == 64
            cmp $32, LEN
            jb .Lloaded\@
            vmovdqu (SRC,EDGE_AT), EDGE_Y
            je .Lloaded\@
            vinserti32x4 $2, 32(SRC,EDGE_AT), EDGE, EDGE
        .endif
    .elseif VL == 64
        test $15, LEN
        jnz .Lragged\@
        _load_short_edge 16
        jmp .Lloaded\@
.Lragged\@:
        _byte_mask LEN, %k1, %rax
        vmovdqu8 (SRC,EDGE_AT), EDGE{{%k1}}{{z}}
    .else
        lea (SRC,EDGE_AT), %r10
        mov LEN, %r8
        .if VL == 32
            cmp $16, LEN
            jb .Lone_lane\@
            vmovdqu (%r10), EDGE_X
            je .Lloaded\@
            add $16, %r10
            sub $16, LEN
            _load_partial %r10, TEMP_X
            vinserti128 $1, TEMP_X, EDGE, EDGE
            jmp .Lrestore\@
        .endif
.Lone_lane\@:
        _load_partial %r10, EDGE_X
.Lrestore\@:
        mov %r8, LEN
    .endif
.Lloaded\@:
.endm

.macro _store_short_edge grain
    .if \grain == 16
        .if VL == 64
            cmp $32, LEN
            jb .Lone_lane\@
            vmovdqu EDGE_Y, (DST,EDGE_AT)
            je .Lstored\@
            vextracti32x4 $2, EDGE, 32(DST,EDGE_AT)
            jmp .Lstored\@
        .endif
.Lone_lane\@:
        _move EDGE_X, (DST,EDGE_AT)
    .elseif VL == 64
        test $15, LEN
        jnz .Lragged\@
        _store_short_edge 16
        jmp .Lstored\@
.Lragged\@:
        vmovdqu8 EDGE, (DST,EDGE_AT){{%k1}}
    .else
        lea (DST,EDGE_AT), %r10
        .if VL == 32
            cmp $16, LEN
            jb .Lone_lane\@
            vmovdqu EDGE_X, (%r10)
            je .Lstored\@
            add $16, %r10
            vextracti128 $1, EDGE, EDGE_X
        .endif
.Lone_lane\@:
        _store_partial EDGE_X, %r10
        xor %eax, %eax
    .endif
.Lstored\@:
.endm

// Runs LEN bytes, a non-zero multiple of `grain` (1 or 16), from SRC to DST. The other arguments
// are optional macros, to run around the full passes if there are any. Afterwards SRC and DST point
// at the last pass, which had EDGE_AT + LEN bytes. Clobbers %rax and %k1, and with a grain of 1
// also %r8 and %r10.
.macro _passes grain, before_full, after_full
    cmp $PASS, LEN
    jbe .Llast_pass\@
    \before_full
    _hold_keys
    .p2align 4
.Lfull_pass\@:
    cmp $LOOK_AHEAD+PASS, LEN
    jb .Lnear_the_end\@
    _prefetch LOOK_AHEAD, SRC, PASS/64
.Lnear_the_end\@:
    _full_pass
    sub $PASS, LEN
    cmp $PASS, LEN
    ja .Lfull_pass\@
    _release_keys
    \after_full

.Llast_pass\@:
    // A whole final vector takes a plain load and store: a masked store cannot be forwarded.
    lea -1(LEN), EDGE_AT
    and $-VL, EDGE_AT
    sub EDGE_AT, LEN
    .if \grain < VL
        cmp $VL, LEN
        je .Lload_whole\@
        _load_short_edge \grain
        jmp .Ledge_loaded\@
    .endif
.Lload_whole\@:
    _move (SRC,EDGE_AT), EDGE
.Ledge_loaded\@:
    _choose_last_pass 0, 8, .Lstore_edge\@
.Lstore_edge\@:
    .if \grain < VL
        cmp $VL, LEN
        je .Lstore_whole\@
        _store_short_edge \grain
        jmp .Ledge_stored\@
    .endif
.Lstore_whole\@:
    _move EDGE, (DST,EDGE_AT)
.Ledge_stored\@:
.endm

.macro _forget_passes
    .irp name, _pass_roles, _numbered, _hold_key, _load_keys, _round_with, _round_on
        .purgem \name
    .endr
    .irp name, _full_round, _full_pass, _last_pass, _choose_last_pass, _load_short_edge
        .purgem \name
    .endr
    .irp name, _hold_keys, _release_keys, _store_short_edge, _passes
        .purgem \name
    .endr
.endm

// Poly1305 on eight lanes, with 52-bit multiply-add.
//
// A number is three limbs of 44, 44 and 42 bits, which may run a few bits over. As 2^132 = 20,
//
//     x y = (x0 y0 + 20 x1 y2 + 20 x2 y1) + 2^44 (x0 y1 + x1 y0 + 20 x2 y2)
//                                         + 2^88 (x0 y2 + x1 y1 + x2 y0).
//
// Each lane runs Horner's rule in r^8 over every eighth block. At the end it is multiplied by the
// power of r that its last block is due, and the lanes are summed.
//
// Only zmm16 to zmm31 are used, so that opening can hold keystream in the others meanwhile.

// Below this many bytes, making the powers of r costs more than it saves. At least 128.
.set .Lifma_break_even, 192

.macro _ifma_name_registers
    _alias HORNER0,  16    // each lane's hash
    _alias HORNER1,  17
    _alias HORNER2,  18
    _alias POWERS0, 19    // lane i holds r^(i + 1)
    _alias POWERS1, 20
    _alias POWERS2, 21
    _alias FACTOR0, 22    // eight blocks, or a power of r
    _alias FACTOR1, 23
    _alias FACTOR2, 24
    _alias LOW0,    25    // the sums of the products' low 52 bits
    _alias LOW1,    26
    _alias LOW2,    27
    _alias HIGH0,   28    // and of the bits above those
    _alias HIGH1,   29
    _alias HIGH2,   30
    _alias MASK44,  31
.endm

// Splits the 128-bit numbers \x1:\x0 into limbs. Clobbers HIGH0.
.macro _ifma_split x0, x1, x2
    vpsrlq  $24, \x1, \x2
    vpsllq  $20, \x1, \x1
    vpsrlq  $44, \x0, HIGH0
    vpternlogq $0xa8, MASK44, HIGH0, \x1    // (x1 | HIGH0) & MASK44
    vpandq  MASK44, \x0, \x0
.endm

// Turns eight blocks, four in \x2 and four at \rest, into limbs. The lanes get them in the order
// 0 4 1 5 2 6 3 7.
.macro _ifma_unpack rest, x0, x1, x2
    vpunpcklqdq \rest, \x2, \x0
    vpunpckhqdq \rest, \x2, \x1
    _ifma_split \x0, \x1, \x2
    vporq   {constants}+{block_bit}(%rip){{1to8}}, \x2, \x2
.endm

.macro _ifma_load offset, x0, x1, x2
    vmovdqu64 \offset(UNHASHED), \x2
    vmovdqu64 \offset+64(UNHASHED), HIGH0
    _ifma_unpack HIGH0, \x0, \x1, \x2
.endm

.macro _ifma_clear a, b, c
    vpxorq  \a, \a, \a
    vpxorq  \b, \b, \b
    vpxorq  \c, \c, \c
.endm

.macro _ifma_term limb, x, y
    vpmadd52luq \y, \x, LOW\limb
    vpmadd52huq \y, \x, HIGH\limb
.endm

// Adds x y to the sums. \y1_20 and \y2_20 are 20 y1 and 20 y2. Limb 0 of x is ready last.
.macro _ifma_multiply x, y0, y1, y2, y1_20, y2_20
    _ifma_term 0, \x\()2, \y1_20
    _ifma_term 1, \x\()2, \y2_20
    _ifma_term 2, \x\()2, \y0
    _ifma_term 0, \x\()1, \y2_20
    _ifma_term 1, \x\()1, \y0
    _ifma_term 2, \x\()1, \y1
    _ifma_term 0, \x\()0, \y0
    _ifma_term 1, \x\()0, \y1
    _ifma_term 2, \x\()0, \y2
.endm

// The same, by a power in the frame.
.macro _ifma_multiply_stored x, power
    _ifma_multiply \x, \power(%rbp){{1to8}}, \power+8(%rbp){{1to8}}, \power+16(%rbp){{1to8}}, \power+24(%rbp){{1to8}}, \power+32(%rbp){{1to8}}
.endm

// \y1_20 and \y2_20 = 20 times the upper limbs of FACTOR.
.macro _ifma_scale y1_20, y2_20
    vpxorq  \y1_20, \y1_20, \y1_20
    vpxorq  \y2_20, \y2_20, \y2_20
    vpmadd52luq {constants}+{twenty}(%rip){{1to8}}, FACTOR1, \y1_20
    vpmadd52luq {constants}+{twenty}(%rip){{1to8}}, FACTOR2, \y2_20
.endm

// Moves each HIGH into the next LOW: 2^52 is 2^8 in the next limb, and 2^140 = 5 * 2^10. The hash's
// limbs are at most 2^45, 2^45 and 7 * 2^40, and a power's are less than 2^17 over their width. So
// with two products summed these stay below 2^51, within the multiplier's 52 bits.
.macro _ifma_fold
    vpmadd52luq {constants}+{top_weight}(%rip){{1to8}}, HIGH2, LOW0
    vpsllq  $(8), HIGH0, HIGH0
    vpsllq  $(8), HIGH1, HIGH1
    vpaddq  HIGH0, LOW1, LOW1
    vpaddq  HIGH1, LOW2, LOW2
.endm

// Reduces the sums into \x, in the lanes of \mask. All three carries are taken at once, which
// leaves a limb less than 2^17 over.
.macro _ifma_carry x, mask
    _ifma_fold
    vpsrlq  $42, LOW2, HIGH2
    vpsrlq  $44, LOW1, HIGH1
    vpsrlq  $44, LOW0, HIGH0
    vpandq  {constants}+{mask_42}(%rip){{1to8}}, LOW2, LOW2
    vpandq  MASK44, LOW1, LOW1
    vpandq  MASK44, LOW0, \x\()0\mask
    vpaddq  HIGH1, LOW2, \x\()2\mask
    vpaddq  HIGH0, LOW1, \x\()1\mask
    vpmadd52luq {constants}+{five}(%rip){{1to8}}, HIGH2, \x\()0\mask
.endm

// Puts r^\exponent from POWERS in every lane of FACTOR, with its multiples in HORNER1 and HORNER2.
.macro _ifma_spread_power exponent
    mov     $\exponent-1, %eax
    vpbroadcastq %rax, HORNER0
    vpermq  POWERS0, HORNER0, FACTOR0
    vpermq  POWERS1, HORNER0, FACTOR1
    vpermq  POWERS2, HORNER0, FACTOR2
    _ifma_scale HORNER1, HORNER2
.endm

// The sums = \x times FACTOR, whose multiples are in \y1_20 and \y2_20.
.macro _ifma_product x, y1_20, y2_20
    _ifma_clear LOW0, LOW1, LOW2
    _ifma_clear HIGH0, HIGH1, HIGH2
    _ifma_multiply \x, FACTOR0, FACTOR1, FACTOR2, \y1_20, \y2_20
.endm

// Multiplies the \lanes of POWERS by FACTOR.
.macro _ifma_raise lanes
    mov     $\lanes, %eax
    kmovw   %eax, %k1
    _ifma_product POWERS, HORNER1, HORNER2
    _ifma_carry POWERS, {{%k1}}
.endm

// Stores FACTOR, HORNER1 and HORNER2, which are the same in every lane, as a power in the frame.
.macro _ifma_store_power power
    vmovq   FACTOR0_X, \power(%rbp)
    vmovq   FACTOR1_X, \power+8(%rbp)
    vmovq   FACTOR2_X, \power+16(%rbp)
    vmovq   HORNER1_X, \power+24(%rbp)
    vmovq   HORNER2_X, \power+32(%rbp)
.endm

// Fills POWERS, .Lr_pow8 and, if COUNT calls for it, .Lr_pow16.
.macro _ifma_make_powers
    vpbroadcastq .Lr0(%rbp), FACTOR0
    vpbroadcastq .Lr1(%rbp), FACTOR1
    _ifma_split FACTOR0, FACTOR1, FACTOR2
    _ifma_scale HORNER1, HORNER2
    vmovdqa64 FACTOR0, POWERS0
    vmovdqa64 FACTOR1, POWERS1
    vmovdqa64 FACTOR2, POWERS2
    _ifma_raise 0b10101010
    _ifma_spread_power 2
    _ifma_raise 0b11001100
    _ifma_spread_power 4
    _ifma_raise 0b11110000
    _ifma_spread_power 8
    _ifma_store_power .Lr_pow8
    cmp     $(128+256), COUNT
    jb      .Lenough\@
    _ifma_product FACTOR, HORNER1, HORNER2
    _ifma_carry FACTOR
    _ifma_scale HORNER1, HORNER2
    _ifma_store_power .Lr_pow16
.Lenough\@:
.endm

// Hashes the COUNT bytes at UNHASHED, at least 128, padded with zeros to whole blocks.
.macro _ifma_absorb
    _ifma_name_registers
    vpbroadcastq {constants}+{mask_44}(%rip), MASK44
    _ifma_make_powers
    lea     -1(COUNT), TMP1
    shr     $(4), TMP1                        // the last block's number

    // The hash so far joins the first block.
    _poly_reduce
    vmovq   HASH0, HORNER0_X
    vmovq   HASH1, HORNER1_X
    _ifma_split HORNER0, HORNER1, HORNER2
    shl     $(40), HASH2
    vmovq   HASH2, HIGH0_X
    vpaddq  HIGH0, HORNER2, HORNER2
    _ifma_load 0, FACTOR0, FACTOR1, FACTOR2
    vpaddq  FACTOR0, HORNER0, HORNER0
    vpaddq  FACTOR1, HORNER1, HORNER1
    vpaddq  FACTOR2, HORNER2, HORNER2
    sub     $-128, UNHASHED
    sub     $(128+256), COUNT
    jb      .Lrest\@

    // lanes = lanes r^16 + (eight blocks) r^8 + (eight more): one chain of carries for sixteen.
    .p2align 4
.Lsixteen\@:
    _ifma_load 0, FACTOR0, FACTOR1, FACTOR2
    _ifma_load 128, LOW0, LOW1, LOW2
    _ifma_clear HIGH0, HIGH1, HIGH2
    _ifma_multiply_stored FACTOR, .Lr_pow8
    _ifma_multiply_stored HORNER, .Lr_pow16
    _ifma_carry HORNER
    add     $(256), UNHASHED
    sub     $(256), COUNT
    jae     .Lsixteen\@
.Lrest\@:
    add     $(256), COUNT
    jz      .Lsum\@

    // lanes = lanes r^8 + (up to eight blocks), in the lanes that get one.
.Leight\@:
    mov     $-1, %rax
    xor     %edx, %edx
    mov     COUNT, TMP0
    sub     $(64), TMP0
    cmovb   %rdx, TMP0
    bzhi    COUNT, %rax, %rdx
    bzhi    TMP0, %rax, %rax
    kmovq   %rdx, %k1
    kmovq   %rax, %k2
    vmovdqu8 (UNHASHED), LOW2{{%k1}}{{z}}
    vmovdqu8 64(UNHASHED), HIGH0{{%k2}}{{z}}
    _ifma_unpack HIGH0, LOW0, LOW1, LOW2
    lea     15(COUNT), %rax
    shr     $(4), %rax
    vpbroadcastq %rax, HIGH0
    vpcmpgtq {constants}+{lane_blocks}(%rip), HIGH0, %k1
    _ifma_clear HIGH0, HIGH1, HIGH2
    _ifma_multiply_stored HORNER, .Lr_pow8
    _ifma_carry HORNER, {{%k1}}
    sub     $-128, UNHASHED
    sub     $(128), COUNT
    ja      .Leight\@

    // A lane whose last block has n others after it is due r^(n + 1). vpermq reads n modulo 8.
.Lsum\@:
    vpbroadcastq TMP1, HIGH0
    vpsubq  {constants}+{lane_blocks}(%rip), HIGH0, HIGH0
    vpermq  POWERS0, HIGH0, FACTOR0
    vpermq  POWERS1, HIGH0, FACTOR1
    vpermq  POWERS2, HIGH0, FACTOR2
    _ifma_scale POWERS1, POWERS2
    _ifma_product HORNER, POWERS1, POWERS2
    _ifma_fold
    _ifma_sum_lanes
.endm

// Sums LOW over the lanes, to less than 2^58 a limb, and makes that the scalar hash.
.macro _ifma_sum_lanes
    vpunpckhqdq LOW1, LOW0, HIGH0
    vpunpcklqdq LOW1, LOW0, LOW0
    vpunpckhqdq LOW2, LOW2, HIGH2
    vpaddq  HIGH0, LOW0, LOW0               // limbs 0 and 1, side by side
    vpaddq  HIGH2, LOW2, LOW2
    .irp order, 0x4e, 0xb1
        vshufi64x2 $\order, LOW0, LOW0, HIGH0
        vshufi64x2 $\order, LOW2, LOW2, HIGH2
        vpaddq  HIGH0, LOW0, LOW0
        vpaddq  HIGH2, LOW2, LOW2
    .endr
    vmovq   LOW0_X, HASH0
    vpunpckhqdq LOW0_X, LOW0_X, HIGH0_X     // vpextrq would need AVX512DQ for an upper register
    vmovq   HIGH0_X, HASH1
    vmovq   LOW2_X, HASH2
    mov     HASH1, %rax
    mov     HASH2, %rdx
    shl     $(44), %rax
    shr     $(20), HASH1
    shl     $(24), %rdx
    shr     $(40), HASH2
    _poly_add %rax, %rdx, $(0)
.endm

.macro _forget_ifma
    .irp name, name_registers, split, unpack, load, clear, term, multiply, multiply_stored, scale, fold
        .purgem _ifma_\name
    .endr
    .irp name, carry, spread_power, product, raise, store_power, make_powers, absorb, sum_lanes
        .purgem _ifma_\name
    .endr
.endm

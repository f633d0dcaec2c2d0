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
.set {L}ifma_break_even, 192

.macro kcrypt_ifma_name_registers
    kcrypt_alias {L}HORNER0,  16  // each lane's hash
    kcrypt_alias {L}HORNER1,  17
    kcrypt_alias {L}HORNER2,  18
    kcrypt_alias {L}POWERS0, 19  // lane i holds r^(i + 1)
    kcrypt_alias {L}POWERS1, 20
    kcrypt_alias {L}POWERS2, 21
    kcrypt_alias {L}FACTOR0, 22  // eight blocks, or a power of r
    kcrypt_alias {L}FACTOR1, 23
    kcrypt_alias {L}FACTOR2, 24
    kcrypt_alias {L}LOW0,    25  // the sums of the products' low 52 bits
    kcrypt_alias {L}LOW1,    26
    kcrypt_alias {L}LOW2,    27
    kcrypt_alias {L}HIGH0,   28  // and of the bits above those
    kcrypt_alias {L}HIGH1,   29
    kcrypt_alias {L}HIGH2,   30
    kcrypt_alias {L}MASK44,  31
.endm

// Splits the 128-bit numbers \x1:\x0 into limbs. Clobbers HIGH0.
.macro kcrypt_ifma_split x0, x1, x2
    vpsrlq  $24, \x1, \x2
    vpsllq  $20, \x1, \x1
    vpsrlq  $44, \x0, {L}HIGH0
    vpternlogq $0xa8, {L}MASK44, {L}HIGH0, \x1  // (x1 | HIGH0) & MASK44
    vpandq  {L}MASK44, \x0, \x0
.endm

// Turns eight blocks, four in \x2 and four at \rest, into limbs. The lanes get them in the order
// 0 4 1 5 2 6 3 7.
.macro kcrypt_ifma_unpack rest, x0, x1, x2
    vpunpcklqdq \rest, \x2, \x0
    vpunpckhqdq \rest, \x2, \x1
    kcrypt_ifma_split \x0, \x1, \x2
    vporq   {constants}+{block_bit}(%rip){{1to8}}, \x2, \x2
.endm

.macro kcrypt_ifma_load offset, x0, x1, x2
    vmovdqu64 \offset({L}UNHASHED), \x2
    vmovdqu64 \offset+64({L}UNHASHED), {L}HIGH0
    kcrypt_ifma_unpack {L}HIGH0, \x0, \x1, \x2
.endm

.macro kcrypt_ifma_clear a, b, c
    vpxorq  \a, \a, \a
    vpxorq  \b, \b, \b
    vpxorq  \c, \c, \c
.endm

.macro kcrypt_ifma_term limb, x, y
    vpmadd52luq \y, \x, {L}LOW\limb
    vpmadd52huq \y, \x, {L}HIGH\limb
.endm

// Adds x y to the sums. \y1_20 and \y2_20 are 20 y1 and 20 y2. Limb 0 of x is ready last.
.macro kcrypt_ifma_multiply x, y0, y1, y2, y1_20, y2_20
    kcrypt_ifma_term 0, \x\()2, \y1_20
    kcrypt_ifma_term 1, \x\()2, \y2_20
    kcrypt_ifma_term 2, \x\()2, \y0
    kcrypt_ifma_term 0, \x\()1, \y2_20
    kcrypt_ifma_term 1, \x\()1, \y0
    kcrypt_ifma_term 2, \x\()1, \y1
    kcrypt_ifma_term 0, \x\()0, \y0
    kcrypt_ifma_term 1, \x\()0, \y1
    kcrypt_ifma_term 2, \x\()0, \y2
.endm

// The same, by a power in the frame.
.macro kcrypt_ifma_multiply_stored x, power
    kcrypt_ifma_multiply \x, \power(%rbp){{1to8}}, \power+8(%rbp){{1to8}}, \power+16(%rbp){{1to8}}, \power+24(%rbp){{1to8}}, \power+32(%rbp){{1to8}}
.endm

// \y1_20 and \y2_20 = 20 times the upper limbs of FACTOR.
.macro kcrypt_ifma_scale y1_20, y2_20
    vpxorq  \y1_20, \y1_20, \y1_20
    vpxorq  \y2_20, \y2_20, \y2_20
    vpmadd52luq {constants}+{twenty}(%rip){{1to8}}, {L}FACTOR1, \y1_20
    vpmadd52luq {constants}+{twenty}(%rip){{1to8}}, {L}FACTOR2, \y2_20
.endm

// Moves each HIGH into the next LOW: 2^52 is 2^8 in the next limb, and 2^140 = 5 * 2^10. The hash's
// limbs are at most 2^45, 2^45 and 7 * 2^40, and a power's are less than 2^17 over their width. So
// with two products summed these stay below 2^51, within the multiplier's 52 bits.
.macro kcrypt_ifma_fold
    vpmadd52luq {constants}+{top_weight}(%rip){{1to8}}, {L}HIGH2, {L}LOW0
    vpsllq  $(8), {L}HIGH0, {L}HIGH0
    vpsllq  $(8), {L}HIGH1, {L}HIGH1
    vpaddq  {L}HIGH0, {L}LOW1, {L}LOW1
    vpaddq  {L}HIGH1, {L}LOW2, {L}LOW2
.endm

// Reduces the sums into \x, in the lanes of \mask. All three carries are taken at once, which
// leaves a limb less than 2^17 over.
.macro kcrypt_ifma_carry x, mask
    kcrypt_ifma_fold
    vpsrlq  $42, {L}LOW2, {L}HIGH2
    vpsrlq  $44, {L}LOW1, {L}HIGH1
    vpsrlq  $44, {L}LOW0, {L}HIGH0
    vpandq  {constants}+{mask_42}(%rip){{1to8}}, {L}LOW2, {L}LOW2
    vpandq  {L}MASK44, {L}LOW1, {L}LOW1
    vpandq  {L}MASK44, {L}LOW0, \x\()0\mask
    vpaddq  {L}HIGH1, {L}LOW2, \x\()2\mask
    vpaddq  {L}HIGH0, {L}LOW1, \x\()1\mask
    vpmadd52luq {constants}+{five}(%rip){{1to8}}, {L}HIGH2, \x\()0\mask
.endm

// Puts r^\exponent from POWERS in every lane of FACTOR, with its multiples in HORNER1 and HORNER2.
.macro kcrypt_ifma_spread_power exponent
    mov     $\exponent-1, %eax
    vpbroadcastq %rax, {L}HORNER0
    vpermq  {L}POWERS0, {L}HORNER0, {L}FACTOR0
    vpermq  {L}POWERS1, {L}HORNER0, {L}FACTOR1
    vpermq  {L}POWERS2, {L}HORNER0, {L}FACTOR2
    kcrypt_ifma_scale {L}HORNER1, {L}HORNER2
.endm

// The sums = \x times FACTOR, whose multiples are in \y1_20 and \y2_20.
.macro kcrypt_ifma_product x, y1_20, y2_20
    kcrypt_ifma_clear {L}LOW0, {L}LOW1, {L}LOW2
    kcrypt_ifma_clear {L}HIGH0, {L}HIGH1, {L}HIGH2
    kcrypt_ifma_multiply \x, {L}FACTOR0, {L}FACTOR1, {L}FACTOR2, \y1_20, \y2_20
.endm

// Multiplies the \lanes of POWERS by FACTOR.
.macro kcrypt_ifma_raise lanes
    mov     $\lanes, %eax
    kmovw   %eax, %k1
    kcrypt_ifma_product {L}POWERS, {L}HORNER1, {L}HORNER2
    kcrypt_ifma_carry {L}POWERS, {{%k1}}
.endm

// Stores FACTOR, HORNER1 and HORNER2, which are the same in every lane, as a power in the frame.
.macro kcrypt_ifma_store_power power
    vmovq   {L}FACTOR0_X, \power(%rbp)
    vmovq   {L}FACTOR1_X, \power+8(%rbp)
    vmovq   {L}FACTOR2_X, \power+16(%rbp)
    vmovq   {L}HORNER1_X, \power+24(%rbp)
    vmovq   {L}HORNER2_X, \power+32(%rbp)
.endm

// Fills POWERS, r_pow8 and, if COUNT calls for it, r_pow16.
.macro kcrypt_ifma_make_powers
    vpbroadcastq {L}r0(%rbp), {L}FACTOR0
    vpbroadcastq {L}r1(%rbp), {L}FACTOR1
    kcrypt_ifma_split {L}FACTOR0, {L}FACTOR1, {L}FACTOR2
    kcrypt_ifma_scale {L}HORNER1, {L}HORNER2
    vmovdqa64 {L}FACTOR0, {L}POWERS0
    vmovdqa64 {L}FACTOR1, {L}POWERS1
    vmovdqa64 {L}FACTOR2, {L}POWERS2
    kcrypt_ifma_raise 0b10101010
    kcrypt_ifma_spread_power 2
    kcrypt_ifma_raise 0b11001100
    kcrypt_ifma_spread_power 4
    kcrypt_ifma_raise 0b11110000
    kcrypt_ifma_spread_power 8
    kcrypt_ifma_store_power {L}r_pow8
    cmp     $(128+256), {L}COUNT
    jb      {L}enough\@
    kcrypt_ifma_product {L}FACTOR, {L}HORNER1, {L}HORNER2
    kcrypt_ifma_carry {L}FACTOR
    kcrypt_ifma_scale {L}HORNER1, {L}HORNER2
    kcrypt_ifma_store_power {L}r_pow16
{L}enough\@:
.endm

// Hashes the COUNT bytes at UNHASHED, at least 128, padded with zeros to whole blocks.
.macro kcrypt_ifma_absorb
    kcrypt_ifma_name_registers
    vpbroadcastq {constants}+{mask_44}(%rip), {L}MASK44
    kcrypt_ifma_make_powers
    lea     -1({L}COUNT), {L}TMP1
    shr     $(4), {L}TMP1                     // the last block's number

    // The hash so far joins the first block.
    kcrypt_poly_reduce
    vmovq   {L}HASH0, {L}HORNER0_X
    vmovq   {L}HASH1, {L}HORNER1_X
    kcrypt_ifma_split {L}HORNER0, {L}HORNER1, {L}HORNER2
    shl     $(40), {L}HASH2
    vmovq   {L}HASH2, {L}HIGH0_X
    vpaddq  {L}HIGH0, {L}HORNER2, {L}HORNER2
    kcrypt_ifma_load 0, {L}FACTOR0, {L}FACTOR1, {L}FACTOR2
    vpaddq  {L}FACTOR0, {L}HORNER0, {L}HORNER0
    vpaddq  {L}FACTOR1, {L}HORNER1, {L}HORNER1
    vpaddq  {L}FACTOR2, {L}HORNER2, {L}HORNER2
    sub     $-128, {L}UNHASHED
    sub     $(128+256), {L}COUNT
    jb      {L}rest\@

    // lanes = lanes r^16 + (eight blocks) r^8 + (eight more): one chain of carries for sixteen.
    .p2align 4
{L}sixteen\@:
    kcrypt_ifma_load 0, {L}FACTOR0, {L}FACTOR1, {L}FACTOR2
    kcrypt_ifma_load 128, {L}LOW0, {L}LOW1, {L}LOW2
    kcrypt_ifma_clear {L}HIGH0, {L}HIGH1, {L}HIGH2
    kcrypt_ifma_multiply_stored {L}FACTOR, {L}r_pow8
    kcrypt_ifma_multiply_stored {L}HORNER, {L}r_pow16
    kcrypt_ifma_carry {L}HORNER
    add     $(256), {L}UNHASHED
    sub     $(256), {L}COUNT
    jae     {L}sixteen\@
{L}rest\@:
    add     $(256), {L}COUNT
    jz      {L}sum\@

    // lanes = lanes r^8 + (up to eight blocks), in the lanes that get one.
{L}eight\@:
    mov     $-1, %rax
    xor     %edx, %edx
    mov     {L}COUNT, {L}TMP0
    sub     $(64), {L}TMP0
    cmovb   %rdx, {L}TMP0
    bzhi    {L}COUNT, %rax, %rdx
    bzhi    {L}TMP0, %rax, %rax
    kmovq   %rdx, %k1
    kmovq   %rax, %k2
    vmovdqu8 ({L}UNHASHED), {L}LOW2{{%k1}}{{z}}
    vmovdqu8 64({L}UNHASHED), {L}HIGH0{{%k2}}{{z}}
    kcrypt_ifma_unpack {L}HIGH0, {L}LOW0, {L}LOW1, {L}LOW2
    lea     15({L}COUNT), %rax
    shr     $(4), %rax
    vpbroadcastq %rax, {L}HIGH0
    vpcmpgtq {constants}+{lane_blocks}(%rip), {L}HIGH0, %k1
    kcrypt_ifma_clear {L}HIGH0, {L}HIGH1, {L}HIGH2
    kcrypt_ifma_multiply_stored {L}HORNER, {L}r_pow8
    kcrypt_ifma_carry {L}HORNER, {{%k1}}
    sub     $-128, {L}UNHASHED
    sub     $(128), {L}COUNT
    ja      {L}eight\@

    // A lane whose last block has n others after it is due r^(n + 1). vpermq reads n modulo 8.
{L}sum\@:
    vpbroadcastq {L}TMP1, {L}HIGH0
    vpsubq  {constants}+{lane_blocks}(%rip), {L}HIGH0, {L}HIGH0
    vpermq  {L}POWERS0, {L}HIGH0, {L}FACTOR0
    vpermq  {L}POWERS1, {L}HIGH0, {L}FACTOR1
    vpermq  {L}POWERS2, {L}HIGH0, {L}FACTOR2
    kcrypt_ifma_scale {L}POWERS1, {L}POWERS2
    kcrypt_ifma_product {L}HORNER, {L}POWERS1, {L}POWERS2
    kcrypt_ifma_fold
    kcrypt_ifma_sum_lanes
.endm

// Sums LOW over the lanes, to less than 2^58 a limb, and makes that the scalar hash.
.macro kcrypt_ifma_sum_lanes
    vpunpckhqdq {L}LOW1, {L}LOW0, {L}HIGH0
    vpunpcklqdq {L}LOW1, {L}LOW0, {L}LOW0
    vpunpckhqdq {L}LOW2, {L}LOW2, {L}HIGH2
    vpaddq  {L}HIGH0, {L}LOW0, {L}LOW0      // limbs 0 and 1, side by side
    vpaddq  {L}HIGH2, {L}LOW2, {L}LOW2
    .irp order, 0x4e, 0xb1
        vshufi64x2 $\order, {L}LOW0, {L}LOW0, {L}HIGH0
        vshufi64x2 $\order, {L}LOW2, {L}LOW2, {L}HIGH2
        vpaddq  {L}HIGH0, {L}LOW0, {L}LOW0
        vpaddq  {L}HIGH2, {L}LOW2, {L}LOW2
    .endr
    vmovq   {L}LOW0_X, {L}HASH0
    vpunpckhqdq {L}LOW0_X, {L}LOW0_X, {L}HIGH0_X  // vpextrq would need AVX512DQ up here
    vmovq   {L}HIGH0_X, {L}HASH1
    vmovq   {L}LOW2_X, {L}HASH2
    mov     {L}HASH1, %rax
    mov     {L}HASH2, %rdx
    shl     $(44), %rax
    shr     $(20), {L}HASH1
    shl     $(24), %rdx
    shr     $(40), {L}HASH2
    kcrypt_poly_add %rax, %rdx, $(0)
.endm

.macro kcrypt_forget_ifma
    .irp name, name_registers, split, unpack, load, clear, term, multiply, multiply_stored, scale, fold
        .purgem kcrypt_ifma_\name
    .endr
    .irp name, carry, spread_power, product, raise, store_power, make_powers, absorb, sum_lanes
        .purgem kcrypt_ifma_\name
    .endr
.endm

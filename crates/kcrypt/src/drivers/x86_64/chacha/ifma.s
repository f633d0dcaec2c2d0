// Poly1305 on eight lanes, with 52-bit multiply-add.
//
// A number is three limbs of 44, 44 and 42 bits, which may run a few bits over. As 2^132 = 20,
//
//     x y = (x0 y0 + 20 x1 y2 + 20 x2 y1) + 2^44 (x0 y1 + x1 y0 + 20 x2 y2)
//                                         + 2^88 (x0 y2 + x1 y1 + x2 y0).
//
// Each lane runs Horner's rule in r^8 over every eighth block. At the end it is multiplied by the
// power of r that its last block needs, and the lanes are summed.
//
// Only zmm16 to zmm31 are used, so that opening can hold keystream in the others meanwhile.

// Below this many bytes, making the powers of r costs more than it saves. At least 128.
.set {L}ifma_break_even, 192

// frame.s names all of these as secret too, so the entry point wipes them.
.if {L}HAS_IFMA
    {M}require {L}HAS_TERNARY, "Poly1305 on IFMA needs ternary logic"
    {M}secret {L}HORNER0, 16            // each lane's hash
    {M}secret {L}HORNER1, 17
    {M}secret {L}HORNER2, 18
    {M}secret {L}POWERS0, 19            // lane i holds r^(i + 1)
    {M}secret {L}POWERS1, 20
    {M}secret {L}POWERS2, 21
    {M}secret {L}FACTOR0, 22            // eight blocks, or a power of r
    {M}secret {L}FACTOR1, 23
    {M}secret {L}FACTOR2, 24
    {M}secret {L}LOW0, 25               // the sums of the products' low 52 bits
    {M}secret {L}LOW1, 26
    {M}secret {L}LOW2, 27
    {M}secret {L}HIGH0, 28              // and of the bits above those
    {M}secret {L}HIGH1, 29
    {M}secret {L}HIGH2, 30
    {M}public {L}MASK44, 31
.endif

// Splits 128-bit numbers into limbs.
//   Takes:    `x1`:`x0`
//   Gives:    `x0`, `x1`, `x2`
//   Clobbers: HIGH0
.macro {M}ifma_split x0, x1, x2
    vpsrlq  $24, \x1, \x2
    vpsllq  $20, \x1, \x1
    vpsrlq  $44, \x0, {L}HIGH0
    vpternlogq $0xa8, {L}MASK44, {L}HIGH0, \x1 // (x1 | HIGH0) & MASK44
    vpandq  {L}MASK44, \x0, \x0
.endm

// Turns eight blocks into limbs. The lanes get them in the order 0 4 1 5 2 6 3 7.
//   Takes:    four in `x2`, and four in `rest`
//   Gives:    `x0`, `x1`, `x2`, with 2^128 added
//   Clobbers: HIGH0
.macro {M}ifma_unpack rest, x0, x1, x2
    vpunpcklqdq \rest, \x2, \x0
    vpunpckhqdq \rest, \x2, \x1
    {M}ifma_split \x0, \x1, \x2
    vporq   {constants}+{block_bit}(%rip){{1to8}}, \x2, \x2
.endm

// The same for the eight blocks at UNHASHED + `offset`.
.macro {M}ifma_load offset, x0, x1, x2
    vmovdqu64 \offset({L}UNHASHED), \x2
    vmovdqu64 \offset+64({L}UNHASHED), {L}HIGH0
    {M}ifma_unpack {L}HIGH0, \x0, \x1, \x2
.endm

// Zeroes three limbs.
.macro {M}ifma_clear a, b, c
    vpxorq  \a, \a, \a
    vpxorq  \b, \b, \b
    vpxorq  \c, \c, \c
.endm

// Adds the product of two limbs to the sums of `limb`.
.macro {M}ifma_term limb, x, y
    vpmadd52luq \y, \x, {L}LOW\limb
    vpmadd52huq \y, \x, {L}HIGH\limb
.endm

// Adds x y to the sums. Limb 0 of x is ready last.
//   Takes:    `x`: the stem of three names; `y1_20` and `y2_20`: 20 y1 and 20 y2
.macro {M}ifma_multiply x, y0, y1, y2, y1_20, y2_20
    {M}ifma_term 0, \x\()2, \y1_20
    {M}ifma_term 1, \x\()2, \y2_20
    {M}ifma_term 2, \x\()2, \y0
    {M}ifma_term 0, \x\()1, \y2_20
    {M}ifma_term 1, \x\()1, \y0
    {M}ifma_term 2, \x\()1, \y1
    {M}ifma_term 0, \x\()0, \y0
    {M}ifma_term 1, \x\()0, \y1
    {M}ifma_term 2, \x\()0, \y2
.endm

// The same, by a power in the frame.
.macro {M}ifma_multiply_stored x, power
    {M}ifma_multiply \x, \power(%rbp){{1to8}}, \power+8(%rbp){{1to8}}, \power+16(%rbp){{1to8}}, \power+24(%rbp){{1to8}}, \power+32(%rbp){{1to8}}
.endm

// Makes the multiples of `y`, which is the stem of three names.
//   Gives:    `y1_20` and `y2_20`: 20 times its upper limbs
.macro {M}ifma_scale y1_20, y2_20, y={L}FACTOR
    vpxorq  \y1_20, \y1_20, \y1_20
    vpxorq  \y2_20, \y2_20, \y2_20
    vpmadd52luq {constants}+{twenty}(%rip){{1to8}}, \y\()1, \y1_20
    vpmadd52luq {constants}+{twenty}(%rip){{1to8}}, \y\()2, \y2_20
.endm

// Adds each HIGH into the next LOW: 2^52 is 2^8 in the next limb, and 2^140 = 5 * 2^10. The hash's
// limbs are at most 2^45, 2^45 and 7 * 2^40, and a power's are less than 2^17 over their width. So
// with two products summed these stay below 2^51, within the multiplier's 52 bits.
//   Gives:    LOW0 to LOW2
//   Clobbers: HIGH0, HIGH1
.macro {M}ifma_fold
    vpmadd52luq {constants}+{top_weight}(%rip){{1to8}}, {L}HIGH2, {L}LOW0
    vpsllq  $(8), {L}HIGH0, {L}HIGH0
    vpsllq  $(8), {L}HIGH1, {L}HIGH1
    vpaddq  {L}HIGH0, {L}LOW1, {L}LOW1
    vpaddq  {L}HIGH1, {L}LOW2, {L}LOW2
.endm

// Reduces the sums. All three carries are done at once, which leaves a limb less than 2^17 over.
//   Gives:    `x`, in the lanes of `mask` if there is one
//   Clobbers: the sums
.macro {M}ifma_carry x, mask
    {M}ifma_fold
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

// Spreads r^`exponent` from POWERS.
//   Gives:    FACTOR, in every lane, with its multiples in HORNER1 and HORNER2
//   Clobbers: HORNER0, %rax
.macro {M}ifma_spread_power exponent
    mov     $\exponent-1, %eax
    vpbroadcastq %rax, {L}HORNER0
    vpermq  {L}POWERS0, {L}HORNER0, {L}FACTOR0
    vpermq  {L}POWERS1, {L}HORNER0, {L}FACTOR1
    vpermq  {L}POWERS2, {L}HORNER0, {L}FACTOR2
    {M}ifma_scale {L}HORNER1, {L}HORNER2
.endm

// The sums = `x` times FACTOR.
//   Takes:    FACTOR's multiples in `y1_20` and `y2_20`
.macro {M}ifma_product x, y1_20, y2_20
    {M}ifma_clear {L}LOW0, {L}LOW1, {L}LOW2
    {M}ifma_clear {L}HIGH0, {L}HIGH1, {L}HIGH2
    {M}ifma_multiply \x, {L}FACTOR0, {L}FACTOR1, {L}FACTOR2, \y1_20, \y2_20
.endm

// Multiplies the `lanes` of POWERS by FACTOR.
//   Takes:    FACTOR's multiples in HORNER1 and HORNER2
//   Clobbers: the sums, %rax, %k1
.macro {M}ifma_raise lanes
    mov     $\lanes, %eax
    kmovw   %eax, %k1
    {M}ifma_product {L}POWERS, {L}HORNER1, {L}HORNER2
    {M}ifma_carry {L}POWERS, {{%k1}}
.endm

// Stores FACTOR, HORNER1 and HORNER2, which are the same in every lane, as a power in the frame.
.macro {M}ifma_store_power power
    vmovq   {L}FACTOR0_X, \power(%rbp)
    vmovq   {L}FACTOR1_X, \power+8(%rbp)
    vmovq   {L}FACTOR2_X, \power+16(%rbp)
    vmovq   {L}HORNER1_X, \power+24(%rbp)
    vmovq   {L}HORNER2_X, \power+32(%rbp)
.endm

// Makes the powers of r.
//   Gives:    POWERS, r_pow8 and, if COUNT calls for it, r_pow16
//   Clobbers: HORNER, FACTOR, the sums, %rax, %k1
.macro {M}ifma_make_powers
    vpbroadcastq {L}r0(%rbp), {L}FACTOR0
    vpbroadcastq {L}r1(%rbp), {L}FACTOR1
    {M}ifma_split {L}FACTOR0, {L}FACTOR1, {L}FACTOR2
    {M}ifma_scale {L}HORNER1, {L}HORNER2
    vmovdqa64 {L}FACTOR0, {L}POWERS0
    vmovdqa64 {L}FACTOR1, {L}POWERS1
    vmovdqa64 {L}FACTOR2, {L}POWERS2
    {M}ifma_raise 0b10101010
    {M}ifma_spread_power 2
    {M}ifma_raise 0b11001100
    {M}ifma_spread_power 4
    {M}ifma_raise 0b11110000
    {M}ifma_spread_power 8
    {M}ifma_store_power {L}r_pow8
    cmp     $(128+256), {L}COUNT
    jb      {L}enough\@
    {M}ifma_product {L}FACTOR, {L}HORNER1, {L}HORNER2
    {M}ifma_carry {L}FACTOR
    {M}ifma_scale {L}HORNER1, {L}HORNER2
    {M}ifma_store_power {L}r_pow16
{L}enough\@:
.endm

// Continues the scalar hash.
//   Takes:    COUNT bytes at UNHASHED, at least 128, which are padded with zeros to whole blocks
//   Clobbers: both of those, the scratch, zmm16 to zmm31, %k1, %k3
.macro {M}ifma_absorb
    vpbroadcastq {constants}+{mask_44}(%rip), {L}MASK44
    {M}ifma_make_powers
    lea     -1({L}COUNT), {L}TMP1
    shr     $(4), {L}TMP1               // the last block's number

    // The hash so far joins the first block.
    {M}poly_reduce
    vmovq   {L}HASH0, {L}HORNER0_X
    vmovq   {L}HASH1, {L}HORNER1_X
    {M}ifma_split {L}HORNER0, {L}HORNER1, {L}HORNER2
    shl     $(40), {L}HASH2
    vmovq   {L}HASH2, {L}HIGH0_X
    vpaddq  {L}HIGH0, {L}HORNER2, {L}HORNER2
    {M}ifma_load 0, {L}FACTOR0, {L}FACTOR1, {L}FACTOR2
    vpaddq  {L}FACTOR0, {L}HORNER0, {L}HORNER0
    vpaddq  {L}FACTOR1, {L}HORNER1, {L}HORNER1
    vpaddq  {L}FACTOR2, {L}HORNER2, {L}HORNER2
    sub     $-128, {L}UNHASHED
    sub     $(128+256), {L}COUNT
    jb      {L}rest\@

    // lanes = lanes r^16 + (eight blocks) r^8 + (eight more): one chain of carries for sixteen.
    .p2align 4
{L}sixteen\@:
    {M}ifma_load 0, {L}FACTOR0, {L}FACTOR1, {L}FACTOR2
    {M}ifma_load 128, {L}LOW0, {L}LOW1, {L}LOW2
    {M}ifma_clear {L}HIGH0, {L}HIGH1, {L}HIGH2
    {M}ifma_multiply_stored {L}FACTOR, {L}r_pow8
    {M}ifma_multiply_stored {L}HORNER, {L}r_pow16
    {M}ifma_carry {L}HORNER
    add     $(256), {L}UNHASHED
    sub     $(256), {L}COUNT
    jae     {L}sixteen\@
{L}rest\@:
    add     $(256), {L}COUNT
    jz      {L}sum\@

    // lanes = lanes r^8 + (up to eight blocks), in the lanes that get one.
{L}eight\@:
    cmp     $(64), {L}COUNT
    jbe     {L}one_vector\@
    vmovdqu64 ({L}UNHASHED), {L}LOW2
    lea     64({L}UNHASHED), %rdx
    lea     -64({L}COUNT), {L}TMP0
    mov     $(64), %eax
    cmp     %rax, {L}TMP0
    cmova   %rax, {L}TMP0
    {M}byte_mask {L}TMP0, %k1, %rax
    {M}load_masked %rdx, {L}TMP0, {L}HIGH0, {L}HIGH1, {L}HIGH2
    jmp     {L}loaded\@
{L}one_vector\@:
    {M}byte_mask {L}COUNT, %k1, %rax
    {M}load_masked {L}UNHASHED, {L}COUNT, {L}LOW2, {L}HIGH1, {L}HIGH2
    {M}zero {L}HIGH0
{L}loaded\@:
    {M}ifma_unpack {L}HIGH0, {L}LOW0, {L}LOW1, {L}LOW2
    lea     15({L}COUNT), %rax
    shr     $(4), %rax
    vpbroadcastq %rax, {L}HIGH0
    vpcmpgtq {constants}+{lane_blocks}(%rip), {L}HIGH0, %k1
    {M}ifma_clear {L}HIGH0, {L}HIGH1, {L}HIGH2
    {M}ifma_multiply_stored {L}HORNER, {L}r_pow8
    {M}ifma_carry {L}HORNER, {{%k1}}
    sub     $-128, {L}UNHASHED
    sub     $(128), {L}COUNT
    ja      {L}eight\@

    // A lane whose last block has n others after it needs r^(n + 1). vpermq reads n modulo 8.
{L}sum\@:
    vpbroadcastq {L}TMP1, {L}HIGH0
    vpsubq  {constants}+{lane_blocks}(%rip), {L}HIGH0, {L}HIGH0
    vpermq  {L}POWERS0, {L}HIGH0, {L}FACTOR0
    vpermq  {L}POWERS1, {L}HIGH0, {L}FACTOR1
    vpermq  {L}POWERS2, {L}HIGH0, {L}FACTOR2
    {M}ifma_scale {L}POWERS1, {L}POWERS2
    {M}ifma_product {L}HORNER, {L}POWERS1, {L}POWERS2
    {M}ifma_fold
    {M}ifma_sum_lanes
.endm

// Sums LOW over the lanes, to less than 2^58 a limb.
//   Gives:    the scalar hash
//   Clobbers: the sums, %rax, %rdx
.macro {M}ifma_sum_lanes
    vpunpckhqdq {L}LOW1, {L}LOW0, {L}HIGH0
    vpunpcklqdq {L}LOW1, {L}LOW0, {L}LOW0
    vpunpckhqdq {L}LOW2, {L}LOW2, {L}HIGH2
    vpaddq  {L}HIGH0, {L}LOW0, {L}LOW0  // limbs 0 and 1, side by side
    vpaddq  {L}HIGH2, {L}LOW2, {L}LOW2
    .irp order, 0x4e, 0xb1
        vshufi64x2 $\order, {L}LOW0, {L}LOW0, {L}HIGH0
        vshufi64x2 $\order, {L}LOW2, {L}LOW2, {L}HIGH2
        vpaddq  {L}HIGH0, {L}LOW0, {L}LOW0
        vpaddq  {L}HIGH2, {L}LOW2, {L}LOW2
    .endr
    vmovq   {L}LOW0_X, {L}HASH0
    vpunpckhqdq {L}LOW0_X, {L}LOW0_X, {L}HIGH0_X // vpextrq would need AVX512DQ up here
    vmovq   {L}HIGH0_X, {L}HASH1
    vmovq   {L}LOW2_X, {L}HASH2
    mov     {L}HASH1, %rax
    mov     {L}HASH2, %rdx
    shl     $(44), %rax
    shr     $(20), {L}HASH1
    shl     $(24), %rdx
    shr     $(40), {L}HASH2
    {M}poly_add %rax, %rdx, $(0)
.endm

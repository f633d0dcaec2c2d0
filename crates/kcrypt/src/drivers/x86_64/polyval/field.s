// POLYVAL's field (RFC 8452), which GHASH uses too, on byte-reversed blocks (its appendix A).
//
// The product of a and b is a*b/x^128 modulo x^128 + c*x^64 + 1, where c = x^63 + x^62 + x^57.
// Hashing blocks D1..Dn onto a hash Z under the key H gives
//
//     (Z + D1)*H^n + D2*H^(n-1) + ... + Dn*H
//
// so with the powers of H at hand the products are independent, and their sum is reduced once.
// A key holds the powers in descending order, enough for a group: two, four or eight vectors.
// Any n blocks then line up with the table's last n entries. A vector that is not full reads
// past the table's end, but only in lanes whose data is zero.
//
// A function sets REVERSED to 1 for GHASH, and GROUP to a group's bytes.

{M}require (!{L}EVEX||({L}VL==64&&{L}HAS_MASKS)), "EVEX needs a width of 64 and masks here"

.set {L}KEY, %rdi

// The register map. By default V0 to V7 and V15 are left to the caller.
.macro {M}name_field_registers low=8, middle=9, high=10, a=11, b=12, t=13, u=14
    // A sum of products in Karatsuba's form: of the low halves, of the XORs of each factor's two
    // halves, and of the high halves.
    {M}secret {L}LOW, \low
    {M}secret {L}MIDDLE, \middle
    {M}secret {L}HIGH, \high
    {M}secret {L}HASH, \high            // what reducing the sum leaves
    {M}secret {L}A, \a                  // A and B hold factors
    {M}secret {L}B, \b
    {M}secret {L}T, \t                  // T and U are temporaries
    {M}secret {L}U, \u
.endm

// Reverses the bytes of each block.
.macro {M}reverse from, to
    {M}op pshufb, {field}+{reverse}(%rip), \from, \to
.endm

// Converts between blocks as they are in memory and field elements.
.macro {M}orient from, to
    .if {L}REVERSED
        {M}reverse \from, \to
    .else
        .ifnc \from, \to
            {M}move \from, \to
        .endif
    .endif
.endm

// sum ^= x*y on the chosen halves, or with `first`, sum = x*y.
//   Clobbers: T
.macro {M}term first, halves, x, y, sum
    .if \first
        {M}op_imm pclmulqdq, \halves, \x, \y, \sum
    .else
        {M}op_imm pclmulqdq, \halves, \x, \y, {L}T
        {M}xor {L}T, \sum, \sum
    .endif
.endm

// out = the XOR of x's halves, then the XOR of y's, in each lane.
//   Clobbers: T
.macro {M}xor_halves x, y, out
    {M}op punpckhqdq, \y, \x, {L}T
    {M}op punpcklqdq, \y, \x, \out
    {M}xor {L}T, \out, \out
.endm

// Adds x*y to the sum, lane by lane.
//   Takes:    `first`: start the sum instead, and then `y` may be HASH; `sum`: a suffix, for a
//             function that has several sums
//   Gives:    LOW, MIDDLE, HIGH
//   Clobbers: T, U
.macro {M}product x, y, first=0, sum
    {M}xor_halves \x, \y, {L}U
    {M}term \first, 0x00, \x, \y, {L}LOW\sum
    {M}term \first, 0x01, {L}U, {L}U, {L}MIDDLE\sum
    {M}term \first, 0x11, \x, \y, {L}HIGH\sum
.endm

// Reduces each lane of the sum. A word w divided by x^64 is w*x^64 + w*c, so each of two steps
// moves the lowest word up with one multiplication and a swap of halves.
//   Gives:    HASH
//   Clobbers: LOW, MIDDLE, T
.macro {M}reduce_lanes
    {M}op_imm pclmulqdq, 0x00, {field}+{modulus}(%rip), {L}LOW, {L}T
    {M}xor3 {L}LOW, {L}HIGH, {L}MIDDLE
    {M}insn pshufd, $(0x4e), {L}LOW, {L}LOW
    {M}xor3 {L}LOW, {L}T, {L}MIDDLE
    {M}op_imm pclmulqdq, 0x00, {field}+{modulus}(%rip), {L}MIDDLE, {L}T
    {M}insn pshufd, $(0x4e), {L}MIDDLE, {L}MIDDLE
    {M}xor3 {L}MIDDLE, {L}T, {L}HIGH
.endm

// Reduces the sum, and adds its lanes together.
//   Gives:    the first lane of HASH, with zeros in the others
//   Clobbers: LOW, MIDDLE, T
.macro {M}reduce
    {M}reduce_lanes
    .if {L}VL == 64
        vextracti64x4 $(1), {L}HASH, {L}T_Y
        vpxor {L}T_Y, {L}HASH_Y, {L}HASH_Y
    .endif
    .if {L}VL > 16
        vextracti128 $(1), {L}HASH_Y, {L}T_X
        vpxor {L}T_X, {L}HASH_X, {L}HASH_X
    .endif
.endm

// Hashing a group's vectors two at a time. It builds on field.s.
//
// One register takes the low halves of both, one their high halves and one the XOR of those, as
// Karatsuba's three products need them. The XORed halves of the two powers fit one register too.
// A function holds those in HALVES0 to HALVES3, or else reads them from its key at KEYED_HALVES.

.set {L}HOLDS_HALVES, 0

// Names the registers that hold them.
.macro {M}name_halves first, second, third, fourth
    .set {L}HOLDS_HALVES, 1
    {M}held_key {L}HALVES0, \first
    {M}held_key {L}HALVES1, \second
    {M}held_key {L}HALVES2, \third
    {M}held_key {L}HALVES3, \fourth
.endm

// Works them out.
//   Gives:    HALVES0 to HALVES3, as many as a group has pairs
//   Clobbers: A, B, T
.macro {M}hold_halves
    .irpc pair, 0123
        .if 2*{L}VL*\pair < {L}GROUP
            {M}move {powers}+2*{L}VL*\pair({L}KEY), {L}A
            {M}move {powers}+2*{L}VL*\pair+{L}VL({L}KEY), {L}B
            {M}xor_halves {L}A, {L}B, {L}HALVES\pair
        .endif
    .endr
.endm

// Adds two products to `sum`, or with `first` starts it: the low half of `halves` times half
// `x_half` of `x`, and its high half times half `y_half` of `y`.
//   Clobbers: `halves`, U
.macro {M}two_terms first, sum, halves, x, x_half, y, y_half
    .if \first
        {M}op_imm pclmulqdq, 16*\x_half, \x, \halves, \sum
        {M}op_imm pclmulqdq, 16*\y_half+1, \y, \halves, \halves
        {M}xor \halves, \sum, \sum
    .else
        {M}op_imm pclmulqdq, 16*\x_half, \x, \halves, {L}U
        {M}op_imm pclmulqdq, 16*\y_half+1, \y, \halves, \halves
        {M}xor3 {L}U, \halves, \sum
    .endif
.endm

// Starts on a pair of the group at `data`. The hash so far, in `carried`, joins pair 0.
//   Takes:    `first`: this pair starts the sum
//   Gives:    its terms in LOW; its high halves in A and its XORed ones in B
//   Clobbers: T, U
.macro {M}pair_low pair, data, first, carried
    .set {L}POWER, {powers} + 2*{L}VL*\pair
    {M}move 2*{L}VL*\pair(\data), {L}A
    {M}move 2*{L}VL*\pair+{L}VL(\data), {L}B
    {M}orient {L}A, {L}A
    {M}orient {L}B, {L}B
    .if \pair == 0
        {M}xor \carried, {L}A, {L}A
    .endif
    {M}op punpcklqdq, {L}B, {L}A, {L}T
    {M}op punpckhqdq, {L}B, {L}A, {L}A
    {M}xor {L}T, {L}A, {L}B
    {M}two_terms \first, {L}LOW, {L}T, {L}POWER({L}KEY), 0, {L}POWER+{L}VL({L}KEY), 0
.endm

// Adds its terms to HIGH.
//   Clobbers: A, U
.macro {M}pair_high pair, first
    .set {L}POWER, {powers} + 2*{L}VL*\pair
    {M}two_terms \first, {L}HIGH, {L}A, {L}POWER({L}KEY), 1, {L}POWER+{L}VL({L}KEY), 1
.endm

// Adds its terms to MIDDLE.
//   Clobbers: B, U
.macro {M}pair_middle pair, first
    .if {L}HOLDS_HALVES
        {M}two_terms \first, {L}MIDDLE, {L}B, {L}HALVES\pair, 0, {L}HALVES\pair, 1
    .else
        .set {L}XORED, {L}KEYED_HALVES + {L}VL*\pair
        {M}two_terms \first, {L}MIDDLE, {L}B, {L}XORED({L}KEY), 0, {L}XORED({L}KEY), 1
    .endif
.endm

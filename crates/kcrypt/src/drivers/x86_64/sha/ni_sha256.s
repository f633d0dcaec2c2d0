// SHA-256 for ni.s. A stream's state is ABEF in FIRST and CDGH in SECOND, highest word first.

// Names a stream's registers.
.macro {M}name_stream s, first, second, spare
    {M}secret {L}FIRST\s, \first
    {M}secret {L}SECOND\s, \second
.endm

// Regroups the state's quarters on its way in, and on its way out.
.macro {M}arrange low, high, first, second
    {M}op punpcklqdq, \low, \high, \first
    {M}op punpckhqdq, \low, \high, \second
.endm

.macro {M}unarrange first, second, low, high
    {M}op punpckhqdq, \second, \first, \low
    {M}op punpcklqdq, \second, \first, \high
.endm

// Adds the half of the state that a block began with.
.macro {M}add_second x, s
    paddd \x, {L}SECOND\s
.endm

// Runs four rounds on M`a`, and then moves that register 16 words on.
//   Takes:    %r11: the round constants
//   Clobbers: T, U
.macro {M}four_rounds s, a, b, c, d
    movdqa 16*{L}QUAD(%r11), {L}T
    paddd {L}M\s\a, {L}T
    sha256rnds2 {L}FIRST\s, {L}SECOND\s
    pshufd $0x0e, {L}T, {L}T
    sha256rnds2 {L}SECOND\s, {L}FIRST\s
    .if {L}QUAD < 12
        sha256msg1 {L}M\s\b, {L}M\s\a
        movdqa {L}M\s\d, {L}U
        palignr $4, {L}M\s\c, {L}U
        paddd {L}U, {L}M\s\a
        sha256msg2 {L}M\s\d, {L}M\s\a
    .endif
.endm

.set {L}QUADS, 16

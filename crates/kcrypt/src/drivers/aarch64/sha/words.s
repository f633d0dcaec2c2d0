// What the SHA functions share. All take these arguments, with `src` second.

{M}name state, x0
{M}name bytes, x2                       // a whole number of blocks, perhaps none
{M}name constants, x3

// Reverses the bytes of each word, of so many `bits`, in the named registers.
.macro {M}big_endian bits, vector, others:vararg
    rev\bits \vector\().16b, \vector\().16b
    .ifnb \others
        {M}big_endian \bits, \others
    .endif
.endm

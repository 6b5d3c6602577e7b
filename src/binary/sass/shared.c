// Dynamic shared memory starts where the static arrays end, and only that address tells it apart.
// So the code is read from top to bottom, following the number that was added into each register.
#include "binary/sass/encoding.h"

// Operations. Those of the uniform registers have one bit more.
enum {
    OP_MOV = 0x002,
    OP_SEL = 0x007,
    OP_IADD3 = 0x010,
    OP_LEA = 0x011,
    OP_PRMT = 0x016,
    OP_IMAD = 0x024,
    OP_IADD = 0x035,
    OP_VIADD = 0x036,
    OP_UNIFORM = 0x080,
};

// The forms of operands.
enum {
    C_NUMBER = 2,
    C_CONSTANT,
    B_NUMBER,
    B_CONSTANT,
    B_UNIFORM,
    C_UNIFORM
};

enum {
    OLD_UNIFORM_ZERO = 63, // the register that is always 0, before sm_100
    CLUSTER_SHIFT = 24, // from sm_90, an address has the block's rank in its cluster from this bit
};

typedef struct {
    uint32_t plain[ZERO_REGISTER + 1], uniform[ZERO_REGISTER + 1];
} Addends;

typedef struct {
    uint32_t a, b, c;
} Operands;

// The second or the third may be a number, a constant or a uniform register. The other is then in
// the third's place.
static Operands operands_of(const Addends *addends, const uint32_t *own, Encoding encoding) {
    uint64_t form = field(encoding, 9, 3);
    uint32_t special = form == B_NUMBER || form == C_NUMBER ? (uint32_t)field(encoding, 32, 32)
                       : form == B_CONSTANT || form == C_CONSTANT
                           ? 0
                           : (form >= B_UNIFORM ? addends->uniform : own)[field(encoding, 32, 8)];
    uint32_t other = own[field(encoding, 64, 8)];
    bool is_third = form == C_NUMBER || form == C_CONSTANT || form == C_UNIFORM;
    return (Operands){own[field(encoding, 24, 8)], is_third ? other : special,
                      is_third ? special : other};
}

static uint32_t addend_of(unsigned name, Operands in) {
    switch (name) {
    case OP_MOV:
    case OP_LEA: // (a << n) + b
        return in.b;
    case OP_SEL:
        return in.a > in.b ? in.a : in.b;
    case OP_IADD3:
        return in.a + in.b + in.c;
    case OP_IADD:
    case OP_VIADD:
        return in.a + in.b;
    case OP_IMAD:
        return (in.b == 1 ? in.a : 0) + in.c;
    case OP_PRMT:
        return in.c;
    default:
        return 0;
    }
}

// Before sm_90 an array has no address of its own: the instruction adds where it starts.
static bool accesses_from(const Addends *addends, Encoding encoding, uint32_t start) {
    return kind_of(encoding) == SASS_SHARED &&
           (addends->plain[field(encoding, 24, 8)] == start || field(encoding, 40, 24) == start);
}

bool sass_passes_shared(Arch arch, Str code, uint32_t reserved, uint32_t fixed) {
    Addends addends = {0};
    uint32_t start = reserved + fixed;
    for (size_t at = 0; at + SASS_SIZE <= code.len; at += SASS_SIZE) {
        Encoding encoding = encoding_at(code, at);
        if (fixed ? arch.number < 90 && accesses_from(&addends, encoding, start)
                  : kind_of(encoding) & SASS_SHARED)
            return true;
        bool is_uniform = operation(encoding) >> 6 == OP_UNIFORM >> 6;
        unsigned name = operation(encoding) - (is_uniform ? OP_UNIFORM : 0);
        uint32_t *own = is_uniform ? addends.uniform : addends.plain;
        Operands in = operands_of(&addends, own, encoding);
        // What it is added to may have been set on another branch.
        bool adds_fixed = (name == OP_IADD3 || name == OP_IADD || name == OP_VIADD) &&
                          field(encoding, 9, 3) == B_NUMBER && in.b == fixed;
        uint32_t addend = adds_fixed ? start : addend_of(name, in);
        bool adds_rank =
            name == OP_PRMT || (name == OP_LEA && field(encoding, 75, 5) == CLUSTER_SHIFT);
        if (fixed && arch.number >= 90 && adds_rank && addend == start)
            return true;
        // An instruction with no result has 0 in that field.
        uint64_t result = field(encoding, 16, 8);
        if (result != (is_uniform && arch.number < 100 ? OLD_UNIFORM_ZERO : ZERO_REGISTER) &&
            (result || addend))
            own[result] = addend;
    }
    return false;
}

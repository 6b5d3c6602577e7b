// An instruction from sm_70 on: 128 bits, of which the lowest 12 are its opcode. The lowest 9 of
// those name the operation, and the other 3 the form of its operands.
#pragma once

#include "binary/bytes.h"
#include "binary/sass/sass.h"

typedef struct {
    uint64_t low, high;
} Encoding;

// Operations.
enum {
    OP_LDL = 0x183,
    OP_LDS = 0x184,
    OP_STL = 0x187,
    OP_STS = 0x188,
};

// Opcodes.
enum {
    MOV_IMMEDIATE = 0x802,
    IADD3_IMMEDIATE = 0x810,
    IADD_IMMEDIATE = 0x835,
    VIADD_IMMEDIATE = 0x836,
};

enum {
    ZERO_REGISTER = 255
};

// Zeros past the end.
static inline Encoding encoding_at(Str code, uint64_t offset) {
    Encoding encoding = {0};
    if (offset + sizeof encoding <= code.len)
        memcpy(&encoding, code.ptr + offset, sizeof encoding);
    return encoding;
}

// `count` bits from bit `first`, which lie within one word.
static inline uint64_t field(Encoding encoding, unsigned first, unsigned count) {
    return (first < 64 ? encoding.low : encoding.high) >> first % 64 & ((1ULL << count) - 1);
}

static inline unsigned opcode(Encoding encoding) {
    return (unsigned)field(encoding, 0, 12);
}

static inline unsigned operation(Encoding encoding) {
    return (unsigned)field(encoding, 0, 9);
}

// Its SassKind bits.
unsigned kind_of(Encoding encoding);

// Of a load or a store.
static inline int access_bytes(Encoding encoding) {
    static const uint8_t bytes[] = {1, 1, 2, 2, 4, 8, 16, 32};
    return bytes[field(encoding, 73, 3)];
}

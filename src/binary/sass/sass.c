#include "binary/sass/encoding.h"

enum {
    ALWAYS = 7 // as a predicate
};

// By operation. Loads and stores through a generic pointer may reach any memory, and count as none.
static const uint8_t kinds[1 << 9] = {
    [0x028] = SASS_FP64, // DMUL
    [0x029] = SASS_FP64, // DADD
    [0x02a] = SASS_FP64, // DSETP
    [0x02b] = SASS_FP64, // DFMA
    [OP_LDL] = SASS_LOCAL,
    [OP_STL] = SASS_LOCAL,
    [0x17e] = SASS_GLOBAL,               // LDG of 256 bits
    [0x17f] = SASS_GLOBAL,               // STG of 256 bits
    [0x181] = SASS_GLOBAL,               // LDG
    [0x186] = SASS_GLOBAL,               // STG
    [0x18e] = SASS_GLOBAL,               // RED, REDG
    [0x1a3] = SASS_GLOBAL,               // ATOMG of floats
    [0x1a4] = SASS_GLOBAL,               // LDGMC
    [0x1a5] = SASS_GLOBAL,               // LDGMC of floats
    [0x1a6] = SASS_GLOBAL,               // REDG of floats
    [0x1a8] = SASS_GLOBAL,               // ATOMG
    [0x1a9] = SASS_GLOBAL,               // ATOMG.CAS
    [0x1ae] = SASS_GLOBAL | SASS_SHARED, // LDGSTS
    [0x1b4] = SASS_GLOBAL | SASS_SHARED, // UTMALDG
    [0x1b5] = SASS_GLOBAL | SASS_SHARED, // UTMASTG
    [0x1b6] = SASS_GLOBAL | SASS_SHARED, // UTMAREDG
    [0x1ba] = SASS_GLOBAL | SASS_SHARED, // UBLKCP
    [0x1bb] = SASS_GLOBAL | SASS_SHARED, // UBLKRED
    [0x03b] = SASS_SHARED,               // LDSM
    [0x044] = SASS_SHARED,               // STSM
    [OP_LDS] = SASS_SHARED,
    [OP_STS] = SASS_SHARED,
    [0x18c] = SASS_SHARED, // ATOMS
    [0x18d] = SASS_SHARED, // ATOMS.CAS
    [0x1bd] = SASS_SHARED, // STAS
    [0x1be] = SASS_SHARED, // REDAS
    [0x037] = SASS_TENSOR, // IMMA
    [0x03c] = SASS_TENSOR, // HMMA
    [0x03d] = SASS_TENSOR, // BMMA
    [0x03f] = SASS_TENSOR, // DMMA
    [0x07a] = SASS_TENSOR, // QMMA
    [0x07f] = SASS_TENSOR, // OMMA
    [0x1ea] = SASS_TENSOR, // UTCHMMA, UTCIMMA, UTCOMMA, UTCQMMA
    [0x1f0] = SASS_TENSOR, // HGMMA
    [0x1f1] = SASS_TENSOR, // IGMMA
    [0x1f2] = SASS_TENSOR, // BGMMA
    [0x1f3] = SASS_TENSOR, // QGMMA
};

unsigned kind_of(Encoding encoding) {
    return kinds[operation(encoding)];
}

// A new architecture can bring instructions of any kind, so each is added once it has been checked.
bool sass_decodes(Arch arch) {
    static const uint16_t checked[] = {75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121};
    for (size_t i = 0; i < COUNT_OF(checked); i++)
        if (arch.number == checked[i])
            return true;
    return false;
}

void sass_count(Arch arch, Str code, int64_t counts[SASS_KINDS]) {
    enum {
        HMMA_884 = 0x236 // later architectures use its number for VIADD
    };
    unsigned old_hmma = arch.number < 80 ? HMMA_884 : ~0U;
    uint32_t tally[1 << SASS_KINDS] = {0};
    for (size_t at = 0; at + SASS_SIZE <= code.len; at += SASS_SIZE) {
        Encoding encoding = encoding_at(code, at);
        tally[opcode(encoding) == old_hmma ? SASS_TENSOR : kinds[operation(encoding)]]++;
    }
    for (unsigned bits = 1; bits < COUNT_OF(tally); bits++)
        for (unsigned kind = 0; tally[bits] && kind < SASS_KINDS; kind++)
            counts[kind] += bits >> kind & 1 ? tally[bits] : 0;
}

// It counts words from the next instruction. From sm_90 its lowest byte lies apart.
static int64_t branch_target(Arch arch, Encoding encoding, uint64_t offset) {
    int64_t words =
        (int64_t)((field(encoding, 34, 30) | field(encoding, 64, 18) << 30) << 16) >> 16;
    if (arch.number >= 90)
        words = words * 256 + (int64_t)field(encoding, 16, 8);
    return (int64_t)offset + SASS_SIZE + words * 4;
}

static SassStepKind step_kind(Encoding encoding) {
    enum {
        CALL_ABS = 0x143,
        CALL_REL = 0x144,
        BRA = 0x147,
        BRX = 0x149,
        JMP = 0x14a,
        JMX = 0x14c,
        EXIT = 0x14d,
        RET = 0x150,
        BRXU = 0x158,
        JMXU = 0x159,
        BPT = 0x15c,
        BPT_TRAP = 3,
        FORM_IMMEDIATE = 4,
    };
    bool immediate = field(encoding, 9, 3) == FORM_IMMEDIATE && !field(encoding, 91, 1);
    switch (operation(encoding)) {
    case BRA:
        return STEP_JUMP;
    case BRX:
    case BRXU:
        return STEP_TABLE;
    case CALL_REL:
        return immediate ? STEP_CALL : STEP_CALL_POINTER;
    case CALL_ABS:
        return immediate ? STEP_CALL_LINKED : STEP_CALL_ANYWHERE;
    case EXIT:
    case RET:
        return STEP_END;
    case BPT:
        return field(encoding, 84, 3) == BPT_TRAP ? STEP_END : STEP_NEXT;
    case JMP:
    case JMX:
    case JMXU:
        return STEP_UNKNOWN;
    default:
        return STEP_NEXT;
    }
}

bool sass_next_step(Arch arch, Str code, uint64_t *offset, SassStep *step) {
    enum {
        CONTROL = 0x140, // the first of the 32 operations that direct the flow
        BRA_UNIFORM = 0x547
    };
    for (; *offset + SASS_SIZE <= code.len; *offset += SASS_SIZE) {
        Encoding encoding = encoding_at(code, *offset);
        SassStepKind kind =
            operation(encoding) >> 5 == CONTROL >> 5 ? step_kind(encoding) : STEP_NEXT;
        if (kind == STEP_NEXT)
            continue;
        // Beside its guard it can test a second predicate, or whether the warp has diverged.
        bool tests = field(encoding, 87, 4) != ALWAYS || opcode(encoding) == BRA_UNIFORM ||
                     (kind == STEP_JUMP && field(encoding, 32, 2));
        bool traps = kind == STEP_END && !field(encoding, 87, 4);
        *step = (SassStep){kind, field(encoding, 12, 4) != ALWAYS || (tests && !traps),
                           branch_target(arch, encoding, *offset)};
        return true;
    }
    return false;
}

bool sass_next_setmaxnreg(Arch arch, Str code, uint64_t *offset, SassSetmaxnreg *set) {
    enum {
        USETMAXREG = 0x9c8
    };
    for (; arch.number >= 90 && *offset + SASS_SIZE <= code.len; *offset += SASS_SIZE) {
        Encoding encoding = encoding_at(code, *offset);
        if (opcode(encoding) == USETMAXREG) {
            *set = (SassSetmaxnreg){(uint32_t)field(encoding, 32, 9),
                                    field(encoding, 12, 4) != ALWAYS};
            return true;
        }
    }
    return false;
}

// False if the instruction has no operand c[BANK][OFFSET]. `*index` is a register that it adds.
static bool constant_operand(Arch arch, Encoding encoding, SassConstant *read, unsigned *index) {
    enum {
        LDCU = 0x7ac,
        ULDC = 0xab9,
        ULDC_INDEXED = 0xabb,
        LDC = 0xb82
    };
    unsigned op = opcode(encoding);
    unsigned form = op >> 9;
    bool loads = op == LDC || op == LDCU || op == ULDC || op == ULDC_INDEXED;
    // From sm_100 only loads read constants. Conversions have the numbers from 0x100.
    bool computes = (form == 3 || form == 5) && arch.number < 100 && !field(encoding, 91, 1) &&
                    (operation(encoding) < 0x80 || operation(encoding) >> 5 == 0x100 >> 5);
    if (!loads && !computes)
        return false;
    unsigned first = op == LDCU ? 37 : 38;
    *index = loads && op != ULDC ? (unsigned)field(encoding, 24, 8) : ZERO_REGISTER;
    *read = (SassConstant){.bank = (uint32_t)field(encoding, 54, 5),
                           .offset = (uint32_t)field(encoding, first, 54 - first),
                           .size = loads ? (uint32_t)access_bytes(encoding) : 1,
                           .mask = ((1ULL << (54 - first)) - 1) << first};
    return true;
}

void sass_constants(Arch arch, Str code, SassConstants *reads) {
    // A generic pointer to a __constant__ variable starts from this one of the driver's constants.
    uint32_t user_base = arch.number >= 100 ? 0x120 : arch.number >= 90 ? 0xd0 : 0x50;
    uint32_t last_set[ZERO_REGISTER + 1] = {0}; // just after each register's last MOV of a number
    for (uint32_t at = 0; at + SASS_SIZE <= code.len; at += SASS_SIZE) {
        Encoding encoding = encoding_at(code, at);
        SassConstant read;
        unsigned index;
        if (opcode(encoding) == MOV_IMMEDIATE)
            last_set[field(encoding, 16, 8)] = at + SASS_SIZE;
        if (!constant_operand(arch, encoding, &read, &index) || read.bank == BANK_OWN)
            continue;
        read.at = at;
        if (read.bank == BANK_DRIVER) {
            if (user_base - read.offset >= read.size)
                continue;
            read = (SassConstant){BANK_USER};
        } else if (index != ZERO_REGISTER) {
            // The address of printf or malloc is read in two steps: MOV R2, 0x20; LDC c[4][R2].
            bool set = read.bank == BANK_ADDRESSES && !read.offset && last_set[index];
            uint32_t from = last_set[index] - SASS_SIZE;
            read = set ? (SassConstant){read.bank, (uint32_t)field(encoding_at(code, from), 32, 32),
                                        read.size, from, ~0ULL << 32}
                       : (SassConstant){read.bank};
        }
        VEC_PUSH(*reads, read);
    }
}

// What Spillway decodes of machine instructions. NVIDIA does not publish their encoding: each field
// here was found by comparing cubins with nvdisasm's text, as the tests still do.
#pragma once

#include "base/vec.h"
#include "model/arch.h"

enum {
    SASS_SIZE = 16 // of an instruction, on each architecture that sass_decodes
};

// What an instruction does. A copy from global to shared memory has both bits.
typedef enum {
    SASS_FP64 = 1 << 0,
    SASS_LOCAL = 1 << 1,
    SASS_GLOBAL = 1 << 2,
    SASS_SHARED = 1 << 3,
    SASS_TENSOR = 1 << 4,
    SASS_KINDS = 5, // how many there are
} SassKind;

// Whether the functions from here to the next heading know the architecture.
bool sass_decodes(Arch arch);

// Adds the instructions of each kind, in the order of their bits.
void sass_count(Arch arch, Str code, int64_t counts[SASS_KINDS]);

typedef enum {
    STEP_NEXT,
    STEP_JUMP,          // to `target`
    STEP_TABLE,         // to one of the targets that the cubin lists
    STEP_CALL,          // of `target`, in the same section
    STEP_CALL_LINKED,   // of the function that a relocation names
    STEP_CALL_POINTER,  // of some function in the same section
    STEP_CALL_ANYWHERE, // of some function outside it, or of the driver's
    STEP_END,
    STEP_UNKNOWN,
} SassStepKind;

// Where control goes after an instruction.
typedef struct {
    SassStepKind kind;
    bool conditional;
    int64_t target;
} SassStep;

// Moves `*offset` to the next instruction, from there on, that is no STEP_NEXT. False at the end.
bool sass_next_step(Arch arch, Str code, uint64_t *offset, SassStep *step);

typedef struct {
    uint32_t registers;
    bool conditional;
} SassSetmaxnreg;

// Likewise to the next `setmaxnreg`.
bool sass_next_setmaxnreg(Arch arch, Str code, uint64_t *offset, SassSetmaxnreg *set);

enum {
    BANK_DRIVER = 0, // the parameters, and what the driver knows of the launch
    BANK_OWN = 2,    // the compiler's constants for one kernel
    BANK_USER = 3,   // __constant__ variables
    BANK_ADDRESSES = 4,
};

// A read of a bank of constants that all kernels of a cubin share.
typedef struct {
    uint32_t bank, offset, size; // a size of 0 stands for any part of the bank
    uint32_t at;                 // the instruction that holds the offset,
    uint64_t mask;               // in these bits of its first word
} SassConstant;

typedef VEC(SassConstant) SassConstants;

void sass_constants(Arch arch, Str code, SassConstants *reads);
// Whether the code addresses the shared memory that follows the `reserved` and `fixed` bytes.
bool sass_passes_shared(Arch arch, Str code, uint32_t reserved, uint32_t fixed);

// The stack, to which R1 points. These work from sm_50 on.

typedef struct {
    bool local, shared, stores;
    int bytes; // 0 if unknown
} SassAccess;

typedef struct {
    int64_t frame;     // what it subtracts from the stack pointer
    bool fixed_stores; // whether it stores at a fixed place in a frame
} SassStack;

typedef VEC(uint32_t) SassOffsets;

bool sass_knows_stack(Arch arch);
// Of the instruction at `offset`.
SassAccess sass_access(Arch arch, Str code, uint64_t offset);
SassStack sass_stack(Arch arch, Str code);
// Appends where a function saves its caller's registers and restores them, plus `start`.
// An offset may repeat.
void sass_saves(Arch arch, Str code, uint32_t start, SassOffsets *offsets);

// How control moves through one section of code: a function, and the copies that follow it.
#pragma once

#include "binary/cubin/cubin.h"

// Instructions up to the next block.
typedef struct {
    uint32_t offset;
    uint32_t loop;      // the innermost around it, from 1; or 0
    uint32_t registers; // if `setmaxnreg` has set one count on every path to it; or 0
} Block;

typedef struct {
    uint32_t offset; // of the branch that closes it
    uint32_t depth;  // within its own function, from 1
    uint32_t outer;  // the loop around it, from 1; or 0
} Loop;

typedef struct {
    uint32_t caller, callee; // functions; the callee may be one of the two below
    uint32_t depth;
} CallSite;

#define CALLEE_ANY_COPY UINT32_MAX
#define CALLEE_ANY_OTHER (UINT32_MAX - 1)

typedef struct {
    bool read;
    bool known; // false for code that cannot be followed; the rest is then empty
    VEC(Block) blocks;
    VEC(Loop) loops;
    VEC(CallSite) calls;
} Flow;

// Of the section that the function `owner` starts. Once, however often it is called.
bool flow_read(Flow *flow, Cubin *cubin, size_t owner, Error *error);
// The one that holds an instruction; all zero if it is unknown.
Block flow_block(const Flow *flow, uint32_t offset);
// -1 if it is unknown.
int64_t flow_depth(const Flow *flow, uint32_t offset);
void flow_free(Flow *flow);

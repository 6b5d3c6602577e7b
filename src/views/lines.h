// An entry's source lines, each with its loops, spills and other use of local memory.
#pragma once

#include "model/build.h"

typedef struct {
    Caller place;          // the author's own line, if the chain has one
    const SpillSite *site; // the innermost line, with its chain and loop depth
    const Caller *call;    // that `place` was inlined at, or NULL
    bool is_loop;
    int64_t held; // a loop's accesses to local memory
    int64_t spill_stores, spill_loads, local_stores, local_loads;
} SourceLine;

typedef struct {
    SourceLine *items; // by file and line
    size_t count, left_out;
} SourceLines;

// The `most` that weigh most. Only SIZE_MAX brings loops that hold no use of local memory. They
// live as long as the Build.
SourceLines source_lines(const Build *build, const Kernel *kernel, size_t most);
// "cub/a.cuh:7 < cub/b.cuh:90": the calls that were inlined into the line, innermost first. Unless
// `whole`, only that one. Nothing if it is the line's own code.
void source_line_write_chain(Buf *out, const SourceLine *line, bool whole);

// Where spills lie on many lines, the few inlined calls that hold most of them: "k.cu:7 (120),
// k.cu:9 (80)", in instructions. Nothing if no call holds a tenth.
void spilling_calls_write(Buf *out, const Kernel *kernel);

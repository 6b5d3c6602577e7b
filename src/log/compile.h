// Which compile a job's output is coming from.
#pragma once

#include "log/unwrap.h"
#include "model/kernel.h"

// Zero means unknown.
typedef struct {
    const char *source;
    const char *folder;     // that its command changed to
    ArchSet archs, printed; // that it is for, and that it has printed figures for
    unsigned flags;
    bool once;           // it runs ptxas once for each architecture
    bool separate;       // -G or -rdc: position does not say who calls a function
    size_t modules_left; // that it has yet to print, at least. A module is one run of ptxas
    bool buffered;       // Ninja prints each command's output in one piece
} Compile;

typedef struct {
    Compile last;
    bool announced; // by the build, and its command line may follow
    bool parallel;  // compiles overlap, so output may be any one's
    bool mixed;     // their lines have been seen to alternate
    size_t tallied; // the last one's number in the Tally, or 0
    NinjaStep step; // the last, if the build cannot end there
    bool unlinked;  // something has been compiled since the last link
    int percent;    // of the last line of CMake's makefiles, plus one
} Compiles;

// What is known for certain about the compile that the next line comes from.
static inline const Compile *compiles_current(const Compiles *compiles) {
    static const Compile unknown = {0};
    bool certain = compiles->last.buffered || !(compiles->parallel || compiles->mixed);
    return certain ? &compiles->last : &unknown;
}

// The architecture of that compile, if it has only one.
static inline Arch compiles_arch(const Compiles *compiles) {
    const ArchSet *archs = &compiles_current(compiles)->archs;
    return archs->count == 1 ? archs->items[0] : (Arch){0};
}

// A debug kernel's spills are not gated, so a run too many must not pass for a debug compile's.
static inline void compiles_start_module(Compiles *compiles) {
    Compile *compile = &compiles->last;
    if (compile->modules_left)
        compile->modules_left--;
    else if (compile->flags & KERNEL_DEBUG && compile->once && !compile->buffered)
        *compile = (Compile){0};
}

// A run of ptxas has named its architecture, which can show that it is some other compile's.
static inline void compiles_see_module(Compiles *compiles, Arch arch) {
    Compile *compile = &compiles->last;
    bool foreign = (compile->once && arch_set_has(&compile->printed, arch)) ||
                   (compile->archs.count && !arch_set_has(&compile->archs, arch));
    if (foreign && !compile->buffered)
        *compile = (Compile){0};
    arch_set_add(&compile->printed, arch);
}

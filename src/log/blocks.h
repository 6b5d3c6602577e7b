// Puts one job's lines of ptxas together into entries, and hands those on to link.h.
#pragma once

#include "log/compile.h"
#include "log/early.h"
#include "log/link.h"
#include "log/tally.h"

// One run of ptxas.
typedef struct {
    Arch arch; // unknown until its first entry
    const char *first_symbol;
    size_t entries, times; // "Compile time" follows each from CUDA 12.8 on
} Module;

typedef struct {
    Cursor *cursor;
    Compiles *compiles;
    Links *links;
    Tally *tally;

    size_t modules;
    Module module, previous;
    Arch first_arch;
    bool several_archs, separate;
    OpenEntries entries;
    VEC(Callee) callees;   // of the one entry
    VEC(Callee) functions; // that came before the module's architecture
    const char *function;  // whose frame line comes next
    size_t function_joins;
    Callee last_function; // what it is shows on the next line
    bool after_function;
    size_t used_serial; // of the `Used` line, if that came last
    size_t last_serial; // of any line
    bool passed_over;   // a line that may have held figures, since the last entry
    EarlyWarnings early;
} Blocks;

void blocks_add(Blocks *blocks, const FigureLine *figure);
bool blocks_is_last_entry(const Blocks *blocks, Str name);
// Takes a line that is the wrapped rest of a name or of a `Used` line.
bool blocks_continue(Blocks *blocks, Str text);
// Gives the Build's diagnostic its architecture, now or when that shows.
void blocks_place_warning(Blocks *blocks, size_t index);
// Gives the Build the entries that are whole.
void blocks_settle(Blocks *blocks);
// The same for those that are not, with their missing figures unknown.
void blocks_give_up(Blocks *blocks);
void blocks_end(Blocks *blocks);

// Holds the compiles that a log shows against the figures that it has. ptxas prints a module for
// every source and architecture, kernels or none, so a compile with too few has gone unseen.
#pragma once

#include "log/cursor.h"

// What ptxas has printed. A module is one run of it; before CUDA 5, only entries show that.
typedef struct {
    size_t modules, entries;
    size_t repeats; // modules with the kernels of the one before, for another architecture
} Printed;

typedef struct {
    const char *source; // the first, or NULL for a device link
    size_t sources;
    size_t archs;     // 0 if it does not name them all
    bool announced;   // by the build; else its command was shown
    bool unasked;     // the command has no -v
    bool at_link;     // -dlto: the device link prints its figures
    bool relocatable; // nvlink lists its kernels too
    bool alone;       // what follows it is surely its own
    Printed printed;
} Expected;

// Under CMake's makefiles, a compile prints between its announcement and its target's end.
typedef struct {
    Map is_open; // by name: a compile of it may still print
    size_t open;
    size_t kept_modules; // those that came before the last of them was closed
    bool any_line, any_built;
    bool unbounded; // some compile is of no known target
} Targets;

typedef struct {
    VEC(Expected) compiles;
    Map by_key;        // their indices, plus one
    Map commanded;     // the file names whose commands were shown
    VEC(Arch) modules; // that may be theirs. One with no entry names no architecture
    size_t named;      // the modules before this have had their entries
    Targets targets;
    bool any_asks; // a command shows -v, so the environment does not supply it
    bool linked;   // nvlink has printed figures
    Printed total;
} Tally;

// A log may show one compile several times, under one key. Returns its number, from 1.
size_t tally_expect(Tally *tally, Str key, Expected compile);
// A command for `source` was shown, and says more than its announcement did.
void tally_see_command(Tally *tally, const char *source, bool asks);
typedef enum {
    TARGET_COMPILES,
    TARGET_GOES_ON, // to a step that follows its compiles
    TARGET_BUILT,
} TargetNews;

// A line of CMake's makefiles. `target` is empty if it names none.
void tally_see_target(Tally *tally, Str target, TargetNews news);
// Each follows the line of the compile numbered `last`, or 0.
void tally_see_module(Tally *tally, size_t last);
void tally_see_entry(Tally *tally, size_t last, Arch arch, bool starts_module);
void tally_see_repeat(Tally *tally, size_t last);
// Gives the Build a gap for what is unseen, and starts afresh.
void tally_end_file(Tally *tally, Cursor *cursor);

// A compiler's command, as a build prints it.
#pragma once

#include "log/cursor.h"
#include "nvcc/command/options.h"

typedef struct {
    Request request;
    Strings sources; // the first has its folder
    size_t cuda_sources;
    const char *folder; // that it runs in, or NULL
    const char *output;
    const char *unread; // a file of options that cannot be read here
    Str compiler;
    bool is_nvcc, is_fortran;
    bool is_template; // it has a shell's variables, so it is a script's text and no command yet
    bool has_pattern; // such as *.cu, for any number of sources
    bool is_redirected;
    Str rest; // the further commands of its line
} CommandLine;

// Whether `text` names a compiler at all.
bool command_line_may_be(Str text);
// Reads the first command of `text` that makes device code, which starts in `folder`. False if
// there is none. `line` keeps its memory for the next.
bool command_line_parse(CommandLine *line, const Cursor *cursor, const char *folder, Str text);

// Learns from a build's own lines which source is being compiled, and how.
#pragma once

#include "log/command_line.h"
#include "log/failures.h"
#include "log/folder.h"
#include "log/jobs.h"

typedef struct {
    Cursor *cursor;
    Jobs *jobs;
    Failures *failures;
    Folders folders;
    CommandLine line; // the last
    Buf continued;    // the lines so far of one that goes on after a backslash
    Map reported;     // sources whose options are a gap
    Strings ptx_sources;
} Commands;

// Whether it took the line.
bool command_read(Commands *commands, Str text, unsigned hints);
// Whether it took the line as more of a command.
bool command_continue(Commands *commands, Str raw);
// The line is no command, but may be one of Ninja's other steps.
void command_pass(Commands *commands);
void command_end_file(Commands *commands);
void command_finish(Commands *commands);

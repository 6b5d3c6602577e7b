// The files that a compile read, for its record.
#pragma once

#include "record/record.h"

typedef void HeaderList(Arena *arena, Str text, Strings *files);

// Append what the rules of a dependency file depend on, and a list with one file a line.
HeaderList headers_from_rules, headers_from_lines;
// Hashes the record's sources, and those of `files` that are the project's: the toolkit's and the
// system's may differ where the build is judged. `words` are the preprocessor's, and name the
// project's folders. A file that has changed since `start_us` gets a hash that matches nothing.
void headers_record(Record *record, Arena *arena, Strings files, Strings words, int64_t start_us);
// The same for its response files.
void headers_record_options(Record *record, Arena *arena, Strings files, int64_t start_us);

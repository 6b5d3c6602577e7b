// What a source or header asks the preprocessor to look for, under any setting of its macros.
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef struct {
    Strings angled, quoted; // the names in #include and __has_include
    bool has_computed;      // an #include of a macro
    bool is_unclear;        // it may look for a file whose name cannot be told
} Includes;

// Start from zero, and free the two lists.
void includes_scan(Includes *includes, Arena *arena, Str source);

// A preprocessed source, and its flat form: the same tokens, with nothing left of where they stood.
// Comments, blank lines, indentation and the folder do not change the flat form.
#pragma once

#include "base/error.h"
#include "cache/pack.h"

typedef struct {
    Hash exact, flat;
    bool needs_places; // its meaning depends on its layout, as with __builtin_LINE
    bool names_types;  // as text, in which clang gives a lambda's place
    bool has_time;     // it may hold __DATE__, __TIME__ or __TIMESTAMP__
    bool reads_files;  // through the assembler, as with .incbin
} Text;

// Appends the flat form. Every line of it is line 1 of a file that has no folder.
void text_flatten(Buf *flat, Str preprocessed);
Text text_describe(Str preprocessed);
// Appends a source as its directives are read: continued lines are joined, and a comment is a
// space.
void text_without_comments(Buf *out, Str source);
// Of the C that cicc's front end writes, whatever lines it came from.
Hash text_hash_device_code(Str code);

// Finds the files that a record names, on a machine where the build or the project may have moved,
// and tells whether they are still what was compiled. Only content counts, never a file's time.
#pragma once

#include "base/map.h"
#include "record/record.h"

typedef struct {
    Arena *arena;
    const char *root;  // the project's folder when it was built, or NULL
    const char *build; // the build's folder now, with links resolved; or NULL
    Map hashes;        // by path, so that a common header is read once
} Checkout;

// Where the file that the record of `object` calls `path` is now, or NULL. It is looked for in
// the same position from the object, then where it was, then in the current folder as the root.
const char *checkout_find(const Checkout *checkout, const Record *record, const char *object,
                          const char *path);
const char *checkout_hash(Checkout *checkout, const char *path);
// False if a source or header has changed or is gone, or a response file has changed. True if there
// are no sources here, as beside a downloaded build.
bool checkout_matches(Checkout *checkout, const Record *record, const char *object, Error *error);

// Reading a device link goes through all of a Build's kernels. So that many links take linear time,
// kernels wait here by their source, and each link is given only those of its own objects.
#pragma once

#include "model/build.h"

typedef VEC(Kernel) Shelf;

typedef struct {
    Build *build;
    size_t first; // of the Build's kernels: those before it stay
    VEC(Shelf) shelves;
    Map by_source; // the index of a shelf, plus one
} Shelves;

// Moves the Build's kernels here.
void shelves_put(Shelves *shelves);
// Gives back those of one source.
void shelves_take(Shelves *shelves, const char *source);
// Gives back all, and frees the shelves.
void shelves_close(Shelves *shelves);

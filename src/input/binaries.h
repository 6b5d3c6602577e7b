// A folder that has no records: an installed package, a build that the launcher did not see, or a
// JIT compiler's cache.
#pragma once

#include "base/error.h"
#include "model/build.h"

// Reads each library, program, object, cubin and wheel below `folder`. A file whose device code
// has all been read in others is left out, as an object is beside the library that it went into.
bool binaries_read(Build *build, const char *folder, Error *error);
// Whether a binary has device code, and all of it is in `seen`. It is afterwards.
// If the file is mapped, the pages of `mapping` are handed back once they are read.
bool binaries_repeat(Map *seen, Str bytes, Str mapping);

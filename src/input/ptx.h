// A file of PTX.
#pragma once

#include "base/error.h"
#include "model/build.h"

// From the first bytes: whether this is PTX.
bool ptx_file_knows(Str head);
// The architectures that `list` names or matches, as --arch takes them; with none, the PTX's own.
ArchSet ptx_file_archs(Str head, const char *list);
// Adds its image and, if ptxas is on PATH, its kernels' figures on the Build's wanted_archs.
bool ptx_file_read(Build *build, const char *path, Str text, Error *error);
// The same for each file of PTX in an archive or a compressed file, which may have none.
bool ptx_packed_read(Build *build, const char *path, Str bytes, Error *error);

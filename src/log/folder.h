// The folder that commands run in, so that files of one name in two folders stay apart.
#pragma once

#include "model/build.h"

typedef struct {
    const char *path;
    int64_t level;       // "make[2]"
    const char *wording; // of the line that entered it
} OpenFolder;

typedef struct {
    VEC(OpenFolder) open; // that make has entered and not left
    const char *current;  // NULL if it is unknown
} Folders;

// Takes make's "Entering directory" and "Leaving directory", in any language.
bool folders_read(Folders *folders, const Build *build, Str text);
// The Build's copy of `path`, below `folder` if it is relative and the folder is known.
const char *folder_join(const Build *build, const char *folder, Str path);

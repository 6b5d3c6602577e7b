// The one walk over the files in a static library, a zip, a tar or a compressed file. It tells a
// whole archive from one that is cut short, wherever the cut lies.
#pragma once

#include "base/buf.h"
#include "base/error.h"

enum {
    ARCHIVE_HEAD = 512,      // bytes that are enough to tell a file's kind
    ARCHIVE_NESTING_MAX = 4, // archives within archives
};

// A tar or a zip, or anything under gzip, zstd, xz or bzip2.
bool is_packed(Str head);
// An `ar` file: GNU's, BSD's or Microsoft's.
bool is_static_library(Str head);

// The next bytes of an archive that is not in memory, valid until the next call. Empty at the end.
typedef Str ArchiveSupply(void *context);

typedef struct {
    const char *name; // of the member in hand; NULL for what a compressed file holds
    uint64_t size;    // as the member declares it, or 0
    size_t count;     // of the members so far
    bool damaged;     // the walk has stopped, and members_close says why

    Error error;
    Buf data, spelled_name;
    struct archive *packed;
    ArchiveSupply *supply;
    void *context;
    Str library, rest, long_names, stored;
} Members;

// Call members_close after either. Only the first reads a static library.
void members_open(Members *members, Str bytes);
void members_open_supplied(Members *members, ArchiveSupply *supply, void *context);
// Moves to the next regular file. False at the end, and at damage.
bool members_next(Members *members);
// The member's first `size` bytes or more, or all if it has fewer. Valid until the next call.
Str members_load(Members *members, size_t size);
// Instead of that, for a packed member: its next bytes. Fills `into` unless the member ends first.
size_t members_read(Members *members, char *into, size_t size);
// False if the walk met a cut or other damage. The error names the member.
bool members_close(Members *members, Error *error);

// What the launcher leaves beside each object: OBJECT.spillway.
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "model/arch.h"

#define RECORD_MAGIC "spillway-record\t"
#define RECORD_VERSION "2"
#define RECORD_SUFFIX ".spillway"
// Stands for the object's hash while it is being compiled again.
#define RECORD_UNFINISHED "unfinished"

typedef enum {
    RECORD_DEBUG = 1 << 0,        // -G
    RECORD_RELOCATABLE = 1 << 1,  // -rdc or -dlto: a device link gives the final figures
    RECORD_LINKS = 1 << 2,        // it ran a device link
    RECORD_WARNINGS_OFF = 1 << 3, // -w
    RECORD_PTX_ONLY = 1 << 4,
    RECORD_NO_PLAN = 1 << 5,   // nvcc did not say what it would do, so the others are unknown
    RECORD_HOST_LINK = 1 << 6, // the output also holds other objects' device code
    RECORD_SHARES = 1 << 7,    // --share-frontend
    RECORD_CLANG = 1 << 8,     // its command is not nvcc's, and cannot be replayed
} RecordFlag;

typedef struct {
    const char *name; // NULL for the whole command
    Arch arch;
    int64_t start_us, duration_us;
    int64_t peak_bytes; // 0 if unknown
    const char *cache;  // as Phase has it
} RecordStep;

// A file as it was when the command read it.
typedef struct {
    const char *hash;
    const char *path; // absolute
} RecordFile;

typedef VEC(RecordFile) RecordFiles;

typedef struct {
    const char *hash; // of the object when the command ended
    int64_t status;
    int64_t flags; // RecordFlag
    const char *toolkit;
    ArchSet archs;
    Strings sources;     // absolute
    RecordFiles files;   // the sources and their headers, but for the toolkit's and the system's
    RecordFiles options; // the response files
    RecordFiles inputs;  // the objects and archives with relocatable code that a device link read
    Strings linked;      // the hashes of those objects, and of those archives' members
    VEC(RecordStep) steps;
    Strings kept;       // the hashes of the other files of device code that it left, as --keep does
    const char *place;  // the folder that the object was written in, to tell if it has moved
    const char *folder; // that the command ran in
    Strings command;    // without the launcher and its additions
    Strings environment; // what nvcc takes options from, as Spawn has it
    Str output;          // the compilers' messages, untouched
} Record;

// Whether a search of a folder would notice that a file of this name has no record.
bool record_is_expected(const char *path);

// "none" if there is no such file.
const char *record_hash_file(Arena *arena, const char *path);
const char *record_hash(Arena *arena, Str bytes);

void record_format(Buf *out, const Record *record);
// Text goes into the arena. Call record_free either way.
bool record_parse(Record *record, Arena *arena, Str text, Error *error);
// Reads the record of `object`, and checks that it describes that file as it is now. The error
// says why not, without naming the object.
bool record_load(Record *record, Arena *arena, const char *object, Error *error);
void record_free(Record *record);

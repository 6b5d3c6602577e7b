// Everything that is known about one build. Readers fill it; all else reads it.
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "model/diagnostic.h"
#include "model/kernel.h"

typedef enum {
    INPUT_LOG,
    INPUT_RECORDS,
    INPUT_BINARY,
    INPUT_REPORT,
    INPUT_BASELINE,
} InputKind;

typedef struct {
    const char *path;
    InputKind kind;
    bool has_warnings; // whether it would show a compiler warning, had there been one
    bool from_log;     // a report made from a log, which shows only what was recompiled
} Input;

// Something that the input should hold and does not. A gate gives no verdict over a gap.
typedef struct {
    FindingId id;        // FINDING_NO_KERNELS to FINDING_PTX_ONLY
    const char *where;   // the source file if it is known, else the object or log
    const char *message; // the cause
} Gap;

typedef enum {
    IMAGE_CUBIN,
    IMAGE_PTX,
    IMAGE_LTO,
    IMAGE_OTHER, // of a kind that Spillway cannot read
} ImageKind;

typedef enum {
    COMPRESSION_UNKNOWN,
    COMPRESSION_NONE,
    COMPRESSION_LZ4,
    COMPRESSION_ZSTD,
    COMPRESSION_COUNT
} Compression;

// One piece of device code in a binary or an object.
typedef struct {
    ImageKind kind;
    Arch arch;
    const char *member;  // the object, archive member or source that holds it
    const char *toolkit; // "13.0"
    size_t module;       // images of one fatbin share it, and no others do
    int64_t disk_bytes;  // with its share of headers and padding; -1 if unknown
    int64_t raw_bytes;   // uncompressed; -1 if unknown
    int64_t debug_bytes; // of raw_bytes: line tables and debug data
    Compression compression;
    const char *path; // the file to read it from again, or NULL
    size_t number;    // its place among that file's images
    const char **kernels;
    size_t kernel_count;
    bool kernels_known;
    bool relocatable; // built with -rdc: a device link, or the driver, has yet to link it
    bool superseded;  // the same binary holds the result of that link, or it is LTO IR held as data
} Image;

// One timed step of a compile.
typedef struct {
    const char *source;
    const char *name; // "cicc", "ptxas"; NULL for the whole compile
    Arch arch;
    int64_t start_us, duration_us; // the start is since the epoch, or -1 if unknown
    int64_t peak_bytes;            // of memory; 0 if unknown
    const char *cache;             // "hit", or why the cache missed; NULL if it was not asked
} Phase;

typedef struct {
    VEC(Kernel) kernels; // in the input's order
    VEC(Diagnostic) diagnostics;
    VEC(Gap) gaps;
    VEC(Image) images;
    VEC(Phase) phases;
    VEC(Input) inputs;
    size_t kernels_read, diagnostics_read; // with repeats, to tell whether an input held any
    size_t next_module;                    // above that of every image
    // How much input there was. Other counts than a baseline's show that a part may be missing.
    size_t ptxas_runs;     // that logs show: one for each source and architecture
    size_t shard_overlaps; // for each input, its architectures that an earlier one has too
    const char *root;      // the project's folder, if an input says
    const char *filter;   // what was chosen of the build, as "--arch 80"; NULL if this is all of it
    Strings filtered_out; // the symbols that it dropped
    bool wants_code;      // set before reading, to have the instructions decoded and hashed
    bool skips_spare_ptx; // set before reading, where PTX beside a cubin need not be unpacked
    bool skips_assembly;  // set before reading, where a file of PTX needs no figures
    const char *wanted_archs; // set before reading: the list that PTX is assembled for, or NULL
    const struct ProfileSummary *profile; // what a profile ran that is not here; NULL without one
    struct BuildStore *store;             // text and caches, which grow even in a const Build
} Build;

// One thread at a time may use a Build.
void build_init(Build *build);
void build_free(Build *build);

// Lives as long as the Build.
Arena *build_arena(const Build *build);
// The Build's one copy of `text`, so that equal text has equal pointers. All text in the model
// comes from here. build_text passes NULL through.
const char *build_intern(const Build *build, Str text);
const char *build_text(const Build *build, const char *text);
PRINTF_LIKE(2) const char *build_printf(const Build *build, const char *format, ...);
// The Build's one copy of a link in a chain of inlined calls. `file` may be any text.
const Caller *build_caller(const Build *build, const char *file, int64_t line,
                           const Caller *inlined_at);

// Both copy their argument, with its arrays, and take a count of 0 as 1. An exact repeat only
// raises the count of the first (for a diagnostic: on any architecture, from any source).
// The result is valid until the next one is added, and may be changed.
Kernel *build_add_kernel(Build *build, const Kernel *kernel);
Diagnostic *build_add_diagnostic(Build *build, const Diagnostic *diagnostic);
void build_add_image(Build *build, Image image);
PRINTF_LIKE(4)
void build_add_gap(Build *build, FindingId id, const char *where, const char *format, ...);

// Both are cached, and `symbol` must be the Build's.
// For people: "ns::blur<float, 4>(float*)".
const char *build_name(const Build *build, const char *symbol);
// The name, made the same across folders, machines, toolkits and architecture lists.
const char *build_key(const Build *build, const char *symbol);

// The first gap that leaves some of the input out, as a cut or a lost record does; or NULL.
const Gap *build_missing_part(const Build *build);
bool build_is_complete(const Build *build);
// Whether every input would show compiler warnings.
bool build_has_warnings(const Build *build);
// Whether it has inputs, and all are baselines.
bool build_is_baseline(const Build *build);
// Whether a compiler reported an error.
bool build_has_errors(const Build *build);
// The toolkit that all kernels share, or NULL.
const char *build_toolkit(const Build *build);
// The architectures that have a kernel.
ArchSet build_archs(const Build *build);
// The architectures that have an image.
ArchSet build_image_archs(const Build *build);
// What the images of `arch` take on disk. False if that is unknown.
bool build_disk_bytes(const Build *build, Arch arch, int64_t *bytes);
// Makes the paths below `root` relative to it.
void build_relativize(Build *build, const char *root);

// "log", "records", "binary", "report" or "baseline".
const char *input_kind_name(InputKind kind);
// Of a step's cache result, which may be NULL.
bool cache_is_hit(const char *result);
// "cubin", "ptx", "lto" or "other".
const char *image_kind_name(ImageKind kind);
// "none", "lz4" or "zstd"; NULL if it is unknown.
const char *compression_name(Compression compression);

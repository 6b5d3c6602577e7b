// What changed between two builds.
#pragma once

#include "model/build.h"

#define ALL_SPILL_METRICS                                                                          \
    (SPILL_METRICS | METRIC_BIT(METRIC_LOOP_SPILL_INSTRUCTIONS) |                                  \
     METRIC_BIT(METRIC_SPILL_LOOP_DEPTH))

// Worst first.
typedef enum {
    CHANGE_WORSE,
    CHANGE_NEW,
    CHANGE_BETTER,
    CHANGE_GONE,
    CHANGE_OTHER, // renamed, other code that is neither better nor worse, or debug against
                  // optimised
    CHANGE_NONE,
    CHANGE_COUNT
} ChangeKind;

// Unless both have launch bounds or come from a JIT cache, `before` has the occupancy that it would
// have at the block size of `after`. `before` belongs to the old Build and `after` to the new;
// either may be NULL.
typedef struct {
    ChangeKind kind;
    const Kernel *before, *after;
    const char *key;
    MetricSet changed;  // known on both sides, and different
    MetricSet worse;    // those of `changed` that got worse
    size_t copies;      // how many identical entries this stands for
    bool renamed;       // paired although its name changed
    bool code_changed;  // both sides have a code_hash, and they differ
    bool source_absent; // it is new or gone, and the other build lacks its source on that
                        // architecture
} KernelChange;

typedef struct {
    ChangeKind kind;
    const Diagnostic *before, *after; // the first of their kind
    size_t places_before, places_after;
    ArchSet new_archs; // where it did not occur before
    uint64_t identity;
} WarningChange;

typedef struct {
    Arch arch;
    int64_t before, after; // bytes on disk
} SizeChange;

typedef struct {
    const Build *before, *after;
    VEC(KernelChange) kernels; // every entry, worst first, so the unchanged come last
    VEC(WarningChange) warnings;
    VEC(SizeChange) sizes;       // where both sides give them
    size_t totals[CHANGE_COUNT]; // of kernels
    size_t compared;             // the entries that both builds have
    size_t identical; // those of CHANGE_NONE that have the same code, and not just the same figures
    bool lacks_part;  // the new side is a log, or shards, and seems to be part of the build
    Strings missing_sources;    // ... and these old sources are not in it
    const char *toolkit_change; // "12.9 to 13.0", or NULL
    bool mixed;          // parallel jobs hid the callers of a device function, on either side
    bool functions_held; // ... and, whoever calls them, none spills more or more often
} Diff;

// Both builds must outlive the Diff.
Diff diff_builds(const Build *before, const Build *after);
// Forgets the kernels that are gone only because their architecture was not built, or, if the input
// was filtered, all that are gone.
void diff_drop_unbuilt(Diff *diff);
void diff_free(Diff *diff);

// `after`, or `before` if the kernel is gone.
const Kernel *change_kernel(const KernelChange *change);
// Whether both sides are there, and have a code_hash.
bool change_has_hashes(const KernelChange *change);
bool change_gained_fp64(const KernelChange *change);
bool change_lost_tensor_cores(const KernelChange *change);
// The figures that most edits move. They make nothing better or worse, and a baseline holds them
// only on request.
MetricSet diff_volatile_metrics(void);
// "worse", "new", "better", "gone", "changed" or "same".
const char *change_kind_name(ChangeKind kind);
// "registers 40 -> 43, blocks_per_sm 3 -> 2 at 512 threads"
void change_describe(Buf *out, const KernelChange *change);

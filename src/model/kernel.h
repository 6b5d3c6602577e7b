// An entry: one function on one architecture. Text belongs to the Build, and NULL means unknown.
#pragma once

#include "model/arch.h"
#include "model/metric.h"

typedef struct {
    const char *symbol;
    Metrics metrics;
} Callee;

// A call that was inlined. build_caller makes them, so equal chains have equal pointers.
typedef struct Caller {
    const char *file;
    int64_t line;
    const struct Caller *inlined_at; // NULL in the kernel's own body
} Caller;

// A source line that spills, uses other local memory, or closes a loop.
typedef struct {
    const char *file;
    int64_t line;
    int64_t stores, loads; // instructions; of a loop, all of local memory that it holds
    int64_t loop_depth;    // the loops around it; -1 if unknown
    const Caller *inlined_at;
} SpillSite;

// A count of registers that `setmaxnreg` gives some warpgroups, in place of the kernel's own.
typedef struct {
    int64_t registers;
    int64_t spill_instructions; // that run under this count alone; -1 if unknown
} Setmaxnreg;

typedef enum {
    KERNEL_DEBUG = 1 << 0,       // built with -G
    KERNEL_PROVISIONAL = 1 << 1, // built with -rdc, and no device link has given its final figures
    KERNEL_LINKED = 1 << 2,      // the figures are a device link's
    KERNEL_UNCERTAIN = 1 << 3,   // mixed lines: figures that may be another's are left unknown
    KERNEL_FUNCTION = 1 << 4,    // a device function whose callers are unknown, not a kernel
    KERNEL_DYNAMIC_SHARED = 1 << 5, // its machine code shows that it uses dynamic shared memory
} KernelFlag;

typedef enum {
    BLOCK_ASSUMED,
    BLOCK_FROM_BOUND,
    BLOCK_FROM_POLICY,
    BLOCK_FROM_OPTION,
    BLOCK_FROM_PROFILE,
    BLOCK_FROM_JIT,
} BlockOrigin;

typedef struct {
    const char *symbol;
    const char *source;  // the compiled file, or a binary's member
    const char *toolkit; // "13.0"
    Arch arch;
    unsigned flags;         // KernelFlag
    BlockOrigin block_from; // of METRIC_BLOCK_SIZE
    Metrics metrics;
    Callee *callees;
    size_t callee_count;
    SpillSite *sites;
    size_t site_count;
    SpillSite *local_sites, *loops; // local memory other than spills; a loop counts itself as depth
    size_t local_site_count, loop_count;
    Setmaxnreg *setmaxnregs; // the lowest first
    size_t setmaxnreg_count;
    const char *file; // where its code begins; if it runs a lambda, where that does
    int64_t line;
    const char *code_hash; // of its machine code, with all that it calls and the constants it reads
    size_t count;          // how often the input gave this very entry
} Kernel;

// The metrics that measure spills, and those that depend on the block size.
#define SPILL_METRICS                                                                              \
    (METRIC_BIT(METRIC_SPILL_STORES) | METRIC_BIT(METRIC_SPILL_LOADS) |                            \
     METRIC_BIT(METRIC_SPILL_INSTRUCTIONS) | METRIC_BIT(METRIC_CALLEE_SPILLS))
#define OCCUPANCY_METRICS (METRIC_BIT(METRIC_BLOCKS_PER_SM) | METRIC_BIT(METRIC_OCCUPANCY))

// Whether it is of the toolkit's libcudadevrt, which a device link adds for dynamic parallelism.
bool symbol_is_device_runtime(const char *symbol);
// Spill stores plus loads, in bytes.
int64_t spill_bytes(const Metrics *metrics);
// The part of its spill instructions that is its callees', or else its own.
int64_t kernel_spill_instructions(const Kernel *kernel, bool of_callees);
bool kernel_spills_known(const Kernel *kernel);
// True if it or a callee is known to spill.
bool kernel_spills(const Kernel *kernel);
// The name of one flag: "debug", "provisional", "dynamic-shared".
const char *kernel_flag_name(KernelFlag flag);
// "assumed", "launch-bounds", "policy", "option", "profile" or "jit-cache".
const char *block_origin_name(BlockOrigin origin);

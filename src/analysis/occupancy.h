// How many blocks of a kernel fit on one multiprocessor.
#pragma once

#include "model/kernel.h"

enum {
    WARP_THREADS = 32,
    BLOCK_THREADS_MAX = 1024,
};

typedef enum {
    LIMITER_THREADS,
    LIMITER_BLOCKS,
    LIMITER_REGISTERS,
    LIMITER_SHARED,
    LIMITER_BARRIERS,
    LIMITER_COUNT
} Limiter;

// What one block asks of a multiprocessor.
typedef struct {
    int64_t threads;   // at least 1
    int64_t registers; // per thread
    int64_t shared;    // static plus dynamic bytes
    int64_t barriers;
} Demand;

typedef struct {
    int64_t blocks;    // per multiprocessor; 0 if it cannot launch
    int64_t percent;   // of its warps, rounded to the nearest
    unsigned limiters; // bit 1 << Limiter for each resource that allows no further block
} Occupancy;

// With the largest shared-memory carve-out, and the opt-in for more than 48 KB a block.
Occupancy occupancy_of(const ArchLimits *limits, Demand demand);
// The most threads that a block can have with `registers` each; 0 if none.
int64_t occupancy_largest_block(const ArchLimits *limits, int64_t registers);
// The most registers per thread that still fit `blocks` blocks of `threads`; 0 if none do.
int64_t occupancy_register_budget(const ArchLimits *limits, int64_t threads, int64_t blocks);

// False if the kernel's figures or its architecture do not say. An unknown count of barriers is
// taken as one, like the CUDA runtime's cudaOccFuncAttributes.
bool occupancy_demand(const Kernel *kernel, Demand *demand);
// Whether the kernel's occupancy rests on that assumption.
bool occupancy_assumes_barriers(const Kernel *kernel);
// Whether it takes dynamic shared memory of an unknown size, so that fewer blocks may fit.
bool occupancy_is_upper_bound(const Kernel *kernel);

// Sets METRIC_BLOCKS_PER_SM (0 if it cannot launch), METRIC_OCCUPANCY and METRIC_MAX_BLOCK_SIZE
// from METRIC_BLOCK_SIZE and METRIC_DYNAMIC_SHARED. What cannot be known stays unknown.
void occupancy_fill(Kernel *kernel);
// Why a kernel with 0 blocks cannot launch, as a clause: "1024 threads need 81920 registers, and
// a block gets 65536".
void occupancy_write_refusal(Buf *out, const Kernel *kernel);

// The nearest changes of occupancy on either side of a kernel.
typedef struct {
    int64_t blocks;
    Limiter limiter; // the threads or blocks that an SM holds, if either is among the limiters
    // Saving all of these gives `blocks_gained`, which is 0 if no saving would help.
    int64_t fewer_registers, fewer_shared, fewer_barriers, blocks_gained;
    // This many more registers leave `blocks_left`. 0 if no number of them loses a block.
    int64_t more_registers, blocks_left;
} Cliffs;

// False if the occupancy is unknown, or the block size alone rules out a launch. An upper bound,
// and a kernel with `setmaxnreg`, have neither a gain nor a loss.
bool occupancy_cliffs(const Kernel *kernel, Cliffs *cliffs);
// "3 registers fewer gives 3 blocks per SM instead of 2"; nothing if no saving would help.
void occupancy_write_gain(Buf *out, const Cliffs *cliffs);
// "1 register more gives 2 blocks per SM instead of 3"; nothing if no number would.
void occupancy_write_loss(Buf *out, const Cliffs *cliffs);
// "threads", "blocks", "registers", "shared" or "barriers".
const char *limiter_name(Limiter limiter);

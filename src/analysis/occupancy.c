#include "analysis/occupancy.h"

#include <inttypes.h>

#define UNLIMITED INT64_MAX

// A launch is checked as if warps were spread over four sub-partitions, also on sm_60, which has
// two: what runs there must run on every Pascal GPU.
enum {
    LAUNCH_PARTITIONS = 4
};

static int64_t round_up(int64_t value, int64_t unit) {
    return (value + unit - 1) / unit * unit;
}

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t warps_of(int64_t threads) {
    return round_up(threads, WARP_THREADS) / WARP_THREADS;
}

static int64_t registers_per_warp(const ArchLimits *limits, int64_t registers) {
    return round_up(registers * WARP_THREADS, limits->reg_alloc_unit_per_warp);
}

int64_t occupancy_largest_block(const ArchLimits *limits, int64_t registers) {
    if (registers > limits->regs_per_thread)
        return 0;
    if (registers == 0)
        return BLOCK_THREADS_MAX;
    int64_t warps = limits->regs_per_block / registers_per_warp(limits, registers);
    return smaller(warps / LAUNCH_PARTITIONS * LAUNCH_PARTITIONS * WARP_THREADS, BLOCK_THREADS_MAX);
}

static int64_t blocks_by_threads(const ArchLimits *limits, int64_t threads) {
    if (threads > BLOCK_THREADS_MAX)
        return 0;
    return warps_of(limits->threads_per_sm) / warps_of(threads);
}

static int64_t blocks_by_registers(const ArchLimits *limits, int64_t threads, int64_t registers) {
    if (registers == 0)
        return UNLIMITED;
    if (smaller(threads, BLOCK_THREADS_MAX) > occupancy_largest_block(limits, registers))
        return 0;
    int64_t per_partition = limits->regs_per_sm / limits->sub_partitions;
    int64_t warps = per_partition / registers_per_warp(limits, registers) * limits->sub_partitions;
    return warps / warps_of(threads);
}

static int64_t blocks_by_shared(const ArchLimits *limits, int64_t shared) {
    if (shared > limits->smem_per_block_optin)
        return 0;
    int64_t allocated = round_up(shared + limits->smem_reserved_per_block, limits->smem_alloc_unit);
    return allocated ? limits->smem_per_sm / allocated : UNLIMITED;
}

static int64_t blocks_by_barriers(const ArchLimits *limits, int64_t barriers) {
    return limits->barriers_per_sm > 0 && barriers ? limits->barriers_per_sm / barriers : UNLIMITED;
}

Occupancy occupancy_of(const ArchLimits *limits, Demand demand) {
    const int64_t allowed[LIMITER_COUNT] = {
        [LIMITER_THREADS] = blocks_by_threads(limits, demand.threads),
        [LIMITER_BLOCKS] = limits->blocks_per_sm,
        [LIMITER_REGISTERS] = blocks_by_registers(limits, demand.threads, demand.registers),
        [LIMITER_SHARED] = blocks_by_shared(limits, demand.shared),
        [LIMITER_BARRIERS] = blocks_by_barriers(limits, demand.barriers),
    };
    Occupancy result = {.blocks = UNLIMITED};
    for (unsigned i = 0; i < LIMITER_COUNT; i++)
        result.blocks = smaller(result.blocks, allowed[i]);
    for (unsigned i = 0; i < LIMITER_COUNT; i++)
        result.limiters |= allowed[i] == result.blocks ? 1U << i : 0;
    int64_t capacity = warps_of(limits->threads_per_sm);
    result.percent = (100 * result.blocks * warps_of(demand.threads) + capacity / 2) / capacity;
    return result;
}

int64_t occupancy_register_budget(const ArchLimits *limits, int64_t threads, int64_t blocks) {
    if (blocks <= 0)
        return limits->regs_per_thread;
    int64_t launched = round_up(warps_of(smaller(threads, BLOCK_THREADS_MAX)), LAUNCH_PARTITIONS);
    int64_t resident = round_up(blocks * warps_of(threads), limits->sub_partitions);
    int64_t per_warp = smaller(limits->regs_per_block / launched, limits->regs_per_sm / resident);
    int64_t unit = limits->reg_alloc_unit_per_warp;
    return smaller(per_warp / unit * unit / WARP_THREADS, limits->regs_per_thread);
}

// Negative if not even the reserved bytes fit.
static int64_t shared_budget(const ArchLimits *limits, int64_t blocks) {
    int64_t share =
        limits->smem_per_sm / blocks / limits->smem_alloc_unit * limits->smem_alloc_unit;
    return smaller(share - limits->smem_reserved_per_block, limits->smem_per_block_optin);
}

// The least that the kernel can ask for: what is unknown counts as nothing.
static Demand least_demand(const Kernel *kernel) {
    const int64_t *value = kernel->metrics.value;
    return (Demand){
        .threads = value[METRIC_BLOCK_SIZE],
        .registers = value[METRIC_REGISTERS],
        .shared = value[METRIC_SHARED] + value[METRIC_DYNAMIC_SHARED],
        .barriers = value[METRIC_BARRIERS],
    };
}

bool occupancy_demand(const Kernel *kernel, Demand *demand) {
    const ArchLimits *limits = arch_limits(kernel->arch);
    const Metrics *metrics = &kernel->metrics;
    *demand = least_demand(kernel);
    if (!metric_known(metrics, METRIC_BARRIERS))
        demand->barriers = 1;
    return limits && !(kernel->flags & KERNEL_FUNCTION) && demand->threads > 0 &&
           metric_known(metrics, METRIC_REGISTERS) && metric_known(metrics, METRIC_SHARED) &&
           (limits->barriers_per_sm >= 0 || demand->barriers <= 1);
}

bool occupancy_assumes_barriers(const Kernel *kernel) {
    const ArchLimits *limits = arch_limits(kernel->arch);
    return limits && limits->barriers_per_sm && kernel->metrics.value[METRIC_BLOCKS_PER_SM] &&
           !metric_known(&kernel->metrics, METRIC_BARRIERS);
}

bool occupancy_is_upper_bound(const Kernel *kernel) {
    return kernel->flags & KERNEL_DYNAMIC_SHARED && kernel->metrics.value[METRIC_BLOCKS_PER_SM] &&
           !metric_known(&kernel->metrics, METRIC_DYNAMIC_SHARED);
}

// The limits that decide whether it launches. With no architecture, those of a GPU that takes it,
// or else of the newest.
static const ArchLimits *launch_limits(const Kernel *kernel) {
    if (kernel->arch.number)
        return arch_limits(kernel->arch);
    size_t count;
    const ArchLimits *table = arch_table(&count);
    Demand demand = least_demand(kernel);
    size_t at = 0;
    while (at + 1 < count && demand.threads > 0 && !occupancy_of(&table[at], demand).blocks)
        at++;
    return &table[at];
}

// The most threads that the kernel may be launched with, whatever its registers.
static int64_t threads_allowed(const Metrics *metrics) {
    int64_t bound = metrics->value[METRIC_LAUNCH_BOUND];
    return bound > 0 ? smaller(bound, BLOCK_THREADS_MAX) : BLOCK_THREADS_MAX;
}

void occupancy_fill(Kernel *kernel) {
    Metrics *metrics = &kernel->metrics;
    metric_forget(metrics, METRIC_BLOCKS_PER_SM);
    metric_forget(metrics, METRIC_OCCUPANCY);
    metric_forget(metrics, METRIC_MAX_BLOCK_SIZE);
    if (kernel->flags & KERNEL_FUNCTION)
        return;

    const ArchLimits *limits = arch_limits(kernel->arch);
    Demand demand;
    bool exact = occupancy_demand(kernel, &demand);
    if (limits && metric_known(metrics, METRIC_REGISTERS)) {
        int64_t largest = occupancy_largest_block(limits, demand.registers);
        metric_set(metrics, METRIC_MAX_BLOCK_SIZE, smaller(largest, threads_allowed(metrics)));
    }
    Occupancy result = {0};
    if (demand.threads <= threads_allowed(metrics)) {
        limits = launch_limits(kernel);
        if (!limits || demand.threads <= 0)
            return;
        // Even part of the figures can prove that it does not launch.
        result = occupancy_of(limits, demand);
        if (!exact && result.blocks > 0)
            return;
    }
    metric_set(metrics, METRIC_BLOCKS_PER_SM, result.blocks);
    metric_set(metrics, METRIC_OCCUPANCY, result.percent);
}

void occupancy_write_refusal(Buf *out, const Kernel *kernel) {
    const ArchLimits *limits = launch_limits(kernel);
    Demand demand = least_demand(kernel);
    int64_t allowed = threads_allowed(&kernel->metrics);
    if (demand.threads > allowed || !limits) {
        buf_printf(out, "%" PRId64 " threads exceed %s %" PRId64, demand.threads,
                   allowed < BLOCK_THREADS_MAX ? "its launch bound of" : "a block's limit of",
                   allowed);
    } else if (demand.registers > limits->regs_per_thread) {
        buf_printf(out, "a thread needs %" PRId64 " registers, and gets %d", demand.registers,
                   limits->regs_per_thread);
    } else if (blocks_by_registers(limits, demand.threads, demand.registers) == 0) {
        int64_t warps = round_up(warps_of(demand.threads), LAUNCH_PARTITIONS);
        buf_printf(out, "%" PRId64 " threads need %" PRId64 " registers, and a block gets %d",
                   demand.threads, warps * registers_per_warp(limits, demand.registers),
                   limits->regs_per_block);
    } else if (blocks_by_shared(limits, demand.shared) == 0) {
        buf_printf(out, "it needs %" PRId64 " bytes of shared memory, and a block gets %d",
                   demand.shared, limits->smem_per_block_optin);
    } else {
        buf_printf(out, "it needs %" PRId64 " barriers, and an SM has %d", demand.barriers,
                   limits->barriers_per_sm);
    }
}

// Lowers each resource just enough for one more block. Several may have to give way together.
static void find_gain(const ArchLimits *limits, Demand demand, Cliffs *cliffs) {
    int64_t wanted = cliffs->blocks + 1;
    Demand lean = demand;
    lean.registers =
        smaller(demand.registers, occupancy_register_budget(limits, demand.threads, wanted));
    lean.shared = smaller(demand.shared, shared_budget(limits, wanted));
    if (limits->barriers_per_sm > 0)
        lean.barriers = smaller(demand.barriers, limits->barriers_per_sm / wanted);
    if (lean.shared < 0 || (demand.registers > 0 && lean.registers == 0))
        return;
    cliffs->fewer_registers = demand.registers - lean.registers;
    cliffs->fewer_shared = demand.shared - lean.shared;
    cliffs->fewer_barriers = demand.barriers - lean.barriers;
    cliffs->blocks_gained = occupancy_of(limits, lean).blocks;
}

static void find_loss(const ArchLimits *limits, Demand demand, Cliffs *cliffs) {
    int64_t budget = occupancy_register_budget(limits, demand.threads, cliffs->blocks);
    if (budget == limits->regs_per_thread)
        return;
    cliffs->more_registers = budget + 1 - demand.registers;
    demand.registers = budget + 1;
    cliffs->blocks_left = occupancy_of(limits, demand).blocks;
}

bool occupancy_cliffs(const Kernel *kernel, Cliffs *cliffs) {
    Demand demand;
    *cliffs = (Cliffs){0};
    if (!occupancy_demand(kernel, &demand) || demand.threads > threads_allowed(&kernel->metrics))
        return false;
    const ArchLimits *limits = arch_limits(kernel->arch);
    Occupancy now = occupancy_of(limits, demand);
    cliffs->blocks = now.blocks;
    cliffs->limiter = (Limiter)__builtin_ctz(now.limiters);
    // The counts of `setmaxnreg` must fit what the kernel has at launch, so that cannot just
    // change.
    if (occupancy_is_upper_bound(kernel) || kernel->setmaxnreg_count)
        return true;
    if (cliffs->limiter != LIMITER_THREADS && cliffs->limiter != LIMITER_BLOCKS)
        find_gain(limits, demand, cliffs);
    if (now.blocks > 0)
        find_loss(limits, demand, cliffs);
    return true;
}

static void write_outcome(Buf *out, int64_t blocks, int64_t now) {
    if (blocks == 0)
        buf_text(out, " stops it from launching");
    else if (now == 0)
        buf_text(out, " lets it launch");
    else
        buf_printf(out, " gives %" PRId64 " block%s per SM instead of %" PRId64, blocks,
                   plural((size_t)blocks), now);
}

void occupancy_write_gain(Buf *out, const Cliffs *cliffs) {
    const struct {
        int64_t count;
        const char *noun;
    } savings[] = {
        {cliffs->fewer_registers, "register"},
        {cliffs->fewer_shared, "shared byte"},
        {cliffs->fewer_barriers, "barrier"},
    };
    if (!cliffs->blocks_gained)
        return;
    size_t start = out->len;
    for (size_t i = 0; i < COUNT_OF(savings); i++)
        if (savings[i].count)
            buf_printf(out, "%s%" PRId64 " %s%s", out->len > start ? " and " : "", savings[i].count,
                       savings[i].noun, plural((size_t)savings[i].count));
    buf_text(out, " fewer");
    write_outcome(out, cliffs->blocks_gained, cliffs->blocks);
}

void occupancy_write_loss(Buf *out, const Cliffs *cliffs) {
    if (!cliffs->more_registers)
        return;
    buf_printf(out, "%" PRId64 " register%s more", cliffs->more_registers,
               plural((size_t)cliffs->more_registers));
    write_outcome(out, cliffs->blocks_left, cliffs->blocks);
}

const char *limiter_name(Limiter limiter) {
    static const char *const names[LIMITER_COUNT] = {"threads", "blocks", "registers", "shared",
                                                     "barriers"};
    return names[limiter];
}

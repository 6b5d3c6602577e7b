#include "analysis/local_memory.h"

enum {
    ACCESS_BYTES_MAX = 16, // of one instruction, and so the frame's alignment too
    SLIGHT_BYTES = 32,
};

int64_t local_bytes(const Kernel *kernel) {
    const int64_t *value = kernel->metrics.value;
    bool cumulative = value[METRIC_CUMULATIVE_STACK] > value[METRIC_STACK];
    return value[cumulative ? METRIC_CUMULATIVE_STACK : METRIC_STACK] + value[METRIC_LOCAL];
}

// Before Kepler, ptxas could count all of it as lmem, and give no stack.
bool local_bytes_known(const Kernel *kernel) {
    return metric_known(&kernel->metrics, METRIC_STACK) ||
           metric_known(&kernel->metrics, METRIC_CUMULATIVE_STACK) ||
           (kernel->arch.number && kernel->arch.number < 30);
}

bool local_has_data(const Kernel *kernel) {
    const int64_t *value = kernel->metrics.value;
    if (!kernel_spills(kernel))
        return local_bytes(kernel) > 0;
    int64_t spilled = metric_known(&kernel->metrics, METRIC_SPILL_STORES)
                          ? value[METRIC_SPILL_STORES] + value[METRIC_CALLEE_SPILLS]
                          : value[METRIC_SPILL_INSTRUCTIONS] * ACCESS_BYTES_MAX;
    return local_bytes(kernel) > spilled + ACCESS_BYTES_MAX;
}

bool local_sites_may_spill(const Kernel *kernel) {
    return !metric_known(&kernel->metrics, METRIC_SPILL_INSTRUCTIONS) &&
           (kernel_spills(kernel) || !kernel_spills_known(kernel));
}

LocalGrowth local_growth(const Kernel *before, const Kernel *after) {
    LocalGrowth growth = {local_bytes(before), local_bytes(after),
                          local_bytes_known(before) && local_bytes_known(after)};
    // Only a device link adds the callees' frames.
    if ((before->flags ^ after->flags) & KERNEL_PROVISIONAL) {
        growth.before = before->metrics.value[METRIC_STACK];
        growth.after = after->metrics.value[METRIC_STACK];
    }
    int64_t more = growth.after - growth.before;
    growth.by_much = growth.known && more > 0 &&
                     (!growth.before || (more > SLIGHT_BYTES && 4 * more > growth.before));
    return growth;
}

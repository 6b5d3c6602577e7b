// Spills: the kernel's own, its callees', and those that the input may hide.
#include "analysis/local_memory.h"
#include "policy/judge.h"

static const MetricSet own_spills =
    METRIC_BIT(METRIC_SPILL_STORES) | METRIC_BIT(METRIC_SPILL_LOADS);

// A figure of a spill. Instructions are counted for a kernel and its callees together.
static int64_t spill_figure(const Kernel *kernel, Metric metric, FindingId id, bool apart) {
    if (metric != METRIC_SPILL_INSTRUCTIONS || !apart || kernel->flags & KERNEL_FUNCTION)
        return kernel->metrics.value[metric];
    return kernel_spill_instructions(kernel, id == FINDING_CALLEE_SPILL);
}

// One side counts its spills in bytes and the other in instructions, which move 4 to 16 bytes each.
static void compare_across_units(const KernelChange *change, Item *item, Buf *message) {
    const Kernel *sides[] = {change->before, change->after};
    int64_t least[2];
    int64_t most[2];
    for (size_t i = 0; i < 2; i++) {
        const Metrics *metrics = &sides[i]->metrics;
        int64_t bytes = spill_bytes(metrics) + metrics->value[METRIC_CALLEE_SPILLS];
        least[i] = bytes ? bytes : 4 * metrics->value[METRIC_SPILL_INSTRUCTIONS];
        most[i] = bytes ? bytes : 16 * metrics->value[METRIC_SPILL_INSTRUCTIONS];
    }
    LocalGrowth frame = local_growth(change->before, change->after);
    bool same_frame = frame.known && frame.after == frame.before;
    if (most[1] <= least[0] || (same_frame && least[1] == least[0])) {
        item->ruling = RULING_ACCEPTED;
        item->reason = "in the baseline";
    } else if (frame.known && frame.after > frame.before) {
        buf_printf(message, "; its local memory was %lld bytes, and is %lld",
                   (long long)frame.before, (long long)frame.after);
    } else if (least[1] > most[0]) {
        buf_printf(message, "; the baseline spilled at most %lld bytes", (long long)most[0]);
    } else {
        *item = (Item){RULING_BLOCKS, FINDING_SPILLS_UNKNOWN, .weight = item->weight};
        buf_text(message,
                 "; one of the input and the baseline counts bytes and the other "
                 "instructions, so it may have grown. Write the baseline from the build folder");
    }
}

// Whether a tolerance covers this growth, which then is the item's reason.
static bool is_tolerated(Judge *judge, const Kernel *kernel, Metric metric, int64_t was,
                         int64_t now, Item *item) {
    Subject subject = subject_of_kernel(kernel);
    const Rule *tolerance = tolerance_find(judge, &subject, metric);
    if (!tolerance || !tolerance_holds(tolerance, metric, was, now))
        return false;
    item->reason = tolerance_reason(judge, tolerance);
    return true;
}

// Rules on a spill, measured by `metrics`, and adds to `message` how it compares.
static void compare_spill(Judge *judge, const KernelChange *change, MetricSet metrics, Item *item,
                          Buf *message) {
    const Kernel *before = change->before;
    if (!before || before->flags & KERNEL_DEBUG || !kernel_spills_known(before)) {
        buf_text(message, before ? "; the baseline has no spill figures to accept"
                                 : "; it is not in the baseline");
        return;
    }
    bool comparable = (metrics & before->metrics.known) == metrics;
    // With no bytes on one side, both may still have instructions.
    MetricSet shared = before->metrics.known & change->after->metrics.known & SPILL_METRICS;
    if (!shared && kernel_spills(before)) {
        compare_across_units(change, item, message);
        return;
    }
    MetricSet compared = comparable ? metrics : shared;
    bool accepted = comparable || kernel_spills(before);
    // A build folder counts its callees' spills in bytes, and only the sum in instructions.
    bool apart = comparable && (!before->metrics.value[METRIC_CALLEE_SPILLS] ||
                                kernel_spill_instructions(before, true));
    for (Metric m = 0; m < METRIC_COUNT; m++) {
        int64_t was = spill_figure(before, m, item->id, apart);
        int64_t now = spill_figure(change->after, m, item->id, apart);
        if (!(compared & METRIC_BIT(m)) || now <= was)
            continue;
        accepted &= is_tolerated(judge, change->after, m, was, now, item);
        if (kernel_spills(before))
            buf_printf(message, "; %s was %lld", metric_info(m)->name, (long long)was);
    }
    if (!kernel_spills(before))
        buf_text(message, "; it did not spill in the baseline");
    // The same bytes cost far more in a loop.
    const Metric in_loops = METRIC_LOOP_SPILL_INSTRUCTIONS;
    if (accepted && change->worse & METRIC_BIT(in_loops) && !before->metrics.value[in_loops]) {
        accepted = is_tolerated(judge, change->after, in_loops, 0,
                                change->after->metrics.value[in_loops], item);
        buf_text(message, "; in the baseline, none was in a loop");
    }
    item->ruling = accepted ? RULING_ACCEPTED : RULING_FAILS;
    item->reason = !accepted ? NULL : item->reason ? item->reason : "in the baseline";
}

static void add_spill(Judge *judge, const KernelChange *change, FindingId id, MetricSet metrics,
                      Buf *message) {
    const Kernel *kernel = change->after;
    Item item = {RULING_FAILS, id};
    int64_t depth = kernel->metrics.value[METRIC_SPILL_LOOP_DEPTH];
    if (depth > 1)
        buf_printf(message, ", %lld loops deep", (long long)depth);
    else if (metric_known(&kernel->metrics, METRIC_SPILL_LOOP_DEPTH))
        buf_text(message, depth ? ", in a loop" : ", outside loops");
    for (Metric m = 0; m < METRIC_COUNT; m++)
        item.weight += metrics & METRIC_BIT(m) ? spill_figure(kernel, m, id, true) : 0;
    if (judge->diff && judge->diff->functions_held && id == FINDING_CALLEE_SPILL &&
        !(metrics & METRIC_BIT(METRIC_SPILL_INSTRUCTIONS))) {
        item.ruling = RULING_ACCEPTED;
        item.reason = "in the baseline";
    } else if (judge->diff) {
        compare_spill(judge, change, metrics, &item, message);
    }
    item.message = build_intern(judge->build, buf_str(message));
    message->len = 0;
    judge_add_for_kernel(judge, kernel, item);
}

// The counts of `setmaxnreg` that it spills under, or else its own.
static void write_register_limit(Buf *message, const Kernel *kernel) {
    size_t named = 0;
    for (size_t i = 0; i < kernel->setmaxnreg_count; i++)
        if (kernel->setmaxnregs[i].spill_instructions > 0)
            buf_printf(message, "%s%lld", named++ ? " and " : ", at `setmaxnreg`'s ",
                       (long long)kernel->setmaxnregs[i].registers);
    if (named)
        buf_text(message, " registers");
    else if (metric_known(&kernel->metrics, METRIC_REGISTERS))
        buf_printf(message, ", at %lld registers%s",
                   (long long)kernel->metrics.value[METRIC_REGISTERS],
                   kernel->setmaxnreg_count ? " at launch" : "");
}

// In bytes where the input gives them.
static int64_t spill_size(const Metrics *metrics) {
    return spill_bytes(metrics) ? spill_bytes(metrics) : metrics->value[METRIC_SPILL_INSTRUCTIONS];
}

static void write_spill(Buf *out, const Metrics *metrics, int64_t instructions) {
    if (spill_bytes(metrics))
        buf_printf(out, "%lld bytes of spill stores and %lld of loads",
                   (long long)metrics->value[METRIC_SPILL_STORES],
                   (long long)metrics->value[METRIC_SPILL_LOADS]);
    else
        buf_printf(out, "%lld spill and refill instructions", (long long)instructions);
}

static void write_callees(Buf *out, const Build *build, const Kernel *kernel) {
    const Callee *worst = &kernel->callees[0];
    size_t spilling = 0;
    for (size_t i = 0; i < kernel->callee_count; i++) {
        spilling += spill_size(&kernel->callees[i].metrics) > 0;
        if (spill_size(&kernel->callees[i].metrics) > spill_size(&worst->metrics))
            worst = &kernel->callees[i];
    }
    write_spill(out, &worst->metrics, spill_size(&worst->metrics));
    buf_printf(out, " in its callee %s", build_name(build, worst->symbol));
    if (spilling > 1)
        buf_printf(out, ", and %zu more callee%s", spilling - 1,
                   spilling > 2 ? "s spill" : " spills");
}

static void judge_known_spills(Judge *judge, const KernelChange *change, Buf *message) {
    const Kernel *kernel = change->after;
    const Metrics *metrics = &kernel->metrics;
    bool in_bytes = spill_bytes(metrics) || metrics->value[METRIC_CALLEE_SPILLS];
    const MetricSet instructions = METRIC_BIT(METRIC_SPILL_INSTRUCTIONS);
    FindingId own = kernel->flags & KERNEL_FUNCTION ? FINDING_CALLEE_SPILL : FINDING_SPILL;
    int64_t own_instructions = spill_figure(kernel, METRIC_SPILL_INSTRUCTIONS, own, true);
    if (in_bytes ? spill_bytes(metrics) : own_instructions) {
        write_spill(message, metrics, own_instructions);
        write_register_limit(message, kernel);
        add_spill(judge, change, own, in_bytes ? own_spills : instructions, message);
    }
    if (in_bytes ? metrics->value[METRIC_CALLEE_SPILLS]
                 : own_instructions < metrics->value[METRIC_SPILL_INSTRUCTIONS]) {
        write_callees(message, judge->build, kernel);
        add_spill(judge, change, FINDING_CALLEE_SPILL,
                  in_bytes ? METRIC_BIT(METRIC_CALLEE_SPILLS) : instructions, message);
    }
}

static void judge_unknown_spills(Judge *judge, const KernelChange *change) {
    if (!local_bytes_known(change->after)) {
        judge_add_for_kernel(judge, change->after,
                             (Item){RULING_BLOCKS, FINDING_SPILLS_UNKNOWN,
                                    "the input gives neither its spills nor its stack"});
        return;
    }
    int64_t bytes = local_bytes(change->after);
    if (!bytes)
        return;
    Item item = {RULING_BLOCKS, FINDING_SPILLS_UNKNOWN, .weight = bytes};
    item.message =
        build_printf(judge->build,
                     "it uses %lld bytes of local memory, and the input does not say if for spills",
                     (long long)bytes);
    const Kernel *before = change->before;
    if (before && !(before->flags & KERNEL_DEBUG) && bytes <= local_bytes(before)) {
        item.ruling = RULING_ACCEPTED;
        item.reason = "no more than in the baseline";
    }
    judge_add_for_kernel(judge, change->after, item);
}

void judge_spills(Judge *judge, const KernelChange *change) {
    Buf message = {0};
    if (kernel_spills(change->after))
        judge_known_spills(judge, change, &message);
    else if (!kernel_spills_known(change->after) && !(change->after->flags & KERNEL_UNCERTAIN))
        judge_unknown_spills(judge, change);
    buf_free(&message);
}

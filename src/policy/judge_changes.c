// What only a baseline shows: lost occupancy, vanished kernels and sources, and another toolkit.
#include "analysis/identity.h"
#include "analysis/occupancy.h"
#include "policy/judge.h"

static void judge_occupancy(Judge *judge, const KernelChange *change) {
    const Kernel *after = change->after;
    Subject subject = subject_of_kernel(after);
    // It may never have had the blocks that an upper bound gave it.
    bool bounded = occupancy_is_upper_bound(change->before) || occupancy_is_upper_bound(after);
    Item item = {after->block_from == BLOCK_ASSUMED || bounded ? RULING_SHOWN : RULING_FAILS,
                 FINDING_OCCUPANCY_LOST};
    static const Metric measures[] = {METRIC_BLOCKS_PER_SM, METRIC_OCCUPANCY};
    const Rule *tolerance = NULL;
    bool holds = true;
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        Metric m = measures[i];
        const Rule *rule =
            change->worse & METRIC_BIT(m) ? tolerance_find(judge, &subject, m) : NULL;
        tolerance = rule ? rule : tolerance;
        holds = holds && (!rule || tolerance_holds(rule, m, change->before->metrics.value[m],
                                                   after->metrics.value[m]));
    }
    if (tolerance && holds) {
        item.ruling = RULING_ACCEPTED;
        item.reason = tolerance_reason(judge, tolerance);
    }
    Buf message = {0};
    change_describe(&message, change);
    item.message = build_intern(judge->build, buf_str(&message));
    item.weight =
        change->before->metrics.value[METRIC_OCCUPANCY] - after->metrics.value[METRIC_OCCUPANCY];
    buf_free(&message);
    judge_add_for_kernel(judge, after, item);
}

// One item for each kernel, over all the architectures that were built without it.
static void report_gone(Judge *judge) {
    Map index = {0};
    VEC(Item) items = {0};
    bool fails = judge->settings->same_code && !judge->diff->lacks_part;
    VEC_EACH (change, judge->diff->kernels) {
        const Kernel *old = change_kernel(change);
        if (change->after || old->flags & KERNEL_FUNCTION ||
            (old->arch.number && !arch_set_has(&judge->archs, old->arch)))
            continue;
        uint64_t identity = identity_mix(identity_mix(0, change->key), old->source);
        MapEntry *entry = map_put(&index, MAP_KEY(identity));
        if (!entry->number) {
            VEC_PUSH(items, (Item){fails ? RULING_FAILS : RULING_SHOWN,
                                   fails ? FINDING_CODE_CHANGED : FINDING_KERNEL_GONE,
                                   "it is in the baseline, and not in this build",
                                   build_text(judge->build, change->key), .fingerprint = identity});
            entry->number = items.count;
        }
        if (items.items)
            arch_set_add(&items.items[entry->number - 1].archs, old->arch);
    }
    VEC_EACH (item, items)
        judge_add(judge, *item, NULL);
    VEC_FREE(items);
    map_free(&index);
}

static void report_missing(Judge *judge) {
    enum {
        NAMED_MAX = 3
    };
    const Strings *sources = &judge->diff->missing_sources;
    Buf what = {0};
    buf_text(&what, sources->count ? "the kernels of " : "some of the baseline's kernels");
    for (size_t i = 0; i < sources->count && i < NAMED_MAX; i++)
        buf_printf(&what, "%s%s", i ? ", " : "", sources->items[i]);
    if (sources->count > NAMED_MAX)
        buf_printf(&what, " and %zu more", sources->count - NAMED_MAX);
    // What is missing cannot undo a failure.
    Ruling ruling = judge->verdict.totals[RULING_FAILS] ? RULING_FAILS : RULING_BLOCKS;
    if (judge->settings->partial)
        judge_unchecked(judge, "%s: not in this partial build", buf_cstr(&what));
    else
        judge_add(judge,
                  (Item){ruling, FINDING_SOURCE_MISSING,
                         build_printf(judge->build, "the input lacks %s", buf_cstr(&what))},
                  NULL);
    buf_free(&what);
}

void judge_changes(Judge *judge) {
    const Diff *diff = judge->diff;
    if (!diff)
        return;
    size_t blind = 0;
    VEC_EACH (change, diff->kernels) {
        if (!change->before || !change->after)
            continue;
        if (change->worse & OCCUPANCY_METRICS && !(change->after->flags & KERNEL_DEBUG))
            judge_occupancy(judge, change);
        if (change->after->block_from != BLOCK_ASSUMED &&
            change->after->metrics.known & ~change->before->metrics.known & OCCUPANCY_METRICS)
            blind += change->copies;
    }
    if (blind)
        judge_unchecked(judge, "lost occupancy of %zu %s: the baseline lacks the figures", blind,
                        entry_word(blind));
    if (diff->toolkit_change)
        judge_add(judge,
                  (Item){RULING_SHOWN, FINDING_TOOLKIT_CHANGED,
                         build_printf(judge->build,
                                      "the toolkit changed from CUDA %s, which can move any figure",
                                      diff->toolkit_change)},
                  NULL);
    if (diff->compared)
        report_gone(judge);
    if (diff->compared && diff->lacks_part && !judge->build->filter)
        report_missing(judge);
    if (!diff->compared && judge->build->kernels.count)
        judge_add(judge,
                  (Item){RULING_BLOCKS, FINDING_UNRELATED_BASELINE,
                         "the input and the baseline have no kernel in common on any architecture"},
                  NULL);
}

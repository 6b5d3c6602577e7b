#include "snapshot/baseline.h"

#include "analysis/identity.h"
#include "base/path.h"

static Metrics stored_metrics(Metrics metrics, bool with_sizes, bool with_launch) {
    MetricSet optional = with_sizes ? 0 : diff_volatile_metrics();
    MetricSet launch =
        with_launch ? METRIC_BIT(METRIC_BLOCK_SIZE) | METRIC_BIT(METRIC_DYNAMIC_SHARED) : 0;
    for (Metric m = 0; m < METRIC_COUNT; m++)
        if ((metric_info(m)->kind > METRIC_DECODED && !(launch & METRIC_BIT(m))) ||
            optional & METRIC_BIT(m))
            metric_forget(&metrics, m);
    return metrics;
}

static int compare_metrics(const Metrics *a, const Metrics *b) {
    for (Metric m = 0; m < METRIC_COUNT; m++)
        if (a->value[m] != b->value[m])
            return COMPARE(a->value[m], b->value[m]);
    return COMPARE(a->known, b->known);
}

static int compare_callees(const void *left, const void *right) {
    const Callee *a = left;
    const Callee *b = right;
    int order = text_compare(a->symbol, b->symbol);
    return order ? order : compare_metrics(&a->metrics, &b->metrics);
}

// Adds `kernel` under `key`. Its callees are `owner`'s.
static Kernel *add_kernel(Build *baseline, const Build *owner, Kernel kernel, const char *key,
                          const char *source, BaselineExtras extras) {
    VEC(Callee) callees = {0};
    for (const Callee *callee = kernel.callees; kernel.callee_count--; callee++)
        if (spill_bytes(&callee->metrics) || callee->metrics.value[METRIC_SPILL_INSTRUCTIONS])
            VEC_PUSH(callees, (Callee){build_text(baseline, build_key(owner, callee->symbol)),
                                       stored_metrics(callee->metrics, false, false)});
    VEC_SORT(callees, compare_callees);
    // A JIT's variant is compiled for one launch, which is as much its own as its registers.
    bool is_jit = kernel.block_from == BLOCK_FROM_JIT;
    Kernel *added = build_add_kernel(
        baseline, &(Kernel){
                      .symbol = build_text(baseline, key),
                      .source = build_text(baseline, source),
                      .toolkit = build_text(baseline, kernel.toolkit),
                      .arch = kernel.arch,
                      .flags = kernel.flags & ~(unsigned)KERNEL_LINKED,
                      .metrics = stored_metrics(kernel.metrics, extras.sizes, is_jit),
                      .block_from = is_jit ? BLOCK_FROM_JIT : BLOCK_ASSUMED,
                      .code_hash = extras.hashes ? build_text(baseline, kernel.code_hash) : NULL,
                      .callees = callees.items,
                      .callee_count = callees.count,
                      .count = kernel.count,
                  });
    VEC_FREE(callees);
    return added;
}

static void add_warning(Build *baseline, const Build *owner, const Diagnostic *warning,
                        const char *key, size_t places) {
    Diagnostic *added = build_add_diagnostic(
        baseline, &(Diagnostic){
                      .id = warning->id,
                      .severity = warning->severity,
                      .producer = warning->producer,
                      .code = build_text(baseline, warning->code),
                      .message = build_text(baseline, identity_message(owner, warning)),
                      .symbol = *key ? build_text(baseline, key) : NULL,
                      .file = build_text(baseline, identity_file(owner, warning)),
                      .archs = diagnostic_is_per_arch(warning) ? warning->archs : (ArchSet){0},
                  });
    added->places += places;
}

static void add_size(Build *baseline, Arch arch, int64_t bytes) {
    VEC_PUSH(baseline->images, (Image){.arch = arch, .disk_bytes = bytes, .raw_bytes = -1});
}

static int compare_kernels(const void *left, const void *right) {
    const Kernel *a = left;
    const Kernel *b = right;
    int order = text_compare(a->source, b->source);
    order = order ? order : text_compare(a->symbol, b->symbol);
    order = order ? order : arch_compare(a->arch, b->arch);
    order = order ? order : text_compare(a->toolkit, b->toolkit);
    order = order ? order : compare_metrics(&a->metrics, &b->metrics);
    order = order ? order : COMPARE(a->flags, b->flags);
    order = order ? order : text_compare(a->code_hash, b->code_hash);
    order = order ? order : COMPARE(a->callee_count, b->callee_count);
    for (size_t i = 0; !order && i < a->callee_count; i++)
        order = compare_callees(&a->callees[i], &b->callees[i]);
    return order;
}

static int compare_warnings(const void *left, const void *right) {
    const Diagnostic *a = left;
    const Diagnostic *b = right;
    int order = text_compare(a->file, b->file);
    order = order ? order : text_compare(a->symbol, b->symbol);
    order = order ? order : text_compare(a->message, b->message);
    order = order ? order : COMPARE(a->producer, b->producer);
    return order ? order : COMPARE(a->severity, b->severity);
}

static void finish(Build *baseline, const Build *from) {
    VEC_SORT(baseline->kernels, compare_kernels);
    VEC_SORT(baseline->diagnostics, compare_warnings);
    baseline->shard_overlaps = from->shard_overlaps;
    VEC_EACH (kernel, baseline->kernels)
        if (!kernel->source) // elsewhere the sources say more
            baseline->ptxas_runs = from->ptxas_runs;
    VEC_PUSH(baseline->inputs,
             (Input){.kind = INPUT_BASELINE, .has_warnings = build_has_warnings(from)});
}

void baseline_of(Build *baseline, const Build *build, BaselineExtras extras) {
    Map tails = identity_source_tails(build);
    VEC_EACH (kernel, build->kernels) {
        Kernel *added = add_kernel(baseline, build, *kernel, build_key(build, kernel->symbol),
                                   identity_tail(&tails, kernel->source), extras);
        added->count = identity_copies(added);
    }
    map_free(&tails);
    Map places = {0};
    VEC_EACH (warning, build->diagnostics)
        add_warning(baseline, build, warning, identity_key(build, warning),
                    identity_new_places(&places, build, warning));
    map_free(&places);
    ArchSet archs = build_image_archs(build);
    int64_t bytes;
    for (uint32_t i = 0; extras.sizes && i < archs.count; i++)
        if (build_disk_bytes(build, archs.items[i], &bytes))
            add_size(baseline, archs.items[i], bytes);
    finish(baseline, build);
}

static const BaselineExtras all_it_has = {.sizes = true, .hashes = true};

static bool share_grew(const KernelChange *change, bool of_callees) {
    return kernel_spill_instructions(change->after, of_callees) >
           kernel_spill_instructions(change->before, of_callees);
}

// Registers and shared memory move only together: the least of each could promise an occupancy
// that no build has had.
static void add_tighter(Build *baseline, const Diff *diff, const KernelChange *change,
                        const Map *tails) {
    Kernel kernel = *change->before;
    const char *source = change->after->source;
    if (source && kernel.source && !path_same_tail(source, kernel.source))
        kernel.source = identity_tail(tails, source); // it has moved
    // A device link can only add to provisional figures.
    bool only_spills = change->worse || change->after->flags & ~kernel.flags & KERNEL_PROVISIONAL;
    MetricSet taken =
        change->changed & ~change->worse & (only_spills ? ALL_SPILL_METRICS : ~(MetricSet)0);
    const MetricSet with_callees =
        METRIC_BIT(METRIC_CALLEE_SPILLS) | METRIC_BIT(METRIC_SPILL_INSTRUCTIONS);
    MetricSet lopsided = kernel.metrics.known ^ change->after->metrics.known;
    if (diff->mixed || (change->worse | lopsided) & with_callees || share_grew(change, true) ||
        share_grew(change, false))
        taken &= ~with_callees;
    for (Metric m = 0; m < METRIC_COUNT; m++)
        if (taken & METRIC_BIT(m))
            metric_set(&kernel.metrics, m, change->after->metrics.value[m]);
    bool new_callees = taken & with_callees;
    if (new_callees) {
        kernel.callees = change->after->callees;
        kernel.callee_count = change->after->callee_count;
    }
    kernel.count = change->copies;
    add_kernel(baseline, new_callees ? diff->after : diff->before, kernel, change->key,
               kernel.source, all_it_has);
}

static void tighten_warnings(Build *baseline, const Diff *diff, bool partial) {
    ArchSet built = build_archs(diff->after);
    ArchSet old_archs = build_archs(diff->before);
    if (!diff->warnings.count)
        VEC_EACH (warning, diff->before->diagnostics)
            add_warning(baseline, diff->before, warning, identity_key(diff->before, warning),
                        warning->places);
    VEC_EACH (change, diff->warnings) {
        const Diagnostic *before = change->before;
        if (!before)
            continue;
        // It may still occur on an architecture that was not built.
        bool seen_all =
            !partial && arch_set_within(before->archs.count ? &before->archs : &old_archs, &built);
        size_t places = seen_all && change->places_after < change->places_before
                            ? change->places_after
                            : change->places_before;
        const char *key = change->after ? identity_key(diff->after, change->after)
                                        : identity_key(diff->before, before);
        if (places)
            add_warning(baseline, diff->before, before, key, places);
    }
}

void baseline_tightened(Build *baseline, const Diff *diff, bool partial) {
    ArchSet built = build_archs(diff->after);
    partial |= diff->lacks_part;
    Map tails = identity_source_tails(diff->after);
    VEC_EACH (change, diff->kernels) {
        if (!change->before)
            continue;
        bool may_be_callee = diff->mixed && change->before->flags & KERNEL_FUNCTION;
        if (change->after && !may_be_callee) {
            add_tighter(baseline, diff, change, &tails);
        } else if (partial || may_be_callee || !arch_set_has(&built, change->before->arch)) {
            Kernel kept = *change->before;
            kept.count = change->copies;
            add_kernel(baseline, diff->before, kept, change->key, kept.source, all_it_has);
        }
    }
    map_free(&tails);
    tighten_warnings(baseline, diff, partial);
    VEC_EACH (image, diff->before->images) {
        int64_t bytes;
        bool smaller = !partial && build_disk_bytes(diff->after, image->arch, &bytes) &&
                       bytes < image->disk_bytes;
        add_size(baseline, image->arch, smaller ? bytes : image->disk_bytes);
    }
    finish(baseline, diff->before);
}

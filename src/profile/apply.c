#include "profile/apply.h"

#include "model/name.h"
#include "profile/names.h"

enum {
    ROUNDING_MAX = 524 // half of the last digit of nsys's 0.159 MiB
};

// An entry of the build, in a list of those with its key.
typedef struct Tally {
    Kernel *kernel;
    struct Tally *next;
    const Launch *longest;
    int64_t count, time_ns;
    bool doubtful, varied;
} Tally;

typedef struct {
    Build *build;
    ProfileSummary *summary;
    Map by_key; // to the first Tally
    ArchSet archs, profiled;
    VEC(Unmatched) unmatched; // with nanoseconds, until the end
    Map by_name;
} Applying;

static int64_t add_time(int64_t a, int64_t b) {
    return a < 0 || b < 0 ? -1 : a + b < METRIC_VALUE_MAX * 1000 ? a + b : a;
}

static int64_t microseconds(int64_t ns) {
    return ns < 0 ? -1 : (ns + 500) / 1000;
}

// Of `archs`, the one whose cubin the driver takes. Unknown if there is none.
static Arch taken_by(int64_t gpu, const ArchSet *archs) {
    Arch best = {0};
    for (uint32_t i = 0; gpu > 0 && i < archs->count; i++)
        if (arch_runs_cubin((unsigned)gpu, archs->items[i]))
            best = archs->items[i];
    return best;
}

// The entries of one kernel that a GPU runs: those of `arch`, or all if that is unknown.
typedef struct {
    Tally *first;
    Arch arch;
    const Launch *launch; // unless it is NULL, only the JIT variants that agree with it
    bool rounded;
} Copies;

// -1 if it is unknown.
static int64_t dynamic_shared_of(const Kernel *kernel, const Launch *launch) {
    return launch->all_shared >= 0 && metric_known(&kernel->metrics, METRIC_SHARED)
               ? launch->all_shared - kernel->metrics.value[METRIC_SHARED]
               : launch->dynamic_shared;
}

static bool is_variant(const Kernel *kernel) {
    return kernel->block_from == BLOCK_FROM_JIT;
}

// A JIT cache says how each variant is launched, which rules most of them out.
static bool agrees(const Kernel *variant, const Launch *launch, bool rounded) {
    const int64_t *value = variant->metrics.value;
    int64_t registers = value[METRIC_REGISTERS];
    int64_t allocated = registers < 16 ? 16 : (registers + 7) / 8 * 8;
    int64_t dynamic = dynamic_shared_of(variant, launch);
    return (launch->threads <= 0 || launch->threads == value[METRIC_BLOCK_SIZE]) &&
           (launch->registers <= 0 || launch->registers == registers ||
            launch->registers == allocated) &&
           (dynamic < 0 ||
            llabs(dynamic - value[METRIC_DYNAMIC_SHARED]) <= (rounded ? ROUNDING_MAX : 0));
}

static bool runs(Copies copies, const Tally *tally) {
    const Kernel *kernel = tally->kernel;
    return (!copies.arch.number || arch_equal(kernel->arch, copies.arch)) &&
           (!copies.launch || !is_variant(kernel) || agrees(kernel, copies.launch, copies.rounded));
}

static Copies copies_of(Applying *applying, const char *key, const Launch *launch) {
    Copies copies = {map_get(&applying->by_key, MAP_KEY(key))->pointer};
    ArchSet archs = {0};
    for (const Tally *tally = copies.first; tally; tally = tally->next)
        arch_set_add(&archs, tally->kernel->arch);
    copies.arch = taken_by(launch->gpu, &archs);
    Copies agreeing = {copies.first, copies.arch, launch, applying->summary->rounded};
    for (const Tally *tally = copies.first; tally; tally = tally->next)
        if (runs(agreeing, tally))
            return agreeing;
    return copies;
}

// A template is one kernel in however many sources it is. Static kernels of one name are not, and
// nor are a JIT's variants, or copies whose figures differ.
static size_t count_distinct(Copies copies, const char *key) {
    bool is_template = name_without_arguments(key).len != name_without_parameters(key).len;
    const Kernel *first = NULL;
    size_t distinct = 1;
    for (const Tally *tally = copies.first; tally; tally = tally->next) {
        const Kernel *kernel = tally->kernel;
        if (!runs(copies, tally))
            continue;
        first = first ? first : kernel;
        if (kernel == first || !arch_equal(kernel->arch, first->arch))
            continue;
        const int64_t *a = first->metrics.value;
        const int64_t *b = kernel->metrics.value;
        distinct += is_variant(kernel) || (!is_template && kernel->source != first->source) ||
                    a[METRIC_REGISTERS] != b[METRIC_REGISTERS] ||
                    a[METRIC_SHARED] != b[METRIC_SHARED] || a[METRIC_STACK] != b[METRIC_STACK];
    }
    return distinct;
}

// A summary's launches, which have no shape, stand for the kernel only if no others do.
static int compare_launches(const Launch *a, const Launch *b) {
    int order = COMPARE(a->threads > 0, b->threads > 0);
    order = order ? order : COMPARE(a->time_ns, b->time_ns);
    return order ? order : COMPARE(a->count, b->count);
}

static void count_launch(Tally *tally, const Launch *launch) {
    const Launch *longest = tally->longest;
    tally->varied |= longest && (longest->threads != launch->threads ||
                                 longest->all_shared != launch->all_shared ||
                                 longest->dynamic_shared != launch->dynamic_shared);
    if (!longest || compare_launches(launch, longest) > 0)
        tally->longest = launch;
    tally->count += launch->count;
    tally->time_ns = add_time(tally->time_ns, launch->time_ns);
}

static void add_unmatched(Applying *applying, const Launch *launch, size_t candidates) {
    const Build *build = applying->build;
    MapEntry *entry = map_put(&applying->by_name, MAP_KEY(launch->name));
    if (!entry->number) {
        VEC_PUSH(applying->unmatched,
                 (Unmatched){build_name(build, build_text(build, launch->name)),
                             .candidates = candidates});
        entry->number = applying->unmatched.count;
    }
    Unmatched *unmatched = &applying->unmatched.items[entry->number - 1];
    unmatched->launches += launch->count;
    unmatched->time_us = add_time(unmatched->time_us, launch->time_ns);
}

static void place_launch(Applying *applying, const Launch *launch, const Strings *keys) {
    Arch arch = taken_by(launch->gpu, &applying->archs);
    applying->summary->foreign |= launch->gpu > 0 && !arch.number && applying->archs.count;
    // A GPU takes sm_86 code from one object, and sm_80 code from another that has no better.
    for (uint32_t i = 0; i < applying->archs.count; i++)
        if (!arch.number || arch_runs_cubin((unsigned)launch->gpu, applying->archs.items[i]))
            arch_set_add(&applying->profiled, applying->archs.items[i]);
    size_t candidates = 0;
    VEC_EACH (key, *keys)
        candidates += count_distinct(copies_of(applying, *key, launch), *key);
    if (candidates != 1)
        add_unmatched(applying, launch, candidates);
    VEC_EACH (key, *keys) {
        Copies copies = copies_of(applying, *key, launch);
        for (Tally *tally = copies.first; tally; tally = tally->next) {
            tally->doubtful |= runs(copies, tally) && candidates > 1;
            if (runs(copies, tally) && candidates == 1)
                count_launch(tally, launch);
        }
    }
}

// Rounding can carry a size past the most that a block may have, though the launch did run.
static int64_t unrounded(const Kernel *kernel, int64_t dynamic) {
    const ArchLimits *limits = arch_limits(kernel->arch);
    int64_t excess =
        limits ? dynamic + kernel->metrics.value[METRIC_SHARED] - limits->smem_per_block_optin : 0;
    return excess > 0 && excess <= ROUNDING_MAX ? dynamic - excess : dynamic;
}

static void set_launch(Kernel *kernel, const Launch *launch, bool rounded) {
    Metrics *metrics = &kernel->metrics;
    int64_t dynamic = dynamic_shared_of(kernel, launch);
    dynamic = rounded ? unrounded(kernel, dynamic) : dynamic;
    if (dynamic >= 0 && dynamic <= METRIC_VALUE_MAX)
        metric_set(metrics, METRIC_DYNAMIC_SHARED, dynamic);
    if (launch->threads > 0) {
        metric_set(metrics, METRIC_BLOCK_SIZE, launch->threads);
        kernel->block_from = BLOCK_FROM_PROFILE;
    }
}

static void set_figures(Applying *applying, const Tally *tally) {
    Kernel *kernel = tally->kernel;
    metric_forget(&kernel->metrics, METRIC_LAUNCHES);
    metric_forget(&kernel->metrics, METRIC_TIME);
    if (tally->longest && !is_variant(kernel))
        set_launch(kernel, tally->longest, applying->summary->rounded);
    bool could_run = !kernel->arch.number || arch_set_has(&applying->profiled, kernel->arch);
    if (tally->doubtful || !(tally->count || could_run))
        return;
    applying->summary->varied += tally->varied;
    metric_set(&kernel->metrics, METRIC_LAUNCHES,
               tally->count < METRIC_VALUE_MAX ? tally->count : METRIC_VALUE_MAX);
    if (tally->time_ns >= 0 && applying->summary->time_us >= 0)
        metric_set(&kernel->metrics, METRIC_TIME, microseconds(tally->time_ns));
}

static int compare_unmatched(const void *left, const void *right) {
    const Unmatched *a = left;
    const Unmatched *b = right;
    int order = COMPARE(b->time_us, a->time_us);
    return order ? order : text_compare(a->name, b->name);
}

static void finish_summary(Applying *applying) {
    ProfileSummary *summary = applying->summary;
    VEC_SORT(applying->unmatched, compare_unmatched);
    summary->unmatched =
        arena_alloc(build_arena(applying->build), applying->unmatched.count * sizeof(Unmatched));
    VEC_EACH (unmatched, applying->unmatched) {
        unmatched->time_us = microseconds(unmatched->time_us);
        summary->unmatched[summary->unmatched_count++] = *unmatched;
    }
    summary->time_us = microseconds(summary->time_us);
}

void profile_apply(const Profile *profile, Build *build) {
    ProfileSummary *summary = arena_alloc(build_arena(build), sizeof *summary);
    Applying applying = {build, summary, .archs = build_archs(build)};
    Tally *tallies = mem_zeroed(build->kernels.count, sizeof *tallies);
    size_t count = 0;
    VEC_EACH (kernel, build->kernels) {
        if (kernel->flags & KERNEL_FUNCTION)
            continue;
        const char *key = build_key(build, kernel->symbol);
        MapEntry *first = map_put(&applying.by_key, MAP_KEY(key));
        tallies[count] = (Tally){kernel, first->pointer};
        first->pointer = &tallies[count++];
    }
    summary->time_us = -1;
    summary->rounded = profile->rounded;
    NameIndex names = {build};
    Strings keys = {0};
    VEC_EACH (launch, profile->launches) {
        keys.count = 0;
        names_find(&names, launch, &keys);
        place_launch(&applying, launch, &keys);
        summary->launches += launch->count;
        if (launch->time_ns >= 0)
            summary->time_us =
                add_time(summary->time_us < 0 ? 0 : summary->time_us, launch->time_ns);
    }
    for (size_t i = 0; i < count; i++)
        set_figures(&applying, &tallies[i]);
    finish_summary(&applying);
    summary->stopped = profile->stopped;
    build->profile = summary;
    names_free(&names);
    VEC_FREE(keys);
    VEC_FREE(applying.unmatched);
    map_free(&applying.by_key);
    map_free(&applying.by_name);
    free(tallies);
}

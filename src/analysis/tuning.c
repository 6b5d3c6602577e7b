#include "analysis/tuning.h"

#include "analysis/occupancy.h"

#include <inttypes.h>

enum {
    NAMES_SHOWN = 5
};

static bool check_one_kernel(const Build *build, Error *error) {
    Strings names = {0};
    Map seen = {0};
    const Kernel *first = NULL;
    const char *other_source = NULL;
    VEC_EACH (kernel, build->kernels) {
        if (kernel->flags & KERNEL_FUNCTION)
            continue;
        first = first ? first : kernel;
        other_source = kernel->source != first->source ? kernel->source : other_source;
        const char *name = build_name(build, kernel->symbol);
        if (!map_put(&seen, str(name))->number++)
            VEC_PUSH(names, name);
    }
    Buf list = {0};
    for (size_t i = 0; i < names.count && i < NAMES_SHOWN; i++)
        buf_printf(&list, "%s'%s'", i ? ", " : "", names.items[i]);
    bool ok = first || FAIL(error, "no kernel to tune");
    if (names.count > 1)
        ok = FAIL(error, "%zu kernels match; name one with --kernel, such as %s", names.count,
                  buf_cstr(&list));
    else if (other_source)
        ok = FAIL(error, "%s is built from several sources; name one with --source, such as %s",
                  buf_cstr(&list), other_source);
    buf_free(&list);
    map_free(&seen);
    VEC_FREE(names);
    return ok;
}

// A launch bound also forbids larger blocks, so it is not made from a block size that is a guess.
static const char *limit_line(const Build *build, const Kernel *kernel, int64_t blocks,
                              int64_t registers) {
    if (kernel->block_from == BLOCK_ASSUMED)
        return build_printf(build, "__maxnreg__(%" PRId64 ")", registers);
    return build_printf(build, "__launch_bounds__(%" PRId64 ", %" PRId64 ")",
                        kernel->metrics.value[METRIC_BLOCK_SIZE], blocks);
}

static bool list_trials(Sweep *sweep, const Build *build, Error *error) {
    const Kernel *kernel = sweep->built;
    const ArchLimits *limits = arch_limits(kernel->arch);
    Demand demand;
    if (kernel->flags & KERNEL_DEBUG)
        return FAIL(error, "it is built with -G; tune an optimised build");
    if (kernel->setmaxnreg_count)
        return FAIL(error, "`setmaxnreg` sets its limits, and could wait for ever under another "
                           "launch bound; change its counts in the source");
    if (!occupancy_demand(kernel, &demand))
        return FAIL(error, "its occupancy is unknown; leave this architecture out with --arch");
    demand.registers = 0;
    int64_t most = occupancy_of(limits, demand).blocks;
    for (int64_t blocks = 1; blocks <= most; blocks++) {
        int64_t registers = occupancy_register_budget(limits, demand.threads, blocks);
        if (registers && (blocks == most || occupancy_register_budget(limits, demand.threads,
                                                                      blocks + 1) < registers))
            VEC_PUSH(sweep->trials,
                     (Trial){registers, limit_line(build, kernel, blocks, registers)});
    }
    return sweep->trials.count || FAIL(error,
                                       "no register limit lets a block of %" PRId64
                                       " threads and %" PRId64 " bytes of shared memory launch",
                                       demand.threads, demand.shared);
}

static int by_arch(const void *a, const void *b) {
    return arch_compare(((const Sweep *)a)->built->arch, ((const Sweep *)b)->built->arch);
}

bool tuning_begin(Tuning *tuning, const Build *build, Error *error) {
    *tuning = (Tuning){0};
    if (!check_one_kernel(build, error))
        return false;
    ArchSet seen = {0};
    VEC_EACH (kernel, build->kernels) {
        if (kernel->flags & KERNEL_FUNCTION || arch_set_has(&seen, kernel->arch))
            continue;
        arch_set_add(&seen, kernel->arch);
        VEC_PUSH(tuning->sweeps, (Sweep){kernel, kernel->arch.number * 10});
    }
    VEC_SORT(tuning->sweeps, by_arch);
    VEC_EACH (sweep, tuning->sweeps)
        if (!list_trials(sweep, build, error))
            return FAIL_IN(error, "%s on %s", build_name(build, sweep->built->symbol),
                           arch_name(sweep->built->arch).text);
    return true;
}

void tuning_measure(const Sweep *sweep, Trial *trial, const Kernel *compiled) {
    const Metrics *launch = &sweep->built->metrics;
    Kernel kernel = *compiled;
    int64_t callee_spills = 0;
    for (size_t i = 0; i < kernel.callee_count; i++)
        callee_spills += spill_bytes(&kernel.callees[i].metrics);
    metric_set(&kernel.metrics, METRIC_CALLEE_SPILLS, callee_spills);
    metric_set(&kernel.metrics, METRIC_BLOCK_SIZE, launch->value[METRIC_BLOCK_SIZE]);
    if (metric_known(launch, METRIC_DYNAMIC_SHARED))
        metric_set(&kernel.metrics, METRIC_DYNAMIC_SHARED, launch->value[METRIC_DYNAMIC_SHARED]);
    occupancy_fill(&kernel);
    trial->metrics = kernel.metrics;
    trial->compiled = kernel_spills_known(&kernel);
}

int64_t tuning_spills(const Metrics *metrics) {
    return spill_bytes(metrics) + metrics->value[METRIC_CALLEE_SPILLS];
}

// Of equals the last wins: it is the limit that holds the occupancy where it is.
static const Trial *best_trial(const Sweep *sweep) {
    const Trial *best = NULL;
    VEC_EACH (trial, sweep->trials) {
        int64_t blocks = trial->metrics.value[METRIC_BLOCKS_PER_SM];
        if (!trial->compiled || !blocks)
            continue;
        int64_t more_spills =
            best ? tuning_spills(&trial->metrics) - tuning_spills(&best->metrics) : -1;
        if (more_spills < 0 ||
            (!more_spills && blocks >= best->metrics.value[METRIC_BLOCKS_PER_SM]))
            best = trial;
    }
    return best;
}

static int64_t blocks_gained(const Sweep *sweep) {
    return sweep->chosen->metrics.value[METRIC_BLOCKS_PER_SM] -
           sweep->built->metrics.value[METRIC_BLOCKS_PER_SM];
}

// Blocks that dynamic shared memory may leave no room for are no gain.
static bool gains(const Sweep *sweep) {
    if (!sweep->chosen)
        return false;
    int64_t saved = tuning_spills(&sweep->built->metrics) - tuning_spills(&sweep->chosen->metrics);
    bool launches_at_last = !sweep->built->metrics.value[METRIC_BLOCKS_PER_SM];
    return saved > 0 || launches_at_last ||
           (!saved && blocks_gained(sweep) > 0 && !occupancy_is_upper_bound(sweep->built));
}

bool tuning_loses_occupancy(const Sweep *sweep) {
    return sweep->chosen && blocks_gained(sweep) < 0 && !occupancy_is_upper_bound(sweep->built);
}

void tuning_choose(Tuning *tuning) {
    bool any_gain = false;
    VEC_EACH (sweep, tuning->sweeps) {
        // Architectures that are built from one PTX get one line: the loosest that any needs.
        const Trial *loosest = NULL;
        VEC_EACH (other, tuning->sweeps) {
            const Trial *best = other->cuda_arch == sweep->cuda_arch ? best_trial(other) : NULL;
            if (best && (!loosest || best->registers > loosest->registers))
                loosest = best;
        }
        VEC_EACH (trial, sweep->trials)
            if (loosest && trial->compiled && trial->line == loosest->line)
                sweep->chosen = trial;
        any_gain |= gains(sweep);
    }
    VEC_EACH (sweep, tuning->sweeps)
        sweep->chosen = any_gain ? sweep->chosen : NULL;
}

// The branch for the architectures that have chosen `line`.
static void write_branch(Buf *out, const Tuning *tuning, const char *line, bool opens) {
    Map seen = {0};
    VEC_EACH (sweep, tuning->sweeps) {
        if (!sweep->chosen || sweep->chosen->line != line ||
            map_put(&seen, MAP_KEY(sweep->cuda_arch))->number++)
            continue;

        const char *lead = opens ? "#if " : "#elif ";
        const char *join = seen.count % 3 == 1 ? " || \\\n    " : " || ";
        buf_printf(out, "%s__CUDA_ARCH__ == %d", seen.count == 1 ? lead : join, sweep->cuda_arch);
    }
    map_free(&seen);
    buf_printf(out, "\n%s\n", line);
}

void tuning_write_lines(Buf *out, const Tuning *tuning) {
    Strings lines = {0};
    Map seen = {0};
    int64_t bound = 0; // that the other architectures keep
    bool covers_all = !tuning->has_others;
    VEC_EACH (sweep, tuning->sweeps) {
        covers_all &= sweep->chosen != NULL;
        if (sweep->chosen && !map_put(&seen, str(sweep->chosen->line))->number++)
            VEC_PUSH(lines, sweep->chosen->line);
        int64_t threads = sweep->built->metrics.value[METRIC_BLOCK_SIZE];
        if (sweep->built->block_from != BLOCK_ASSUMED && threads > bound)
            bound = threads;
    }
    if (lines.count == 1 && covers_all) {
        buf_printf(out, "%s\n", lines.items[0]);
    } else if (lines.count) {
        VEC_EACH (line, lines)
            write_branch(out, tuning, *line, line == lines.items);
        if (bound)
            buf_printf(out, "#else\n__launch_bounds__(%" PRId64 ")\n", bound);
        buf_text(out, "#endif\n");
    }
    map_free(&seen);
    VEC_FREE(lines);
}

void tuning_free(Tuning *tuning) {
    VEC_EACH (sweep, tuning->sweeps)
        VEC_FREE(sweep->trials);
    VEC_FREE(tuning->sweeps);
}

#include "views/advice.h"

#include "analysis/instances.h"
#include "analysis/local_memory.h"
#include "analysis/occupancy.h"
#include "model/name.h"
#include "views/lines.h"
#include "views/sites.h"

#include <inttypes.h>

enum {
    INSTRUCTION_BYTES = 16,
    FEW_SITES = 12,
};

typedef struct {
    Strings *sentences;
    const Build *build;
    const Kernel *kernel;
    const int64_t *value; // of its metrics
    Buf text;
} Adviser;

static void end_sentence(Adviser *adviser) {
    if (adviser->text.len) {
        buf_char(&adviser->text, '.');
        VEC_PUSH(*adviser->sentences, build_intern(adviser->build, buf_str(&adviser->text)));
    }
    adviser->text.len = 0;
}

static PRINTF_LIKE(2) void say(Adviser *adviser, const char *format, ...) {
    va_list args;
    va_start(args, format);
    buf_vprintf(&adviser->text, format, args);
    va_end(args);
    end_sentence(adviser);
}

void advise_on_occupancy(Strings *sentences, const Build *build, const Kernel *kernel) {
    static const char *const origins[] = {
        [BLOCK_ASSUMED] = "an assumed",         [BLOCK_FROM_BOUND] = "its launch bound of",
        [BLOCK_FROM_POLICY] = "the policy's",   [BLOCK_FROM_OPTION] = "the given",
        [BLOCK_FROM_PROFILE] = "the profile's", [BLOCK_FROM_JIT] = "its JIT cache's",
    };
    Adviser adviser = {sentences, build, kernel, kernel->metrics.value};
    Buf *text = &adviser.text;
    Cliffs cliffs;
    bool known = occupancy_cliffs(kernel, &cliffs);
    int64_t threads = adviser.value[METRIC_BLOCK_SIZE];
    const char *origin = origins[kernel->block_from];
    if (!metric_known(&kernel->metrics, METRIC_BLOCKS_PER_SM)) {
        say(&adviser, "Its occupancy is unknown");
    } else if (!adviser.value[METRIC_BLOCKS_PER_SM]) {
        buf_printf(text, "It cannot launch at %s %" PRId64 " threads: ", origin, threads);
        occupancy_write_refusal(text, kernel);
        end_sentence(&adviser);
    } else if (occupancy_is_upper_bound(kernel)) {
        say(&adviser,
            "At most %" PRId64 "%% occupancy at %s %" PRId64
            " threads, without its dynamic shared memory",
            adviser.value[METRIC_OCCUPANCY], origin, threads);
    } else {
        say(&adviser, "%" PRId64 "%% occupancy at %s %" PRId64 " threads%s%s",
            adviser.value[METRIC_OCCUPANCY], origin, threads, known ? ", limited by " : "",
            known ? limiter_name(cliffs.limiter) : "");
    }
    for (int i = 0; known && i < 2; i++) {
        (i ? occupancy_write_loss : occupancy_write_gain)(text, &cliffs);
        end_sentence(&adviser);
    }
    for (size_t i = 0, count = kernel->setmaxnreg_count; i < count; i++)
        buf_printf(
            text, "%s%" PRId64,
            !i ? "It moves registers between its warpgroups: `setmaxnreg` gives their threads "
            : i + 1 < count ? ", "
                            : " or ",
            kernel->setmaxnregs[i].registers);
    end_sentence(&adviser);
    buf_free(text);
}

// " at k.cu:12" for the weightiest of the sites, if it has a line.
static const char *first_place(const Adviser *adviser, const SpillSite *sites, size_t count) {
    if (!count)
        return "";
    const SpillSite *site = sites_by_weight(adviser->build, adviser->kernel, sites, count).items;
    Caller place = site_shown_line(adviser->kernel, site);
    return place.file ? build_printf(adviser->build, " at %s:%" PRId64, place.file, place.line)
                      : "";
}

// Of the architectures that are decoded; 0 if unknown.
static int64_t instructions(const Adviser *adviser) {
    return adviser->value[METRIC_CODE] / INSTRUCTION_BYTES;
}

static void weigh_spills(Adviser *adviser) {
    const Kernel *kernel = adviser->kernel;
    int64_t all = adviser->value[METRIC_SPILL_INSTRUCTIONS];
    int64_t in_loops = adviser->value[METRIC_LOOP_SPILL_INSTRUCTIONS];
    if (!all || !metric_known(&kernel->metrics, METRIC_LOOP_SPILL_INSTRUCTIONS))
        return;
    if (in_loops)
        say(adviser,
            "%" PRId64 " of its %" PRId64
            " spill instructions lie in loops, where they run again and again. Start with the "
            "deepest%s, at loop depth %" PRId64,
            in_loops, all, first_place(adviser, kernel->sites, kernel->site_count),
            adviser->value[METRIC_SPILL_LOOP_DEPTH]);
    else
        say(adviser,
            "None of its %" PRId64 " spill instructions lies in a loop%s. If that is little, "
            "accept them in the baseline or the policy",
            all,
            instructions(adviser)
                ? build_printf(adviser->build, ", and they are %.1f%% of its code",
                               100.0 * (double)all / (double)instructions(adviser))
                : "");
}

static void name_spilling_calls(Adviser *adviser) {
    Buf calls = {0};
    if (adviser->kernel->site_count > FEW_SITES)
        spilling_calls_write(&calls, adviser->kernel);
    if (calls.len)
        say(adviser, "They are spread over many lines. The inlined calls that hold most are at %s",
            buf_cstr(&calls));
    buf_free(&calls);
}

static const char need_fewer[] =
    "keep fewer values live: smaller tiles or arrays for each thread, or less unrolling";

static void explain_setmaxnreg(Adviser *adviser) {
    const Kernel *kernel = adviser->kernel;
    buf_text(&adviser->text, "The limit that counts is each branch's `setmaxnreg`");
    size_t named = 0;
    for (size_t i = 0; i < kernel->setmaxnreg_count; i++) {
        const Setmaxnreg *set = &kernel->setmaxnregs[i];
        if (set->spill_instructions > 0)
            buf_printf(&adviser->text, "%s%" PRId64 "%s under %" PRId64 " registers",
                       named ? ", " : ": ", set->spill_instructions,
                       named ? "" : " of its spill instructions run", set->registers);
        named += set->spill_instructions > 0;
    }
    say(adviser,
        ". Raise a count by lowering another, so that they average at most the %" PRId64
        " that a thread has at launch. Or %s",
        adviser->value[METRIC_REGISTERS], need_fewer);
}

// ptxas spills where it meets a limit on registers, and the cure depends on whose limit that is.
static void explain_register_limit(Adviser *adviser, const ArchLimits *limits) {
    int64_t registers = adviser->value[METRIC_REGISTERS];
    int64_t bound = adviser->value[METRIC_LAUNCH_BOUND];
    int64_t blocks = bound ? occupancy_of(limits, (Demand){bound, registers}).blocks : 0;
    bool at_bound = blocks && occupancy_register_budget(limits, bound, blocks) == registers;
    KernelId id = key_id(build_key(adviser->build, adviser->kernel->symbol));
    if (adviser->kernel->setmaxnreg_count)
        explain_setmaxnreg(adviser);
    else if (registers >= limits->regs_per_thread)
        say(adviser,
            "It has all %" PRId64
            " registers that a thread can, so no option or launch bound helps. Instead, %s",
            registers, need_fewer);
    else if (at_bound && blocks == 1)
        say(adviser,
            "Its launch bound of %" PRId64 " threads leaves each at most %" PRId64
            " registers. Use smaller blocks, or %s",
            bound, registers, need_fewer);
    else if (at_bound)
        say(adviser,
            "%" PRId64 " registers is the most with which %" PRId64 " blocks of %" PRId64
            " threads fit an SM, and `__launch_bounds__(%" PRId64 ", %" PRId64
            ")` would allow %" PRId64 ". `spillway tune BUILD -k %s` tries each limit. Or %s",
            registers, blocks, bound, bound, blocks - 1,
            occupancy_register_budget(limits, bound, blocks - 1), id.text, need_fewer);
    else
        say(adviser,
            "It stops at %" PRId64
            " of %d registers, by a launch bound, `-maxrregcount`, `__maxnreg__` or ptxas's own "
            "choice. `spillway tune BUILD -k %s` tries each limit. Or %s",
            registers, limits->regs_per_thread, id.text, need_fewer);
}

// ptxas adds routines of its own, as for division, and their names start with '$' or "__".
static void advise_on_callees(Adviser *adviser) {
    const Kernel *kernel = adviser->kernel;
    for (size_t i = 0; i < kernel->callee_count; i++) {
        const Callee *callee = &kernel->callees[i];
        bool spills =
            spill_bytes(&callee->metrics) || callee->metrics.value[METRIC_SPILL_INSTRUCTIONS];
        const char *name = build_name(adviser->build, callee->symbol);
        if (!spills || name[0] == '$' || str_starts(str(name), "__"))
            continue;
        say(adviser,
            "It calls `%.*s`, which spills or saves its caller's registers. Let that be inlined: "
            "`__forceinline__`, or `-dlto` across files",
            STR_ARG(name_own(name)));
        return;
    }
}

static void advise_on_spills(Adviser *adviser) {
    const Kernel *kernel = adviser->kernel;
    const ArchLimits *limits = arch_limits(kernel->arch);
    weigh_spills(adviser);
    name_spilling_calls(adviser);
    bool own = spill_bytes(&kernel->metrics) || kernel_spill_instructions(kernel, false);
    if (own && limits && metric_known(&kernel->metrics, METRIC_REGISTERS))
        explain_register_limit(adviser, limits);
    advise_on_callees(adviser);
    if (kernel->local_site_count && local_sites_may_spill(kernel))
        say(adviser, "Its spills are among the lines that use local memory. CUDA 12.6 and later "
                     "tell them apart");
    else if (!kernel->site_count)
        say(adviser,
            "For the lines that spill, give a build folder or binary made with `-lineinfo`");
}

static void advise_on_local_memory(Adviser *adviser) {
    const Kernel *kernel = adviser->kernel;
    int64_t bytes = local_bytes(kernel);
    const char *place = first_place(adviser, kernel->local_sites, kernel->local_site_count);
    if (bytes && !kernel_spills_known(kernel))
        say(adviser,
            "It uses %" PRId64 " bytes of local memory%s, which may hold spills or arrays. A build "
            "folder, or a log of `-Xptxas -v`, says which",
            bytes, place);
    else if (local_has_data(kernel))
        say(adviser, "It keeps data%s in its %" PRId64 " bytes of local memory%s. %s",
            kernel_spills(kernel) ? " other than spills" : "", bytes,
            local_sites_may_spill(kernel) ? "" : place,
            "An array stays in registers only if each index is a constant once loops are unrolled, "
            "and its address goes to no call. printf, and sin, cos and tan, use a little too");
}

void advise_on_code(Strings *sentences, const Build *build, const Kernel *kernel) {
    Adviser adviser = {sentences, build, kernel, kernel->metrics.value};
    int64_t fp64 = adviser.value[METRIC_FP64_INSTRUCTIONS];
    if (kernel->flags & KERNEL_DEBUG) {
        say(&adviser, "It is built with `-G`, which says nothing of optimised code. Build it with "
                      "`-lineinfo` instead");
    } else {
        if (kernel_spills(kernel))
            advise_on_spills(&adviser);
        advise_on_local_memory(&adviser);
    }
    // Much of it, or a name that says so, is no accident.
    if (fp64 && 10 * fp64 <= instructions(&adviser) &&
        !strstr(build_name(build, kernel->symbol), "double"))
        say(&adviser,
            "It has %" PRId64 " FP64 instruction%s. If it is meant to use floats, look for a "
            "constant without its `f`, or a function of doubles",
            fp64, plural((size_t)fp64));
    buf_free(&adviser.text);
}

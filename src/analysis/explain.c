#include "analysis/explain.h"

#include "analysis/occupancy.h"

#include <stdlib.h>

enum {
    WARP = 32,
    BLOCK_MAX = 1024
};

static int limit_of(const ArchLimits *limits, bool blocks) {
    return blocks ? limits->blocks_per_sm : limits->threads_per_sm;
}

static void write_thousands(Buf *out, int64_t value) {
    if (value >= 1000)
        buf_printf(out, "%lld,%03lld", (long long)(value / 1000), (long long)(value % 1000));
    else
        buf_number(out, value);
}

// The least limit above `floor` among `archs`, or 0.
static int next_limit(const ArchSet *archs, bool blocks, int floor) {
    int least = 0;
    for (uint32_t i = 0; i < archs->count; i++) {
        const ArchLimits *limits = arch_limits(archs->items[i]);
        int limit = limits ? limit_of(limits, blocks) : 0;
        if (limit > floor && (!least || limit < least))
            least = limit;
    }
    return least;
}

// "1,024 threads on sm_75; 1,536 on sm_86, sm_89". With `rest`, the largest limit lists no names.
static void write_limits(Buf *out, const ArchSet *archs, bool blocks, bool rest) {
    int first = next_limit(archs, blocks, 0);
    for (int limit = first; limit; limit = next_limit(archs, blocks, limit)) {
        ArchSet those = {0};
        for (uint32_t i = 0; i < archs->count; i++) {
            const ArchLimits *limits = arch_limits(archs->items[i]);
            if (limits && limit_of(limits, blocks) == limit)
                arch_set_add(&those, archs->items[i]);
        }
        buf_text(out, limit == first ? "" : "; ");
        write_thousands(out, limit);
        buf_text(out, limit != first ? " on " : blocks ? " blocks on " : " threads on ");
        if (rest && !next_limit(archs, blocks, limit))
            buf_text(out, "the others");
        else
            arch_set_write(out, &those);
    }
}

// The largest second argument of __launch_bounds__ that all of `archs` hold.
static int64_t most_blocks(const ArchSet *archs, int64_t threads) {
    int64_t by_threads = next_limit(archs, false, 0) / ((threads + WARP - 1) / WARP * WARP);
    int64_t by_blocks = next_limit(archs, true, 0);
    return by_threads < by_blocks ? by_threads : by_blocks;
}

static ArchSet every_arch(void) {
    ArchSet archs = {0};
    size_t count;
    const ArchLimits *table = arch_table(&count);
    for (size_t i = 0; i < count; i++)
        arch_set_add(&archs, (Arch){(uint16_t)table[i].number, 0});
    return archs;
}

// `threads` is the bound's first argument, or 0 if the input does not give it.
static void explain_launch_bound(Buf *out, const Diagnostic *diagnostic, int64_t threads) {
    Str message = str(diagnostic->message);
    bool blocks = str_contains(message, "of minnctapersm");
    if (str_contains(message, "of maxntid")) {
        buf_text(out, "The bound's first argument is more threads than an SM holds. No block can "
                      "have over 1,024.");
        return;
    }
    if (!blocks && !str_contains(message, "threads per SM"))
        return;
    bool named = diagnostic->archs.count;
    ArchSet archs = named ? diagnostic->archs : every_arch();
    for (uint32_t i = 0; i < archs.count; i++)
        if (!arch_limits(archs.items[i]))
            return;
    buf_text(out, blocks ? "The bound asks for more blocks than an SM holds"
                         : "The bound's threads x blocks is more than an SM holds");
    buf_text(out, named ? ": " : ". The input names no architecture; the limit is ");
    write_limits(out, &archs, blocks, !named);
    buf_text(out, ". Shared memory plays no part. ");
    const char *where = named ? "there" : "everywhere";
    if (threads > 0 && threads <= BLOCK_MAX)
        buf_printf(out, "The largest bound that holds %s is __launch_bounds__(%lld, %lld).", where,
                   (long long)threads, (long long)most_blocks(&archs, threads));
    else if (blocks)
        buf_printf(out, "A second argument of at most %d holds %s.", next_limit(&archs, true, 0),
                   where);
    else
        buf_printf(out,
                   "The largest bounds that hold %s are (128, %lld), (256, %lld) and (512, %lld).",
                   where, (long long)most_blocks(&archs, 128), (long long)most_blocks(&archs, 256),
                   (long long)most_blocks(&archs, 512));
}

// ptxas gives sizes in hexadecimal: "(0x13880 bytes, 0xc000 max)", perhaps with a system part.
static void explain_size(Buf *out, const char *message) {
    long long sizes[3];
    size_t count = 0;
    const char *open = strrchr(message, '(');
    for (char *at = (char *)open; at && count < COUNT_OF(sizes) && (at = strstr(at, "0x"));
         count++) {
        sizes[count] = strtoll(at, &at, 16);
        if (sizes[count] > METRIC_VALUE_MAX)
            return;
    }
    if (count < 2)
        return;
    long long used = sizes[0] + (count == 3 ? sizes[1] : 0);
    long long limit = sizes[count - 1];
    if (used > limit)
        buf_printf(out, "That is %lld bytes, %lld over the limit of %lld.", used, used - limit,
                   limit);
}

static void explain_performance_loss(Buf *out, const char *message) {
    static const char *const reasons[][2] = {
        {"Extern calls", "The kernel calls a function that ptxas cannot see, often printf or "
                         "assert. Build with -DNDEBUG, and without -rdc."},
        {"crossing function boundary",
         "A function was not inlined, and is called while a wgmma runs. Mark it __forceinline__, "
         "or remove a printf or assert."},
        {"resources for the wgmma pipeline",
         "Either other code writes an accumulator between two wgmmas, or the accumulators do not "
         "fit the register limit. Move that code after wgmma.wait_group, or use a smaller tile, "
         "fewer threads in __launch_bounds__ or a higher count in setmaxnreg."},
        {"insufficient register resources",
         "The function does not fit its register limit. Use a smaller tile, fewer threads in "
         "__launch_bounds__ or a higher count in setmaxnreg."},
        {"defining accumulator registers",
         "Other code writes a wgmma's accumulators while it runs. The compiler may have moved "
         "their zeroing there, or added copies. Set them before wgmma.fence, and pin each there "
         "and after wgmma.wait_group with asm volatile(\"\" : \"+f\"(x) :: \"memory\")."},
        {"non wgmma instructions", "Other code touches a wgmma's registers while it runs. Move "
                                   "that code before wgmma.fence or after wgmma.wait_group."},
        {"in divergent path", "ptxas cannot tell that the whole warpgroup takes this branch. "
                              "Branch on a value that __shfl_sync has made uniform."},
        {"ill formed pipeline",
         "On some path, a wgmma lacks its wgmma.fence, wgmma.commit_group or wgmma.wait_group."},
        {"to allow debugging", "This comes of -G, and does not affect an optimised build."},
        {"to maintain compatibility", "Separately compiled code cannot change its register count. "
                                      "Build without -rdc, and without calls such as printf."},
        {"minimum register requirements",
         "The code needs more registers than setmaxnreg leaves it. Raise that count."},
        {"register count at entry",
         "setmaxnreg needs a known register count. Give the kernel __launch_bounds__(threads, 1)."},
    };
    for (size_t i = 0; i < COUNT_OF(reasons) && !out->len; i++)
        if (strstr(message, reasons[i][0]))
            buf_text(out, reasons[i][1]);
}

// "Insufficient registers (128) to compile instruction ... register target of 154 or higher."
static void explain_wide_instruction(Buf *out, const char *message) {
    static const char lead[] = "register target of ";
    const char *target = strstr(message, lead);
    long long needed = target ? strtoll(target + strlen(lead), NULL, 10) : 0;
    // The architectures agree on registers, and this is the first with instructions so wide.
    const ArchLimits *limits = arch_limits((Arch){90, 0});
    if (needed <= 0 || needed > limits->regs_per_thread)
        return;
    buf_printf(out,
               "One instruction, such as a wide wgmma, needs %lld registers at once, and must fit "
               "the kernel's count at launch whatever setmaxnreg adds. Allow that many, as "
               "__launch_bounds__(%lld, 1) or fewer threads would, or use two narrower "
               "instructions.",
               needed, (long long)occupancy_largest_block(limits, needed));
}

// By symbol: the threads of a kernel's launch bound, or SIZE_MAX where its entries differ.
static Map launch_bounds(const Build *build) {
    Map bounds = {0};
    VEC_EACH (kernel, build->kernels) {
        if (!metric_known(&kernel->metrics, METRIC_LAUNCH_BOUND))
            continue;
        size_t threads = (size_t)kernel->metrics.value[METRIC_LAUNCH_BOUND];
        MapEntry *entry = map_put(&bounds, MAP_KEY(kernel->symbol));
        entry->number = entry->number && entry->number != threads ? SIZE_MAX : threads;
    }
    return bounds;
}

void explain_diagnostics(Build *build) {
    Map bounds = launch_bounds(build);
    Buf text = {0};
    VEC_EACH (diagnostic, build->diagnostics) {
        text.len = 0;
        if (diagnostic->id == FINDING_LAUNCH_BOUNDS_IGNORED) {
            const MapEntry *bound = map_get(&bounds, MAP_KEY(diagnostic->symbol));
            explain_launch_bound(&text, diagnostic, bound ? (int64_t)bound->number : 0);
        } else if (diagnostic->id == FINDING_PERFORMANCE_LOSS) {
            explain_performance_loss(&text, diagnostic->message);
        } else if (diagnostic->id == FINDING_REGISTER_LIMIT_TOO_LOW) {
            explain_wide_instruction(&text, diagnostic->message);
        } else if (diagnostic->id == FINDING_TOO_MUCH_SHARED_MEMORY ||
                   diagnostic->id == FINDING_TOO_MUCH_CONSTANT_MEMORY ||
                   diagnostic->id == FINDING_TOO_MUCH_LOCAL_MEMORY ||
                   diagnostic->id == FINDING_TOO_MANY_PARAMETERS) {
            explain_size(&text, diagnostic->message);
        }
        if (text.len)
            diagnostic->explanation = build_intern(build, buf_str(&text));
    }
    buf_free(&text);
    map_free(&bounds);
}

#include "log/blocks.h"

#include "log/scan.h"

enum {
    FIRST_WITH_FRAMES = 30,  // every toolkit that knows this architecture prints frame lines
    FUNCTIONS_MAX = 1 << 16, // held at once
};

// Entries of one name, for several architectures, can be open at once. False if there is none.
static bool claim_frame(Blocks *blocks, const char *symbol, const Metrics *metrics) {
    size_t waiting = 0;
    size_t most_seen = 0;
    bool lost = false;
    VEC_EACH (entry, blocks->entries) {
        if (!entry->frame.waits || entry->kernel.symbol != symbol)
            continue;
        entry_offer(entry, &entry->frame, metrics, FRAME_METRICS);
        entry->used.waits = true;
        lost |= !kernel_spills_known(&entry->kernel);
        waiting++;
        most_seen = entry->frame.seen > most_seen ? entry->frame.seen : most_seen;
    }
    VEC_EACH (entry, blocks->entries)
        if (most_seen >= waiting && entry->kernel.symbol == symbol)
            entry->frame.waits = false;
    if (lost)
        cursor_unreadable(blocks->cursor, blocks->cursor->line_number,
                          "gives spills that may be those of either of two compiles of",
                          str(symbol));
    return waiting;
}

// Sets what the job's compile says about a kernel.
static void describe(const Blocks *blocks, Arch arch, Kernel *kernel) {
    const Compile *compile = compiles_current(blocks->compiles);
    kernel->source = compile->source;
    kernel->toolkit = blocks->cursor->toolkit;
    kernel->arch = arch.number ? arch : compiles_arch(blocks->compiles);
    kernel->flags = compile->flags;
}

// The architecture that a line with none must be for.
static Arch certain_arch(const Blocks *blocks) {
    if (!blocks->compiles->mixed)
        return blocks->module.arch;
    return blocks->several_archs ? (Arch){0} : blocks->first_arch;
}

static void flush_functions(Blocks *blocks) {
    if (!blocks->functions.count)
        return;
    Kernel like = {0};
    describe(blocks, certain_arch(blocks), &like);
    like.flags |= blocks->compiles->mixed ? KERNEL_UNCERTAIN : 0;
    VEC_EACH (function, blocks->functions) {
        entry_add_function(blocks->cursor->build, &like, function);
        early_give_arch(&blocks->early, blocks->cursor->build, function->symbol, like.arch);
    }
    blocks->functions.count = 0;
}

// What followed the entry has turned out not to be its callees.
static void disown_callees(Blocks *blocks) {
    VEC_EACH (callee, blocks->callees)
        VEC_PUSH(blocks->functions, *callee);
    blocks->callees.count = 0;
    flush_functions(blocks);
}

static void see_mixing(Blocks *blocks) {
    blocks->compiles->mixed = true;
    blocks->early.oldest = 0;
    disown_callees(blocks);
}

// ptxas leaves out of a kernel's whole stack the frames of recursion, mostly without a word.
static void doubt_stack(const Blocks *blocks, Kernel *kernel) {
    const int64_t *own = kernel->metrics.value;
    bool unknown = link_stack_is_unknown(blocks->links, kernel->symbol);
    VEC_EACH (callee, blocks->callees)
        unknown |=
            own[METRIC_STACK] + callee->metrics.value[METRIC_STACK] > own[METRIC_CUMULATIVE_STACK];
    if (unknown)
        metric_forget(&kernel->metrics, METRIC_CUMULATIVE_STACK);
}

static void flush_kernels(Blocks *blocks) {
    size_t kept = 0;
    VEC_EACH (entry, blocks->entries) {
        if (!entry->done) {
            blocks->entries.items[kept++] = *entry;
            continue;
        }
        doubt_stack(blocks, &entry->kernel);
        entry->kernel.callees = blocks->callees.items;
        entry->kernel.callee_count = blocks->callees.count;
        link_see_kernel(blocks->links, build_add_kernel(blocks->cursor->build, &entry->kernel));
        blocks->callees.count = 0;
    }
    blocks->entries.count = kept;
}

void blocks_give_up(Blocks *blocks) {
    VEC_EACH (entry, blocks->entries) {
        if (entry->done)
            continue;
        cursor_cut(blocks->cursor, "the figures of %s for %s are incomplete",
                   build_name(blocks->cursor->build, entry->kernel.symbol),
                   arch_name(entry->kernel.arch).text);
        // Its own line may be among the lost ones.
        for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
            bool in_frame = METRIC_BIT(metric) & FRAME_METRICS;
            if (!in_frame || entry->frame.waits)
                metric_forget(&entry->kernel.metrics, metric);
        }
        if (entry->used.seen)
            entry->kernel.flags |= KERNEL_UNCERTAIN;
        entry->done = true;
    }
    flush_kernels(blocks);
}

static void start_module(Blocks *blocks) {
    flush_kernels(blocks);
    if (blocks->entries.count)
        see_mixing(blocks);
    flush_functions(blocks);
    // A warning comes just before its module. Once a second has begun, it was for neither.
    blocks->early.oldest = blocks->compiles->mixed ? 0 : blocks->modules;
    blocks->early.module = ++blocks->modules;
    tally_see_module(blocks->tally, blocks->compiles->tallied);
    blocks->previous = blocks->module;
    blocks->module = (Module){0};
    blocks->separate = false;
    compiles_start_module(blocks->compiles);
}

static OpenEntry *open_entry(Blocks *blocks, const char *symbol, size_t length, Arch arch) {
    static const OpenEntry blank = {.frame.waits = true};
    VEC_PUSH(blocks->entries, blank);
    OpenEntry *entry = &blocks->entries.items[blocks->entries.count - 1];
    describe(blocks, arch, &entry->kernel);
    entry->kernel.symbol = symbol;
    entry->symbol_length = length;
    entry->used.waits = arch.number < 20; // sm_1x has no frame line
    return entry;
}

// Whether the module starts as the one before it did, on another architecture.
static bool is_repeat(const Blocks *blocks) {
    return blocks->module.first_symbol == blocks->previous.first_symbol &&
           !arch_equal(blocks->module.arch, blocks->previous.arch);
}

static void start_entry(Blocks *blocks, const FigureLine *figure) {
    bool other_arch = blocks->module.arch.number && !arch_equal(blocks->module.arch, figure->arch);
    if (other_arch && blocks->modules)
        see_mixing(blocks);
    flush_kernels(blocks);
    if (blocks->entries.count)
        see_mixing(blocks);
    if (blocks->entries.count == OPEN_ENTRIES_MAX)
        blocks_give_up(blocks);
    blocks->passed_over = false;

    tally_see_entry(blocks->tally, blocks->compiles->tallied, figure->arch,
                    !arch_equal(blocks->module.arch, figure->arch));
    if (blocks->modules && !blocks->module.arch.number)
        compiles_see_module(blocks->compiles, figure->arch);
    if (!blocks->first_arch.number)
        blocks->first_arch = figure->arch;
    blocks->several_archs |= !arch_equal(blocks->first_arch, figure->arch);
    blocks->module.arch = figure->arch;
    if (!blocks->modules) // before CUDA 5, nothing else shows that a compile has printed
        blocks->compiles->last.modules_left = 0;
    blocks->separate |= str_starts(figure->name, "__nv_static_");
    flush_functions(blocks);

    const char *symbol = build_intern(blocks->cursor->build, figure->name);
    if (!blocks->module.entries++) {
        blocks->module.first_symbol = symbol;
        if (is_repeat(blocks))
            tally_see_repeat(blocks->tally, blocks->compiles->tallied);
    }
    open_entry(blocks, symbol, figure->name.len, figure->arch);
    early_give_arch(&blocks->early, blocks->cursor->build, symbol, certain_arch(blocks));
    if (blocks->early.has_unnamed)
        early_give_arch(&blocks->early, blocks->cursor->build, NULL, certain_arch(blocks));
}

static void add_device_function(Blocks *blocks, const Callee *function) {
    const OpenEntry *entry = blocks->entries.count == 1 ? blocks->entries.items : NULL;
    // CUDA 4 prints no module line, and callees before the `Used` line.
    bool follows_entry = entry && (entry->done || !blocks->modules);
    if (blocks->entries.count && !follows_entry)
        see_mixing(blocks);
    blocks->separate |= !blocks->entries.count || blocks->compiles->last.separate;
    if (follows_entry && !blocks->compiles->mixed && !blocks->separate &&
        blocks->callees.count < FUNCTIONS_MAX) {
        VEC_PUSH(blocks->callees, *function);
        early_give_arch(&blocks->early, blocks->cursor->build, function->symbol,
                        blocks->module.arch);
        return;
    }
    VEC_PUSH(blocks->functions, *function);
    if (blocks->compiles->mixed || blocks->functions.count >= FUNCTIONS_MAX)
        flush_functions(blocks);
}

static bool same_but_for_spaces(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static void add_frame(Blocks *blocks, const FigureLine *figure) {
    const char *symbol = blocks->function;
    blocks->function = NULL;
    if (!symbol) {
        cursor_unreadable(blocks->cursor, blocks->cursor->line_number,
                          "gives the frame of no known function", blocks->cursor->line.text);
        blocks_give_up(blocks);
        return;
    }
    if (claim_frame(blocks, symbol, &figure->metrics))
        return;
    // Wrapping drops a space from a demangled name.
    VEC_EACH (entry, blocks->entries)
        if (entry->frame.waits && same_but_for_spaces(entry->kernel.symbol, symbol) &&
            claim_frame(blocks, entry->kernel.symbol, &figure->metrics))
            return;
    blocks->after_function = true;
    blocks->last_function = (Callee){symbol, figure->metrics};
}

static void add_used(Blocks *blocks, const FigureLine *figure) {
    Metrics metrics = figure->metrics;
    // A last line with no line break may have lost its shared memory, which precedes the constants.
    if (!metric_known(&metrics, METRIC_SHARED) &&
        (!blocks->cursor->unterminated || metric_known(&metrics, METRIC_CONSTANT)))
        metric_set(&metrics, METRIC_SHARED, 0);
    if (entries_claim_used(&blocks->entries, (Arch){0}, &metrics))
        return;
    // CUDA 3 prints no frame line. Where one is lost, so may another kernel's name be.
    VEC_EACH (entry, blocks->entries)
        entry->used.waits =
            !entry->done && (entry->kernel.arch.number < FIRST_WITH_FRAMES || !blocks->passed_over);
    VEC_EACH (entry, blocks->entries)
        if (!entry->done && entry->kernel.arch.number >= FIRST_WITH_FRAMES)
            cursor_unreadable(blocks->cursor, blocks->cursor->line_number,
                              "is where spill figures should be, for", str(entry->kernel.symbol));
    if (!entries_claim_used(&blocks->entries, (Arch){0}, &metrics))
        cursor_unreadable(blocks->cursor, blocks->cursor->line_number,
                          "gives the registers of no known kernel", blocks->cursor->line.text);
}

static bool has_open_entry(const Blocks *blocks) {
    VEC_EACH (entry, blocks->entries)
        if (!entry->done)
            return true;
    return false;
}

// The line after a frame shows what its function is, if no entry has its name.
static void settle_function(Blocks *blocks, FigureKind next) {
    blocks->after_function = false;
    // An excerpt can lack the entry's line. But CUDA 4 lists callees before the `Used` line.
    bool may_be_callee = blocks->compiles->mixed || (blocks->functions.count && !blocks->modules);
    if (next == FIGURE_USED && !has_open_entry(blocks) && !may_be_callee) {
        flush_kernels(blocks);
        const Callee *own = &blocks->last_function;
        OpenEntry *entry = open_entry(blocks, own->symbol, strlen(own->symbol), (Arch){0});
        entry->kernel.metrics = own->metrics;
        return;
    }
    if (next == FIGURE_TIME) { // it was compiled on its own
        blocks->separate = true;
        disown_callees(blocks);
    }
    add_device_function(blocks, &blocks->last_function);
}

bool blocks_is_last_entry(const Blocks *blocks, Str name) {
    if (!blocks->entries.count)
        return false;
    const OpenEntry *entry = &blocks->entries.items[blocks->entries.count - 1];
    return str_equal((Str){entry->kernel.symbol, entry->symbol_length}, name);
}

void blocks_add(Blocks *blocks, const FigureLine *figure) {
    if (blocks->after_function)
        settle_function(blocks, figure->kind);
    if (blocks->function && figure->kind != FIGURE_FRAME) {
        cursor_unreadable(blocks->cursor, blocks->cursor->line_number,
                          "is where spill figures should be, for", str(blocks->function));
        blocks->function = NULL;
    }
    blocks->used_serial = figure->kind == FIGURE_USED ? blocks->cursor->serial : 0;
    blocks->last_serial = blocks->cursor->serial;
    blocks->module.times += figure->kind == FIGURE_TIME;
    switch (figure->kind) {
    case FIGURE_MODULE:
        start_module(blocks);
        break;
    case FIGURE_ENTRY:
        start_entry(blocks, figure);
        break;
    case FIGURE_PROPERTIES:
        blocks->function = blocks_is_last_entry(blocks, figure->name)
                               ? blocks->entries.items[blocks->entries.count - 1].kernel.symbol
                               : build_intern(blocks->cursor->build, figure->name);
        blocks->function_joins = 0;
        break;
    case FIGURE_FRAME:
        add_frame(blocks, figure);
        break;
    case FIGURE_USED:
        add_used(blocks, figure);
        break;
    default:
        break;
    }
}

static bool continue_name(Blocks *blocks, Str text) {
    Str start = str(blocks->function);
    if (blocks_is_last_entry(blocks, start) || last_byte(start) == ')' ||
        start.len + text.len > LOG_WRAPPED_MAX || blocks->function_joins++ >= LOG_JOINS_MAX)
        return false;
    bool mangled = span(start, is_symbol_byte) == start.len && !str_is(start, "void");
    if (mangled ? span(text, is_symbol_byte) != text.len
                : str_contains(text, " bytes") || tool_prefix_find_next(text) < text.len)
        return false;
    blocks->function =
        build_printf(blocks->cursor->build, "%s%.*s", blocks->function, STR_ARG(text));
    return true;
}

bool blocks_continue(Blocks *blocks, Str text) {
    if (blocks->function)
        return continue_name(blocks, text);
    if (text.ptr[0] != ',' || !blocks->used_serial ||
        blocks->used_serial + 1 != blocks->cursor->serial)
        return false;
    Str field = skip_blanks(str_skip(text, 1));
    if (!is_digit(byte_at(field, 0)) && byte_at(field, 0) != 'u')
        return false;
    Str rest = text;
    if (blocks->entries.count == 1 &&
        figure_eat_fields(&rest, &blocks->entries.items[0].kernel.metrics) && !rest.len) {
        blocks->used_serial++;
        return true;
    }
    VEC_EACH (entry, blocks->entries)
        metric_forget(&entry->kernel.metrics, METRIC_SHARED);
    cursor_unreadable(blocks->cursor, blocks->cursor->line_number, "is damaged", text);
    return false;
}

void blocks_place_warning(Blocks *blocks, size_t index) {
    Diagnostic *diagnostic = &blocks->cursor->build->diagnostics.items[index];
    if (diagnostic->producer == PRODUCER_NVLINK && !diagnostic->archs.count)
        arch_set_add(&diagnostic->archs, compiles_arch(blocks->compiles));
    if (diagnostic->producer != PRODUCER_PTXAS)
        return;
    // A compile that has printed its figures has printed its warnings too.
    bool over = blocks->compiles->last.printed.count && !blocks->compiles->last.buffered;
    Arch only = over ? (Arch){0} : compiles_arch(blocks->compiles);
    const OpenEntry *entry =
        blocks->entries.count == 1 && !blocks->compiles->mixed ? blocks->entries.items : NULL;
    if (entry && !entry->done && entry->kernel.symbol == diagnostic->symbol)
        arch_set_add(&diagnostic->archs, entry->kernel.arch);
    else if (only.number)
        arch_set_add(&diagnostic->archs, only);
    else
        early_add(&blocks->early, diagnostic->symbol, index);
}

void blocks_settle(Blocks *blocks) {
    if (blocks->after_function)
        settle_function(blocks, FIGURE_MODULE);
    flush_kernels(blocks);
    flush_functions(blocks);
}

// Whether ptxas had more to say after its last line, by what it said before.
static bool stops_early(const Blocks *blocks) {
    const Module *last = &blocks->module;
    const Module *previous = &blocks->previous;
    if (blocks->compiles->mixed)
        return false;
    if (blocks->used_serial && last->times)
        return true;
    if (last->entries >= previous->entries)
        return false;
    // A source has the same kernels on each architecture, and one with none has as many modules,
    // unless its own command asks for fewer.
    return last->entries ? is_repeat(blocks)
                         : blocks->several_archs && !blocks->compiles->last.source;
}

void blocks_end(Blocks *blocks) {
    blocks_settle(blocks);
    if (blocks->function)
        cursor_cut(blocks->cursor, "it ends before the spill figures of %s",
                   build_name(blocks->cursor->build, blocks->function));
    blocks_give_up(blocks);
    Cursor *cursor = blocks->cursor;
    bool is_record = cursor->context->folder; // and so is whole
    if (!is_record && blocks->last_serial == cursor->serial && stops_early(blocks))
        cursor_cut(cursor, "it ends in the middle of a source's kernels");
    VEC_FREE(blocks->entries);
    VEC_FREE(blocks->callees);
    VEC_FREE(blocks->functions);
    map_free(&blocks->early.by_symbol);
}

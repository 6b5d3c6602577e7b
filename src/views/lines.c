#include "views/lines.h"

#include "views/sites.h"

#include <inttypes.h>

// The line of `site`, which is added if it is new.
static SourceLine *line_of(SourceLines *lines, Map *numbers, const Kernel *kernel,
                           const SpillSite *site) {
    size_t at = site_number(numbers, kernel, site);
    if (at == lines->count)
        lines->items[lines->count++] =
            (SourceLine){site_shown_line(kernel, site), site, site_call(kernel, site)};
    return &lines->items[at];
}

static int by_place(const void *left, const void *right) {
    const SourceLine *a = left;
    const SourceLine *b = right;
    int order = text_compare(a->place.file, b->place.file);
    order = order ? order : COMPARE(a->place.line, b->place.line);
    order = order ? order : text_compare(a->site->file, b->site->file);
    order = order ? order : COMPARE(a->site->line, b->site->line);
    order = order ? order : COMPARE(a->site->loop_depth, b->site->loop_depth);
    if (order || !a->call || !b->call)
        return order ? order : COMPARE(!b->call, !a->call);
    order = text_compare(a->call->file, b->call->file);
    return order ? order : COMPARE(a->call->line, b->call->line);
}

static int64_t accesses(const SourceLine *line) {
    int64_t own = line->spill_stores + line->spill_loads + line->local_stores + line->local_loads;
    return own > line->held ? own : line->held;
}

static int by_weight(const void *left, const void *right) {
    const SourceLine *a = left;
    const SourceLine *b = right;
    int order = COMPARE(b->site->loop_depth, a->site->loop_depth);
    order = order ? order : COMPARE(accesses(b), accesses(a));
    return order ? order : by_place(a, b);
}

SourceLines source_lines(const Build *build, const Kernel *kernel, size_t most) {
    size_t room = kernel->site_count + kernel->local_site_count + kernel->loop_count;
    if (!room)
        return (SourceLines){0};
    SourceLines lines = {arena_alloc(build_arena(build), room * sizeof *lines.items)};
    Map numbers = {0};
    for (size_t i = 0; i < kernel->site_count; i++) {
        SourceLine *line = line_of(&lines, &numbers, kernel, &kernel->sites[i]);
        line->spill_stores += kernel->sites[i].stores;
        line->spill_loads += kernel->sites[i].loads;
    }
    for (size_t i = 0; i < kernel->local_site_count; i++) {
        SourceLine *line = line_of(&lines, &numbers, kernel, &kernel->local_sites[i]);
        line->local_stores += kernel->local_sites[i].stores;
        line->local_loads += kernel->local_sites[i].loads;
    }
    for (size_t i = 0; i < kernel->loop_count; i++) {
        const SpillSite *loop = &kernel->loops[i];
        if (!loop->stores && !loop->loads && most != SIZE_MAX)
            continue;
        SourceLine *line = line_of(&lines, &numbers, kernel, loop);
        line->is_loop = true;
        line->held += loop->stores + loop->loads;
    }
    map_free(&numbers);
    qsort(lines.items, lines.count, sizeof *lines.items, by_weight);
    lines.left_out = lines.count > most ? lines.count - most : 0;
    lines.count -= lines.left_out;
    qsort(lines.items, lines.count, sizeof *lines.items, by_place);
    return lines;
}

void source_line_write_chain(Buf *out, const SourceLine *line, bool whole) {
    const Caller innermost = {line->site->file, line->site->line, line->site->inlined_at};
    for (const Caller *link = &innermost; link && link->inlined_at != line->place.inlined_at;
         link = whole ? link->inlined_at : NULL)
        buf_printf(out, "%s%s:%" PRId64, link == &innermost ? "" : " < ",
                   link->file ? link->file : "?", link->line);
}

// An inlined call, with the spill instructions of all that lies within it.
typedef struct {
    const Caller *call;
    int64_t instructions;
} Call;

static int by_instructions(const void *left, const void *right) {
    const Call *a = left;
    const Call *b = right;
    int order = COMPARE(b->instructions, a->instructions);
    order = order ? order : text_compare(a->call->file, b->call->file);
    return order ? order : COMPARE(a->call->line, b->call->line);
}

void spilling_calls_write(Buf *out, const Kernel *kernel) {
    enum {
        CALLS_SHOWN = 3
    };
    VEC(Call) calls = {0};
    Map numbers = {0};
    int64_t total = 0;
    for (size_t i = 0; i < kernel->site_count; i++) {
        const SpillSite *site = &kernel->sites[i];
        total += site->stores + site->loads;
        for (const Caller *call = site->inlined_at; call; call = call->inlined_at) {
            MapEntry *entry = map_put(&numbers, MAP_KEY(call));
            size_t at = entry->number ? entry->number - 1 : calls.count;
            entry->number = at + 1;
            if (at >= calls.count)
                VEC_PUSH(calls, (Call){call});
            calls.items[at].instructions += site->stores + site->loads;
        }
    }
    // A call that holds most of them only wraps the rest, so those directly within it are named.
    VEC(Call) named = {0};
    VEC_EACH (call, calls) {
        const Caller *around = call->call->inlined_at;
        int64_t outer =
            around ? calls.items[map_get(&numbers, MAP_KEY(around))->number - 1].instructions
                   : total;
        if (2 * outer > total && 2 * call->instructions <= total &&
            10 * call->instructions >= total)
            VEC_PUSH(named, *call);
    }
    VEC_SORT(named, by_instructions);
    for (size_t i = 0; i < named.count && i < CALLS_SHOWN; i++) {
        const Caller *call = named.items[i].call;
        buf_printf(out, "%s%s:%" PRId64 " (%" PRId64 ")", i ? ", " : "",
                   call->file ? call->file : "?", call->line, named.items[i].instructions);
    }
    VEC_FREE(named);
    VEC_FREE(calls);
    map_free(&numbers);
}

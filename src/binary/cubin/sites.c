#include "binary/cubin/sites.h"

#include "binary/cubin/sorted.h"

typedef VEC(SpillSite) Sites;

// What is gathered for one entry.
typedef struct {
    SiteFinder *finder;
    Sites spills, locals, loops;
    int64_t in_loops, deepest; // of its spills
    bool unknown_depth;
    VEC(Setmaxnreg) setmaxnregs;
} Gathered;

// The function that is being gathered.
typedef struct {
    const Function *function;
    Str code; // of its whole section
    const Flow *flow;
    int64_t depth;    // of the calls to it
    SpillSite *loops; // one for each of the flow's
} Scope;

static int64_t add_depths(int64_t a, int64_t b) {
    return a < 0 || b < 0 ? -1 : a + b;
}

static bool add_site(SiteFinder *finder, Sites *sites, const Function *function, uint32_t offset,
                     SpillSite site, Error *error) {
    if (!finder->cubin->line_table)
        return true;
    const Caller *place;
    if (!lines_find(&finder->lines, function->section, offset, &place, error))
        return false;
    if (place) {
        site.file = place->file;
        site.line = place->line;
        site.inlined_at = place->inlined_at;
        VEC_PUSH(*sites, site);
    }
    return true;
}

// Adds an access to local memory to `sites`, and to each loop that holds it.
static bool add_access(SiteFinder *finder, Sites *sites, const Scope *scope, uint32_t offset,
                       Error *error) {
    bool stores = sass_access(finder->cubin->arch, scope->code, offset).stores;
    for (uint32_t loop = flow_block(scope->flow, offset).loop; loop;
         loop = scope->flow->loops.items[loop - 1].outer) {
        scope->loops[loop - 1].stores += stores;
        scope->loops[loop - 1].loads += !stores;
    }
    SpillSite site = {.stores = stores,
                      .loads = !stores,
                      .loop_depth = add_depths(scope->depth, flow_depth(scope->flow, offset))};
    return add_site(finder, sites, scope->function, offset, site, error);
}

static Setmaxnreg *find_setmaxnreg(const Gathered *all, int64_t registers) {
    VEC_EACH (known, all->setmaxnregs)
        if (known->registers == registers)
            return known;
    return NULL;
}

static int compare_setmaxnregs(const void *left, const void *right) {
    return COMPARE(((const Setmaxnreg *)left)->registers, ((const Setmaxnreg *)right)->registers);
}

// Lists the counts in the entry's own section, and the entry's own spills under each.
static void gather_setmaxnregs(Gathered *all, size_t index) {
    const Cubin *cubin = all->finder->cubin;
    const Flow *flow = &all->finder->flows[index];
    const SassOffsets *spills = &all->finder->spills[index].offsets;
    SassSetmaxnreg set;
    for (uint64_t at = 0;
         sass_next_setmaxnreg(cubin->arch, cubin->functions.items[index].code, &at, &set);
         at += SASS_SIZE)
        if (!find_setmaxnreg(all, set.registers))
            VEC_PUSH(all->setmaxnregs,
                     (Setmaxnreg){set.registers, spills->count && !flow->known ? -1 : 0});
    VEC_SORT(all->setmaxnregs, compare_setmaxnregs);
    for (size_t i = 0; all->setmaxnregs.count && i < spills->count; i++) {
        Setmaxnreg *under = find_setmaxnreg(all, flow_block(flow, spills->items[i]).registers);
        if (under)
            under->spill_instructions++;
    }
}

static bool has_frame(const SiteFinder *finder, size_t function) {
    const Metrics *metrics = &finder->cubin->functions.items[function].metrics;
    return metrics->value[METRIC_STACK] || metrics->value[METRIC_LOCAL] ||
           finder->spills[function].own_frame;
}

// `depth` is that of the calls to it.
static bool gather_function(Gathered *all, size_t index, int64_t depth, bool has_locals,
                            Error *error) {
    SiteFinder *finder = all->finder;
    Cubin *cubin = finder->cubin;
    const Function *function = &cubin->functions.items[index];
    const Function *owner = cubin_section_owner(cubin, function->section);
    size_t first = (size_t)(owner - cubin->functions.items);
    const Flow *flow = &finder->flows[first];
    const SassOffsets *spills = &finder->spills[index].offsets;
    Scope scope = {function, owner->code, flow, depth,
                   mem_zeroed(flow->loops.count, sizeof *scope.loops)};
    bool ok = cubin_spend(cubin, spills->count + flow->loops.count, error);
    VEC_EACH (offset, *spills) {
        int64_t here = add_depths(depth, flow_depth(flow, *offset));
        all->unknown_depth |= here < 0;
        all->in_loops += here > 0;
        all->deepest = here > all->deepest ? here : all->deepest;
        ok = ok && add_access(finder, &all->spills, &scope, *offset, error);
    }
    size_t length = has_locals && !function->is_toolkits ? function->code.len : 0;
    ok = ok && cubin_spend(cubin, length / SASS_SIZE, error);
    for (uint32_t at = (uint32_t)function->start; ok && at < function->start + length;
         at += SASS_SIZE) {
        SassAccess access = sass_access(cubin->arch, owner->code, at);
        size_t next = access.local ? SORTED_COUNT(*spills, spill, *spill < at) : 0;
        if (access.local && (next == spills->count || spills->items[next] != at) &&
            cubin_function_at(cubin, first, at) == index)
            ok = add_access(finder, &all->locals, &scope, at, error);
    }
    for (size_t i = 0; ok && finder->all_lines && i < flow->loops.count; i++) {
        const Loop *loop = &flow->loops.items[i];
        scope.loops[i].loop_depth = add_depths(depth, loop->depth);
        if (cubin_function_at(cubin, first, loop->offset) == index)
            ok = add_site(finder, &all->loops, function, loop->offset, scope.loops[i], error);
    }
    free(scope.loops);
    return ok;
}

static int compare_sites(const void *left, const void *right) {
    const SpillSite *a = left;
    const SpillSite *b = right;
    const Caller *one = &(Caller){a->file, a->line, a->inlined_at};
    const Caller *other = &(Caller){b->file, b->line, b->inlined_at};
    for (; one && other; one = one->inlined_at, other = other->inlined_at)
        if (one->file != other->file || one->line != other->line)
            return one->file != other->file ? strcmp(one->file, other->file)
                                            : COMPARE(one->line, other->line);
    return one != other ? COMPARE(!other, !one) : COMPARE(b->loop_depth, a->loop_depth);
}

// Joins those of one line, chain and depth, and moves them to the arena.
static SpillSite *merge_sites(Sites *sites, Arena *arena, size_t *count) {
    VEC_SORT(*sites, compare_sites);
    *count = 0;
    VEC_EACH (site, *sites) {
        SpillSite *last = *count ? &sites->items[*count - 1] : NULL;
        if (last && compare_sites(last, site) == 0) {
            last->stores += site->stores;
            last->loads += site->loads;
        } else {
            sites->items[(*count)++] = *site;
        }
    }
    SpillSite *merged = *count ? arena_copy(arena, sites->items, *count * sizeof *merged) : NULL;
    VEC_FREE(*sites);
    return merged;
}

bool sites_find(SiteFinder *finder, const CallGraph *graph, Kernel *entry, bool *recurs,
                Error *error) {
    Cubin *cubin = finder->cubin;
    const Function *functions = cubin->functions.items;
    bool lists_loops = finder->all_lines && cubin->line_table;
    bool needed = lists_loops || entry->metrics.value[METRIC_SPILL_INSTRUCTIONS];
    bool has_locals = false;
    VEC_EACH (index, graph->reached) {
        needed |= finder->spills[*index].own_frame > 0;
        has_locals |= has_frame(finder, *index);
    }
    bool counted = metric_known(&entry->metrics, METRIC_SPILL_INSTRUCTIONS);
    has_locals &= cubin->line_table && sass_decodes(cubin->arch);

    Gathered all = {finder};
    bool ok = true;
    if (needed || has_locals) {
        int64_t *depths = mem_zeroed(graph->reached.count, sizeof *depths);
        ok = call_graph_depths(graph, cubin, finder->flows, depths, recurs, error);
        // A device function may be called from any loop.
        for (size_t i = 0; ok && i < graph->reached.count; i++)
            ok =
                gather_function(&all, graph->reached.items[i],
                                entry->flags & KERNEL_FUNCTION ? -1 : depths[i], has_locals, error);
        free(depths);
    }
    if (counted && !all.unknown_depth) {
        metric_set(&entry->metrics, METRIC_LOOP_SPILL_INSTRUCTIONS, all.in_loops);
        metric_set(&entry->metrics, METRIC_SPILL_LOOP_DEPTH, all.deepest);
    }
    entry->sites = merge_sites(&all.spills, cubin->arena, &entry->site_count);
    entry->local_sites = merge_sites(&all.locals, cubin->arena, &entry->local_site_count);
    entry->loops = merge_sites(&all.loops, cubin->arena, &entry->loop_count);
    if (ok && sass_decodes(cubin->arch) && (needed || finder->all_lines))
        gather_setmaxnregs(&all, graph->reached.items[0]);
    if ((entry->setmaxnreg_count = all.setmaxnregs.count))
        entry->setmaxnregs = arena_copy(cubin->arena, all.setmaxnregs.items,
                                        all.setmaxnregs.count * sizeof(Setmaxnreg));
    VEC_FREE(all.setmaxnregs);
    Caller start = {0};
    if (lists_loops || entry->site_count || entry->local_site_count)
        ok = ok && lines_start(&finder->lines, &functions[graph->reached.items[0]], &start, error);
    entry->file = start.file;
    entry->line = start.line;
    return ok;
}

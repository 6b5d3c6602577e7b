#include "log/link.h"

enum {
    SM_90_CONSTANT_MIN = 528, // the driver's part of bank 0, which is smaller before sm_90
};

typedef struct {
    const char *symbol;
    size_t arch;
} Target;

static Target target_of(const char *symbol, Arch arch) {
    return (Target){symbol, (size_t)arch.number << 16 | arch.suffix};
}

// An entry of another compile names its toolkit, and says so if it is provisional; a log may not.
static bool may_be_linked(const Links *links, size_t index) {
    const Kernel *kernel = &links->cursor->build->kernels.items[index];
    const Map *sources = links->cursor->context->linked_sources;
    if (sources && index < links->cursor->first_kernel && kernel->source &&
        !map_get(sources, str(kernel->source)))
        return false;
    return !(kernel->flags & KERNEL_FUNCTION) &&
           (kernel->flags & (KERNEL_PROVISIONAL | KERNEL_LINKED) || !kernel->toolkit ||
            index >= links->cursor->first_kernel);
}

static void list_kernel(Links *links, size_t index) {
    const Kernel *kernel = &links->cursor->build->kernels.items[index];
    LinkSlot *slot = &links->slots.items[index];
    if (slot->waits || !may_be_linked(links, index))
        return;
    if (!(kernel->flags & KERNEL_LINKED)) {
        MapEntry *first = map_put(&links->waiting, MAP_KEY(kernel->symbol));
        slot->next = first->number;
        slot->waits = true;
        first->number = index + 1;
    } else if (kernel_spills_known(kernel)) {
        const Target targets[] = {target_of(kernel->symbol, kernel->arch),
                                  target_of(kernel->symbol, (Arch){0})};
        for (size_t i = 0; i < COUNT_OF(targets); i++)
            map_put(&links->linked, MAP_KEY(targets[i]))->number = index + 1;
    }
}

void link_see_kernel(Links *links, const Kernel *kernel) {
    size_t index = (size_t)(kernel - links->cursor->build->kernels.items);
    if (index < links->slots.count)
        list_kernel(links, index);
}

// Kernels are listed only once a link has been seen, which in most logs is never.
static void list_new_kernels(Links *links) {
    while (links->slots.count < links->cursor->build->kernels.count) {
        VEC_PUSH(links->slots, (LinkSlot){0});
        list_kernel(links, links->slots.count - 1);
    }
}

void link_note_unknown_stack(Links *links, const char *symbol) {
    map_put(&links->unknown_stacks, MAP_KEY(symbol));
}

// The shared memory that the GPU reserves is counted by cuobjdump wherever the cubin counts it, and
// by nvlink on sm_90 alone.
bool link_may_count_reserved(const Kernel *kernel) {
    const int64_t *value = kernel->metrics.value;
    if (!kernel->arch.number)
        return value[METRIC_SHARED] >= LINK_RESERVED_MIN &&
               value[METRIC_CONSTANT] >= SM_90_CONSTANT_MIN;
    const ArchLimits *limits = arch_limits(kernel->arch);
    return kernel->flags & KERNEL_LINKED ? kernel->arch.number == 90
                                         : !limits || limits->cubin_has_reserved;
}

static void remove_reserved(Kernel *kernel) {
    const ArchLimits *limits = arch_limits(kernel->arch);
    int64_t *shared = &kernel->metrics.value[METRIC_SHARED];
    if (!*shared || !link_may_count_reserved(kernel))
        return;
    if (!limits)
        metric_forget(&kernel->metrics, METRIC_SHARED);
    else if (*shared >= limits->smem_reserved_per_block)
        *shared -= limits->smem_reserved_per_block;
}

// nvlink 13.2 prints a stray number for a kernel with no barrier. So a count stands only if it is
// 0, or ptxas saw a barrier too.
static void doubt_barriers(Kernel *kernel, int64_t of_ptxas) {
    if (kernel->flags & KERNEL_LINKED && !of_ptxas && kernel->metrics.value[METRIC_BARRIERS])
        metric_forget(&kernel->metrics, METRIC_BARRIERS);
}

// The whole stack is then the only stack figure.
void link_add_alone(Build *build, Kernel kernel) {
    if (metric_known(&kernel.metrics, METRIC_CUMULATIVE_STACK))
        metric_set(&kernel.metrics, METRIC_STACK, kernel.metrics.value[METRIC_CUMULATIVE_STACK]);
    doubt_barriers(&kernel, 0);
    remove_reserved(&kernel);
    build_add_kernel(build, &kernel);
}

// Adds the Build's kernel `index` again, with the link's figures. Returns the new index, plus one.
static size_t add_linked(Links *links, size_t index, const Kernel *link, size_t count) {
    static const Metric replaced[] = {METRIC_REGISTERS, METRIC_SHARED, METRIC_CUMULATIVE_STACK,
                                      METRIC_CONSTANT,  METRIC_LOCAL,  METRIC_BARRIERS};
    Kernel kernel = links->cursor->build->kernels.items[index];
    int64_t barriers = kernel.metrics.value[METRIC_BARRIERS];
    for (size_t i = 0; i < COUNT_OF(replaced); i++) {
        if (metric_known(&link->metrics, replaced[i]))
            metric_set(&kernel.metrics, replaced[i], link->metrics.value[replaced[i]]);
        else
            metric_forget(&kernel.metrics, replaced[i]);
    }
    // The code was compiled separately, so what followed the kernel need not be its callees.
    for (size_t i = 0; i < kernel.callee_count; i++)
        entry_add_function(links->cursor->build, &kernel, &kernel.callees[i]);
    kernel.callees = NULL;
    kernel.callee_count = 0;
    kernel.flags = (kernel.flags & KERNEL_DEBUG) | (link->flags & KERNEL_UNCERTAIN) | KERNEL_LINKED;
    kernel.count = count;
    doubt_barriers(&kernel, barriers);
    remove_reserved(&kernel);
    const Kernel *added = build_add_kernel(links->cursor->build, &kernel);
    return (size_t)(added - links->cursor->build->kernels.items) + 1;
}

// A link for one architecture does not name it. Unknown unless the waiting kernels agree.
static Arch only_arch(const Links *links, size_t first) {
    Arch arch = {0};
    for (size_t at = first; at; at = links->slots.items[at - 1].next) {
        Arch own = links->cursor->build->kernels.items[at - 1].arch;
        if (arch.number && !arch_equal(arch, own))
            return (Arch){0};
        arch = own;
    }
    return arch;
}

// Completes the waiting kernels that have the link's architecture and all of `flags`.
static bool replace(Links *links, size_t *first, const Kernel *link, unsigned flags) {
    bool any = false;
    for (size_t *at = first; *at;) {
        size_t index = *at - 1;
        LinkSlot *slot = &links->slots.items[index];
        Kernel *kernel = &links->cursor->build->kernels.items[index];
        if (!arch_equal(kernel->arch, link->arch) || (kernel->flags & flags) != flags) {
            at = &slot->next;
            continue;
        }
        size_t count = kernel->count;
        kernel->count = 0;
        *at = slot->next;
        *slot = (LinkSlot){.linked = add_linked(links, index, link, count)};
        any = true;
    }
    return any;
}

static void apply(Links *links, Kernel link, Arch arch) {
    if (symbol_is_device_runtime(link.symbol))
        return;
    list_new_kernels(links);
    if (link_stack_is_unknown(links, link.symbol))
        metric_forget(&link.metrics, METRIC_CUMULATIVE_STACK); // it reads as 0
    size_t *first = &map_put(&links->waiting, MAP_KEY(link.symbol))->number;
    if (!link.arch.number && links->cursor->context->archs.count != 1)
        link.arch = only_arch(links, *first);
    if (!link.arch.number)
        link.arch = arch;

    // Another program may have a kernel of this name, so the surest match goes first.
    if (replace(links, first, &link, KERNEL_PROVISIONAL) || replace(links, first, &link, 0))
        return;
    // One object can be linked into several programs.
    Target target = target_of(link.symbol, link.arch);
    const MapEntry *before = map_get(&links->linked, MAP_KEY(target));
    if (before && (link.arch.number || !*first))
        add_linked(links, before->number - 1, &link, 1);
    else
        link_add_alone(links->cursor->build, link);
}

static void apply_done(Links *links, OpenEntries *open, Arch arch) {
    size_t kept = 0;
    VEC_EACH (entry, *open) {
        if (entry->done)
            apply(links, entry->kernel, arch);
        else
            open->items[kept++] = *entry;
    }
    open->count = kept;
}

void link_give_up(Links *links, OpenEntries *open, Arch arch) {
    VEC_EACH (entry, *open) {
        cursor_cut(links->cursor, "the linked figures of %s are missing",
                   build_name(links->cursor->build, entry->kernel.symbol));
        entry->kernel.metrics = (Metrics){0};
        entry->done = true;
    }
    apply_done(links, open, arch);
}

void link_add(Links *links, OpenEntries *open, Arch arch, const FigureLine *figure) {
    if (figure->kind == FIGURE_LINK_USED) {
        if (!entries_claim_used(open, figure->arch, &figure->metrics))
            cursor_unreadable(links->cursor, links->cursor->line_number,
                              "gives the registers of no known kernel", links->cursor->line.text);
        apply_done(links, open, arch);
        return;
    }
    if (open->count == OPEN_ENTRIES_MAX)
        link_give_up(links, open, arch);

    Kernel kernel = {.symbol = build_intern(links->cursor->build, figure->name),
                     .toolkit = links->cursor->toolkit,
                     .arch = figure->arch,
                     .flags = KERNEL_LINKED | (links->cursor->context->flags & KERNEL_DEBUG)};
    VEC_PUSH(*open, (OpenEntry){.kernel = kernel, .used.waits = true});
}

void link_finish(Links *links) {
    Build *build = links->cursor->build;
    Kernel *all = build->kernels.items;
    // Only a link replaces entries, and it may reach back to those of earlier inputs.
    size_t kept = links->slots.count ? 0 : links->cursor->first_kernel;
    for (size_t i = kept; i < build->kernels.count; i++) {
        size_t linked = i < links->slots.count ? links->slots.items[i].linked : 0;
        size_t from = !all[i].count && linked > i ? linked - 1 : i;
        Kernel kernel = all[from];
        all[from].count = 0;
        if (kernel.count)
            all[kept++] = kernel;
    }
    build->kernels.count = kept;
    VEC_FREE(links->slots);
    map_free(&links->waiting);
    map_free(&links->linked);
    map_free(&links->unknown_stacks);
}

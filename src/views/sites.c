#include "views/sites.h"

#include "analysis/local_memory.h"
#include "base/path.h"
#include "base/words.h"

#include <inttypes.h>

bool item_is_spill(const Item *item) {
    return item->kernel && (item->id == FINDING_SPILL || item->id == FINDING_CALLEE_SPILL);
}

void callee_write(Buf *out, const char *name, const Callee *callee) {
    buf_printf(out, "calls %s: %" PRId64 " bytes of spill stores, %" PRId64 " of loads", name,
               callee->metrics.value[METRIC_SPILL_STORES],
               callee->metrics.value[METRIC_SPILL_LOADS]);
}

bool path_is_in_project(const char *path) {
    return path && !path_is_absolute(path) && !str_starts(str(path), "..");
}

// A repository often holds copies of the libraries that it uses.
static bool is_in_library(const char *path) {
    static const char folders[] =
        "third_party third-party thirdparty 3rdparty 3rd_party extern external externals vendor "
        "deps _deps subprojects submodules tpls site-packages cutlass cute cub thrust cccl kokkos "
        "Kokkos amrex AMReX";
    Str rest = {path, (size_t)(path_base(path) - path)};
    for (Str folder; str_next(&rest, "/\\", &folder);)
        if (word_in(folder, folders))
            return true;
    return false;
}

static bool is_compiled_file(const Kernel *kernel, const char *file) {
    return file && kernel->source && path_same_tail(file, kernel->source);
}

static bool is_own(const Kernel *kernel, const char *file) {
    return is_compiled_file(kernel, file) || (path_is_in_project(file) && !is_in_library(file));
}

// The innermost link of the chain that is the author's, or NULL.
static const Caller *own_link(const Kernel *kernel, const Caller *link) {
    while (link && !is_own(kernel, link->file))
        link = link->inlined_at;
    return link;
}

Caller site_own_line(const Kernel *kernel, const SpillSite *site) {
    const Caller innermost = {site->file, site->line, site->inlined_at};
    const Caller *own = own_link(kernel, &innermost);
    return own ? *own : (Caller){0};
}

Caller site_shown_line(const Kernel *kernel, const SpillSite *site) {
    Caller own = site_own_line(kernel, site);
    return own.file ? own : (Caller){site->file, site->line, site->inlined_at};
}

const Caller *site_call(const Kernel *kernel, const SpillSite *site) {
    Caller own = site_own_line(kernel, site);
    return own.file ? own_link(kernel, own.inlined_at) : site->inlined_at;
}

static void write_link(Buf *out, const char *lead, const Caller *link) {
    buf_printf(out, "%s%s:%" PRId64, lead, link->file ? link->file : "?", link->line);
}

void site_write(Buf *out, const Kernel *kernel, const SpillSite *site, bool whole) {
    const Caller innermost = {site->file, site->line, site->inlined_at};
    const Caller *own = own_link(kernel, &innermost);
    own = own ? own : &innermost;
    write_link(out, "", own);
    buf_printf(out, " (%" PRId64 " store%s, %" PRId64 " load%s", site->stores,
               plural((size_t)site->stores), site->loads, plural((size_t)site->loads));
    if (site->loop_depth > 0)
        buf_printf(out, ", loop depth %" PRId64, site->loop_depth);
    buf_char(out, ')');
    if (own != &innermost)
        write_link(out, ", inlined from ", &innermost);
    for (const Caller *link = innermost.inlined_at; whole && own != &innermost && link != own;
         link = link->inlined_at)
        write_link(out, link == innermost.inlined_at ? " through " : ", ", link);
    for (const Caller *link = own->inlined_at; link && whole; link = link->inlined_at)
        write_link(out, link == own->inlined_at ? ", inlined at " : ", ", link);
    const Caller *call = site_call(kernel, site);
    if (!whole && call)
        write_link(out, ", inlined at ", call);
}

static int by_weight(const void *left, const void *right) {
    const SpillSite *a = left;
    const SpillSite *b = right;
    int order = COMPARE(b->loop_depth, a->loop_depth);
    order = order ? order : COMPARE(b->stores + b->loads, a->stores + a->loads);
    order = order ? order : text_compare(a->file, b->file);
    return order ? order : COMPARE(a->line, b->line);
}

size_t site_number(Map *numbers, const Kernel *kernel, const SpillSite *site) {
    Caller own = site_own_line(kernel, site);
    const Caller *call = site_call(kernel, site);
    const uintptr_t key[] = {(uintptr_t)own.file,
                             (uintptr_t)own.line,
                             (uintptr_t)site->file,
                             (uintptr_t)site->line,
                             (uintptr_t)site->loop_depth,
                             call ? (uintptr_t)call->file : 0,
                             call ? (uintptr_t)call->line : 0};
    MapEntry *entry = map_put(numbers, MAP_KEY(key));
    entry->number = entry->number ? entry->number : numbers->count;
    return entry->number - 1;
}

Sites sites_by_weight(const Build *build, const Kernel *kernel, const SpillSite *sites,
                      size_t count) {
    if (count < 2)
        return (Sites){sites, count};
    SpillSite *merged = arena_alloc(build_arena(build), count * sizeof *merged);
    Map numbers = {0};
    for (const SpillSite *site = sites; site < sites + count; site++) {
        size_t known = numbers.count;
        size_t at = site_number(&numbers, kernel, site);
        if (at == known) {
            merged[at] = *site;
        } else {
            merged[at].stores += site->stores;
            merged[at].loads += site->loads;
        }
    }
    count = numbers.count;
    map_free(&numbers);
    qsort(merged, count, sizeof *merged, by_weight);
    return (Sites){merged, count};
}

Sites item_sites(const Build *build, const Item *item) {
    const Kernel *kernel = item->kernel;
    if (item_is_spill(item))
        return sites_by_weight(build, kernel, kernel->sites, kernel->site_count);
    if (kernel && item->id == FINDING_LOCAL_MEMORY && !local_sites_may_spill(kernel))
        return sites_by_weight(build, kernel, kernel->local_sites, kernel->local_site_count);
    return (Sites){0};
}

const char *sites_hint(const Build *build) {
    bool lacking = false;
    VEC_EACH (kernel, build->kernels)
        lacking |= !kernel->site_count && !kernel->local_site_count && kernel_spills(kernel);
    if (!lacking)
        return NULL;
    VEC_EACH (input, build->inputs)
        if (input->kind != INPUT_RECORDS && input->kind != INPUT_BINARY)
            return "For the lines that spill, give a build folder or binary made with `-lineinfo`.";
    return "For the source lines that spill, compile with `-lineinfo`.";
}

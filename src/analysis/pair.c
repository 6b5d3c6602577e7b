// Entries pair in rounds. Each round groups those that are left by what must be equal, and pairs
// the old with the new in each group.
#include "analysis/pair.h"

#include "analysis/identity.h"
#include "analysis/similar.h"
#include "base/path.h"
#include "model/name.h"

typedef struct {
    uint64_t group; // 0 if it sits this round out
    const Kernel *kernel;
    const char *key;
    const char *old_key; // what similar_names takes it to have been called
    const char *source;  // the old build's, or NULL unless both builds have the file
    uint32_t unpaired;   // copies
    bool is_new;
    // A further copy may be a second compile of one source, or the same compile seen twice. It
    // pairs only with its own name, in its own source if both builds have that, and is neither new
    // nor gone if it does not.
    bool is_spare;
} Entry;

typedef VEC(Entry) Entries;

typedef enum {
    NAME_EXACT,
    NAME_UNNUMBERED, // lambdas are numbered in the order that they are written
    NAME_SIMILAR,
    NAME_WITHOUT_PARAMETERS,
    NAME_ANY,
} NameMatch;

// What must be equal for two entries to pair, beside the architecture and being built with -G.
typedef struct {
    NameMatch name;
    bool source, figures, code;
    bool any_debug;
    bool alone;  // ... and each must be the only candidate
    bool uneven; // ... and the sides must have different numbers of candidates
} Round;

// From the surest match to the least sure.
static const Round rounds[] = {
    {NAME_EXACT, .source = true, .code = true},
    {NAME_UNNUMBERED, .source = true, .code = true},
    {NAME_EXACT, .source = true, .figures = true},
    {NAME_UNNUMBERED, .source = true, .figures = true},
    {NAME_UNNUMBERED, .source = true, .uneven = true}, // a lambda came or went, so numbers mislead
    {NAME_EXACT, .source = true},
    {NAME_EXACT, .figures = true}, // moved to another file, or a log does not name it
    {NAME_EXACT},
    {NAME_EXACT, .source = true, .any_debug = true},
    {NAME_UNNUMBERED},
    {NAME_SIMILAR, .source = true},
    {NAME_WITHOUT_PARAMETERS, .alone = true},
    {NAME_ANY, .code = true},
};

// What tells compiles of one kernel apart, and orders them from the heaviest.
static const Metric weights[] = {
    METRIC_SPILL_STORES, METRIC_SPILL_LOADS, METRIC_CALLEE_SPILLS, METRIC_SPILL_INSTRUCTIONS,
    METRIC_REGISTERS,    METRIC_STACK,       METRIC_SHARED,
};

typedef struct {
    Diff *diff;
    Entries entries;
    MetricSet known[2]; // of any old entry, and of any new one
    bool hashed[2];
    Map compiled; // each side's sources on each architecture, if both have the file
    Buf name;
} Pairing;

// NULL if the entry cannot pair in this way.
static const char *name_for(Pairing *pairing, const Entry *entry, NameMatch match) {
    if (match == NAME_EXACT || match == NAME_SIMILAR || match == NAME_ANY)
        return match == NAME_EXACT ? entry->key : match == NAME_SIMILAR ? entry->old_key : "";
    pairing->name.len = 0;
    if (match == NAME_WITHOUT_PARAMETERS)
        buf_add(&pairing->name, name_without_parameters(entry->key));
    else if (!name_unnumber(&pairing->name, entry->key))
        return NULL;
    return buf_cstr(&pairing->name);
}

static uint64_t group_of(Pairing *pairing, const Entry *entry, const Round *round) {
    const Kernel *kernel = entry->kernel;
    bool takes_spares = round->name == NAME_EXACT && (round->source || !entry->source);
    const char *name = name_for(pairing, entry, round->name);
    if (!name || (entry->is_spare && !takes_spares) || (round->code && !kernel->code_hash))
        return 0;
    int64_t figures[COUNT_OF(weights)] = {0};
    for (size_t i = 0; round->figures && i < COUNT_OF(weights); i++)
        if (pairing->known[0] & pairing->known[1] & METRIC_BIT(weights[i]))
            figures[i] = kernel->metrics.value[weights[i]];
    const uint64_t parts[] = {
        identity_mix(str_hash(str(name)), round->code ? kernel->code_hash : NULL),
        str_hash(MAP_KEY(kernel->arch)),
        round->source ? (uintptr_t)entry->source : 0,
        str_hash(MAP_KEY(figures)),
        round->any_debug ? 0 : kernel->flags & KERNEL_DEBUG,
    };
    return str_hash(MAP_KEY(parts)) | 1;
}

// Within a group the old entries come first, and on each side the heaviest, so like meets like.
static int compare_entries(const void *left, const void *right) {
    const Entry *a = left;
    const Entry *b = right;
    if (a->group != b->group)
        return COMPARE(a->group, b->group);
    int order = COMPARE(a->is_new, b->is_new);
    for (size_t i = 0; !order && i < COUNT_OF(weights); i++)
        order = COMPARE(b->kernel->metrics.value[weights[i]], a->kernel->metrics.value[weights[i]]);
    order = order ? order : text_compare(a->key, b->key);
    return order ? order : COMPARE(a->kernel, b->kernel);
}

static int64_t distance(const Entry *a, const Entry *b) {
    int64_t sum = 0;
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        if (a->kernel->metrics.known & b->kernel->metrics.known & METRIC_BIT(weights[i]))
            sum +=
                llabs(a->kernel->metrics.value[weights[i]] - b->kernel->metrics.value[weights[i]]);
    return sum;
}

static void pair(Diff *diff, Entry *old, Entry *now) {
    uint32_t copies = old->unpaired < now->unpaired ? old->unpaired : now->unpaired;
    VEC_PUSH(diff->kernels, (KernelChange){.before = old->kernel,
                                           .after = now->kernel,
                                           .key = now->key,
                                           .copies = copies,
                                           .renamed = strcmp(old->key, now->key) != 0});
    old->unpaired -= copies;
    now->unpaired -= copies;
    // With no source, a copy may be another file's static kernel.
    old->is_spare = old->kernel->source != NULL;
    now->is_spare = now->kernel->source != NULL;
}

static void pair_group(Diff *diff, Entry *old, Entry *end, const Round *round) {
    Entry *first_new = old;
    while (first_new != end && !first_new->is_new)
        first_new++;
    if ((round->alone && end - old != 2) || (round->uneven && first_new - old == end - first_new))
        return;
    for (Entry *now = first_new; old != first_new && now != end;) {
        // A heavy lambda that was deleted must not cover for a light one that grew.
        bool may_be_deleted = round->uneven && first_new - old > end - now;
        if (may_be_deleted && distance(old + 1, now) < distance(old, now)) {
            old++;
            continue;
        }
        pair(diff, old, now);
        old += !old->unpaired;
        now += !now->unpaired;
    }
}

// Moves the entries that have a group to the front, group by group, and counts them.
static size_t sort_groups(Entries *entries) {
    size_t count = 0;
    VEC_EACH (entry, *entries) {
        if (!entry->group)
            continue;
        Entry displaced = entries->items[count];
        entries->items[count++] = *entry;
        *entry = displaced;
    }
    if (count)
        qsort(entries->items, count, sizeof *entries->items, compare_entries);
    return count;
}

static Entry *group_end(Entry *entry, const Entry *last) {
    uint64_t group = entry->group;
    while (entry != last && entry->group == group)
        entry++;
    return entry;
}

static void name_group(Entry *first, const Entry *end) {
    Map keys[2] = {0};
    Strings lists[2] = {0};
    for (const Entry *entry = first; entry != end; entry++)
        if (!map_put(&keys[entry->is_new], MAP_KEY(entry->key))->number++)
            VEC_PUSH(lists[entry->is_new], entry->key);
    VEC_SORT(lists[0], similar_order);
    VEC_SORT(lists[1], similar_order);
    const char **old_of = mem_zeroed(lists[1].count, sizeof *old_of);
    if (lists[0].count && lists[1].count)
        similar_names(&lists[0], &lists[1], old_of);
    for (size_t i = 0; i < lists[1].count; i++)
        map_put(&keys[1], MAP_KEY(lists[1].items[i]))->pointer = (void *)old_of[i];
    for (Entry *entry = first; entry != end; entry++)
        entry->old_key =
            entry->is_new ? map_get(&keys[1], MAP_KEY(entry->key))->pointer : entry->key;
    free(old_of);
    for (size_t side = 0; side < 2; side++) {
        map_free(&keys[side]);
        VEC_FREE(lists[side]);
    }
}

// Sets `old_key` among the kernels of one plain name and source, once for all architectures.
static void find_old_keys(Pairing *pairing) {
    const ArchSet archs[] = {build_archs(pairing->diff->before), build_archs(pairing->diff->after)};
    VEC_EACH (entry, pairing->entries) {
        Arch arch = entry->kernel->arch;
        const uint64_t parts[] = {str_hash(name_plain(entry->key)), (uintptr_t)entry->source};
        bool on_both = !arch.number || arch_set_has(&archs[!entry->is_new], arch);
        entry->group = on_both && !entry->is_spare ? str_hash(MAP_KEY(parts)) | 1 : 0;
    }
    size_t count = sort_groups(&pairing->entries);
    for (size_t at = 0; at < count;) {
        Entry *first = &pairing->entries.items[at];
        Entry *end = group_end(first, pairing->entries.items + count);
        name_group(first, end);
        at += (size_t)(end - first);
    }
}

static void play_round(Pairing *pairing, const Round *round) {
    Entries *entries = &pairing->entries;
    if (round->code && !(pairing->hashed[0] && pairing->hashed[1]))
        return;
    if (round->name == NAME_SIMILAR)
        find_old_keys(pairing);
    VEC_EACH (entry, *entries)
        entry->group = group_of(pairing, entry, round);
    size_t count = sort_groups(entries);
    for (size_t at = 0; at < count;) {
        Entry *first = &entries->items[at];
        Entry *end = group_end(first, entries->items + count);
        pair_group(pairing->diff, first, end, round);
        at += (size_t)(end - first);
    }
    size_t kept = 0;
    VEC_EACH (entry, *entries)
        if (entry->unpaired)
            entries->items[kept++] = *entry;
    entries->count = kept;
}

// The longest of `old_tails` that `source` ends in, which is marked as being in both builds.
static const char *old_source(Map *old_tails, const char *source) {
    Buf normal = {0};
    path_normalize(&normal, str(source));
    Str tail = buf_str(&normal);
    MapEntry *found = NULL;
    for (Str folder; !found && tail.len; str_next(&tail, "/", &folder))
        found = map_get(old_tails, tail);
    buf_free(&normal);
    if (!found)
        return NULL;
    found->number = true;
    return found->key.ptr;
}

static MapEntry *compile_of(Pairing *pairing, const char *source, Arch arch, bool is_new) {
    const uintptr_t key[] = {(uintptr_t)source, arch.number, arch.suffix, is_new};
    return map_put(&pairing->compiled, MAP_KEY(key));
}

static Entry *add_entry(Pairing *pairing, const Kernel *kernel, const char *source, bool is_new) {
    const Build *build = is_new ? pairing->diff->after : pairing->diff->before;
    pairing->known[is_new] |= kernel->metrics.known;
    pairing->hashed[is_new] |= kernel->code_hash != NULL;
    compile_of(pairing, source, kernel->arch, is_new)->number = source != NULL;
    VEC_PUSH(pairing->entries, (Entry){.kernel = kernel,
                                       .key = build_key(build, kernel->symbol),
                                       .source = source,
                                       .unpaired = (uint32_t)identity_copies(kernel),
                                       .is_new = is_new});
    return &pairing->entries.items[pairing->entries.count - 1];
}

// The sources of the entries belong to `old_tails`.
static void list_entries(Pairing *pairing, Map *old_tails) {
    const Diff *diff = pairing->diff;
    Map tails = identity_source_tails(diff->before);
    VEC_EACH (kernel, diff->before->kernels)
        if (kernel->source)
            map_put(old_tails, str(identity_tail(&tails, kernel->source)));
    const char *last = NULL;
    const char *source = NULL;
    VEC_EACH (kernel, diff->after->kernels) {
        if (kernel->source != last)
            source = kernel->source ? old_source(old_tails, kernel->source) : NULL;
        last = kernel->source;
        add_entry(pairing, kernel, source, true);
    }
    // What a filter hides is not gone, so no other kernel may take its place.
    Map hidden = {0};
    if (!diff->before->filter)
        VEC_EACH (symbol, diff->after->filtered_out)
            map_put(&hidden, str(build_key(diff->after, *symbol)));
    VEC_EACH (kernel, diff->before->kernels) {
        const MapEntry *tail =
            kernel->source ? map_get(old_tails, str(identity_tail(&tails, kernel->source))) : NULL;
        Entry *entry =
            add_entry(pairing, kernel, tail && tail->number ? tail->key.ptr : NULL, false);
        entry->is_spare = hidden.count && map_get(&hidden, str(entry->key));
    }
    map_free(&hidden);
    map_free(&tails);
}

void pair_kernels(Diff *diff) {
    Map old_tails = {0};
    Pairing pairing = {diff};
    list_entries(&pairing, &old_tails);
    for (size_t i = 0; i < COUNT_OF(rounds); i++)
        play_round(&pairing, &rounds[i]);
    VEC_EACH (entry, pairing.entries) {
        bool has_source =
            compile_of(&pairing, entry->source, entry->kernel->arch, !entry->is_new)->number;
        if (!entry->is_spare)
            VEC_PUSH(diff->kernels, (KernelChange){.before = entry->is_new ? NULL : entry->kernel,
                                                   .after = entry->is_new ? entry->kernel : NULL,
                                                   .key = entry->key,
                                                   .copies = entry->unpaired,
                                                   .source_absent = !has_source});
    }
    map_free(&pairing.compiled);
    VEC_FREE(pairing.entries);
    buf_free(&pairing.name);
    map_free(&old_tails);
}

#include "analysis/shards.h"

#include "analysis/identity.h"
#include "base/path.h"

// The earlier diagnostics of one place, newest first.
typedef struct Link {
    size_t index;
    struct Link *next;
    struct Link *untried; // in the first link: where the search of `input` goes on
    size_t input;
} Link;

static Str folder_name(const char *path) {
    const char *end = path_base(path);
    end -= end != path;
    const char *start = end;
    while (start != path && start[-1] != '/' && start[-1] != '\\')
        start--;
    return (Str){start, (size_t)(end - start)};
}

static MapEntry *place_of(Shards *shards, const Build *build, const Diagnostic *d, bool by_folder) {
    const uint64_t parts[] = {identity_of_warning(build, d, identity_key(build, d)),
                              (uint64_t)d->line, (uint64_t)d->column, d->severity,
                              by_folder ? str_hash(folder_name(d->file)) : 0};
    return map_put(&shards->places, MAP_KEY(parts));
}

// An earlier diagnostic of the place that this input has not yet repeated, or NULL.
static Diagnostic *find_twin(Shards *shards, Build *build, const Diagnostic *d, bool by_folder) {
    Link *first = place_of(shards, build, d, by_folder)->pointer;
    if (!first)
        return NULL;
    if (first->input != shards->inputs)
        first->untried = first;
    first->input = shards->inputs;
    for (; first->untried; first->untried = first->untried->next) {
        size_t index = first->untried->index;
        if (build->diagnostics.items[index].count == shards->counts.items[index])
            return &build->diagnostics.items[index];
    }
    return NULL;
}

static void merge_twins(Shards *shards, Build *build, bool other_archs, bool by_folder) {
    size_t kept = shards->counts.count;
    for (size_t i = kept; i < build->diagnostics.count; i++) {
        const Diagnostic *d = &build->diagnostics.items[i];
        // Shards of one architecture compile different sources, so only a header can recur.
        bool may_recur =
            d->file && !d->places && (other_archs || (by_folder && d->file != d->source));
        Diagnostic *twin = may_recur ? find_twin(shards, build, d, by_folder) : NULL;
        if (!twin) {
            build->diagnostics.items[kept++] = *d;
            continue;
        }
        twin->count += d->count;
        arch_set_add_all(&twin->archs, &d->archs);
    }
    build->diagnostics.count = kept;
}

static void remember(Shards *shards, const Build *build, size_t index, bool by_folder) {
    MapEntry *place = place_of(shards, build, &build->diagnostics.items[index], by_folder);
    Link *link = arena_alloc(&shards->places.keys, sizeof *link);
    *link = (Link){index, place->pointer};
    place->pointer = link;
}

void shards_join(Shards *shards, Build *build) {
    shards->inputs++;
    ArchSet archs = {0};
    for (; shards->kernels < build->kernels.count; shards->kernels++)
        arch_set_add(&archs, build->kernels.items[shards->kernels].arch);
    size_t overlaps = 0;
    for (uint32_t i = 0; i < archs.count; i++)
        overlaps += arch_set_has(&shards->archs, archs.items[i]);
    build->shard_overlaps += overlaps;
    arch_set_add_all(&shards->archs, &archs);
    merge_twins(shards, build, !overlaps && archs.count, true);
    merge_twins(shards, build, !overlaps && archs.count, false);
    for (size_t i = shards->counts.count; i < build->diagnostics.count; i++) {
        if (!build->diagnostics.items[i].file)
            continue;
        remember(shards, build, i, true);
        remember(shards, build, i, false);
    }
    shards->counts.count = 0;
    VEC_EACH (d, build->diagnostics)
        VEC_PUSH(shards->counts, d->count);
}

void shards_free(Shards *shards) {
    VEC_FREE(shards->counts);
    map_free(&shards->places);
}

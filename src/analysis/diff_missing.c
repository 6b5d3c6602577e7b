// Tells kernels that were deleted from a part of the build that the input does not show.
#include "analysis/diff_missing.h"

#include "analysis/identity.h"

// Old entries, and those of them that are gone with their source.
typedef struct {
    const char *source;
    size_t all, absent;
} Tally;

static void list_missing_sources(Diff *diff, const Map *tallies) {
    Map listed = {0};
    for (size_t i = 0; i < tallies->capacity; i++) {
        const Tally *tally = tallies->entries[i].pointer;
        // A source whose kernels turn up elsewhere was renamed.
        if (tally && tally->source && 2 * tally->absent >= tally->all &&
            !map_put(&listed, MAP_KEY(tally->source))->number++)
            VEC_PUSH(diff->missing_sources, tally->source);
    }
    VEC_SORT(diff->missing_sources, text_order);
    map_free(&listed);
}

static void count(Tally *tally, const KernelChange *change) {
    tally->all += change->copies;
    tally->absent += change->source_absent ? change->copies : 0;
}

static Tally *tally_of(Map *tallies, const Kernel *kernel) {
    const uintptr_t key[] = {(uintptr_t)kernel->source, kernel->arch.number, kernel->arch.suffix};
    MapEntry *slot = map_put(tallies, MAP_KEY(key));
    if (!slot->pointer)
        slot->pointer = arena_copy(&tallies->keys, &(Tally){kernel->source}, sizeof(Tally));
    return slot->pointer;
}

void diff_missing(Diff *diff) {
    const Build *before = diff->before;
    const Build *after = diff->after;
    // A folder or a binary holds the whole build, but a log only what was compiled last.
    bool other_shards = before->shard_overlaps != after->shard_overlaps;
    if (!identity_from_log(after) && !other_shards)
        return;
    ArchSet built = build_archs(after);
    ArchSet old_archs = build_archs(before);
    Map tallies = {0}; // for each source and architecture
    Tally whole = {0};
    size_t added = 0;
    bool lost_unplaced = false;
    VEC_EACH (change, diff->kernels) {
        const Kernel *kernel = change->before ? change->before : change->after;
        const ArchSet *other = change->before ? &built : &old_archs;
        if (kernel->flags & KERNEL_FUNCTION ||
            (kernel->arch.number && !arch_set_has(other, kernel->arch)))
            continue;
        if (!change->before) {
            added += change->copies;
            continue;
        }
        count(tally_of(&tallies, kernel), change);
        count(&whole, change);
        lost_unplaced |= !change->after && !kernel->source;
    }
    list_missing_sources(diff, &tallies);
    map_free(&tallies);
    // Deleting a kernel leaves as many runs of ptxas for each architecture. Leaving a source out
    // does not.
    bool other_runs = before->ptxas_runs * built.count != after->ptxas_runs * old_archs.count;
    bool most_are_gone = 2 * whole.absent > whole.all + 2 * added;
    diff->lacks_part = diff->missing_sources.count || most_are_gone ||
                       (lost_unplaced && (other_runs || other_shards));
}

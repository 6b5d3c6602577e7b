#include "input/shelves.h"

static Shelf *shelf_of(Shelves *shelves, const char *source) {
    MapEntry *entry = map_put(&shelves->by_source, MAP_KEY(source));
    if (!entry->number) {
        VEC_PUSH(shelves->shelves, (Shelf){0});
        entry->number = shelves->shelves.count;
    }
    return &shelves->shelves.items[entry->number - 1];
}

void shelves_put(Shelves *shelves) {
    Build *build = shelves->build;
    for (size_t i = shelves->first; i < build->kernels.count; i++) {
        Shelf *shelf = shelf_of(shelves, build->kernels.items[i].source);
        VEC_PUSH(*shelf, build->kernels.items[i]);
    }
    build->kernels.count = shelves->first;
}

// Adding them anew lets the link's repeats of them merge.
void shelves_take(Shelves *shelves, const char *source) {
    Shelf *shelf = shelf_of(shelves, source);
    VEC_EACH (kernel, *shelf)
        build_add_kernel(shelves->build, kernel);
    shelf->count = 0;
}

void shelves_close(Shelves *shelves) {
    VEC_EACH (shelf, shelves->shelves) {
        VEC_EACH (kernel, *shelf)
            VEC_PUSH(shelves->build->kernels, *kernel);
        VEC_FREE(*shelf);
    }
    VEC_FREE(shelves->shelves);
    map_free(&shelves->by_source);
}

// Joins what an object says of its kernels to what the log of its compile said.
#include "binary/binary.h"
#include "binary/code.h"
#include "binary/images.h"

#define COUNTED_METRICS                                                                            \
    (METRIC_BIT(METRIC_FP64_INSTRUCTIONS) | METRIC_BIT(METRIC_LOCAL_INSTRUCTIONS) |                \
     METRIC_BIT(METRIC_GLOBAL_INSTRUCTIONS) | METRIC_BIT(METRIC_SHARED_INSTRUCTIONS) |             \
     METRIC_BIT(METRIC_TENSOR_INSTRUCTIONS))

static SpillSite *copy_sites(const Build *build, const SpillSite *sites, size_t count) {
    return count ? arena_copy(build_arena(build), sites, count * sizeof *sites) : NULL;
}

static void take_metrics(Kernel *kernel, const Kernel *compiled, MetricSet taken) {
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (compiled->metrics.known & taken & METRIC_BIT(metric))
            metric_set(&kernel->metrics, metric, compiled->metrics.value[metric]);
}

static void take_spills(const Build *build, Kernel *kernel, const Kernel *compiled) {
    take_metrics(kernel, compiled,
                 METRIC_BIT(METRIC_LAUNCH_BOUND) | METRIC_BIT(METRIC_CODE) |
                     METRIC_BIT(METRIC_SPILL_INSTRUCTIONS) | METRIC_BIT(METRIC_SPILL_LOOP_DEPTH) |
                     METRIC_BIT(METRIC_LOOP_SPILL_INSTRUCTIONS));
    // ptxas does not say that recursion has left its figure short.
    if (!(compiled->flags & KERNEL_PROVISIONAL) &&
        !metric_known(&compiled->metrics, METRIC_CUMULATIVE_STACK))
        metric_forget(&kernel->metrics, METRIC_CUMULATIVE_STACK);
    kernel->sites = copy_sites(build, compiled->sites, kernel->site_count = compiled->site_count);
    if ((kernel->setmaxnreg_count = compiled->setmaxnreg_count))
        kernel->setmaxnregs = arena_copy(build_arena(build), compiled->setmaxnregs,
                                         kernel->setmaxnreg_count * sizeof(Setmaxnreg));
}

static void take_code(const Build *build, Kernel *kernel, const Kernel *compiled) {
    take_metrics(kernel, compiled,
                 COUNTED_METRICS | (METRIC_BIT(METRIC_BARRIERS) & ~kernel->metrics.known));
    kernel->flags |= compiled->flags & KERNEL_DYNAMIC_SHARED;
    kernel->code_hash = compiled->code_hash;
    kernel->file = compiled->file;
    kernel->line = compiled->line;
    kernel->local_sites = copy_sites(build, compiled->local_sites,
                                     kernel->local_site_count = compiled->local_site_count);
    kernel->loops = copy_sites(build, compiled->loops, kernel->loop_count = compiled->loop_count);
    images_intern(build, kernel);
}

// A link finishes the entries of earlier compiles in place. They keep their spills, since the
// functions of other objects are entries of their own there.
static bool awaits_linked_code(const Kernel *kernel) {
    return kernel->flags & KERNEL_LINKED &&
           (!kernel->code_hash || str_ends(str(kernel->code_hash), UNLINKED_HASH_SUFFIX));
}

static void enrich_kernels(Build *build, size_t first, const Build *object) {
    Map by_key = {0};
    // A compile has brought an entry for each of its kernels.
    bool is_link = build->kernels.count - first < object->kernels.count;
    VEC_EACH (kernel, object->kernels) {
        CodeKey key = code_key(build_text(build, kernel->symbol), kernel->arch);
        map_put(&by_key, MAP_KEY(key))->pointer = kernel;
    }
    for (size_t i = is_link ? 0 : first; i < build->kernels.count; i++) {
        Kernel *kernel = &build->kernels.items[i];
        CodeKey key = code_key(kernel->symbol, kernel->arch);
        const MapEntry *entry =
            i >= first || awaits_linked_code(kernel) ? map_get(&by_key, MAP_KEY(key)) : NULL;
        if (entry && i >= first)
            take_spills(build, kernel, entry->pointer);
        if (entry)
            take_code(build, kernel, entry->pointer);
    }
    map_free(&by_key);
}

static void copy_images(Build *build, const Build *object, const char *member) {
    size_t first_module = build->next_module;
    VEC_EACH (image, object->images) {
        Image copy = *image;
        copy.member = member;
        copy.path = build_text(build, image->path);
        copy.toolkit = build_text(build, image->toolkit);
        copy.module += first_module;
        copy.kernels = arena_alloc(build_arena(build), image->kernel_count * sizeof(char *));
        for (size_t i = 0; i < image->kernel_count; i++)
            copy.kernels[i] = build_text(build, image->kernels[i]);
        build_add_image(build, copy);
    }
}

bool binary_enrich(Build *build, size_t first_kernel, const char *path, const char *source,
                   Str bytes, Error *error) {
    // A compile can also make PTX, or an object for the host's link-time optimiser.
    if (!binary_is(bytes))
        return true;
    Build object;
    build_init(&object);
    object.wants_code = build->wants_code;
    object.skips_spare_ptx = build->skips_spare_ptx;
    bool ok = binary_read_compiled(&object, path, bytes, error);
    if (ok) {
        enrich_kernels(build, first_kernel, &object);
        copy_images(build, &object, build_text(build, source ? source : path));
    }
    build_free(&object);
    return ok;
}

#include "model/build.h"

#include "base/path.h"
#include "model/name.h"

struct BuildStore {
    Arena arena;
    Map text;
    Map names, keys;          // by the address of a symbol
    Map kernels, diagnostics; // from a hash of the content to an index, plus one
    Map callers;
    Buf scratch;
};

void build_init(Build *build) {
    *build = (Build){.store = mem_zeroed(1, sizeof *build->store)};
}

void build_free(Build *build) {
    struct BuildStore *store = build->store;
    arena_free(&store->arena);
    map_free(&store->text);
    map_free(&store->names);
    map_free(&store->keys);
    map_free(&store->kernels);
    map_free(&store->diagnostics);
    map_free(&store->callers);
    buf_free(&store->scratch);
    free(store);
    VEC_FREE(build->kernels);
    VEC_FREE(build->diagnostics);
    VEC_FREE(build->gaps);
    VEC_FREE(build->images);
    VEC_FREE(build->phases);
    VEC_FREE(build->inputs);
    VEC_FREE(build->filtered_out);
    *build = (Build){0};
}

Arena *build_arena(const Build *build) {
    return &build->store->arena;
}

const char *build_intern(const Build *build, Str text) {
    return map_intern(&build->store->text, text);
}

const char *build_text(const Build *build, const char *text) {
    return text ? build_intern(build, str(text)) : NULL;
}

static Buf *scratch(const Build *build) {
    build->store->scratch.len = 0;
    return &build->store->scratch;
}

const char *build_printf(const Build *build, const char *format, ...) {
    Buf *text = scratch(build);
    va_list args;
    va_start(args, format);
    buf_vprintf(text, format, args);
    va_end(args);
    return build_intern(build, buf_str(text));
}

const Caller *build_caller(const Build *build, const char *file, int64_t line,
                           const Caller *inlined_at) {
    Caller caller = {build_text(build, file), line, inlined_at};
    MapEntry *entry = map_put(&build->store->callers, MAP_KEY(caller));
    if (!entry->pointer)
        entry->pointer = arena_copy(build_arena(build), &caller, sizeof caller);
    return entry->pointer;
}

// Text is interned and these structures have no padding, so their bytes say what they hold.
#define ARRAY_BYTES(items, count) ((Str){(const char *)(items), (count) * sizeof *(items)})

static bool same_kernel(const Kernel *a, const Kernel *b) {
    return a->symbol == b->symbol && a->source == b->source && a->toolkit == b->toolkit &&
           arch_equal(a->arch, b->arch) && a->flags == b->flags && a->code_hash == b->code_hash &&
           str_equal(MAP_KEY(a->metrics), MAP_KEY(b->metrics)) &&
           str_equal(ARRAY_BYTES(a->callees, a->callee_count),
                     ARRAY_BYTES(b->callees, b->callee_count)) &&
           str_equal(ARRAY_BYTES(a->sites, a->site_count), ARRAY_BYTES(b->sites, b->site_count));
}

static uint64_t hash_kernel(const Kernel *kernel) {
    const uint64_t parts[] = {
        (uintptr_t)kernel->symbol,
        (uintptr_t)kernel->source,
        (uintptr_t)kernel->toolkit,
        (uintptr_t)kernel->code_hash,
        (uint64_t)kernel->flags << 32 | (uint64_t)kernel->arch.number << 16 | kernel->arch.suffix,
        str_hash(MAP_KEY(kernel->metrics)),
        str_hash(ARRAY_BYTES(kernel->callees, kernel->callee_count)),
    };
    return str_hash(MAP_KEY(parts));
}

static void *copy_array(const Build *build, Str bytes) {
    return bytes.len ? arena_copy(build_arena(build), bytes.ptr, bytes.len) : NULL;
}

// An index is only a hint, since callers may change, sort or drop what they added.
Kernel *build_add_kernel(Build *build, const Kernel *kernel) {
    uint64_t hash = hash_kernel(kernel);
    MapEntry *hint = map_put(&build->store->kernels, MAP_KEY(hash));
    Kernel copy = *kernel;
    build->kernels_read++;
    copy.count += !copy.count;
    if (hint->number && hint->number <= build->kernels.count) {
        Kernel *first = &build->kernels.items[hint->number - 1];
        if (same_kernel(first, &copy)) {
            first->count += copy.count;
            return first;
        }
    }
    copy.callees = copy_array(build, ARRAY_BYTES(copy.callees, copy.callee_count));
    copy.sites = copy_array(build, ARRAY_BYTES(copy.sites, copy.site_count));
    copy.local_sites = copy_array(build, ARRAY_BYTES(copy.local_sites, copy.local_site_count));
    copy.loops = copy_array(build, ARRAY_BYTES(copy.loops, copy.loop_count));
    copy.setmaxnregs = copy_array(build, ARRAY_BYTES(copy.setmaxnregs, copy.setmaxnreg_count));
    VEC_PUSH(build->kernels, copy);
    hint->number = build->kernels.count;
    return &build->kernels.items[hint->number - 1];
}

typedef struct {
    const char *message, *symbol, *file;
    int64_t line, column, id, severity, producer;
} Occurrence;

static Occurrence occurrence(const Diagnostic *d) {
    return (Occurrence){d->message, d->symbol, d->file,     d->line,
                        d->column,  d->id,     d->severity, d->producer};
}

Diagnostic *build_add_diagnostic(Build *build, const Diagnostic *diagnostic) {
    Occurrence added = occurrence(diagnostic);
    MapEntry *hint = map_put(&build->store->diagnostics, MAP_KEY(added));
    Diagnostic copy = *diagnostic;
    build->diagnostics_read++;
    copy.count += !copy.count;
    if (hint->number && hint->number <= build->diagnostics.count) {
        Diagnostic *first = &build->diagnostics.items[hint->number - 1];
        Occurrence held = occurrence(first);
        if (str_equal(MAP_KEY(held), MAP_KEY(added))) {
            first->count += copy.count;
            arch_set_add_all(&first->archs, &copy.archs);
            return first;
        }
    }
    VEC_PUSH(build->diagnostics, copy);
    hint->number = build->diagnostics.count;
    return &build->diagnostics.items[hint->number - 1];
}

void build_add_image(Build *build, Image image) {
    VEC_PUSH(build->images, image);
    if (image.module >= build->next_module)
        build->next_module = image.module + 1;
}

void build_add_gap(Build *build, FindingId id, const char *where, const char *format, ...) {
    Buf *message = scratch(build);
    va_list args;
    va_start(args, format);
    buf_vprintf(message, format, args);
    va_end(args);
    VEC_PUSH(build->gaps,
             (Gap){id, build_text(build, where), build_intern(build, buf_str(message))});
}

static const char *cached(const Build *build, Map *cache, const char *text,
                          void (*convert)(Buf *, const char *)) {
    MapEntry *entry = map_put(cache, MAP_KEY(text));
    if (!entry->pointer) {
        Buf *converted = scratch(build);
        convert(converted, text);
        entry->pointer = (void *)build_intern(build, buf_str(converted));
    }
    return entry->pointer;
}

const char *build_name(const Build *build, const char *symbol) {
    return cached(build, &build->store->names, symbol, name_demangle);
}

const char *build_key(const Build *build, const char *symbol) {
    return cached(build, &build->store->keys, build_name(build, symbol), name_stabilize);
}

const Gap *build_missing_part(const Build *build) {
    VEC_EACH (gap, build->gaps)
        if (gap->id != FINDING_WARNINGS_OFF && gap->id != FINDING_PTX_ONLY &&
            gap->id != FINDING_NO_KERNELS)
            return gap;
    return NULL;
}

bool build_is_complete(const Build *build) {
    return !build_missing_part(build);
}

bool build_has_warnings(const Build *build) {
    VEC_EACH (input, build->inputs)
        if (!input->has_warnings)
            return false;
    return true;
}

bool build_is_baseline(const Build *build) {
    VEC_EACH (input, build->inputs)
        if (input->kind != INPUT_BASELINE)
            return false;
    return build->inputs.count > 0;
}

bool build_has_errors(const Build *build) {
    VEC_EACH (diagnostic, build->diagnostics)
        if (diagnostic->severity == SEVERITY_ERROR)
            return true;
    return false;
}

const char *build_toolkit(const Build *build) {
    VEC_EACH (kernel, build->kernels)
        if (kernel->toolkit != build->kernels.items[0].toolkit)
            return NULL;
    return build->kernels.count ? build->kernels.items[0].toolkit : NULL;
}

ArchSet build_archs(const Build *build) {
    ArchSet archs = {0};
    VEC_EACH (kernel, build->kernels)
        arch_set_add(&archs, kernel->arch);
    return archs;
}

ArchSet build_image_archs(const Build *build) {
    ArchSet archs = {0};
    VEC_EACH (image, build->images)
        arch_set_add(&archs, image->arch);
    return archs;
}

bool build_disk_bytes(const Build *build, Arch arch, int64_t *bytes) {
    bool found = false;
    *bytes = 0;
    VEC_EACH (image, build->images) {
        if (!arch_equal(image->arch, arch))
            continue;
        if (image->disk_bytes < 0)
            return false;
        *bytes += image->disk_bytes;
        found = true;
    }
    return found;
}

static void relativize(const Build *build, const char *root, Map *done, const char **path) {
    if (!*path)
        return;
    MapEntry *entry = map_put(done, MAP_KEY(*path));
    if (!entry->pointer) {
        Buf *normal = scratch(build);
        path_normalize(normal, str(*path));
        const char *below = path_below(buf_cstr(normal), root);
        entry->pointer = (void *)(below ? build_text(build, below) : *path);
    }
    *path = entry->pointer;
}

static void relativize_sites(const Build *build, const char *root, Map *done, SpillSite *sites,
                             size_t count) {
    VEC(Caller) chain = {0};
    for (size_t i = 0; i < count; i++) {
        SpillSite *site = &sites[i];
        relativize(build, root, done, &site->file);
        for (; site->inlined_at; site->inlined_at = site->inlined_at->inlined_at)
            VEC_PUSH(chain, *site->inlined_at);
        while (chain.count) {
            Caller caller = chain.items[--chain.count];
            relativize(build, root, done, &caller.file);
            site->inlined_at = build_caller(build, caller.file, caller.line, site->inlined_at);
        }
    }
    VEC_FREE(chain);
}

void build_relativize(Build *build, const char *root) {
    Map done = {0};
    VEC_EACH (kernel, build->kernels) {
        relativize(build, root, &done, &kernel->source);
        relativize(build, root, &done, &kernel->file);
        relativize_sites(build, root, &done, kernel->sites, kernel->site_count);
        relativize_sites(build, root, &done, kernel->local_sites, kernel->local_site_count);
        relativize_sites(build, root, &done, kernel->loops, kernel->loop_count);
    }
    VEC_EACH (diagnostic, build->diagnostics) {
        relativize(build, root, &done, &diagnostic->file);
        relativize(build, root, &done, &diagnostic->source);
    }
    VEC_EACH (gap, build->gaps)
        relativize(build, root, &done, &gap->where);
    VEC_EACH (image, build->images)
        relativize(build, root, &done, &image->member);
    VEC_EACH (phase, build->phases)
        relativize(build, root, &done, &phase->source);
    map_free(&done);
}

const char *input_kind_name(InputKind kind) {
    static const char *const names[] = {"log", "records", "binary", "report", "baseline"};
    return names[kind];
}

const char *image_kind_name(ImageKind kind) {
    static const char *const names[] = {"cubin", "ptx", "lto", "other"};
    return names[kind];
}

const char *compression_name(Compression compression) {
    static const char *const names[] = {NULL, "none", "lz4", "zstd"};
    return names[compression];
}

bool cache_is_hit(const char *result) {
    return result && str_starts(str(result), "hit");
}

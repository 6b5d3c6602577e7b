#include "snapshot/rows.h"

#include "analysis/identity.h"

static void refuse(RowReader *r, const char *name, const char *wanted) {
    if (!r->failed)
        error_set(r->error, "\"%s\" must be %s", name, wanted);
    r->failed = true;
}

// NULL if the member is missing or null.
static const json_t *member(RowReader *r, const json_t *row, const char *name, json_type type,
                            const char *wanted) {
    const json_t *value = json_object_get(row, name);
    if (!value || json_is_null(value))
        return NULL;
    if (json_typeof(value) != type)
        refuse(r, name, wanted);
    return json_typeof(value) == type ? value : NULL;
}

static const json_t *list(RowReader *r, const json_t *row, const char *name) {
    return member(r, row, name, JSON_ARRAY, "a list");
}

static const char *raw_text(RowReader *r, const json_t *row, const char *name) {
    return json_string_value(member(r, row, name, JSON_STRING, "text"));
}

static const char *text(RowReader *r, const json_t *row, const char *name) {
    return build_text(r->build, raw_text(r, row, name));
}

static const char *needed(RowReader *r, const char *name, const char *value) {
    if (!value)
        refuse(r, name, "given");
    return value ? value : "";
}

static int64_t number(RowReader *r, const json_t *row, const char *name, int64_t max,
                      int64_t absent) {
    const json_t *value = member(r, row, name, JSON_INTEGER, "a whole number");
    int64_t result = json_integer_value(value);
    if (result < 0 || result > max)
        refuse(r, name, build_printf(r->build, "from 0 to %lld", (long long)max));
    return value && !r->failed ? result : absent;
}

static int64_t figure(RowReader *r, const json_t *row, const char *name, int64_t absent) {
    return number(r, row, name, METRIC_VALUE_MAX, absent);
}

static Arch arch(RowReader *r, const char *name, const char *value) {
    Arch result = {0};
    if (value && !arch_parse(str(value), &result))
        refuse(r, name, "an architecture such as sm_80");
    return result;
}

// Sets `result` to the one of the first `count` values of an enumeration that `value` names.
#define CHOOSE(result, r, name, value, name_of, count)                                             \
    do {                                                                                           \
        const char *chosen = needed(r, name, value);                                               \
        for ((result) = 0; (result) + 1 < (count) && strcmp(name_of(result), chosen) != 0;)        \
            (result)++;                                                                            \
        if (strcmp(name_of(result), chosen) != 0)                                                  \
            refuse(r, name, "one that this version knows");                                        \
    } while (0)

static FindingId finding(RowReader *r, const json_t *row) {
    FindingId id = FINDING_COMPILE_ERROR;
    if (!finding_parse(str(needed(r, "id", raw_text(r, row, "id"))), &id))
        refuse(r, "id", "one that this version knows");
    return id;
}

// A baseline holds names in place of symbols.
static const char *symbol(RowReader *r, const json_t *row) {
    const char *given = text(r, row, "symbol");
    return given ? given : text(r, row, "name");
}

static Metrics metrics(RowReader *r, const json_t *row) {
    Metrics result = {0};
    for (Metric m = 0; m < METRIC_COUNT; m++) {
        // The other derived figures are worked out again.
        if (metric_info(m)->kind >= METRIC_DERIVED && m != METRIC_BLOCK_SIZE &&
            m != METRIC_DYNAMIC_SHARED)
            continue;
        int64_t value = figure(r, row, metric_info(m)->name, -1);
        if (value >= 0)
            metric_set(&result, m, value);
    }
    return result;
}

static const char *label_name(unsigned bit) {
    return kernel_flag_name(1U << bit);
}

// The caller frees them.
static SpillSite *sites(RowReader *r, const json_t *row, const char *name, size_t *count) {
    const json_t *items = list(r, row, name);
    *count = json_array_size(items);
    SpillSite *result = *count ? mem_zeroed(*count, sizeof *result) : NULL;
    for (size_t i = 0; i < *count; i++) {
        const json_t *item = json_array_get(items, i);
        result[i] = (SpillSite){text(r, item, "file"), figure(r, item, "line", 0),
                                figure(r, item, "stores", 0), figure(r, item, "loads", 0),
                                figure(r, item, "loop_depth", -1)};
        const json_t *callers = list(r, item, "inlined_at");
        for (size_t depth = json_array_size(callers); depth--;) {
            const json_t *caller = json_array_get(callers, depth);
            result[i].inlined_at =
                build_caller(r->build, needed(r, "file", raw_text(r, caller, "file")),
                             figure(r, caller, "line", 0), result[i].inlined_at);
        }
    }
    return result;
}

static void read_details(RowReader *r, const json_t *row, Kernel *kernel) {
    size_t i;
    const json_t *item;
    const json_t *labels = list(r, row, "labels");
    json_array_foreach (labels, i, item) {
        unsigned bit;
        CHOOSE(bit, r, "labels", json_string_value(item), label_name,
               (unsigned)__builtin_ctz(KERNEL_DYNAMIC_SHARED) + 1);
        kernel->flags |= 1U << bit;
    }
    const json_t *callees = list(r, row, "callees");
    kernel->callee_count = json_array_size(callees);
    kernel->callees = mem_zeroed(kernel->callee_count, sizeof *kernel->callees);
    json_array_foreach (callees, i, item)
        kernel->callees[i] = (Callee){needed(r, "symbol", symbol(r, item)), metrics(r, item)};
    kernel->sites = sites(r, row, "spill_sites", &kernel->site_count);
    kernel->local_sites = sites(r, row, "local_sites", &kernel->local_site_count);
    kernel->loops = sites(r, row, "loops", &kernel->loop_count);
    const json_t *counts = list(r, row, "setmaxnreg");
    kernel->setmaxnreg_count = json_array_size(counts);
    kernel->setmaxnregs = mem_zeroed(kernel->setmaxnreg_count, sizeof *kernel->setmaxnregs);
    json_array_foreach (counts, i, item)
        kernel->setmaxnregs[i] = (Setmaxnreg){figure(r, item, "registers", 0),
                                              figure(r, item, "spill_instructions", -1)};
}

static void read_entry(RowReader *r, const json_t *row, unsigned flags) {
    Kernel kernel = {
        .symbol = needed(r, "symbol", symbol(r, row)),
        .source = text(r, row, "source"),
        .toolkit = text(r, row, "toolkit"),
        .arch = arch(r, "arch", raw_text(r, row, "arch")),
        .flags = flags,
        .metrics = metrics(r, row),
        .file = text(r, row, "file"),
        .line = figure(r, row, "line", 0),
        .code_hash = text(r, row, "code_hash"),
        .count = (size_t)number(r, row, "count", IDENTITY_COPIES_MAX, 1),
    };
    const char *origin = raw_text(r, row, "block_size_from");
    if (origin)
        CHOOSE(kernel.block_from, r, "block_size_from", origin, block_origin_name,
               BLOCK_FROM_JIT + 1);
    read_details(r, row, &kernel);
    if (json_is_true(json_object_get(row, "spills")) && !kernel_spills(&kernel))
        refuse(r, "spills", "backed by figures");
    if (!r->failed)
        build_add_kernel(r->build, &kernel);
    free(kernel.callees);
    free(kernel.sites);
    free(kernel.local_sites);
    free(kernel.loops);
    free(kernel.setmaxnregs);
}

static void read_kernel(RowReader *r, const json_t *row) {
    read_entry(r, row, 0);
}

static void read_function(RowReader *r, const json_t *row) {
    read_entry(r, row, KERNEL_FUNCTION);
}

static void read_diagnostic(RowReader *r, const json_t *row) {
    Diagnostic d = {
        .id = finding(r, row),
        .code = text(r, row, "code"),
        .message = needed(r, "message", text(r, row, "message")),
        .symbol = symbol(r, row),
        .file = text(r, row, "file"),
        .line = number(r, row, "line", INT64_MAX, 0),
        .column = number(r, row, "column", INT64_MAX, 0),
        .source = text(r, row, "source"),
        .chain = text(r, row, "chain"),
        .explanation = text(r, row, "explanation"),
        .places = (size_t)figure(r, row, "places", 0),
    };
    d.count = (size_t)figure(r, row, "count", (int64_t)d.places);
    CHOOSE(d.severity, r, "severity", raw_text(r, row, "severity"), severity_name,
           SEVERITY_ERROR + 1);
    // With no producer named, a warning is taken as one that the gate fails.
    const char *producer = raw_text(r, row, "producer");
    if (producer)
        CHOOSE(d.producer, r, "producer", producer, producer_name, PRODUCER_COUNT);
    size_t i;
    const json_t *item;
    const json_t *archs = list(r, row, "archs");
    json_array_foreach (archs, i, item)
        arch_set_add(&d.archs, arch(r, "archs", needed(r, "archs", json_string_value(item))));
    if (!r->failed)
        build_add_diagnostic(r->build, &d);
}

static void read_image(RowReader *r, const json_t *row) {
    const json_t *kernels = list(r, row, "kernels");
    Image image = {
        .arch = arch(r, "arch", raw_text(r, row, "arch")),
        .member = text(r, row, "member"),
        .toolkit = text(r, row, "toolkit"),
        .module = r->first_module + (size_t)number(r, row, "module", INT32_MAX, 0),
        .disk_bytes = figure(r, row, "disk_bytes", -1),
        .raw_bytes = figure(r, row, "raw_bytes", -1),
        .kernels = arena_alloc(build_arena(r->build), json_array_size(kernels) * sizeof(char *)),
        .kernel_count = json_array_size(kernels),
        .kernels_known = kernels != NULL,
        .relocatable = json_is_true(json_object_get(row, "relocatable")),
        .superseded = json_is_true(json_object_get(row, "superseded")),
    };
    CHOOSE(image.kind, r, "kind", raw_text(r, row, "kind"), image_kind_name, IMAGE_OTHER + 1);
    for (Compression c = COMPRESSION_NONE; c < COMPRESSION_COUNT; c++)
        if (!text_compare(raw_text(r, row, "compression"), compression_name(c)))
            image.compression = c;
    size_t i;
    const json_t *item;
    json_array_foreach (kernels, i, item)
        image.kernels[i] = build_text(r->build, needed(r, "kernels", json_string_value(item)));
    build_add_image(r->build, image);
}

static void read_gap(RowReader *r, const json_t *row) {
    build_add_gap(r->build, finding(r, row), raw_text(r, row, "where"), "%s",
                  needed(r, "message", raw_text(r, row, "message")));
}

static void read_phase(RowReader *r, const json_t *row) {
    VEC_PUSH(r->build->phases,
             (Phase){needed(r, "source", text(r, row, "source")), text(r, row, "name"),
                     arch(r, "arch", raw_text(r, row, "arch")),
                     number(r, row, "start_us", INT64_MAX / 2, -1),
                     figure(r, row, "duration_us", 0),
                     number(r, row, "peak_bytes", INT64_MAX / 2, 0), text(r, row, "cache")});
}

static const struct List {
    const char *name;
    void (*read)(RowReader *, const json_t *);
} lists[] = {
    {"kernels", read_kernel}, {"functions", read_function}, {"diagnostics", read_diagnostic},
    {"images", read_image},   {"gaps", read_gap},           {"phases", read_phase},
};

static const struct List *find_list(Str name) {
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (str_is(name, lists[i].name))
            return &lists[i];
    return NULL;
}

bool row_list_is_known(Str name) {
    return find_list(name) != NULL;
}

bool row_read(RowReader *reader, const char *name, const json_t *row) {
    const struct List *known = find_list(str(name));
    if (known && !json_is_object(row))
        refuse(reader, name, "a list of objects");
    else if (known)
        known->read(reader, row);
    return !reader->failed;
}

#include "input/folder.h"

#include "base/file.h"
#include "base/path.h"
#include "binary/binary.h"
#include "input/binaries.h"
#include "input/manifest.h"
#include "input/others.h"
#include "input/shelves.h"
#include "log/log.h"
#include "record/checkout.h"

typedef struct {
    const char *object;
    const char *source; // NULL unless it is one file's
    Record record;
    bool is_read;
    Map linked_sources; // of a device link
} Unit;

typedef struct {
    Build *build;
    Arena arena;
    Checkout checkout;
    VEC(Unit) units;
    Map linked; // the hashes of the objects that a device link has read
    Map failed; // the sources whose compiles have failed
} Reader;

bool folder_knows(Str head) {
    return str_starts(head, RECORD_MAGIC) || str_starts(head, MANIFEST_MAGIC);
}

static const char *where(const Reader *reader, const Unit *unit) {
    return unit->source ? unit->source : build_text(reader->build, unit->object);
}

static void load(Reader *reader, const char *object) {
    Build *build = reader->build;
    Unit unit = {object};
    Error error;
    bool valid = record_load(&unit.record, &reader->arena, object, &error);
    if (unit.record.sources.count == 1) {
        Buf path = {0};
        path_normalize(&path, str(unit.record.sources.items[0]));
        unit.source = build_intern(build, buf_str(&path));
        buf_free(&path);
    }
    if (valid) {
        VEC_PUSH(reader->units, unit);
        return;
    }
    if (unit.source)
        error_prefix(&error, "%s", path_base(object));
    build_add_gap(build, FINDING_NO_RECORD, where(reader, &unit), "%s", error.message);
    record_free(&unit.record);
}

static bool enrich(Build *build, const Unit *unit, size_t first_kernel, Error *error) {
    Stream stream;
    Str bytes;
    bool ok = stream_open(&stream, unit->object, error) && binary_load(&stream, &bytes, error) &&
              binary_enrich(build, first_kernel, unit->object, unit->source, bytes, error);
    stream_close(&stream);
    return ok;
}

static Str last_lines(Str text) {
    enum {
        LINES = 5,
        BYTES = 2000
    };
    text = str_trim(text);
    size_t start = text.len;
    for (size_t lines = 0; start && text.len - start < BYTES; start--)
        if (text.ptr[start - 1] == '\n' && ++lines == LINES)
            break;
    return str_skip(text, start);
}

// A failure counts even if none of its messages is one that the log reader knows.
static void add_failure(Reader *reader, const Unit *unit, size_t first_diagnostic) {
    Build *build = reader->build;
    bool is_told = map_put(&reader->failed, MAP_KEY(unit->source))->number++;
    for (size_t i = first_diagnostic; i < build->diagnostics.count; i++)
        is_told |= build->diagnostics.items[i].severity == SEVERITY_ERROR;
    if (is_told)
        return;
    Diagnostic failure = {.id = FINDING_BUILD_FAILED,
                          .severity = SEVERITY_ERROR,
                          .producer = PRODUCER_NVCC,
                          .source = unit->source,
                          .archs = unit->record.archs};
    failure.message = build_printf(build, "the compiler failed with status %lld on %s",
                                   (long long)unit->record.status, path_base(unit->object));
    Str said = last_lines(unit->record.output);
    failure.chain = said.len ? build_intern(build, said) : NULL;
    build_add_diagnostic(build, &failure);
}

static void add_gaps(Reader *reader, const Unit *unit) {
    static const struct {
        RecordFlag flag;
        FindingId id;
        const char *cause;
    } gaps[] = {
        {RECORD_NO_PLAN, FINDING_NO_RECORD,
         "the compiler did not list its steps, so its options are unknown"},
        {RECORD_WARNINGS_OFF, FINDING_WARNINGS_OFF, "built with -w, which hides warnings"},
        {RECORD_PTX_ONLY, FINDING_PTX_ONLY, "compiled to PTX only, so it has no figures"},
    };
    const Record *record = &unit->record;
    Error cause;
    if (!checkout_matches(&reader->checkout, record, unit->object, &cause))
        build_add_gap(reader->build, FINDING_OUT_OF_DATE, where(reader, unit), "%s", cause.message);
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        if (record->flags & gaps[i].flag)
            build_add_gap(reader->build, gaps[i].id, where(reader, unit), "%s", gaps[i].cause);
    if ((record->flags & (RECORD_RELOCATABLE | RECORD_LINKS)) == RECORD_RELOCATABLE &&
        !map_get(&reader->linked, str(record->hash)))
        build_add_gap(reader->build, FINDING_NO_DEVICE_LINK, where(reader, unit),
                      "compiled with -rdc or -dlto, and no device link of this object was seen");
}

static size_t kernels_held(const Build *build, size_t first_image) {
    size_t held = 0;
    for (size_t i = first_image; i < build->images.count; i++)
        if (build->images.items[i].kind == IMAGE_CUBIN)
            held += build->images.items[i].kernel_count;
    return held;
}

// A wrapper or a cache that loses ptxas's output must not make a kernel vanish from the gate.
static void check_figures(Reader *reader, const Unit *unit, size_t first_image) {
    Build *build = reader->build;
    size_t held = kernels_held(build, first_image);
    size_t named = 0;
    Str rest = unit->record.output;
    for (size_t at; (at = str_find(rest, "Compiling entry function")) != STR_NOT_FOUND; named++)
        rest = str_skip(rest, at + 1);
    if (named < held)
        build_add_gap(build, FINDING_NO_RECORD, where(reader, unit),
                      "%s: ptxas's figures reached its record for %zu of %zu kernels",
                      path_base(unit->object), named, held);
}

static bool read_unit(Reader *reader, const Unit *unit, Error *error) {
    Build *build = reader->build;
    const Record *record = &unit->record;
    LogContext context = {.path = build_printf(build, "%s" RECORD_SUFFIX, unit->object),
                          .source = unit->source,
                          .folder = build_text(build, record->folder),
                          .toolkit = build_text(build, record->toolkit),
                          .archs = record->archs};
    if (unit->linked_sources.count && !record->sources.count)
        context.linked_sources = &unit->linked_sources;
    context.flags |= record->flags & RECORD_DEBUG ? KERNEL_DEBUG : 0;
    context.flags |= record->flags & RECORD_RELOCATABLE ? KERNEL_PROVISIONAL : 0;
    size_t first_kernel = build->kernels.count;
    size_t first_diagnostic = build->diagnostics.count;
    if (!log_read_text(build, record->output, &context, error))
        return false;
    VEC_EACH (step, record->steps)
        VEC_PUSH(build->phases, (Phase){where(reader, unit), build_text(build, step->name),
                                        step->arch, step->start_us, step->duration_us,
                                        step->peak_bytes, build_text(build, step->cache)});
    if (record->status) {
        add_failure(reader, unit, first_diagnostic);
        return true;
    }
    add_gaps(reader, unit);
    // A program holds its objects' code, which their own records have counted.
    if (record->flags & RECORD_HOST_LINK && !record->sources.count)
        return true;
    size_t first_image = build->images.count;
    if (!enrich(build, unit, first_kernel, error))
        return false;
    if (!(record->flags & (RECORD_LINKS | RECORD_HOST_LINK))) {
        check_figures(reader, unit, first_image);
        return others_read_embedded(build, unit->object, build->images.count - first_image, error);
    }
    if (str_contains(record->output, "SM Arch (") && !kernels_held(build, first_image))
        build_add_gap(build, FINDING_NO_DEVICE_LINK, where(reader, unit),
                      "this device link is for none of its objects' architectures");
    return true;
}

// False, with a gap, if the link's figures are those of objects that have since been rebuilt.
static bool accept_link(Reader *reader, const Unit *unit) {
    VEC_EACH (input, unit->record.inputs) {
        const char *path =
            checkout_find(&reader->checkout, &unit->record, unit->object, input->path);
        if (path && strcmp(checkout_hash(&reader->checkout, path), input->hash) != 0) {
            build_add_gap(reader->build, FINDING_NO_DEVICE_LINK, where(reader, unit),
                          "%s has changed since this device link", path_base(input->path));
            return false;
        }
    }
    VEC_EACH (hash, unit->record.linked)
        map_put(&reader->linked, str(*hash));
    return true;
}

static bool read_once(Reader *reader, Unit *unit, Error *error) {
    bool was_read = unit->is_read;
    unit->is_read = true;
    return was_read || read_unit(reader, unit, error);
}

// A link's figures replace those of the compiles that wait for one. So it comes right after its
// own objects, and before those of another program, which may have a kernel of the same name.
static bool read_link(Reader *reader, Unit *link, const Map *by_hash, Shelves *shelves,
                      Error *error) {
    bool ok = true;
    VEC_EACH (hash, link->record.linked) {
        const MapEntry *object = map_get(by_hash, str(*hash));
        Unit *unit = object ? object->pointer : NULL;
        if (unit && unit->is_read)
            shelves_take(shelves, unit->source);
        if (unit && unit->source)
            map_put(&link->linked_sources, str(unit->source));
        ok = ok && (!unit || read_once(reader, unit, error));
    }
    ok = ok && read_once(reader, link, error);
    shelves_put(shelves);
    map_free(&link->linked_sources);
    return ok;
}

static bool read_units(Reader *reader, Error *error) {
    VEC(Unit *) links = {0};
    Map by_hash = {0};
    VEC_EACH (unit, reader->units) {
        if (!(unit->record.flags & RECORD_LINKS))
            map_put(&by_hash, str(unit->record.hash))->pointer = unit;
        else if (accept_link(reader, unit))
            VEC_PUSH(links, unit);
    }
    bool ok = true;
    Shelves shelves = {reader->build, reader->build->kernels.count};
    VEC_EACH (link, links)
        ok = ok && read_link(reader, *link, &by_hash, &shelves, error);
    shelves_close(&shelves);
    VEC_EACH (unit, reader->units)
        ok = ok && (unit->record.flags & RECORD_LINKS || read_once(reader, unit, error));
    VEC_FREE(links);
    map_free(&by_hash);
    return ok;
}

static bool read_objects(Reader *reader, const Objects *objects, const char *path, Error *error) {
    Build *build = reader->build;
    reader->checkout = (Checkout){&reader->arena, objects->root, objects->build};
    if (objects->root && !build->root)
        build->root = build_text(build, objects->root);
    VEC_PUSH(build->inputs, (Input){build_text(build, path), INPUT_RECORDS, true});
    VEC_EACH (object, objects->paths)
        load(reader, *object);
    Map kept = {0};
    VEC_EACH (unit, reader->units)
        VEC_EACH (hash, unit->record.kept)
            map_put(&kept, str(*hash));
    bool ok = read_units(reader, error) && others_read(build, objects, &kept, error);
    map_free(&kept);
    return ok;
}

bool folder_read(Build *build, const char *path, Error *error) {
    Reader reader = {build};
    Objects objects;
    bool ok = objects_find(&objects, &reader.arena, path, error) &&
              (objects.paths.count || objects.root || !file_is_folder(path)
                   ? read_objects(&reader, &objects, path, error)
                   : binaries_read(build, path, error));
    VEC_EACH (unit, reader.units)
        record_free(&unit->record);
    VEC_FREE(reader.units);
    objects_free(&objects);
    map_free(&reader.checkout.hashes);
    map_free(&reader.linked);
    map_free(&reader.failed);
    arena_free(&reader.arena);
    return ok;
}

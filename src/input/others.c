#include "input/others.h"

#include "base/archive.h"
#include "base/scratch.h"
#include "binary/binary.h"
#include "binary/elf_file.h"
#include "binary/images.h"
#include "binary/program.h"
#include "input/binaries.h"
#include "record/record.h"

typedef struct {
    Build *build;
    const Objects *objects;
    Arena arena;
    bool is_indexed;
    Map images, entries; // of the recorded objects
} Others;

// Without the size of its code, if that is unknown.
static MapEntry *find_entry(Others *others, const Kernel *kernel, bool with_size) {
    const uint64_t key[] = {str_hash(str(kernel->symbol)), str_hash(MAP_KEY(kernel->arch)),
                            with_size ? (uint64_t)kernel->metrics.value[METRIC_CODE] : 0};
    return map_put(&others->entries, MAP_KEY(key));
}

static void index_recorded(Others *others) {
    others->is_indexed = true;
    VEC_EACH (kernel, others->build->kernels)
        find_entry(others, kernel, metric_known(&kernel->metrics, METRIC_CODE))->number = true;
    VEC_EACH (path, others->objects->paths) {
        Stream stream;
        Str bytes;
        Error ignored;
        if (stream_open(&stream, *path, &ignored) && binary_load(&stream, &bytes, &ignored))
            binaries_repeat(&others->images, bytes, stream.mapping);
        stream_close(&stream);
    }
}

// A library or a program should hold only the code of the objects, as they are now. Those that
// it took from them unchanged are known without being read.
static bool check_linked(Others *others, Stream *stream, Error *error) {
    Str bytes;
    if (!binary_load(stream, &bytes, error))
        return false;
    if (!others->is_indexed)
        index_recorded(others);
    if (binaries_repeat(&others->images, bytes, stream->mapping))
        return true;
    Build linked;
    build_init(&linked);
    bool ok = binary_read_stream(&linked, stream, error);
    VEC_EACH (kernel, linked.kernels) {
        if (kernel->flags & (KERNEL_FUNCTION | KERNEL_PROVISIONAL) ||
            find_entry(others, kernel, true)->number || find_entry(others, kernel, false)->number)
            continue;
        build_add_gap(others->build, FINDING_UNSEEN_CODE, build_text(others->build, stream->path),
                      "no record has its %s code of %s: it was compiled without the launcher, or "
                      "is older than its objects",
                      arch_name(kernel->arch).text, build_name(&linked, kernel->symbol));
        break;
    }
    build_free(&linked);
    return ok;
}

static bool read_binary(Build *build, Stream *stream, Error *error) {
    size_t images = build->images.count;
    bool ok = binary_read_stream(build, stream, error);
    if (build->images.count > images)
        VEC_PUSH(build->inputs, (Input){build_text(build, stream->path), INPUT_BINARY});
    return ok;
}

static bool is_in_build(Others *others, const char *path) {
    Arena *arena = &others->arena;
    const char *folder = file_real_path(arena, file_folder(arena, path));
    return !others->objects->root ||
           (folder && str_starts(str(arena_printf(arena, "%s/", folder)),
                                 arena_printf(arena, "%s/", others->objects->build)));
}

static bool read_other(Others *others, const char *path, const Map *kept, Error *error) {
    Build *build = others->build;
    bool is_linked = !others->objects->root && !record_is_expected(path);
    if (!file_exists(path)) {
        build_add_gap(build, FINDING_UNSEEN_CODE, build_text(build, path),
                      "it is a link to a file that is not there");
        return true;
    }
    if (!is_linked && object_is_from_nvcc(path) && is_in_build(others, path)) {
        if (!map_get(kept, str(record_hash_file(&others->arena, path))))
            build_add_gap(build, FINDING_UNSEEN_CODE, build_text(build, path), "it has no record");
        return true;
    }
    Stream stream;
    bool ok = stream_open(&stream, path, error);
    Str head = buf_str(&stream.head);
    if (ok && binary_may_be(head) && !is_packed(head))
        ok = is_linked ? check_linked(others, &stream, error) : read_binary(build, &stream, error);
    stream_close(&stream);
    return ok;
}

bool others_read_embedded(Build *build, const char *object, size_t compiled_images, Error *error) {
    Stream stream;
    Str bytes;
    Fatbins fatbins = {0};
    object = build_text(build, object);
    bool ok = stream_open(&stream, object, error) && binary_load(&stream, &bytes, error) &&
              (!elf_file_is(bytes) || program_data_fatbins(&fatbins, bytes, error) ||
               FAIL_IN(error, "%s", object));
    if (ok && fatbins.images.count) {
        ImageReader images = {build, object, .next_module = build->next_module,
                              .next_number = compiled_images};
        ok = images_read(&images, &fatbins, object, true, error) || FAIL_IN(error, "%s", object);
        images_free(&images);
        VEC_PUSH(build->inputs, (Input){object, INPUT_BINARY});
    }
    VEC_FREE(fatbins.images);
    stream_close(&stream);
    return ok;
}

bool others_read(Build *build, const Objects *objects, const Map *kept, Error *error) {
    Others others = {build, objects};
    bool ok = true;
    VEC_EACH (path, objects->others)
        ok = ok && read_other(&others, *path, kept, error);
    map_free(&others.images);
    map_free(&others.entries);
    arena_free(&others.arena);
    return ok;
}

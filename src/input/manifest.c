#include "input/manifest.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/scratch.h"
#include "base/words.h"
#include "input/walk.h"
#include "record/record.h"

enum {
    MANIFEST_MAX = 256 << 20
};

typedef struct {
    Objects *objects;
    Arena *arena;
    const char *first_build; // the build's folder when the manifest was written
    Map seen;
} Manifest;

// `written_in` is the manifest's folder then, and `path` the manifest now.
static void find_build(Manifest *manifest, const char *written_in, const char *path) {
    Arena *arena = manifest->arena;
    const char *real = file_real_path(arena, path);
    const char *build = file_folder(arena, real ? real : path);
    for (; manifest->first_build && path_below(written_in, manifest->first_build);
         written_in = file_folder(arena, written_in))
        build = file_folder(arena, build);
    manifest->objects->build = build;
}

static const char *rebased(const Manifest *manifest, const char *path) {
    const char *first = manifest->first_build;
    bool is_inside = first && (strcmp(path, first) == 0 || path_below(path, first));
    return is_inside ? arena_printf(manifest->arena, "%s%s", manifest->objects->build,
                                    path + strlen(first))
                     : path;
}

// An `object` is nvcc's. CMake cannot always tell: a `maybe` or an `output` is if it turns out to
// be, and an `output` is always built, so one that is missing could be. An `extra` is made by a
// command of the project's own, or comes ready made.
static void add_file(Manifest *manifest, Str key, const char *path) {
    Objects *objects = manifest->objects;
    MapEntry *seen = map_put(&manifest->seen, str(path));
    if (seen->number)
        return;
    bool exists = file_exists(path);
    const char *recorded = object_with_record(manifest->arena, path);
    bool is_own = str_is(key, "extra")
                      ? path_below(path, objects->build) && recorded
                      : str_is(key, "object") || recorded ||
                            (exists ? object_is_from_nvcc(path) : str_is(key, "output"));
    seen->number = is_own || exists;
    if (is_own)
        VEC_PUSH(objects->paths, recorded ? recorded : path);
    else if (file_is_regular(path))
        VEC_PUSH(objects->others, path);
}

// A program counts only if its link turned out to be a device link too.
static void add_link(Manifest *manifest, const char *path) {
    Record record;
    if (record_load(&record, manifest->arena, path, &(Error){0}))
        add_file(manifest, str("object"), path);
    record_free(&record);
}

// CMake cannot name the outputs of a custom target.
static bool search(Manifest *manifest, const char *folder, Error *error) {
    Strings files = {0};
    bool ok = !file_is_folder(folder) || walk_folder(folder, manifest->arena, &files, error);
    VEC_EACH (file, files)
        if ((str_ends(str(*file), ".fatbin") || str_ends(str(*file), ".cubin")) &&
            !strstr(*file + strlen(folder), "/CMakeFiles/"))
            add_file(manifest, str("extra"), *file);
    VEC_FREE(files);
    return ok;
}

static bool parse(Manifest *manifest, const char *path, Str text, Error *error) {
    Str line = {0};
    str_next(&text, "\n", &line);
    if (str_starts(line, RECORD_MAGIC))
        return FAIL(error, "%s: a record is read only beside its object, as OBJECT.spillway", path);
    if (!str_is(line, MANIFEST_MAGIC "1"))
        return FAIL(error, "%s: not a manifest of this version of Spillway; run CMake again", path);
    find_build(manifest, "", path);
    Buf name = {0};
    bool ok = true;
    for (size_t number = 2; ok && str_next(&text, "\n", &line); number++) {
        Str key;
        if (!str_next(&line, "\t", &key) || str_is(key, "target"))
            continue;
        name.len = 0;
        path_normalize(&name, line);
        const char *value = arena_copy(manifest->arena, buf_cstr(&name), name.len);
        if (str_is(key, "root"))
            manifest->objects->root = value;
        else if (str_is(key, "build"))
            manifest->first_build = value;
        else if (str_is(key, "folder"))
            find_build(manifest, value, path);
        else if (str_is(key, "search"))
            ok = search(manifest, rebased(manifest, value), error);
        else if (str_is(key, "link"))
            add_link(manifest, rebased(manifest, value));
        else if (!word_in(key, "object output maybe extra"))
            ok = FAIL(error, "%s:%zu: the manifest is damaged; run CMake again", path, number);
        else if (line.len)
            add_file(manifest, key, rebased(manifest, value));
    }
    buf_free(&name);
    return ok;
}

bool manifest_read(Objects *objects, Arena *arena, const char *path, Error *error) {
    Manifest manifest = {objects, arena};
    Buf text = {0};
    bool ok = file_read(path, MANIFEST_MAX, &text, error) &&
              parse(&manifest, path, buf_str(&text), error);
    buf_free(&text);
    map_free(&manifest.seen);
    return ok;
}

static bool is_built(Arena *arena, const Objects *objects) {
    VEC_EACH (path, objects->paths)
        if (file_exists(*path) || object_with_record(arena, *path))
            return true;
    return false;
}

bool manifest_read_built(Objects *objects, Arena *arena, Strings manifests, Error *error) {
    const char *chosen = NULL;
    for (size_t i = 0; manifests.count > 1 && i < manifests.count; i++) {
        Objects these = {0};
        bool ok = manifest_read(&these, arena, manifests.items[i], error);
        bool built = ok && is_built(arena, &these);
        objects_free(&these);
        if (!ok)
            return false;
        if (built && chosen)
            return FAIL(error, "several configurations are built; name one, such as %s or %s",
                        chosen, manifests.items[i]);
        chosen = built ? manifests.items[i] : chosen;
    }
    return manifest_read(objects, arena, chosen ? chosen : manifests.items[0], error);
}

#include "record/checkout.h"

#include "base/file.h"
#include "base/path.h"
#include "base/scratch.h"

static bool is_within(const char *path, const char *folder) {
    return path && folder && (strcmp(path, folder) == 0 || path_below(path, folder));
}

static Str folder_above(Str folder) {
    const char *slash = folder.len ? memrchr(folder.ptr, '/', folder.len) : NULL;
    return str_head(folder, slash ? (size_t)(slash - folder.ptr) : 0);
}

// `path` as seen from the folder `now`, if it lay so from the folder `then`.
static void write_moved(Buf *out, Str path, Str then, Str now) {
    while (then.len && !(str_equal(str_head(path, then.len), then) &&
                         (path.len == then.len || path.ptr[then.len] == '/'))) {
        then = folder_above(then);
        now = folder_above(now);
    }
    buf_add(out, now);
    buf_add(out, str_skip(path, then.len));
}

// A lasting copy of `path` if there is such a file. Most headers have been met before.
static const char *if_there(const Checkout *checkout, const char *path) {
    const MapEntry *met = map_get(&checkout->hashes, str(path));
    return met                 ? met->key.ptr
           : file_exists(path) ? arena_copy(checkout->arena, path, strlen(path))
                               : NULL;
}

// The object's folder now.
static const char *place_of(const Checkout *checkout, const char *object) {
    const char *record = arena_printf(checkout->arena, "%s" RECORD_SUFFIX, object);
    record = file_real_path(checkout->arena, record);
    return record ? file_folder(checkout->arena, record) : NULL;
}

static const char *find(const Checkout *checkout, const Record *record, const char *place,
                        const char *path) {
    Buf beside = {0};
    if (place && record->place && strcmp(place, record->place) != 0)
        write_moved(&beside, str(path), str(record->place), str(place));
    const char *found = beside.len ? if_there(checkout, buf_cstr(&beside)) : NULL;
    buf_free(&beside);
    if (found || (found = if_there(checkout, path)))
        return found;
    const char *root = checkout->root ? checkout->root : record->folder;
    const char *below = root ? path_below(path, root) : NULL;
    return below ? file_real_path(checkout->arena, below) : NULL;
}

const char *checkout_find(const Checkout *checkout, const Record *record, const char *object,
                          const char *path) {
    return find(checkout, record, place_of(checkout, object), path);
}

const char *checkout_hash(Checkout *checkout, const char *path) {
    MapEntry *entry = map_put(&checkout->hashes, str(path));
    if (!entry->pointer)
        entry->pointer = (void *)record_hash_file(checkout->arena, path);
    return entry->pointer;
}

// A missing file was deleted, and not left out of a download or a partial checkout, if its source
// or its project is here, and so is its folder, unless that holds only what the build generates.
static bool was_deleted(const Checkout *checkout, const Record *record, const char *place,
                        const char *path) {
    Arena *arena = checkout->arena;
    const char *witness = find(checkout, record, place, record->files.items[0].path);
    if (!witness && checkout->root)
        witness =
            find(checkout, record, place, arena_printf(arena, "%s/CMakeLists.txt", checkout->root));
    const char *folder = find(checkout, record, place, file_folder(arena, path));
    return witness && folder &&
           is_within(witness, checkout->build) == is_within(folder, checkout->build);
}

static bool files_match(Checkout *checkout, const Record *record, const char *object,
                        RecordFiles files, bool may_be_gone, Error *error) {
    const char *place = files.count ? place_of(checkout, object) : NULL;
    VEC_EACH (file, files) {
        const char *path = find(checkout, record, place, file->path);
        if (path && strcmp(checkout_hash(checkout, path), file->hash) != 0)
            return FAIL(error, "%s has changed since %s was compiled", path_base(path),
                        path_base(object));
        if (!path && !may_be_gone && was_deleted(checkout, record, place, file->path))
            return FAIL(error, "%s is gone since %s was compiled", path_base(file->path),
                        path_base(object));
    }
    return true;
}

// Ninja removes a response file once its command has run.
bool checkout_matches(Checkout *checkout, const Record *record, const char *object, Error *error) {
    return files_match(checkout, record, object, record->files, false, error) &&
           files_match(checkout, record, object, record->options, true, error);
}

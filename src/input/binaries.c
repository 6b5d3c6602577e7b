#include "input/binaries.h"

#include "base/archive.h"
#include "base/pages.h"
#include "binary/binary.h"
#include "binary/code.h"
#include "binary/elf_file.h"
#include "binary/program.h"
#include "binary/windows.h"
#include "input/jit.h"
#include "input/ptx.h"
#include "input/walk.h"
#include "record/record.h"

#include <fcntl.h>
#include <unistd.h>

// In the order of reading: what is linked from others comes before them.
typedef enum {
    KIND_LINKED,
    KIND_STATIC_LIBRARY,
    KIND_COMPILED,
    KIND_WHEEL,
    KIND_CUPY,
    KIND_PTX,
    KIND_OTHER,
} Kind;

typedef struct {
    Kind kind;
    const char *path;
} Binary;

typedef VEC(Binary) Binaries;

static Kind kind_of(const char *path) {
    char bytes[ARCHIVE_HEAD];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? -1 : read(fd, bytes, sizeof bytes);
    if (fd >= 0)
        close(fd);
    // Reading it will say what is wrong.
    if (count < 0)
        return KIND_COMPILED;
    Str head = {bytes, (size_t)count};
    if (elf_file_is(head))
        return record_is_expected(path) ? KIND_COMPILED : KIND_LINKED;
    if (is_static_library(head))
        return KIND_STATIC_LIBRARY;
    if (is_packed(head))
        return str_ends(str(path), ".whl") ? KIND_WHEEL : KIND_OTHER;
    if (cupy_knows(head))
        return KIND_CUPY;
    if (str_ends(str(path), ".ptx"))
        return KIND_PTX;
    return !binary_may_be(head)       ? KIND_OTHER
           : record_is_expected(path) ? KIND_COMPILED
                                      : KIND_LINKED;
}

static int binary_order(const void *left, const void *right) {
    const Binary *a = left;
    const Binary *b = right;
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : strcmp(a->path, b->path);
}

static bool is_new(Map *seen, Str bytes) {
    const uint64_t key[] = {str_hash(bytes), bytes.len};
    return !map_put(seen, MAP_KEY(key))->number++;
}

typedef struct {
    Str mapping;
    size_t images, new_images;
} Tally;

static void tally_images(Tally *tally, Map *seen, Str bytes) {
    Fatbins fatbins = {.mapping = tally->mapping};
    Error ignored;
    // What cannot be listed here is read, and then any error is told.
    if (elf_file_is(bytes) && !program_fatbins(&fatbins, bytes, &ignored))
        tally->new_images++;
    if (fatbin_is(bytes) && !fatbins_read(&fatbins, bytes, &ignored))
        tally->new_images++;
    if (windows_file_is(bytes) && !windows_fatbins(&fatbins, bytes, &ignored))
        tally->new_images++;
    tally->images += fatbins.images.count;
    VEC_EACH (image, fatbins.images) {
        tally->new_images += is_new(seen, image->payload);
        pages_release(tally->mapping, image->extent);
    }
    VEC_FREE(fatbins.images);
}

bool binaries_repeat(Map *seen, Str bytes, Str mapping) {
    Tally tally = {mapping};
    if (is_static_library(bytes)) {
        Members members;
        members_open(&members, bytes);
        while (members_next(&members))
            tally_images(&tally, seen, members_load(&members, SIZE_MAX));
        tally.new_images += !members_close(&members, &(Error){0});
    } else {
        tally_images(&tally, seen, bytes);
    }
    return tally.images && !tally.new_images;
}

static bool read_binary(Build *build, const Binary *binary, Map *seen, Error *error) {
    Stream stream;
    Str bytes;
    bool ok = stream_open(&stream, binary->path, error) && binary_load(&stream, &bytes, error);
    if (ok && binary->kind == KIND_CUPY)
        ok = cupy_read(build, binary->path, bytes, error);
    else if (ok && triton_knows(binary->path))
        ok = triton_read(build, binary->path, bytes, error);
    else if (ok && binary_is(bytes) && !(seen && binaries_repeat(seen, bytes, stream.mapping)))
        ok = binary_read_stream(build, &stream, error);
    stream_close(&stream);
    return ok;
}

// PTX whose kernels a binary has was a step on the way to that.
static bool has_own_kernel(Str text, const Map *compiled) {
    Arena arena = {0};
    Code code;
    bool has = !ptx_read(text, &arena, &code, &(Error){0}); // reading it will say why
    for (size_t i = 0; i < code.ptx_kernel_count; i++)
        has |= !map_get(compiled, str(code.ptx_kernels[i]));
    arena_free(&arena);
    return has;
}

static bool read_ptx_files(Build *build, Binaries binaries, size_t first_image, Error *error) {
    Map compiled = {0};
    for (size_t i = first_image; i < build->images.count; i++)
        for (size_t k = 0; k < build->images.items[i].kernel_count; k++)
            map_put(&compiled, str(build->images.items[i].kernels[k]));
    bool ok = true;
    VEC_EACH (binary, binaries) {
        if (!ok || binary->kind != KIND_PTX)
            continue;
        Stream stream;
        Str text;
        ok = stream_open(&stream, binary->path, error) &&
             stream_all(&stream, FATBIN_IMAGE_MAX, &text, error) &&
             (!has_own_kernel(text, &compiled) || ptx_file_read(build, binary->path, text, error));
        stream_close(&stream);
    }
    map_free(&compiled);
    return ok;
}

static bool has_any(Arena *arena, const char *folder, const char *names) {
    Str rest = str(names);
    for (Str name; str_next(&rest, " ", &name);)
        if (file_exists(arena_printf(arena, "%s/%.*s", folder, STR_ARG(name))))
            return true;
    return false;
}

// Whether it is a build's own folder, or the one in which a Makefile above it puts its objects.
// Then its user expects warnings and edited sources to be checked too.
static bool is_build_folder(Arena *arena, const char *folder, Binaries binaries) {
    static const char makefiles[] = "Makefile makefile GNUmakefile build.ninja";
    const char *above = arena_printf(arena, "%s/..", folder);
    bool has_objects = false;
    VEC_EACH (binary, binaries)
        has_objects |= str_ends(str(binary->path), ".o");
    return has_any(arena, folder, makefiles) ||
           (has_objects && has_any(arena, above, makefiles) && !has_any(arena, above, "setup.py"));
}

bool binaries_read(Build *build, const char *folder, Error *error) {
    Arena arena = {0};
    Strings files = {0};
    Binaries binaries = {0};
    Map seen = {0};
    bool ok = walk_folder(folder, &arena, &files, error);
    VEC_EACH (file, files) {
        Kind kind = file_is_regular(*file) ? kind_of(*file) : KIND_OTHER;
        const char *real = kind == KIND_OTHER ? NULL : file_real_path(&arena, *file);
        if (real && is_new(&seen, str(real)))
            VEC_PUSH(binaries, (Binary){kind, *file});
    }
    VEC_SORT(binaries, binary_order);
    size_t found = build->images.count + build->gaps.count;
    size_t first_image = build->images.count;
    VEC_EACH (binary, binaries)
        if (ok && binary->kind != KIND_PTX)
            ok = read_binary(build, binary, binaries.count > 1 ? &seen : NULL, error);
    ok = ok && read_ptx_files(build, binaries, first_image, error);
    if (ok && found == build->images.count + build->gaps.count)
        ok = FAIL(error,
                  "%s: no CUDA objects or records, and no library or program with device code",
                  folder);
    if (ok && is_build_folder(&arena, folder, binaries))
        build_add_gap(
            build, FINDING_NOT_LAUNCHED, build_text(build, folder),
            "it has device code and no record: `spillway launch` never ran in this build");
    VEC_PUSH(build->inputs, (Input){build_text(build, folder), INPUT_BINARY});
    map_free(&seen);
    VEC_FREE(binaries);
    VEC_FREE(files);
    arena_free(&arena);
    return ok;
}

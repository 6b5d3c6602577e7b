#include "binary/binary.h"

#include "base/archive.h"
#include "binary/code.h"
#include "binary/elf_file.h"
#include "binary/images.h"
#include "binary/program.h"
#include "binary/windows.h"

#define BINARY_MAX ((size_t)64 << 30)
#define MEMBER_MAX ((size_t)4 << 30)

enum {
    LOG_LOOK = 16 << 20
};

typedef struct {
    ImageReader images;
    Str mapping;
    const char *member; // what is being read
    int depth;          // of archives around it
    bool skips_data;
} FileReader;

// An object of clang's link-time optimiser, or of MSVC's. GCC's is an ELF file.
static bool is_host_ir(Str head) {
    return str_starts(head, "BC\xC0\xDE") || windows_awaits_link(head);
}

static bool is_compiled(Str head) {
    return is_host_ir(head) || elf_file_is(head) || fatbin_is(head) || is_static_library(head) ||
           windows_file_is(head);
}

bool binary_may_be(Str head) {
    return is_compiled(head) || is_packed(head);
}

// For a member too damaged to show its first bytes.
static bool is_named_as_binary(const char *name) {
    static const char *const endings[] = {".so",  ".a",   ".o",   ".cubin", ".fatbin",
                                          ".dll", ".pyd", ".obj", ".lib"};
    for (size_t i = 0; name && i < COUNT_OF(endings); i++)
        if (str_ends(str(name), endings[i]))
            return true;
    return name && strstr(name, ".so.");
}

static Str supply_once(void *rest) {
    Str bytes = *(Str *)rest;
    *(Str *)rest = (Str){0};
    return bytes;
}

// It walks from the start, so that a zip that has lost its table of contents still shows its kind.
// NOLINTNEXTLINE(misc-no-recursion): ARCHIVE_NESTING_MAX bounds it
static bool holds_compiled(Str bytes, int depth) {
    Members members;
    members_open_supplied(&members, supply_once, &bytes);
    bool found = false;
    while (!found && members_next(&members)) {
        Str head = members_load(&members, ARCHIVE_HEAD);
        if (members.damaged)
            found = is_named_as_binary(members.name);
        else if (depth < ARCHIVE_NESTING_MAX && is_packed(head))
            found = holds_compiled(members_load(&members, MEMBER_MAX), depth + 1);
        else
            found = is_compiled(head);
    }
    (void)members_close(&members, &(Error){0});
    return found;
}

bool binary_is(Str bytes) {
    return is_compiled(bytes) || (is_packed(bytes) && holds_compiled(bytes, 1));
}

static bool read_images(FileReader *reader, FatbinFinder *find, Str bytes, Error *error) {
    Fatbins fatbins = {.mapping = reader->mapping};
    bool ok = find(&fatbins, bytes, error) &&
              images_read(&reader->images, &fatbins, reader->member, !reader->depth, error);
    if (fatbins.unlinked)
        build_add_gap(reader->images.build, FINDING_NO_DEVICE_LINK, reader->member,
                      "it holds -rdc code, and no device link for that code's architectures");
    VEC_FREE(fatbins.images);
    return ok;
}

static void add_hidden_code(FileReader *reader) {
    build_add_gap(
        reader->images.build, FINDING_CUT_SHORT, reader->member,
        "it was compiled with -flto or /GL, which hides its device code until it is linked");
}

static bool read_elf(FileReader *reader, Str bytes, Error *error) {
    // A wheel may hold programs for other machines beside those that matter.
    if (!elf_file_is_supported(bytes) && !str_contains(bytes, ".nv"))
        return true;
    Build *build = reader->images.build;
    size_t first = build->images.count;
    if (!read_images(reader, program_fatbins, bytes, error))
        return false;
    if (first == build->images.count && program_awaits_host_link(bytes))
        add_hidden_code(reader);
    return reader->skips_data || read_images(reader, program_data_fatbins, bytes, error);
}

static bool read_file(FileReader *reader, Str bytes, Error *error);

// To judge the binaries alone would pass over a log's errors and warnings.
static bool refuse_log(Members *members, Error *error) {
    Str name = str(members->name ? members->name : "");
    return !(str_ends(name, ".log") || str_ends(name, ".txt")) ||
           !str_contains(members_load(members, LOG_LOOK), "ptxas info") ||
           FAIL(error, "a build log beside binaries; unpack them, and name one or the other");
}

// NOLINTNEXTLINE(misc-no-recursion): ARCHIVE_NESTING_MAX bounds it
static bool read_member(FileReader *reader, Members *members, Error *error) {
    if (!binary_may_be(members_load(members, ARCHIVE_HEAD)))
        return refuse_log(members, error);
    Str bytes = members->size > MEMBER_MAX ? (Str){0} : members_load(members, MEMBER_MAX + 1);
    if (members->size > MEMBER_MAX || bytes.len > MEMBER_MAX)
        return FAIL(error, "larger than the limit of %zu MB for one member", MEMBER_MAX >> 20);
    Build *build = reader->images.build;
    const char *outer = reader->member;
    if (members->name)
        reader->member = reader->depth > 1 ? build_printf(build, "%s(%s)", outer, members->name)
                                           : build_text(build, members->name);
    bool ok = members->damaged || read_file(reader, bytes, error);
    reader->member = outer;
    return ok;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool read_archive(FileReader *reader, Str bytes, Error *error) {
    if (reader->depth == ARCHIVE_NESTING_MAX)
        return FAIL(error, "archives are nested more than %d deep", ARCHIVE_NESTING_MAX);
    Members members;
    members_open(&members, bytes);
    reader->depth++;
    bool ok = true;
    while (ok && members_next(&members))
        ok = read_member(reader, &members, error);
    reader->depth--;
    if (!ok && members.name)
        error_prefix(error, "member '%.500s'", members.name);
    return members_close(&members, error) && ok;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool read_file(FileReader *reader, Str bytes, Error *error) {
    if (is_static_library(bytes) || (is_packed(bytes) && !is_compiled(bytes)))
        return read_archive(reader, bytes, error);
    if (fatbin_is(bytes))
        return read_images(reader, fatbins_read, bytes, error);
    if (is_host_ir(bytes)) {
        if (str_contains(bytes, "__cudaRegister"))
            add_hidden_code(reader);
        return true;
    }
    if (windows_file_is(bytes))
        return read_images(reader, windows_fatbins, bytes, error);
    if (elf_file_is(bytes))
        return read_elf(reader, bytes, error);
    return FAIL(error, "not a cubin, fatbin, object, library, executable or wheel");
}

// A static library can hold both the objects of a device link and its result.
static void drop_superseded(Build *build, size_t first) {
    bool any = false;
    for (size_t i = first; i < build->kernels.count; i++)
        any |= build->kernels.items[i].flags & KERNEL_PROVISIONAL;
    if (!any)
        return;
    Map linked = {0};
    for (size_t i = first; i < build->kernels.count; i++) {
        const Kernel *kernel = &build->kernels.items[i];
        CodeKey key = code_key(kernel->symbol, kernel->arch);
        if (!(kernel->flags & KERNEL_PROVISIONAL))
            map_put(&linked, MAP_KEY(key));
    }
    size_t kept = first;
    for (size_t i = first; i < build->kernels.count; i++) {
        const Kernel *kernel = &build->kernels.items[i];
        CodeKey key = code_key(kernel->symbol, kernel->arch);
        if (!(kernel->flags & KERNEL_PROVISIONAL) || !map_get(&linked, MAP_KEY(key)))
            build->kernels.items[kept++] = *kernel;
    }
    build->kernels.count = kept;
    map_free(&linked);
}

// Kernels with no machine code have no figures, and a gate must not pass over them in silence.
static void add_gaps(Build *build, size_t first) {
    const char *reported = NULL;
    for (size_t i = first; i < build->images.count;) {
        const Image *module = &build->images.items[i];
        bool has_cubin = false;
        bool has_kernels = false;
        for (; i < build->images.count && build->images.items[i].module == module->module; i++) {
            const Image *image = &build->images.items[i];
            has_cubin |= image->kind == IMAGE_CUBIN;
            has_kernels |= image->kernel_count || !image->kernels_known;
            if (image->kind == IMAGE_CUBIN && !image->kernels_known && !image->superseded)
                build_add_gap(build, FINDING_CUT_SHORT, image->member,
                              "its %s cubin is packed in a way that Spillway cannot read",
                              arch_name(image->arch).text);
        }
        bool is_linked = module->relocatable && module->superseded;
        if (has_kernels && !has_cubin && !is_linked && module->member != reported) {
            reported = module->member;
            build_add_gap(build, FINDING_PTX_ONLY, module->member,
                          "it holds device code that is not yet compiled for any GPU");
        }
    }
}

static bool read_binary(FileReader reader, Build *build, const char *path, Str bytes,
                        Error *error) {
    size_t first_kernel = build->kernels.count;
    size_t first_image = build->images.count;
    reader.images.build = build;
    reader.images.next_module = build->next_module;
    reader.member = build_text(build, path);
    bool ok = read_file(&reader, bytes, error);
    images_free(&reader.images);
    if (!ok)
        return FAIL_IN(error, "%s", path);
    drop_superseded(build, first_kernel);
    add_gaps(build, first_image);
    return true;
}

bool binary_read(Build *build, const char *path, Str bytes, Error *error) {
    return read_binary((FileReader){0}, build, path, bytes, error);
}

bool binary_read_compiled(Build *build, const char *path, Str bytes, Error *error) {
    return read_binary((FileReader){.images.path = build_text(build, path), .skips_data = true},
                       build, path, bytes, error);
}

bool binary_load(Stream *stream, Str *bytes, Error *error) {
    return stream_all(stream, stream->size < 0 ? MEMBER_MAX : BINARY_MAX, bytes, error);
}

bool binary_read_stream(Build *build, Stream *stream, Error *error) {
    Str bytes;
    if (!binary_load(stream, &bytes, error))
        return false;
    FileReader reader = {.mapping = stream->mapping};
    if (stream->size >= 0 && file_is_regular(stream->path))
        reader.images.path = build_text(build, stream->path);
    return read_binary(reader, build, stream->path, bytes, error);
}

bool binary_visit(const char *path, ImageVisitor *visit, void *context, Error *error) {
    Build unused;
    Stream stream;
    Str bytes;
    build_init(&unused);
    bool ok = stream_open(&stream, path, error) && binary_load(&stream, &bytes, error) &&
              read_binary((FileReader){{.visit = visit, .context = context}, stream.mapping},
                          &unused, path, bytes, error);
    stream_close(&stream);
    build_free(&unused);
    return ok;
}

size_t binary_file_end(const Build *build, size_t first) {
    const Image *images = build->images.items;
    size_t end = first + 1;
    while (end < build->images.count && images[end].path == images[first].path &&
           images[end].number > images[end - 1].number)
        end++;
    return end;
}

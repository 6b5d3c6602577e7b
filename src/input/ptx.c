#include "input/ptx.h"

#include "base/archive.h"
#include "base/process.h"
#include "base/scratch.h"
#include "binary/binary.h"
#include "binary/code.h"
#include "log/log.h"
#include "model/pattern.h"

enum {
    // Another thread may take the signal that a child has ended.
    LOOK_AGAIN_MS = 20
};

// Takes the next word, past any comments.
static Str next_token(Str *rest) {
    for (;;) {
        *rest = str_trim(*rest);
        const char *end = str_eat(rest, "//") ? "\n" : str_eat(rest, "/*") ? "*/" : NULL;
        if (!end)
            break;
        *rest = str_skip(str_skip(*rest, str_find(*rest, end)), strlen(end));
    }
    size_t length = 0;
    while (length < rest->len && !strchr(" \t\r\n,/", rest->ptr[length]))
        length++;
    Str token = str_head(*rest, length);
    *rest = str_skip(*rest, length);
    return token;
}

// PTX begins with its version and its target.
static Arch target_of(Str head) {
    Arch target;
    head = str_without_bom(head);
    bool ok = str_is(next_token(&head), ".version") && next_token(&head).len &&
              str_is(next_token(&head), ".target") && arch_parse(next_token(&head), &target);
    return ok ? target : (Arch){0};
}

bool ptx_file_knows(Str head) {
    return target_of(head).number != 0;
}

ArchSet ptx_file_archs(Str head, const char *list) {
    Arena arena = {0};
    ArchSet archs = {0};
    Arch target = target_of(head);
    size_t count;
    const ArchLimits *table = arch_table(&count);
    Str rest = str(list ? list : "");
    for (Str name; str_next(&rest, ",; ", &name);) {
        Arch arch;
        if (arch_parse(name, &arch)) {
            arch_set_add(&archs, arch);
            continue;
        }
        const char *pattern = arena_copy(&arena, name.ptr, name.len);
        for (size_t i = 0; name.len && i < count; i++) {
            arch = (Arch){(uint16_t)table[i].number};
            if (!table[i].renamed_to && arch_runs_ptx(arch.number, target) &&
                pattern_matches_arch(pattern, arch))
                arch_set_add(&archs, arch);
        }
    }
    if (!archs.count)
        arch_set_add(&archs, target);
    arena_free(&arena);
    return archs;
}

static void add_image(Build *build, const char *path, Str text, const Code *code) {
    Arena *arena = build_arena(build);
    Image image = {IMAGE_PTX,
                   code->arch,
                   path,
                   build_text(build, code_toolkit_name(arena, code->toolkit)),
                   build->next_module,
                   .disk_bytes = (int64_t)text.len,
                   .raw_bytes = (int64_t)text.len,
                   .compression = COMPRESSION_NONE,
                   .kernels = arena_alloc(arena, code->ptx_kernel_count * sizeof(char *)),
                   .kernel_count = code->ptx_kernel_count,
                   .kernels_known = true};
    for (size_t i = 0; i < image.kernel_count; i++)
        image.kernels[i] = build_text(build, code->ptx_kernels[i]);
    build_add_image(build, image);
}

typedef struct {
    Build *build;
    const char *path;
    const char *input, *output; // in a temporary folder
    Processes processes;
} Assembly;

static bool run_ptxas(Assembly *assembly, Arch arch, bool relocatable, Buf *said, Error *error) {
    ArchName name = arch_name(arch);
    const char *words[] = {"ptxas",     "-v", "-arch",          name.text,
                           "input.ptx", "-o", assembly->output, "-c"};
    said->len = 0;
    Spawn spawn = {{words, COUNT_OF(words) - !relocatable},
                   .folder = file_folder(build_arena(assembly->build), assembly->input),
                   .errors = said,
                   .with_output = true,
                   .without_input = true};
    Exit exit = {.status = 1};
    if (!process_start(&assembly->processes, &spawn, error))
        return false;
    while (!process_wait(&assembly->processes, LOOK_AGAIN_MS, &exit))
        continue;
    Str rest = buf_str(said);
    Str cause = {"", 0};
    while (!str_contains(cause, "error") && !str_contains(cause, "fatal") &&
           str_next(&rest, "\n", &cause))
        continue;
    str_eat(&cause, "ptxas input.ptx, ");
    return !exit.status || FAIL(error, "%.*s", STR_ARG(cause));
}

// The cubin gives figures and no image, since it is no part of the input.
static bool assemble(Assembly *assembly, Arch arch, Error *error) {
    Build *build = assembly->build;
    size_t first_kernel = build->kernels.count;
    size_t images = build->images.count;
    Buf said = {0};
    Buf cubin = {0};
    LogContext context = {.path = assembly->path, .source = assembly->path, .archs = {{arch}, 1}};
    bool ok = run_ptxas(assembly, arch, false, &said, error);
    // It calls into another file, so it waits for a device link.
    if (!ok && str_contains(buf_str(&said), "Unresolved extern")) {
        ok = run_ptxas(assembly, arch, true, &said, error);
        context.flags = KERNEL_PROVISIONAL;
    }
    ok = ok && log_read_text(build, buf_str(&said), &context, error) &&
         file_read(assembly->output, SIZE_MAX, &cubin, error) &&
         binary_enrich(build, first_kernel, assembly->path, NULL, buf_str(&cubin), error);
    build->images.count = images;
    buf_free(&said);
    buf_free(&cubin);
    return ok;
}

static bool assemble_all(Build *build, const char *path, Str text, Arena *arena, Error *error) {
    Assembly assembly = {build, path};
    processes_begin(&assembly.processes);
    const char *folder = scratch_create(arena, error);
    if (folder) {
        assembly.input = arena_printf(arena, "%s/input.ptx", folder);
        assembly.output = arena_printf(arena, "%s/output.cubin", folder);
    }
    // Programs often save NVRTC's PTX with the zero that ends it.
    text.len -= text.len && !text.ptr[text.len - 1];
    bool ok = folder && file_write(assembly.input, str_without_bom(text), error);
    size_t failed = 0;
    ArchSet archs = ptx_file_archs(text, build->wanted_archs);
    for (size_t i = 0; ok && i < archs.count && !assembly.processes.signal; i++) {
        Error cause;
        if (assemble(&assembly, archs.items[i], &cause))
            continue;
        error_prefix(&cause, "it cannot be assembled for %s", arch_name(archs.items[i]).text);
        build_add_gap(build, FINDING_PTX_ONLY, path, "%s", cause.message);
        ok = ++failed < archs.count || FAIL(error, "%s: %s", path, cause.message);
    }
    scratch_remove(folder);
    processes_end(&assembly.processes);
    return ok;
}

bool ptx_file_read(Build *build, const char *path, Str text, Error *error) {
    Arena arena = {0};
    Code code;
    path = build_text(build, path);
    bool ok = ptx_read(text, &arena, &code, error) || FAIL_IN(error, "%s", path);
    if (ok)
        add_image(build, path, text, &code);
    bool assembles = ok && !build->skips_assembly;
    if (assembles && program_find(&arena, "ptxas"))
        ok = assemble_all(build, path, text, &arena, error);
    else if (assembles)
        build_add_gap(build, FINDING_PTX_ONLY, path, "its figures need ptxas, and none is on PATH");
    arena_free(&arena);
    return ok;
}

// NOLINTNEXTLINE(misc-no-recursion): ARCHIVE_NESTING_MAX bounds it
static bool read_members(Build *build, const char *path, Str bytes, int depth, Error *error) {
    Members members;
    bool ok = true;
    for (members_open(&members, bytes); ok && members_next(&members);) {
        Str head = members_load(&members, STREAM_HEAD);
        bool is_ptx = ptx_file_knows(head);
        if (!is_ptx && !(is_packed(head) && depth < ARCHIVE_NESTING_MAX))
            continue;
        const char *name = members.name ? build_printf(build, "%s(%s)", path, members.name) : path;
        Str whole = members_load(&members, FATBIN_IMAGE_MAX + 1);
        if (whole.len > FATBIN_IMAGE_MAX)
            ok = FAIL(error, "%s: larger than the limit of %d MB", name, FATBIN_IMAGE_MAX >> 20);
        else if (!members.damaged)
            ok = is_ptx ? ptx_file_read(build, name, whole, error)
                        : read_members(build, name, whole, depth + 1, error);
    }
    return (members_close(&members, error) || FAIL_IN(error, "%s", path)) && ok;
}

bool ptx_packed_read(Build *build, const char *path, Str bytes, Error *error) {
    return read_members(build, path, bytes, 1, error);
}

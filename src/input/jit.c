#include "input/jit.h"

#include "base/path.h"
#include "binary/binary.h"
#include "binary/elf_file.h"
#include "input/ptx.h"

#include <jansson.h>

#define CUBIN_SUFFIX ".cubin"

enum {
    CUPY_CHECKSUM = 40,
    METADATA_MAX = 1 << 20,
    IR_MAX = 256 << 20,
    WARP_THREADS = 32,
    WARPS_MAX = 32,
};

// Appends the file of the same name as a cubin, with another ending. False if there is none.
static bool read_beside(const char *cubin, const char *ending, size_t limit, Buf *text) {
    Buf path = {0};
    buf_printf(&path, "%.*s%s", (int)(strlen(cubin) - strlen(CUBIN_SUFFIX)), cubin, ending);
    bool ok =
        file_is_regular(buf_cstr(&path)) && file_read(buf_cstr(&path), limit, text, &(Error){0});
    buf_free(&path);
    return ok;
}

bool triton_knows(const char *path) {
    Buf text = {0};
    bool knows = str_ends(str(path), CUBIN_SUFFIX) &&
                 read_beside(path, ".json", METADATA_MAX, &text) &&
                 str_contains(buf_str(&text), "\"num_warps\"");
    buf_free(&text);
    return knows;
}

// The values of constexprs are not kept, but they show in the extents of tl.arange, which are
// powers of two. Their order tells a tile of 128x64 from one of 64x128.
static void write_extents(Buf *out, Str ir) {
    static const char mark[] = "tt.make_range {end = ";
    int64_t written = 0;
    for (size_t at; (at = str_find(ir, mark)) != STR_NOT_FOUND;) {
        int64_t end = 0;
        ir = str_skip(ir, at + strlen(mark));
        str_eat_number(&ir, &end);
        if (!end || end & (end - 1) || end & written)
            continue;
        buf_printf(out, "%s%lld", written ? "x" : "", (long long)end);
        written |= end;
    }
    buf_text(out, written ? "/" : "");
}

// From `tt.func public @k(%x: !tt.ptr<f16> {...}, %n: i32)`: "f16,i32".
static void write_types(Buf *out, Str ir) {
    Str rest = str_skip(ir, str_find(ir, "tt.func public @"));
    rest = str_head(rest, str_find(rest, "\n"));
    size_t start = out->len;
    for (Str argument; str_next(&rest, "%", &argument);) {
        Str type = str_skip(argument, str_find(argument, ": "));
        if (!str_eat(&type, ": "))
            continue;
        str_eat(&type, "!tt.");
        str_eat(&type, "ptr<");
        size_t length = 0;
        while (length < type.len && is_word_byte(type.ptr[length]))
            length++;
        buf_printf(out, "%s%.*s", out->len > start ? "," : "", (int)length, type.ptr);
    }
    buf_text(out, out->len > start ? "/" : "");
}

// "128x32/f16,f16,i32/3-stages/4-warps/NAME". A baseline goes by the shortest end of this that
// tells the variants apart, so what an edit is least likely to change comes last.
static const char *describe_variant(Build *build, const char *path, int64_t warps, int64_t stages) {
    Buf ir = {0};
    Buf text = {0};
    if (read_beside(path, ".ttir", IR_MAX, &ir)) {
        write_extents(&text, buf_str(&ir));
        write_types(&text, buf_str(&ir));
    }
    buf_printf(&text, "%lld-stages/%lld-warps/%s", (long long)stages, (long long)warps,
               path_base(path));
    const char *variant =
        build_intern(build, str_head(buf_str(&text), text.len - strlen(CUBIN_SUFFIX)));
    buf_free(&ir);
    buf_free(&text);
    return variant;
}

bool triton_read(Build *build, const char *path, Str cubin, Error *error) {
    Buf text = {0};
    read_beside(path, ".json", METADATA_MAX, &text);
    Str body = str_without_bom(buf_str(&text));
    json_t *metadata = json_loadb(body.ptr, body.len, 0, NULL);
    json_int_t warps = 0;
    json_int_t shared = -1;
    json_int_t stages = json_integer_value(json_object_get(metadata, "num_stages"));
    bool ok = json_unpack(metadata, "{s:I, s:I}", "num_warps", &warps, "shared", &shared) == 0 &&
              warps > 0 && warps <= WARPS_MAX && shared >= 0 && shared <= METRIC_VALUE_MAX;
    json_decref(metadata);
    buf_free(&text);
    if (!ok)
        return FAIL(error, "%s: the .json file beside it is damaged: it needs num_warps and shared",
                    path);
    size_t first = build->kernels.count;
    if (!binary_read(build, describe_variant(build, path, warps, stages), cubin, error))
        return FAIL_IN(error, "%s", path);
    for (size_t i = first; i < build->kernels.count; i++) {
        Kernel *kernel = &build->kernels.items[i];
        kernel->block_from = BLOCK_FROM_JIT;
        metric_set(&kernel->metrics, METRIC_BLOCK_SIZE, warps * WARP_THREADS);
        metric_set(&kernel->metrics, METRIC_DYNAMIC_SHARED, shared);
    }
    return true;
}

bool cupy_knows(Str head) {
    for (size_t i = 0; i < CUPY_CHECKSUM; i++)
        if (i >= head.len || !head.ptr[i] || !strchr("0123456789abcdef", head.ptr[i]))
            return false;
    head = str_skip(head, CUPY_CHECKSUM);
    return elf_file_is(head) || ptx_file_knows(head);
}

bool cupy_read(Build *build, const char *path, Str bytes, Error *error) {
    // CuPy drops the last byte of what NVRTC gives it, a zero, from a cubin as from PTX.
    Buf whole = {0};
    buf_add(&whole, str_skip(bytes, CUPY_CHECKSUM));
    bool is_cubin = elf_file_is(buf_str(&whole));
    if (is_cubin)
        buf_char(&whole, 0);
    bool ok = (is_cubin ? binary_read : ptx_file_read)(build, "cupy", buf_str(&whole), error);
    buf_free(&whole);
    return ok || FAIL_IN(error, "%s", path);
}

#include "binary/images.h"

#include "base/pages.h"
#include "base/parallel.h"
#include "binary/code.h"
#include "binary/debug_data.h"

#include <stdatomic.h>

#define UNPACKED_MAX ((uint64_t)64 << 30)

enum {
    // Less than this is not worth starting a thread for.
    BYTES_PER_WORKER = 512 << 10
};

typedef struct {
    ImageReader *reader;
    const Fatbins *fatbins;
    Code *codes;
    atomic_bool failed;
} Batch;

// The cubins that went into a link are left unread: the result has their final figures.
static bool is_read(const ImageReader *reader, const FatbinImage *stored) {
    if (stored->compression == COMPRESSION_UNKNOWN)
        return false;
    if (stored->kind == IMAGE_PTX)
        return !(stored->beside_cubin && reader->build->skips_spare_ptx);
    return stored->kind == IMAGE_CUBIN && !stored->superseded;
}

static bool read_image(ImageWorker *worker, const FatbinImage *stored, bool decodes, Code *code) {
    Str bytes;
    Error *error = &worker->error;
    if (!fatbin_unpack(&worker->unpacker, stored, &bytes, error) ||
        !(stored->kind == IMAGE_PTX ? ptx_read(bytes, &worker->arena, code, error)
                                    : cubin_read(bytes, decodes, &worker->arena, code, error)))
        return false;
    code->debug_bytes = decodes ? debug_data_split(stored->kind, bytes, NULL) : 0;
    // The driver goes by the fatbin's header, which older toolkits leave without the suffix.
    if (stored->arch.number && (stored->arch.suffix || stored->arch.number != code->arch.number))
        code->arch = stored->arch;
    return true;
}

static void run_worker(void *context, size_t number, size_t index) {
    Batch *batch = context;
    ImageWorker *worker = &batch->reader->workers[number];
    const FatbinImage *stored = &batch->fatbins->images.items[index];
    if (batch->failed)
        return;
    batch->codes[index].arch = stored->arch;
    const ImageReader *reader = batch->reader;
    bool ok = reader->visit
                  ? reader->visit(reader->context, reader->next_number + index, stored,
                                  &worker->unpacker, &worker->error)
                  : !is_read(reader, stored) ||
                        read_image(worker, stored, reader->build->wants_code, &batch->codes[index]);
    if (!ok) {
        worker->failed = index + 1;
        batch->failed = true;
    }
    pages_release(batch->fatbins->mapping, stored->extent);
}

static bool report_failure(const Batch *batch, Error *error) {
    const ImageWorker *first = batch->reader->workers;
    for (const ImageWorker *worker = first; worker < batch->reader->workers + IMAGE_WORKERS_MAX;
         worker++)
        if (worker->failed && (!first->failed || worker->failed < first->failed))
            first = worker;
    const FatbinImage *stored = &batch->fatbins->images.items[first->failed - 1];
    *error = first->error;
    if (stored->arch.number)
        error_prefix(error, "the %s %s of fatbin %zu", arch_name(stored->arch).text,
                     image_kind_name(stored->kind), stored->fatbin + 1);
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): the reader of line tables bounds it
static const Caller *intern_chain(const Build *build, const Caller *caller) {
    return caller ? build_caller(build, caller->file, caller->line,
                                 intern_chain(build, caller->inlined_at))
                  : NULL;
}

static void intern_sites(const Build *build, SpillSite *sites, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sites[i].file = build_text(build, sites[i].file);
        sites[i].inlined_at = intern_chain(build, sites[i].inlined_at);
    }
}

void images_intern(const Build *build, Kernel *kernel) {
    kernel->symbol = build_text(build, kernel->symbol);
    kernel->toolkit = build_text(build, kernel->toolkit);
    kernel->file = build_text(build, kernel->file);
    kernel->code_hash = build_text(build, kernel->code_hash);
    for (size_t i = 0; i < kernel->callee_count; i++)
        kernel->callees[i].symbol = build_text(build, kernel->callees[i].symbol);
    intern_sites(build, kernel->sites, kernel->site_count);
    intern_sites(build, kernel->local_sites, kernel->local_site_count);
    intern_sites(build, kernel->loops, kernel->loop_count);
}

static void add_kernels(Build *build, const Code *code, Arch arch, const char *source) {
    for (size_t number = 0; number < code->function_count; number++) {
        Kernel *kernel = &code->functions[number];
        images_intern(build, kernel);
        kernel->source = source;
        kernel->arch = arch;
        build_add_kernel(build, kernel);
    }
}

// `launch --slim` names the cubins that it left out, and the one that runs in place of each, in a
// word of the identifier: "slim:89=86,121=120f". Takes that word and what follows it.
static Str take_slim_mark(Str *identifier) {
    size_t at = str_starts(*identifier, SLIM_MARK) ? 0 : str_find(*identifier, " " SLIM_MARK);
    Str mark = str_trim(str_skip(*identifier, at));
    *identifier = str_head(*identifier, at);
    return str_skip(str_head(mark, str_find(mark, " ")), strlen(SLIM_MARK));
}

static ArchSet stood_in_for(Str pairs, Arch kept) {
    ArchSet archs = {0};
    Arch left_out;
    Arch arch;
    for (Str pair, first; str_next(&pairs, ",", &pair);)
        if (str_next(&pair, "=", &first) && arch_parse(first, &left_out) &&
            arch_parse(pair, &arch) && arch_equal(arch, kept))
            arch_set_add(&archs, left_out);
    return archs;
}

static void add_image(ImageReader *reader, const FatbinImage *stored, const Code *code,
                      const char *member) {
    Build *build = reader->build;
    Image image = {
        .kind = stored->kind,
        .arch = code->arch,
        .member = member,
        .toolkit = build_text(build, code_toolkit_name(&reader->workers[0].arena, code->toolkit)),
        .module = reader->next_module + stored->fatbin,
        .disk_bytes = (int64_t)stored->extent.len,
        .raw_bytes = (int64_t)stored->raw_bytes,
        .compression = stored->compression,
        .debug_bytes = code->debug_bytes,
        .path = reader->path,
        .number = reader->next_number++,
        .kernels = arena_alloc(build_arena(build),
                               (code->function_count + code->ptx_kernel_count) * sizeof(char *)),
        .kernels_known = is_read(reader, stored),
        .relocatable = stored->relocatable || code->relocatable,
        .superseded = stored->superseded,
    };
    for (size_t i = 0; i < code->function_count; i++)
        if (!(code->functions[i].flags & KERNEL_FUNCTION))
            image.kernels[image.kernel_count++] = code->functions[i].symbol;
    for (size_t i = 0; i < code->ptx_kernel_count; i++)
        image.kernels[image.kernel_count++] = build_text(build, code->ptx_kernels[i]);
    build_add_image(build, image);
}

bool images_read(ImageReader *reader, const Fatbins *fatbins, const char *member,
                 bool by_identifier, Error *error) {
    uint64_t bytes = 0;
    VEC_EACH (stored, fatbins->images)
        bytes += is_read(reader, stored) ? stored->raw_bytes : 0;
    reader->unpacked += bytes;
    if (reader->unpacked > UNPACKED_MAX)
        return FAIL(error, "its device code unpacks to more than the limit of %d GB",
                    (int)(UNPACKED_MAX >> 30));
    size_t workers = 1 + bytes / BYTES_PER_WORKER;
    workers = workers < IMAGE_WORKERS_MAX ? workers : IMAGE_WORKERS_MAX;
    workers = workers > 1 && workers > cpu_count() ? cpu_count() : workers;

    size_t count = fatbins->images.count;
    Batch batch = {reader, fatbins, mem_zeroed(count + 1, sizeof *batch.codes)};
    parallel_for(count, workers, run_worker, &batch);
    bool ok = !batch.failed || report_failure(&batch, error);
    reader->next_number += reader->visit ? count : 0;
    for (size_t i = 0; ok && !reader->visit && i < count; i++) {
        const FatbinImage *stored = &fatbins->images.items[i];
        Str identifier = str_trim(stored->identifier);
        Str pairs = take_slim_mark(&identifier);
        // A device link names all of its objects.
        bool named = by_identifier && identifier.len && !str_contains(identifier, " ") &&
                     !memchr(identifier.ptr, 0, identifier.len);
        const char *source = named ? build_intern(reader->build, identifier) : member;
        const Code *code = &batch.codes[i];
        add_kernels(reader->build, code, code->arch, source);
        ArchSet left_out = stood_in_for(pairs, code->arch);
        for (size_t number = 0; number < left_out.count; number++)
            add_kernels(reader->build, code, left_out.items[number], source);
        add_image(reader, stored, code, member);
    }
    reader->next_module += fatbins->count;
    free(batch.codes);
    for (size_t i = 0; i < IMAGE_WORKERS_MAX; i++)
        arena_free(&reader->workers[i].arena);
    return ok;
}

void images_free(ImageReader *reader) {
    for (size_t i = 0; i < IMAGE_WORKERS_MAX; i++)
        unpacker_free(&reader->workers[i].unpacker);
}

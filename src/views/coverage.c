#include "views/coverage.h"

#include "render/table.h"
#include "views/phrases.h"

enum {
    KERNELS_SHOWN_LEAST = 10,
    KERNELS_SHOWN_MOST = 20
};

typedef VEC(const CoverKernel *) Listed;

static void write_code(Buf *out, const ArchSet *cubins, const ArchSet *ptx) {
    arch_set_write(out, cubins);
    for (uint32_t i = 0; i < ptx->count; i++)
        buf_printf(out, "%scompute%s", out->len ? ", " : "",
                   strchr(arch_name(ptx->items[i]).text, '_'));
}

static void write_driver(Buf *out, int toolkit) {
    if (toolkit < 0)
        buf_text(out, "unknown");
    else if (toolkit)
        driver_write(out, toolkit);
}

// Makes a cell of the text, and empties it.
static void take_cell(Table *table, Buf *text) {
    table_cell(table, STYLE_PLAIN, buf_cstr(text));
    text->len = 0;
}

static void write_gpus(Page *page, const Coverage *coverage) {
    static const char *const verdicts[] = {"yes", "by JIT", "no"};
    bool any_excepted = false;
    VEC_EACH (gpu, coverage->gpus)
        any_excepted |= gpu->kernels[COVER_EXCEPTED] != 0;
    CoverKind kinds = any_excepted ? COVER_KINDS : COVER_EXCEPTED;
    Table table = {.page = page};
    table_column(&table, "GPU", COLUMN_TEXT);
    table_column(&table, "runs", COLUMN_TEXT);
    for (CoverKind kind = 0; kind < kinds; kind++)
        table_column(&table, cover_kind_name(kind), COLUMN_NUMBER);
    table_column(&table, "from", COLUMN_TEXT);
    table_column(&table, "driver", COLUMN_TEXT);
    Buf text = {0};
    VEC_EACH (gpu, coverage->gpus) {
        gpu_write(&text, gpu->gpu);
        take_cell(&table, &text);
        Style style = cover_fails(coverage, gpu)  ? STYLE_BAD
                      : gpu->verdict == COVER_JIT ? STYLE_WARN
                                                  : STYLE_GOOD;
        table_cell(&table, style, verdicts[gpu->obstacle.image ? COVER_MISSING : gpu->verdict]);
        for (CoverKind kind = 0; kind < kinds; kind++)
            table_number(&table, gpu->kernels[kind] ? STYLE_PLAIN : STYLE_FAINT,
                         (int64_t)gpu->kernels[kind]);
        write_code(&text, &gpu->cubins, &gpu->ptx);
        take_cell(&table, &text);
        write_driver(&text, gpu->obstacle.image ? gpu->obstacle.toolkit : gpu->toolkit);
        take_cell(&table, &text);
    }
    buf_free(&text);
    table_end(&table);
    VEC_EACH (gpu, coverage->gpus)
        if (gpu->gpu.namesakes)
            page_line(page, LINE_PARAGRAPH, STYLE_WARN,
                      "%s is assumed to be the card. For a cloud-gaming vGPU of that name, which "
                      "can be %s, give its capability.",
                      gpu->gpu.name, gpu->gpu.namesakes);
}

static GpuSet gpus_of(const CoverKernel *kernel, CoverKind kind) {
    return kind == COVER_MISSING ? kernel->missing : kernel->jit & ~kernel->missing;
}

// Three or more that are next to each other in the table become "7.5 to 8.9".
static void write_gpu_set(Buf *out, const Coverage *coverage, GpuSet set) {
    const CoverGpu *gpus = coverage->gpus.items;
    for (size_t i = 0; i < coverage->gpus.count; i++) {
        if (!(set >> i & 1))
            continue;
        size_t last = i;
        while (last + 1 < coverage->gpus.count && set >> (last + 1) & 1 && !gpus[last].gpu.name &&
               !gpus[last + 1].gpu.name && gpus[last].gpu.number < gpus[last + 1].gpu.number)
            last++;
        buf_text(out, out->len ? ", " : "");
        if (last > i + 1) {
            gpu_write(out, gpus[i].gpu);
            buf_text(out, " to ");
            i = last;
        }
        if (gpus[i].gpu.name)
            buf_text(out, gpus[i].gpu.name);
        else
            gpu_write(out, gpus[i].gpu);
    }
}

static void write_built(Page *page, const Build *build) {
    ArchSet cubins = {0};
    ArchSet ptx = {0};
    VEC_EACH (image, build->images)
        if (image->kernel_count && !image->superseded)
            arch_set_add(image->kind == IMAGE_PTX ? &ptx : &cubins, image->arch);
    Buf text = {0};
    write_code(&text, &cubins, &ptx);
    page_line(page, LINE_PARAGRAPH, STYLE_PLAIN, "There is code for %s.", buf_cstr(&text));
    buf_free(&text);
}

// Where a GPU has every kernel in this state, their names say little, so others come first, and
// count towards `*shown`.
static Listed list_kernels(const Coverage *coverage, CoverKind kind, size_t *shown) {
    GpuSet telling = 0;
    VEC_EACH (gpu, coverage->gpus)
        if (gpu->kernels[kind] + gpu->kernels[COVER_EXCEPTED] < coverage->kernels.count)
            telling |= (GpuSet)1 << (gpu - coverage->gpus.items);
    Listed listed = {0};
    VEC_EACH (kernel, coverage->kernels)
        if (gpus_of(kernel, kind) & telling)
            VEC_PUSH(listed, kernel);
    *shown = listed.count < KERNELS_SHOWN_LEAST  ? KERNELS_SHOWN_LEAST
             : listed.count < KERNELS_SHOWN_MOST ? listed.count
                                                 : KERNELS_SHOWN_MOST;
    VEC_EACH (kernel, coverage->kernels)
        if (gpus_of(kernel, kind) && !(gpus_of(kernel, kind) & telling))
            VEC_PUSH(listed, kernel);
    return listed;
}

static void write_kernels(Page *page, const Coverage *coverage, CoverKind kind, bool all) {
    size_t shown;
    Listed listed = list_kernels(coverage, kind, &shown);
    if (!listed.count)
        return;
    page_line(page, LINE_HEADING, STYLE_STRONG, "%zu kernel%s %s", listed.count,
              plural(listed.count), kind == COVER_MISSING ? "missing" : "with no cubin");
    Table table = {.page = page};
    table_column(&table, "kernel", COLUMN_NAME);
    table_column(&table, "on", COLUMN_TEXT);
    table_column(&table, "in", COLUMN_PATH);
    Buf text = {0};
    shown = all || listed.count < shown ? listed.count : shown;
    for (size_t i = 0; i < shown; i++) {
        const CoverKernel *kernel = listed.items[i];
        table_cell(&table, STYLE_PLAIN, build_name(coverage->build, kernel->symbol));
        write_gpu_set(&text, coverage, gpus_of(kernel, kind));
        take_cell(&table, &text);
        table_cell(&table, STYLE_PLAIN, kernel->example->member);
    }
    buf_free(&text);
    table_end(&table);
    write_more(page, LINE_PARAGRAPH, listed.count - shown, "kernel");
    VEC_FREE(listed);
}

static void write_obstacles(Page *page, const Coverage *coverage) {
    VEC_EACH (gpu, coverage->gpus) {
        const Image *image = gpu->obstacle.image;
        if (!image)
            continue;
        Buf text = {0};
        gpu_write(&text, gpu->gpu);
        buf_printf(&text, ": this driver cannot load %s, since %s needs ",
                   image->member ? image->member : "the code", gpu->obstacle.what);
        driver_write(&text, gpu->obstacle.toolkit);
        page_line(page, LINE_PARAGRAPH, STYLE_PLAIN, "%s.", buf_cstr(&text));
        buf_free(&text);
    }
}

void coverage_write_page(Page *page, const Coverage *coverage, bool all) {
    write_gpus(page, coverage);
    write_kernels(page, coverage, COVER_MISSING, all);
    if (all || coverage->jit_fails)
        write_kernels(page, coverage, COVER_JIT, all);
    size_t failed = 0;
    VEC_EACH (gpu, coverage->gpus)
        failed += cover_fails(coverage, gpu);
    size_t gpus = coverage->gpus.count;
    size_t kernels = coverage->kernels.count;
    page_gap(page);
    if (page->shortened)
        page_line(page, LINE_PARAGRAPH, STYLE_FAINT, "`--all` shows what was left out.");
    write_obstacles(page, coverage);
    if (failed)
        write_built(page, coverage->build);
    if (failed)
        page_line(page, LINE_PARAGRAPH, STYLE_BAD,
                  "Not covered: %zu of %zu GPU%s cannot run every kernel%s.", failed, gpus,
                  plural(gpus), coverage->jit_fails ? " from a cubin" : "");
    else
        page_line(page, LINE_PARAGRAPH, STYLE_GOOD, "Covered: %zu kernel%s on %zu GPU%s.", kernels,
                  plural(kernels), gpus, plural(gpus));
}

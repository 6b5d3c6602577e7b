#include "views/show.h"

#include "base/file.h"
#include "base/path.h"
#include "base/words.h"
#include "model/lambda.h"
#include "model/name.h"
#include "render/table.h"
#include "views/advice.h"
#include "views/kernels.h"
#include "views/lines.h"
#include "views/listing.h"
#include "views/sites.h"
#include "views/templates.h"

#include <inttypes.h>

enum {
    LINES_SHOWN = 12,
    COUNTED_ARCHS_MAX = 3, // of more, only the worst has its instructions counted
    OTHERS_SHOWN = 5,
    SOURCE_BYTES_MAX = 16 << 20,
};

// The source file that was read last.
typedef struct {
    const char *path;
    Buf text;
} Source;

// Paths are relative to the repository, which holds the project's folder or the current one.
static const char *find_source(const Build *build, const char *path) {
    const char *folder = build->root ? build->root : file_real_path(build_arena(build), ".");
    if (path_is_absolute(path))
        return path;
    for (; folder && strchr(folder, '/');
         folder = build_intern(build, (Str){folder, (size_t)(path_base(folder) - folder - 1)})) {
        const char *found = build_printf(build, "%s/%s", folder, path);
        if (file_exists(found))
            return found;
    }
    return path;
}

// An input may come from anywhere, and must not get just any file printed.
static bool is_source_file(const char *path) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && word_in(str(dot + 1), "cu cuh c cc cpp cxx h H hh hpp hxx inc inl tcc py");
}

// Only a build folder's reader has made sure that the sources are those that were compiled.
static const char *source_heading(const Build *build) {
    VEC_EACH (input, build->inputs)
        if (input->kind != INPUT_RECORDS)
            return "source, as it is now";
    return build_is_complete(build) ? "source" : "source, as it is now";
}

// Empty if the file is not here.
static Str source_text(const Build *build, Source *source, Caller place) {
    if (place.file != source->path) {
        const char *path = is_source_file(place.file) ? find_source(build, place.file) : NULL;
        Error ignored;
        source->path = place.file;
        source->text.len = 0;
        if (path && file_is_regular(path) &&
            !file_read(path, SOURCE_BYTES_MAX, &source->text, &ignored))
            source->text.len = 0;
    }
    Str rest = str_without_bom(buf_str(&source->text));
    Str line = str("");
    for (int64_t number = 0; number < place.line; number++)
        if (!str_next(&rest, "\n", &line))
            return str("");
    return str_trim(line);
}

static void add_accesses(Table *table, int64_t stores, int64_t loads) {
    if (stores || loads)
        table_printf(table, STYLE_WARN, "%" PRId64 "/%" PRId64, stores, loads);
    else
        table_cell(table, STYLE_PLAIN, "");
}

// Two whole paths leave no room for the source.
static void add_call(Table *table, const Caller *call, bool whole) {
    if (call)
        table_printf(table, STYLE_FAINT, "%s:%" PRId64, whole ? call->file : path_base(call->file),
                     call->line);
    else
        table_cell(table, STYLE_FAINT, "");
}

static void write_lines(Page *page, const Report *report, const Kernel *kernel) {
    SourceLines lines =
        source_lines(report->build, kernel, details_shown(page, report, LINES_SHOWN, SIZE_MAX));
    if (!lines.count)
        return;
    page_line(page, LINE_HEADING, STYLE_STRONG, "Loops and local memory on %s, in instructions",
              arch_name(kernel->arch).text);
    Table table = {.page = page};
    table_column(&table, "line", COLUMN_PATH);
    table_column(&table, "depth", COLUMN_NUMBER);
    table_column(&table, "", COLUMN_TEXT);
    table_column(&table, "spill st/ld", COLUMN_NUMBER);
    table_column(&table, "local st/ld", COLUMN_NUMBER);
    table_column(&table, "inlined from", report->display.all ? COLUMN_TEXT : COLUMN_PATH);
    table_column(&table, "inlined at", COLUMN_TEXT);
    table_column(&table, source_heading(report->build), COLUMN_CODE);
    Source source = {0};
    Buf chain = {0};
    VEC_EACH (line, lines) {
        table_printf(&table, STYLE_PLAIN, "%s:%" PRId64, line->place.file ? line->place.file : "?",
                     line->place.line);
        if (line->site->loop_depth >= 0)
            table_number(&table, line->site->loop_depth ? STYLE_PLAIN : STYLE_FAINT,
                         line->site->loop_depth);
        else
            table_cell(&table, STYLE_FAINT, NULL);
        table_cell(&table, STYLE_PLAIN, line->is_loop ? "loop" : "");
        add_accesses(&table, line->spill_stores, line->spill_loads);
        add_accesses(&table, line->local_stores, line->local_loads);
        chain.len = 0;
        source_line_write_chain(&chain, line, report->display.all);
        table_cell(&table, STYLE_FAINT, buf_cstr(&chain));
        add_call(&table, line->call, report->display.all);
        Str text = source_text(report->build, &source, line->place);
        table_printf(&table, STYLE_PLAIN, "%.*s", STR_ARG(text));
    }
    table_end(&table);
    write_more(page, LINE_PARAGRAPH, lines.left_out, "line");
    buf_free(&chain);
    buf_free(&source.text);
}

static void write_title(Page *page, const Report *report, const Kernel *kernel) {
    const char *name = build_name(report->build, kernel->symbol);
    page_begin(page, LINE_TITLE);
    write_name(page, report->build, kernel->symbol);
    page_end(page);
    page_begin(page, LINE_PARAGRAPH);
    page_printf(page, STYLE_PLAIN, "id %s", name_id(name).text);
    if (kernel->source)
        page_printf(page, STYLE_PLAIN, ", compiled from %s", kernel->source);
    Str around = lambda_function(name);
    if (around.len)
        page_printf(page, STYLE_PLAIN, ", runs a lambda of %.*s",
                    STR_ARG(name_without_parameters(build_intern(report->build, around))));
    if (kernel->file)
        page_printf(page, STYLE_PLAIN, "%s at %s:%" PRId64, around.len ? "" : ", begins",
                    kernel->file, kernel->line);
    page_end(page);
    page_begin(page, LINE_PARAGRAPH);
    write_message(page, report, name);
    page_end(page);
    page_gap(page);
}

static void write_advice(Page *page, const Report *report, const Kernel *kernel) {
    Strings sentences = {0};
    advise_on_occupancy(&sentences, report->build, kernel);
    page_line(page, LINE_HEADING, STYLE_STRONG, "What limits it on %s",
              arch_name(kernel->arch).text);
    VEC_EACH (sentence, sentences)
        page_line(page, LINE_ITEM, STYLE_PLAIN, "%s", *sentence);
    write_lines(page, report, kernel);

    sentences.count = 0;
    advise_on_code(&sentences, report->build, kernel);
    page_line(page, LINE_HEADING, STYLE_STRONG, "What to try");
    VEC_EACH (sentence, sentences)
        page_line(page, LINE_ITEM, STYLE_PLAIN, "%s", *sentence);
    if (!sentences.count)
        page_line(page, LINE_ITEM, STYLE_PLAIN, "%s",
                  kernel_spills_known(kernel)
                      ? "Nothing that these figures show: it does not spill."
                      : "The input does not say whether it spills.");
    const char *symbol = kernel->symbol;
    if (kernel_spills(kernel))
        write_spill_causes(page, report->whole, &(Strings){&symbol, 1}, 1);
    VEC_FREE(sentences);
}

static void write_warnings(Page *page, const Report *report, const Kernel *kernel) {
    bool any = false;
    VEC_EACH (diagnostic, report->build->diagnostics) {
        if (diagnostic->symbol != kernel->symbol)
            continue;
        if (!any)
            page_line(page, LINE_HEADING, STYLE_STRONG, "What the compiler said");
        any = true;
        page_begin(page, LINE_ITEM);
        write_message(page, report, diagnostic->message);
        write_scope(page, report, " on ", &diagnostic->archs);
        page_end(page);
        if (diagnostic->explanation)
            page_line(page, LINE_DETAIL, STYLE_PLAIN, "%s", diagnostic->explanation);
    }
}

static void write_others(Page *page, const Report *report, const Listing *listing) {
    size_t count = listing->family_count - 1;
    if (!count)
        return;
    size_t shown = details_shown(page, report, OTHERS_SHOWN, count);
    page_line(page, LINE_HEADING, STYLE_STRONG,
              "That is the worst of %zu kernels. The others, by id", count + 1);
    Table table = {.page = page};
    table_column(&table, "id", COLUMN_TEXT);
    table_column(&table, "kernel", COLUMN_NAME);
    table_optional_column(&table, "source", COLUMN_PATH);
    for (size_t i = 1; i <= shown; i++) {
        const Kernel *kernel = listing->families[i].worst;
        table_cell(&table, STYLE_PLAIN, key_id(build_key(report->build, kernel->symbol)).text);
        table_cell(&table, STYLE_PLAIN, build_name(report->build, kernel->symbol));
        table_cell(&table, STYLE_FAINT, kernel_place(report->build, kernel));
    }
    table_end(&table);
    write_more(page, LINE_PARAGRAPH, count - shown, "kernel");
}

bool show_view(Page *page, const Report *report, Error *error) {
    if (!require_kernels(report->build, error))
        return false;
    Listing listing = listing_of(report);
    const Family *family = listing.families;
    const Kernel *worst = family->worst;
    write_title(page, report, worst);
    write_kernel_table(page, report, family->entries, family->count, KERNELS_UNNAMED);
    page_gap(page);
    bool each = report->display.all || family->count <= COUNTED_ARCHS_MAX;
    write_instruction_table(page, report->build, each ? family->entries : &worst,
                            each ? family->count : 1, KERNELS_UNNAMED);
    write_legend(page, family->entries, family->count);
    write_advice(page, report, worst);
    write_warnings(page, report, worst);
    write_others(page, report, &listing);
    return true;
}

#include "views/phrases.h"

#include "base/path.h"
#include "model/lambda.h"
#include "model/name.h"
#include "views/sites.h"

#include <inttypes.h>

enum {
    ARCHS_SPELT_OUT = 4,
    MESSAGE_SHOWN = 280, // columns of a compiler's message
};

void write_archs(Page *page, const char *lead, const ArchSet *archs) {
    if (!archs->count)
        return;
    Buf text = {0};
    arch_set_write(&text, archs);
    page_printf(page, STYLE_PLAIN, "%s%s", lead, buf_cstr(&text));
    buf_free(&text);
}

void write_scope(Page *page, const Report *report, const char *lead, const ArchSet *archs) {
    bool all = archs->count == report->archs.count && archs->count > ARCHS_SPELT_OUT &&
               !report->display.all;
    for (size_t i = 0; all && i < archs->count; i++)
        all = arch_equal(archs->items[i], report->archs.items[i]);
    if (all)
        page_printf(page, STYLE_PLAIN, "%sall %u architectures", lead, archs->count);
    else
        write_archs(page, lead, archs);
}

size_t details_shown(const Page *page, const Report *report, size_t usual, size_t count) {
    // The HTML page folds its own lists.
    return report->display.all || page->medium == MEDIUM_HTML || count < usual ? count : usual;
}

void fit_names(Page *page, const char **names, size_t count) {
    if (!page->full_names)
        short_names(&page->names, names, count, page->width * 4 / 5);
}

void write_more(Page *page, LineKind kind, size_t left_out, const char *noun) {
    page->shortened |= left_out > 0;
    if (left_out)
        page_line(page, kind, STYLE_FAINT, "... and %zu more %s%s", left_out, noun,
                  plural(left_out));
}

bool require_kernels(const Build *build, Error *error) {
    if (build->kernels.count)
        return true;
    VEC_EACH (gap, build->gaps)
        if (gap->id == FINDING_PTX_ONLY)
            return FAIL(error, "%s: no kernel's figures to show: %s", gap->where, gap->message);
    return FAIL(error, "%s: no kernel's figures to show. %s",
                build->inputs.count ? build->inputs.items->path : "the input",
                finding_info(FINDING_NO_KERNELS)->cure);
}

void write_place(Page *page, const char *file, int64_t line) {
    if (line)
        page_printf(page, STYLE_CODE, "%s:%" PRId64, file, line);
    else
        page_add(page, STYLE_CODE, file);
}

const char *kernel_place(const Build *build, const Kernel *kernel) {
    Caller own = site_own_line(kernel, &(SpillSite){kernel->file, kernel->line});
    bool by_line = own.file && own.line && lambda_function(build_name(build, kernel->symbol)).len;
    return by_line ? build_printf(build, "%s:%" PRId64, own.file, own.line) : kernel->source;
}

void write_source(Page *page, const Report *report, const Kernel *kernel, const char *file) {
    const char *source = kernel ? kernel_place(report->build, kernel) : file;
    if (!source)
        return;
    // The folders of another machine would fill the line, and say nothing.
    bool whole = report->display.all || page->full_names || !path_is_absolute(source);
    page_add(page, STYLE_PLAIN, " in ");
    page_add(page, STYLE_CODE, whole ? source : path_base(source));
}

void write_name(Page *page, const Build *build, const char *symbol) {
    const char *name = build_name(build, symbol);
    fit_names(page, &name, 1);
    page_link(page, build_printf(build, "kernel=%s", key_id(build_key(build, symbol)).text), name);
}

const char *kernel_address(const Build *build, const Kernel *kernel) {
    return build_printf(build, "%s-%04x", key_id(build_key(build, kernel->symbol)).text,
                        (unsigned)(str_hash(str(kernel->source ? kernel->source : "")) & 0xFFFF));
}

void write_kernel(Page *page, const Build *build, const Kernel *kernel, const char *name) {
    bool linked = kernel && page->medium == MEDIUM_HTML;
    page_link(page,
              linked ? build_printf(build, "kernel=%s&arch=%s", kernel_address(build, kernel),
                                    arch_name(kernel->arch).text)
                     : NULL,
              name);
}

void write_message(Page *page, const Report *report, const char *message) {
    Str start = text_fitting(str(message), report->display.all ? SIZE_MAX : MESSAGE_SHOWN);
    page_printf(page, STYLE_CODE, "%.*s%s", STR_ARG(start), message[start.len] ? "..." : "");
}

bool diagnostic_has_place(const Diagnostic *diagnostic) {
    return diagnostic->file || diagnostic->source || diagnostic->symbol;
}

void write_diagnostic_place(Page *page, const Build *build, const Diagnostic *diagnostic) {
    const char *file = diagnostic->file ? diagnostic->file : diagnostic->source;
    page_add(page, STYLE_PLAIN,
             diagnostic->symbol ? "for "
             : diagnostic->file ? "at "
                                : "while compiling ");
    if (diagnostic->symbol)
        write_name(page, build, diagnostic->symbol);
    if (diagnostic->symbol && file)
        page_add(page, STYLE_PLAIN, " in ");
    if (file)
        write_place(page, file, diagnostic->file ? diagnostic->line : 0);
}

bool filter_picks_kernels(const Build *build) {
    return build->filter && strstr(build->filter, "--kernel ");
}

void write_filter(Page *page, const Build *build) {
    if (!build->filter)
        return;
    page_begin(page, LINE_PARAGRAPH);
    page_add(page, STYLE_WARN, "Only a part of the build, filtered by ");
    page_add(page, STYLE_CODE, build->filter);
    page_end(page);
    page_gap(page);
}

#include "views/profile.h"

#include "analysis/occupancy.h"
#include "profile/apply.h"
#include "render/table.h"

#include <inttypes.h>

enum {
    ROWS_SHOWN = 15
};

typedef VEC(const Kernel *) Entries;

// The entries whose launches are known.
typedef struct {
    Entries ran, idle;
    size_t kernels_ran, spilling, spilling_ran;
    size_t spilling_unclear; // that an ambiguous name may have been
    int64_t idle_bytes, all_bytes;
    ArchSet archs;
} Coverage;

static int compare_entries(const void *left, const void *right) {
    static const Metric weights[] = {METRIC_TIME, METRIC_LAUNCHES, METRIC_CODE};
    const Kernel *a = *(const Kernel *const *)left;
    const Kernel *b = *(const Kernel *const *)right;
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        if (a->metrics.value[weights[i]] != b->metrics.value[weights[i]])
            return COMPARE(b->metrics.value[weights[i]], a->metrics.value[weights[i]]);
    return COMPARE(a, b);
}

static Coverage coverage_of(const Build *build) {
    Coverage coverage = {0};
    Map keys = {0};
    VEC_EACH (kernel, build->kernels) {
        if (!metric_known(&kernel->metrics, METRIC_LAUNCHES))
            continue;
        bool ran = kernel->metrics.value[METRIC_LAUNCHES];
        int64_t bytes = kernel->metrics.value[METRIC_CODE] * (int64_t)kernel->count;
        const char *key = build_key(build, kernel->symbol);
        if (ran)
            VEC_PUSH(coverage.ran, kernel);
        else
            VEC_PUSH(coverage.idle, kernel);
        coverage.kernels_ran += ran && !map_put(&keys, MAP_KEY(key))->number++;
        coverage.spilling += kernel_spills(kernel);
        coverage.spilling_ran += ran && kernel_spills(kernel);
        coverage.all_bytes += bytes;
        coverage.idle_bytes += ran ? 0 : bytes;
        arch_set_add(&coverage.archs, kernel->arch);
    }
    VEC_EACH (kernel, build->kernels)
        coverage.spilling_unclear +=
            !metric_known(&kernel->metrics, METRIC_LAUNCHES) &&
            !(kernel->flags & KERNEL_FUNCTION) && kernel_spills(kernel) &&
            (!coverage.archs.count || arch_set_has(&coverage.archs, kernel->arch));
    map_free(&keys);
    VEC_SORT(coverage.ran, compare_entries);
    VEC_SORT(coverage.idle, compare_entries);
    return coverage;
}

static void coverage_free(Coverage *coverage) {
    VEC_FREE(coverage->ran);
    VEC_FREE(coverage->idle);
}

bool has_profile(const Build *build) {
    VEC_EACH (kernel, build->kernels)
        if (metric_known(&kernel->metrics, METRIC_LAUNCHES))
            return true;
    return build->profile;
}

static size_t count_unmatched(const ProfileSummary *summary, bool ambiguous) {
    size_t count = 0;
    for (size_t i = 0; summary && i < summary->unmatched_count; i++)
        count += (summary->unmatched[i].candidates > 0) == ambiguous;
    return count;
}

static void write_spilling(Page *page, const Coverage *coverage) {
    size_t count = coverage->spilling + coverage->spilling_unclear;
    if (!count)
        return;
    page_begin(page, LINE_PARAGRAPH);
    page_printf(page, STYLE_PLAIN, "%zu %s spill%s", count, entry_word(count),
                count == 1 ? "s" : "");
    write_archs(page, " on ", &coverage->archs);
    if (coverage->spilling_ran)
        page_printf(page, STYLE_WARN, ", and the profile ran %zu of them.", coverage->spilling_ran);
    else if (!coverage->spilling_unclear)
        page_add(page, STYLE_GOOD, ", and the profile ran none of them.");
    else
        page_add(page, STYLE_PLAIN, ".");
    if (coverage->spilling_unclear)
        page_printf(page, STYLE_WARN, " It may have run %zu whose name is ambiguous.",
                    coverage->spilling_unclear);
    page_end(page);
}

static void write_totals(Page *page, const Report *report, const Coverage *coverage) {
    const ProfileSummary *summary = report->build->profile;
    size_t lacking = count_unmatched(summary, false);
    size_t ambiguous = count_unmatched(summary, true);
    page_begin(page, LINE_PARAGRAPH);
    page_printf(page, coverage->kernels_ran ? STYLE_PLAIN : STYLE_WARN,
                "The profile ran %zu of these kernels", coverage->kernels_ran);
    if (lacking)
        page_printf(page, STYLE_PLAIN, ", and %zu that the input lacks", lacking);
    page_add(page, STYLE_PLAIN, ".");
    if (ambiguous)
        page_printf(page, STYLE_WARN, " %zu name%s could be more than one kernel.", ambiguous,
                    plural(ambiguous));
    if (summary && summary->stopped)
        page_add(page, STYLE_WARN, " ncu reported an error, so the run may have stopped early.");
    if (summary && summary->foreign)
        page_add(
            page, STYLE_WARN,
            " The input has no cubin for its GPU, so each architecture is given its launches.");
    page_end(page);
    write_spilling(page, coverage);
}

void write_profile_overview(Page *page, const Report *report) {
    if (!has_profile(report->build))
        return;
    Coverage coverage = coverage_of(report->build);
    write_totals(page, report, &coverage);
    coverage_free(&coverage);
}

static size_t rows_shown(const Page *page, const Report *report, size_t count) {
    return report->display.all || page->medium == MEDIUM_CSV || count < ROWS_SHOWN ? count
                                                                                   : ROWS_SHOWN;
}

static void write_time(Table *table, const ProfileSummary *summary, int64_t time_us) {
    if (time_us >= 0)
        table_number(table, STYLE_PLAIN, time_us);
    else
        table_cell(table, STYLE_FAINT, NULL);
    if (time_us >= 0 && summary && summary->time_us > 0)
        table_printf(table, STYLE_PLAIN, "%.1f",
                     100.0 * (double)time_us / (double)summary->time_us);
    else
        table_cell(table, STYLE_FAINT, NULL);
}

// A JIT's variants share a name, and their source tells them apart.
static bool has_variants(const Entries *entries) {
    VEC_EACH (kernel, *entries)
        if ((*kernel)->block_from == BLOCK_FROM_JIT)
            return true;
    return false;
}

static void write_ran(Page *page, const Report *report, const Entries *ran) {
    static const Metric figures[] = {METRIC_LAUNCHES, METRIC_BLOCK_SIZE, METRIC_DYNAMIC_SHARED,
                                     METRIC_REGISTERS, METRIC_OCCUPANCY};
    size_t shown = rows_shown(page, report, ran->count);
    page_line(page, LINE_HEADING, STYLE_STRONG, "Launched, by time");
    Table table = {.page = page};
    table_column(&table, "kernel", COLUMN_NAME);
    table_column(&table, "arch", COLUMN_TEXT);
    table_column(&table, metric_info(METRIC_TIME)->heading, COLUMN_NUMBER);
    table_column(&table, "%", COLUMN_NUMBER);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        table_column(&table, metric_info(figures[i])->heading, COLUMN_NUMBER);
    table_column(&table, "spills", COLUMN_TEXT);
    bool with_source = has_variants(ran);
    if (with_source)
        table_column(&table, "source", COLUMN_PATH);
    for (size_t row = 0; row < shown; row++) {
        const Kernel *kernel = ran->items[row];
        const Metrics *metrics = &kernel->metrics;
        table_cell(&table, STYLE_PLAIN, build_name(report->build, kernel->symbol));
        table_cell(&table, STYLE_PLAIN, arch_name(kernel->arch).text);
        write_time(&table, report->build->profile,
                   metric_known(metrics, METRIC_TIME) ? metrics->value[METRIC_TIME] : -1);
        for (size_t i = 0; i < COUNT_OF(figures); i++) {
            bool guessed = figures[i] == METRIC_OCCUPANCY && occupancy_is_upper_bound(kernel);
            guessed |= (figures[i] == METRIC_OCCUPANCY || figures[i] == METRIC_BLOCK_SIZE) &&
                       kernel->block_from == BLOCK_ASSUMED;
            table_metric(&table, STYLE_PLAIN, guessed ? &(Metrics){0} : metrics, figures[i]);
        }
        table_cell(&table, kernel_spills(kernel) ? STYLE_WARN : STYLE_FAINT,
                   kernel_spills(kernel)         ? "yes"
                   : kernel_spills_known(kernel) ? "no"
                                                 : NULL);
        if (with_source)
            table_cell(&table, STYLE_FAINT, kernel->source);
    }
    table_end(&table);
    write_more(page, LINE_PARAGRAPH, ran->count - shown, "kernel");
}

static void write_unmatched(Page *page, const Report *report, bool ambiguous) {
    const ProfileSummary *summary = report->build->profile;
    size_t count = count_unmatched(summary, ambiguous);
    if (!count)
        return;
    size_t shown = rows_shown(page, report, count);
    page_line(page, LINE_HEADING, STYLE_STRONG,
              ambiguous ? "Launched, under a name that several kernels have"
                        : "Launched, and not in the input");
    Table table = {.page = page};
    table_column(&table, "name", COLUMN_NAME);
    table_column(&table, metric_info(METRIC_TIME)->heading, COLUMN_NUMBER);
    table_column(&table, "%", COLUMN_NUMBER);
    table_column(&table, metric_info(METRIC_LAUNCHES)->heading, COLUMN_NUMBER);
    if (ambiguous)
        table_column(&table, "candidates", COLUMN_NUMBER);
    size_t rows = 0;
    for (const Unmatched *name = summary->unmatched; rows < shown; name++) {
        if ((name->candidates > 0) != ambiguous)
            continue;
        table_cell(&table, STYLE_PLAIN, name->name);
        write_time(&table, summary, name->time_us);
        table_number(&table, STYLE_PLAIN, name->launches);
        if (ambiguous)
            table_number(&table, STYLE_PLAIN, (int64_t)name->candidates);
        rows++;
    }
    table_end(&table);
    write_more(page, LINE_PARAGRAPH, count - shown, "name");
    if (ambiguous)
        page_line(page, LINE_PARAGRAPH, STYLE_FAINT,
                  "`ncu --print-kernel-base mangled` gives whole names. Static kernels of one name "
                  "differ only by their source, and a JIT's variants may be launched alike.");
}

static void write_idle(Page *page, const Report *report, const Coverage *coverage) {
    size_t shown = rows_shown(page, report, coverage->idle.count);
    page_begin(page, LINE_HEADING);
    page_printf(page, STYLE_STRONG, "Never launched: %zu %s", coverage->idle.count,
                entry_word(coverage->idle.count));
    if (coverage->all_bytes)
        page_printf(page, STYLE_PLAIN,
                    ", with %" PRId64 " of %" PRId64 " bytes of machine code (%.1f%%)",
                    coverage->idle_bytes, coverage->all_bytes,
                    100.0 * (double)coverage->idle_bytes / (double)coverage->all_bytes);
    page_end(page);
    Table table = {.page = page};
    table_column(&table, "kernel", COLUMN_NAME);
    table_column(&table, "arch", COLUMN_TEXT);
    table_column(&table, metric_info(METRIC_CODE)->heading, COLUMN_NUMBER);
    bool with_source = has_variants(&coverage->idle);
    if (with_source)
        table_column(&table, "source", COLUMN_PATH);
    for (size_t row = 0; row < shown; row++) {
        const Kernel *kernel = coverage->idle.items[row];
        table_cell(&table, STYLE_PLAIN, build_name(report->build, kernel->symbol));
        table_cell(&table, STYLE_PLAIN, arch_name(kernel->arch).text);
        table_metric(&table, STYLE_PLAIN, &kernel->metrics, METRIC_CODE);
        if (with_source)
            table_cell(&table, STYLE_FAINT, kernel->source);
    }
    table_end(&table);
    write_more(page, LINE_PARAGRAPH, coverage->idle.count - shown, "kernel");
}

bool profile_view(Page *page, const Report *report, Error *error) {
    if (!has_profile(report->build))
        return FAIL(error, "the profile view needs --profile FILE");
    const ProfileSummary *summary = report->build->profile;
    Coverage coverage = coverage_of(report->build);
    write_totals(page, report, &coverage);
    if (coverage.ran.count || page->medium == MEDIUM_CSV)
        write_ran(page, report, &coverage.ran);
    if (summary && summary->varied)
        page_line(page, LINE_PARAGRAPH, STYLE_FAINT,
                  "A kernel that was launched in several shapes has the one that took longest.");
    if (summary && summary->rounded)
        page_line(page, LINE_PARAGRAPH, STYLE_WARN,
                  "The profile rounds dynamic shared memory, so occupancy may be off at a cliff. "
                  "nsys's `--format csv:mem=B` gives bytes.");
    write_unmatched(page, report, true);
    write_unmatched(page, report, false);
    if (coverage.idle.count)
        write_idle(page, report, &coverage);
    coverage_free(&coverage);
    return true;
}

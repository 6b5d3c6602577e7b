#include "cache/cache.h"
#include "base/file.h"
#include "base/words.h"
#include "cache/folder.h"
#include "cache/store.h"
#include "cache/tally.h"
#include "command.h"
#include "render/table.h"

#include <unistd.h>

static const Option options[] = {
    {"clear", 0, NULL, "Remove the entries and the counts"},
    {"zero", 0, NULL, "Start the counts again, and keep the entries"},
    {0},
};

// In the order in which a compile asks for them.
static int step_rank(const char *step) {
    static const char *const steps[] = {"object", "cicc", "ptxas"};
    int rank = 0;
    while (rank < (int)COUNT_OF(steps) && strcmp(step, steps[rank]) != 0)
        rank++;
    return rank;
}

static int by_step(const void *one, const void *other) {
    const TallyRow *a = one;
    const TallyRow *b = other;
    int order = COMPARE(step_rank(a->step), step_rank(b->step));
    return order ? order : strcmp(a->result, b->result);
}

static void write_totals(Page *page, const Tally *tally, const char *title, const char *steps) {
    long long hits = 0;
    long long misses = 0;
    long long skipped = 0;
    VEC_EACH (row, *tally) {
        if (!word_in(str(row->step), steps))
            continue;
        if (cache_is_hit(row->result))
            hits += row->count;
        else if (str_starts(str(row->result), "miss"))
            misses += row->count;
        else
            skipped += row->count;
    }
    page_begin(page, LINE_PARAGRAPH);
    page_printf(page, STYLE_PLAIN, "%s: %lld hit%s, %lld miss%s", title, hits, plural((size_t)hits),
                misses, misses == 1 ? "" : "es");
    if (skipped)
        page_printf(page, STYLE_PLAIN, ", %lld skipped", skipped);
    page_end(page);
}

static void write_tally(Page *page, const char *folder) {
    Arena arena = {0};
    Tally tally = {0};
    tally_load(&tally, &arena, folder);
    VEC_SORT(tally, by_step);
    write_totals(page, &tally, "Whole objects, one for each compile", "object");
    write_totals(page, &tally, "Steps of the compiles that ran, for each architecture",
                 "cicc ptxas");
    if (tally.count) {
        Table table = {.page = page};
        page_gap(page);
        table_column(&table, "step", COLUMN_TEXT);
        table_column(&table, "result", COLUMN_TEXT);
        table_column(&table, "times", COLUMN_NUMBER);
        table_column(&table, "last for", COLUMN_PATH);
        VEC_EACH (row, tally) {
            table_cell(&table, STYLE_PLAIN, row->step);
            table_cell(&table, STYLE_PLAIN, row->result);
            table_number(&table, STYLE_PLAIN, row->count);
            table_cell(&table, STYLE_CODE, row->source);
        }
        table_end(&table);
    }
    VEC_FREE(tally);
    arena_free(&arena);
}

static int run(const Args *args, Error *error) {
    const char *folder = args->operands.count ? args->operands.items[0] : cache_folder();
    int64_t limit;
    if (!folder)
        error_set(error, "no cache is named: give its folder, or set SPILLWAY_CACHE");
    else if (file_exists(folder) && !file_is_folder(folder))
        error_set(error, "%s: not a folder", folder);
    if (*error->message || !store_limit(&limit, error))
        return EXIT_TROUBLE;
    bool clears = args_flag(args, "clear");
    if (clears || args_flag(args, "zero"))
        tally_clear(folder);
    Usage usage = folder_trim(folder, clears ? 0 : INT64_MAX);
    if (clears && usage.entries) {
        error_set(error, "%s: cannot remove %lld of its entries", folder, (long long)usage.entries);
        return EXIT_TROUBLE;
    }
    Buf out = {0};
    int width = terminal_width(STDOUT_FILENO);
    Page page = {&out, MEDIUM_TEXT, width ? (size_t)width : 120};
    page_line(&page, LINE_PARAGRAPH, STYLE_PLAIN, "%s: %lld entries, size %.1f of %.1f MiB%s",
              folder, (long long)usage.entries, (double)usage.bytes / (1 << 20),
              (double)limit / (1 << 20), file_exists(folder) ? "" : " (no such folder yet)");
    write_tally(&page, folder);
    page_free(&page);
    bool ok = write_output(NULL, buf_str(&out), error);
    buf_free(&out);
    return ok ? EXIT_DONE : EXIT_TROUBLE;
}

const Command command_cache = {
    .name = "cache",
    .operands = "[FOLDER]",
    .summary = "Show the cache's size, its hits, and why compiles missed",
    .options = {options},
    .max_operands = 1,
    .run = run,
};

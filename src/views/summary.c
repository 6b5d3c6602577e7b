#include "views/summary.h"

#include "analysis/occupancy.h"
#include "model/name.h"
#include "views/changes.h"
#include "views/findings.h"
#include "views/kernels.h"
#include "views/profile.h"
#include "views/show.h"
#include "views/sites.h"

#include <inttypes.h>

// How many of each are shown.
enum {
    REPORT_FINDINGS = 9,
    GATE_FINDINGS = 20,
    BASELINE_CHANGES = 3,
    BASELINE_CHANGES_IN_COMMENT = 15,
    DIFF_CHANGES = 12,
    EVERY_ENTRY_UP_TO = 30,
    KERNEL_ROWS = 20,
    KERNEL_ROWS_BELOW_FINDINGS = 5,
    CLIFFS = 4,
    NEAR_REGISTERS = 8,
    NEAR_SHARED = 2048,
    SENTENCES = 8,
};

static size_t budget(const Report *report, size_t usual) {
    return report->display.all ? SIZE_MAX : usual;
}

// "2 kernels and 1 device function", without a kind that there is none of.
static const char *count_kinds(const Build *build, size_t kernels, size_t functions) {
    const char *first = build_printf(build, "%zu kernel%s", kernels, plural(kernels));
    return !functions ? first
                      : build_printf(build, "%s%s%zu device function%s", kernels ? first : "",
                                     kernels ? " and " : "", functions, plural(functions));
}

static void write_spill_totals(Page *page, const Build *build, const Listing *listing) {
    size_t spilling = 0;
    size_t functions = 0;
    size_t entries = 0;
    size_t unknown = 0;
    for (const Family *family = listing->families;
         family < listing->families + listing->family_count; family++) {
        size_t before = entries;
        for (size_t i = 0; i < family->count; i++) {
            entries += kernel_spills(family->entries[i]);
            unknown += !kernel_spills_known(family->entries[i]);
        }
        spilling += entries > before;
        functions += entries > before && family->worst->flags & KERNEL_FUNCTION;
    }
    const char *who = count_kinds(build, spilling - functions, functions);
    const char *verb = spilling == 1 ? "spills" : "spill";
    if (spilling && listing->count > listing->family_count)
        page_printf(page, STYLE_WARN, "%s %s (%zu of %zu entries). ", who, verb, entries,
                    listing->count);
    else if (spilling)
        page_printf(page, STYLE_WARN, "%s %s. ", who, verb);
    else if (listing->count && !unknown)
        page_add(page, STYLE_GOOD,
                 build_is_complete(build) && !build->filter ? "No spills. "
                                                            : "No spills in what was read. ");
    if (unknown)
        page_printf(page, STYLE_PLAIN, "Spills are unknown for %zu of %zu %s. ", unknown,
                    listing->count, entry_word(listing->count));
}

static void write_local_memory_total(Page *page, const Report *report) {
    Map kernels = {0};
    VEC_EACH (topic, report->topics) {
        for (size_t i = 0; topic->id == FINDING_LOCAL_MEMORY && i < topic->count; i++)
            family_number(&kernels, topic->notices[i].item->name, topic->notices[i].item->file);
    }
    if (kernels.count)
        page_printf(page, STYLE_WARN, "%zu %s local memory. ", kernels.count,
                    kernels.count == 1 ? "kernel uses" : "kernels use");
    map_free(&kernels);
}

void write_overview(Page *page, const Report *report, const Listing *listing) {
    size_t functions = 0;
    size_t said[SEVERITY_ERROR + 1] = {0};
    for (size_t i = 0; i < listing->family_count; i++)
        functions += (listing->families[i].worst->flags & KERNEL_FUNCTION) != 0;
    VEC_EACH (diagnostic, report->build->diagnostics)
        said[diagnostic->severity] += diagnostic->count;

    page_begin(page, LINE_TITLE);
    page_add(page, STYLE_STRONG,
             listing->count
                 ? count_kinds(report->build, listing->family_count - functions, functions)
                 : "No kernel's figures");
    write_archs(page, " on ", &report->archs);
    page_end(page);

    if (!listing->count && !said[SEVERITY_ERROR] && !said[SEVERITY_WARNING])
        return;
    page_begin(page, LINE_PARAGRAPH);
    write_spill_totals(page, report->build, listing);
    write_local_memory_total(page, report);
    if (said[SEVERITY_ERROR])
        page_printf(page, STYLE_BAD, "%zu error%s. ", said[SEVERITY_ERROR],
                    plural(said[SEVERITY_ERROR]));
    size_t warnings = said[SEVERITY_WARNING];
    if (warnings)
        page_printf(page, STYLE_WARN, "%zu warning%s.", warnings, plural(warnings));
    else if (build_has_warnings(report->build) && !said[SEVERITY_ERROR])
        page_add(page, STYLE_GOOD, "No warnings.");
    page_end(page);
}

// A far cliff, or one at an assumed block size, interests only someone who looks at few entries.
static void write_cliffs(Page *page, const Report *report, const Kernel **entries, size_t count) {
    const Kernel *chosen[CLIFFS];
    const char *names[CLIFFS];
    Cliffs cliffs[CLIFFS];
    size_t found = 0;
    for (size_t i = 0; i < count && found < CLIFFS; i++) {
        Cliffs *own = &cliffs[found];
        if (!occupancy_cliffs(entries[i], own) || !own->blocks_gained)
            continue;
        bool near = own->fewer_registers <= NEAR_REGISTERS && own->fewer_shared <= NEAR_SHARED;
        if (count <= CLIFFS || (near && entries[i]->block_from != BLOCK_ASSUMED)) {
            chosen[found] = entries[i];
            names[found++] = build_name(report->build, entries[i]->symbol);
        }
    }
    if (found)
        page_line(page, LINE_HEADING, STYLE_STRONG, "Next occupancy cliffs");
    fit_names(page, names, found);
    for (size_t i = 0; i < found; i++) {
        Buf text = {0};
        occupancy_write_gain(&text, &cliffs[i]);
        page_begin(page, LINE_ITEM);
        page_add(page, STYLE_CODE, names[i]);
        page_printf(page, STYLE_PLAIN, " on %s at %s%" PRId64 " threads: %s",
                    arch_name(chosen[i]->arch).text,
                    chosen[i]->block_from == BLOCK_ASSUMED ? "an assumed " : "",
                    chosen[i]->metrics.value[METRIC_BLOCK_SIZE], buf_cstr(&text));
        page_end(page);
        buf_free(&text);
    }
}

// Of the first `count`, how many are left without those at the end that a profile never ran.
static size_t without_idle(const Report *report, const Listing *listing, size_t count) {
    const Display *display = &report->display;
    if (display->sort == SORT_NAME ||
        (display->sort == SORT_METRIC && display->metric != METRIC_TIME))
        return count;
    size_t kept = count;
    while (kept && !listing->families[kept - 1].worst->metrics.value[METRIC_LAUNCHES])
        kept--;
    return kept ? kept : count;
}

static void write_top_kernels(Page *page, const Report *report, const Listing *listing,
                              size_t rows) {
    const Kernel *worst[KERNEL_ROWS];
    const Kernel **entries = listing->entries;
    size_t count = listing->count;
    if (count <= budget(report, EVERY_ENTRY_UP_TO)) {
        page_gap(page);
    } else {
        count = listing->family_count < rows ? listing->family_count : rows;
        count = without_idle(report, listing, count);
        for (size_t i = 0; i < count; i++)
            worst[i] = listing->families[i].worst;
        entries = worst;
        page->shortened = true;
        const Display *display = &report->display;
        page_begin(page, LINE_HEADING);
        if (count == listing->family_count)
            page_add(page, STYLE_STRONG, "All kernels");
        else
            page_printf(page, STYLE_STRONG, "The %s %zu of %zu kernels",
                        display->sort == SORT_NAME ? "first" : "top", count, listing->family_count);
        page_printf(page, STYLE_PLAIN, " by %s%s",
                    display->sort == SORT_METRIC ? metric_info(display->metric)->name
                    : display->sort == SORT_NAME ? "name"
                    : has_profile(report->build) ? "time"
                                                 : "spills, stack and registers",
                    listing->count > listing->family_count ? ", each at its worst" : "");
        page_end(page);
    }
    write_kernel_table(page, report, entries, count, KERNELS_NAMED);
    write_cliffs(page, report, entries, count);
    write_legend(page, entries, count);
}

static void write_sentences(Page *page, const Report *report, LineKind kind, const char *lead,
                            const Strings *sentences) {
    size_t shown = details_shown(page, report, SENTENCES, sentences->count);
    if (shown)
        page_line(page, kind, STYLE_STRONG, "%s", lead);
    for (size_t i = 0; i < shown; i++)
        page_line(page, LINE_ITEM, STYLE_PLAIN, "%s", sentences->items[i]);
    write_more(page, LINE_ITEM, sentences->count - shown, "line");
}

static void write_hints(Page *page, const Report *report) {
    const Topic *first = report->topics.count ? report->topics.items : NULL;
    bool spills = false;
    const Item *placed = NULL; // the first whose lines are known
    VEC_EACH (topic, report->topics) {
        const Item *item = topic->notices->item;
        if (topic->ruling == RULING_ACCEPTED)
            continue;
        spills |= item_is_spill(item);
        placed = !placed && item->name && item_sites(report->build, item).count ? item : placed;
    }
    const char *hint = spills ? sites_hint(report->build) : NULL;
    if (hint)
        page_line(page, LINE_PARAGRAPH, STYLE_FAINT, "%s", hint);
    if (placed)
        page_line(page, LINE_PARAGRAPH, STYLE_FAINT,
                  "`spillway show INPUT -k %s` shows the first in depth, and what to try.",
                  name_id(placed->name).text);
    if (first && first->ruling != RULING_ACCEPTED)
        page_line(page, LINE_PARAGRAPH, STYLE_FAINT,
                  "`spillway explain %s` gives a finding's cause and cure.",
                  finding_info(first->id)->id);
    if (page->shortened)
        page_line(page, LINE_PARAGRAPH, STYLE_FAINT, "`--all` shows the rest%s.",
                  report->kind == REPORT_KERNELS && report->build->kernels.count
                      ? "; see also `--view matrix` and `--view occupancy`"
                      : "");
}

static void write_baseline_changes(Page *page, const Report *report) {
    bool comment = page->medium == MEDIUM_MARKDOWN;
    if (report->diff)
        write_changes(page, report,
                      budget(report, comment ? BASELINE_CHANGES_IN_COMMENT : BASELINE_CHANGES));
}

static void write_report(Page *page, const Report *report) {
    Listing listing = listing_of(report);
    write_overview(page, report, &listing);
    write_profile_overview(page, report);
    write_topics(page, report, budget(report, REPORT_FINDINGS));
    write_baseline_changes(page, report);
    size_t rows = report->topics.notice_count > REPORT_FINDINGS / 2 ? KERNEL_ROWS_BELOW_FINDINGS
                                                                    : KERNEL_ROWS;
    if (listing.count)
        write_top_kernels(page, report, &listing, rows);
    else
        page_gap(page);
    write_hints(page, report);
}

void write_headline(Page *page, const Report *report) {
    static const Style styles[] = {STYLE_GOOD, STYLE_BAD, STYLE_BAD};
    Buf text = {0};
    report_write_headline(&text, report);
    page_line(page, LINE_TITLE, styles[report->verdict->outcome], "%s", buf_cstr(&text));
    buf_free(&text);
}

// Markdown is read from the top, and may be cut off below. A terminal is read from the bottom.
static bool is_read_from_top(const Page *page) {
    return page->medium != MEDIUM_TEXT;
}

void write_checks(Page *page, const Report *report) {
    LineKind lead = page->medium == MEDIUM_HTML ? LINE_HEADING : LINE_PARAGRAPH;
    page->unfolded = false;
    write_sentences(page, report, lead, "Looked at", &report->verdict->looked_at);
    write_sentences(page, report, lead, "Could not check", &report->verdict->unchecked);
}

void write_verdict(Page *page, const Report *report) {
    if (is_read_from_top(page))
        write_headline(page, report);
    page_gap(page);
    write_checks(page, report);
    if (!is_read_from_top(page))
        write_headline(page, report);
}

static void write_gate(Page *page, const Report *report) {
    if (is_read_from_top(page))
        write_verdict(page, report);
    write_profile_overview(page, report);
    write_topics(page, report, budget(report, GATE_FINDINGS));
    write_baseline_changes(page, report);
    page_gap(page);
    write_hints(page, report);
    if (!is_read_from_top(page))
        write_verdict(page, report);
}

static void write_diff(Page *page, const Report *report) {
    write_changes(page, report, budget(report, DIFF_CHANGES));
    write_diff_caveats(page, report->diff);
    size_t recoded = 0;
    VEC_EACH (change, report->diff->kernels)
        recoded += change->code_changed;
    if (recoded > (report->code != NULL))
        page_line(page, LINE_PARAGRAPH, STYLE_FAINT, "%s",
                  report->code
                      ? "Other entries' code changed too: `--kernel` and `--arch` choose one."
                      : "`--kernel NAME` shows the instructions that changed.");
    write_hints(page, report);
}

bool summary_view(Page *page, const Report *report, Error *error) {
    if (page->medium == MEDIUM_CSV)
        return report->kind == REPORT_DIFF   ? changes_view(page, report, error)
               : report->kind == REPORT_GATE ? findings_view(page, report, error)
                                             : kernels_view(page, report, error);
    if (report->kind == REPORT_SHOW)
        return show_view(page, report, error);
    if (report->kind == REPORT_DIFF)
        write_diff(page, report);
    else if (report->kind == REPORT_GATE)
        write_gate(page, report);
    else
        write_report(page, report);
    return true;
}

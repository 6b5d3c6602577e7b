#include "views/findings.h"

#include "render/table.h"
#include "views/sites.h"
#include "views/templates.h"

enum {
    DETAILS_SHOWN = 3, // places, callees or spill sites of one notice
    CHAIN_LINES_SHOWN = 5,
    FIRST_ERRORS_SHOWN = 12,
    SHOWN_MIN = 1,
};

// A topic as it is shown: its groups of messages, then its other notices.
typedef struct {
    const Topic *topic;
    DiagnosticGroups groups;
    size_t others;
    size_t shown;
} Section;

static size_t section_length(const Section *section) {
    return section->groups.count + section->others;
}

// The item's message has named the worst, so a lone one needs no line.
static void write_callees(Page *page, const Report *report, const Kernel *kernel) {
    size_t spilling = 0;
    for (size_t i = 0; i < kernel->callee_count; i++)
        spilling += spill_bytes(&kernel->callees[i].metrics) > 0;
    if (spilling < 2)
        return;
    size_t shown = details_shown(page, report, DETAILS_SHOWN, spilling);
    for (size_t i = 0, left = shown; left; i++) {
        const Callee *callee = &kernel->callees[i];
        if (!spill_bytes(&callee->metrics))
            continue;
        left--;
        const char *name = build_name(report->build, callee->symbol);
        fit_names(page, &name, 1);
        Buf text = {0};
        callee_write(&text, name, callee);
        page_line(page, LINE_DETAIL, STYLE_PLAIN, "%s", buf_cstr(&text));
        buf_free(&text);
    }
    write_more(page, LINE_DETAIL, spilling - shown, "callee");
}

static void write_sites(Page *page, const Report *report, const Item *item) {
    Sites sites = item_sites(report->build, item);
    size_t shown = details_shown(page, report, DETAILS_SHOWN, sites.count);
    for (size_t i = 0; i < shown; i++) {
        Buf text = {0};
        site_write(&text, item->kernel, &sites.items[i], report->display.all);
        page_line(page, LINE_DETAIL, STYLE_PLAIN, "at %s", buf_cstr(&text));
        buf_free(&text);
    }
    write_more(page, LINE_DETAIL, sites.count - shown, "line");
}

static void write_wording(Page *page, const Report *report, const Wording *wording,
                          bool name_archs) {
    page_begin(page, LINE_DETAIL);
    if (name_archs && wording->archs.count) {
        write_scope(page, report, "", &wording->archs);
        page_add(page, STYLE_PLAIN, ": ");
    }
    page_add(page, STYLE_PLAIN, wording->item->message);
    if (wording->item->reason)
        page_printf(page, STYLE_FAINT, " (%s)", wording->item->reason);
    page_end(page);
}

// Spills and local memory show only their worst, but a kernel may break several limits.
static void write_wordings(Page *page, const Report *report, const Notice *notice) {
    size_t count = notice->wording_count;
    bool spill = item_is_spill(notice->item) || notice->item->id == FINDING_LOCAL_MEMORY;
    size_t shown = details_shown(page, report, spill ? 1 : DETAILS_SHOWN, count);
    page->shortened |= shown < count;
    const Wording *wording = notice->wordings;
    for (size_t i = 0; i < shown; i++, wording = wording->next) {
        const Item *item = wording->item;
        write_wording(page, report, wording, count > 1 && notice->archs.count > 1);
        if (item->kernel && item->id == FINDING_CALLEE_SPILL)
            write_callees(page, report, item->kernel);
        if (i == 0 || report->display.all)
            write_sites(page, report, item);
    }
    if (!spill)
        write_more(page, LINE_DETAIL, count - shown, "figure");
}

static void write_notice(Page *page, const Report *report, const Notice *notice, const char *name) {
    const Item *item = notice->item;
    page_begin(page, LINE_ITEM);
    if (!name) {
        if (item->file) {
            write_place(page, item->file, item->line);
            page_add(page, STYLE_PLAIN, ": ");
        }
        page_add(page, STYLE_PLAIN, item->message);
        write_archs(page, ", on ", &item->archs);
        if (item->reason)
            page_printf(page, STYLE_FAINT, " (%s)", item->reason);
        page_end(page);
        return;
    }
    write_kernel(page, report->build, item->kernel, name);
    write_source(page, report, item->kernel, item->file);
    write_scope(page, report, " on ", &notice->archs);
    page_end(page);
    write_wordings(page, report, notice);
}

// The source line, instantiations and includes; for a failed build, the end of its log.
static void write_chain(Page *page, const Report *report, const Diagnostic *diagnostic) {
    size_t most = diagnostic->id == FINDING_BUILD_FAILED
                      ? SIZE_MAX
                      : details_shown(page, report, CHAIN_LINES_SHOWN, SIZE_MAX);
    size_t count = 0;
    Str line;
    for (Str rest = str(diagnostic->chain ? diagnostic->chain : ""); str_next(&rest, "\n", &line);)
        if (count++ < most)
            page_line(page, LINE_DETAIL, STYLE_FAINT, "%.*s", STR_ARG(str_trim(line)));
    write_more(page, LINE_DETAIL, count > most ? count - most : 0, "line");
}

// Whether the member's message differs from the group's in more than its kernel's name.
static bool says_more(const Diagnostic *member, const DiagnosticGroup *group) {
    Str own = str(member->message);
    Str common = str(group->message);
    size_t at = member->symbol ? str_find(own, member->symbol) : STR_NOT_FOUND;
    if (at == STR_NOT_FOUND || str_equal(own, common))
        return !str_equal(own, common);
    Str rest = str_skip(common, at);
    return !str_equal(str_head(own, at), str_head(common, at)) || !str_eat(&rest, "...") ||
           !str_equal(rest, str_skip(own, at + strlen(member->symbol)));
}

// `left` is the number of further members that are not shown.
static void write_member(Page *page, const Report *report, const DiagnosticGroup *group,
                         const Diagnostic *member, size_t left) {
    page_begin(page, LINE_DETAIL);
    write_diagnostic_place(page, report->build, member);
    if (!left && group->member_count > 1 && says_more(member, group)) {
        page_add(page, STYLE_PLAIN, ": ");
        write_message(page, report, member->message);
    }
    page->shortened |= left > 0;
    if (left)
        page_printf(page, STYLE_FAINT, " and %zu more %s%s", left,
                    group->kernel_count == group->member_count ? "kernel" : "place", plural(left));
    page_end(page);
}

static void write_members(Page *page, const Report *report, const DiagnosticGroup *group) {
    size_t shown = details_shown(page, report, 1, group->member_count);
    bool explained =
        page->medium == MEDIUM_HTML || group->first_error || group->id == FINDING_BUILD_FAILED;
    for (size_t i = 0; i < shown; i++) {
        const Diagnostic *member = group->members[i];
        if (diagnostic_has_place(member))
            write_member(page, report, group, member, group->member_count - shown);
        if (report->display.all || (i == 0 && explained))
            write_chain(page, report, member);
    }
}

static void write_group(Page *page, const Report *report, const DiagnosticGroup *group) {
    page_begin(page, LINE_ITEM);
    if (group->count > 1)
        page_printf(page, STYLE_STRONG, "%zux ", group->count);
    if (group->first_error)
        page_add(page, STYLE_CODE, group->message);
    else
        write_message(page, report, group->message);
    if (group->code)
        page_printf(page, STYLE_FAINT, " (%s)", group->code);
    write_scope(page, report, " on ", &group->archs);
    page_end(page);
    // A long list would push the explanation out of sight.
    bool long_list = details_shown(page, report, 1, group->member_count) > 1;
    if (!long_list)
        write_members(page, report, group);
    if (group->explanation)
        page_line(page, LINE_DETAIL, STYLE_PLAIN, "%s", group->explanation);
    if (long_list)
        write_members(page, report, group);
}

// What the topic's notices are about.
static const char *subject_noun(const Topic *topic) {
    for (size_t i = 0; i < topic->count; i++) {
        const Kernel *kernel = topic->notices[i].item->kernel;
        if (kernel && kernel->flags & KERNEL_FUNCTION)
            return "function";
    }
    return topic->notices->item->name ? "kernel" : "finding";
}

static void write_heading(Page *page, const Report *report, const Section *section) {
    static const char *const gate_labels[RULING_COUNT] = {"NO VERDICT", "FAIL", "note", "accepted"};
    static const Style styles[] = {STYLE_STRONG, STYLE_WARN, STYLE_BAD};
    const Topic *topic = section->topic;
    Severity severity = SEVERITY_NOTE;
    for (size_t i = 0; i < topic->count; i++) {
        Severity own = item_severity(report, topic->notices[i].item);
        severity = own > severity ? own : severity;
    }
    bool by_ruling = report->kind == REPORT_GATE || topic->ruling == RULING_ACCEPTED;
    const Finding *finding = finding_info(topic->id);
    page->unfolded = severity == SEVERITY_ERROR || !report->build->kernels.count;
    page_begin(page, LINE_HEADING);
    page_printf(page, styles[severity], "%s %s",
                by_ruling ? gate_labels[topic->ruling] : severity_name(severity), finding->id);
    page_printf(page, STYLE_STRONG, ": %s", finding->title);

    if (section->groups.count > 1)
        page_printf(page, STYLE_PLAIN, " (%zu times)", topic->times_said);
    else if (section->others > 1)
        page_printf(page, STYLE_PLAIN, " (%zu%s)", section->others,
                    topic->notices->item->name
                        ? build_printf(report->build, " %ss", subject_noun(topic))
                        : "");
    page_end(page);
}

// A terminal has room only for the cures of what stopped the build or the gate.
static void write_cure(Page *page, const Topic *topic) {
    // Text between backquotes shows that the message has given the cure itself.
    bool given = topic->id == FINDING_NO_KERNELS && strchr(topic->notices->item->message, '`');
    if (!given &&
        (page->medium == MEDIUM_HTML || topic->ruling == RULING_BLOCKS || topic->first_error))
        page_line(page, LINE_NOTE, STYLE_PLAIN, "%s", finding_info(topic->id)->cure);
}

static void write_topic(Page *page, const Report *report, const Section *section) {
    const Topic *topic = section->topic;
    write_heading(page, report, section);
    size_t groups = section->shown < section->groups.count ? section->shown : section->groups.count;
    for (size_t i = 0; i < groups && !page->full; i++)
        write_group(page, report, &section->groups.items[i]);
    write_more(page, LINE_ITEM, section->groups.count - groups, "kind");

    VEC(const Notice *) notices = {0};
    Strings names = {0};
    Strings symbols = {0};
    for (size_t i = 0; i < topic->count && groups + notices.count < section->shown; i++) {
        if (!topic->notices[i].item->diagnostic) {
            VEC_PUSH(notices, &topic->notices[i]);
            VEC_PUSH(names, topic->notices[i].item->name);
            if (topic->notices[i].item->kernel)
                VEC_PUSH(symbols, topic->notices[i].item->kernel->symbol);
        }
    }
    fit_names(page, names.items, names.count);
    for (size_t i = 0; i < notices.count && !page->full; i++)
        write_notice(page, report, notices.items[i], names.items[i]);
    write_more(page, LINE_ITEM, section->others - notices.count, subject_noun(topic));
    // On the HTML page, each kernel's detail has its own.
    size_t causes =
        page->medium == MEDIUM_HTML ? 1 : details_shown(page, report, DETAILS_SHOWN, SIZE_MAX);
    if (topic->id == FINDING_SPILL)
        write_spill_causes(page, report->build, &symbols, causes);
    write_cure(page, topic);
    VEC_FREE(notices);
    VEC_FREE(names);
    VEC_FREE(symbols);
}

// Deals the budget out in rounds, in which what fails gets more than what is only shown. No topic
// takes much more than half.
static void share_budget(Section *sections, size_t count, size_t budget) {
    const size_t whole = budget;
    for (bool wanted = true; wanted && budget;) {
        wanted = false;
        for (Section *section = sections; section < sections + count; section++) {
            bool fails = section->topic->ruling <= RULING_FAILS;
            size_t share = fails ? 3 : 1;
            size_t most = fails ? whole / 2 + 1 : whole / 8 + 2;
            size_t wants = section_length(section) < most ? section_length(section) : most;
            for (; share && budget && section->shown < wants; share--, budget--)
                section->shown++;
            wanted |= section->shown < wants;
        }
    }
}

static void write_accepted(Page *page, const Report *report) {
    Buf list = {0};
    VEC_EACH (topic, report->topics)
        if (topic->ruling == RULING_ACCEPTED)
            buf_printf(&list, "%s%zu %s", list.len ? ", " : "", topic->count,
                       finding_info(topic->id)->id);
    if (list.len) {
        page_gap(page);
        page_line(page, LINE_PARAGRAPH, STYLE_PLAIN, "Accepted by the baseline or the policy: %s.",
                  buf_cstr(&list));
    }
    buf_free(&list);
}

void write_topics(Page *page, const Report *report, size_t budget) {
    bool with_accepted = budget == SIZE_MAX || page->medium == MEDIUM_HTML;
    VEC(Section) sections = {0};
    VEC_EACH (topic, report->topics) {
        if (topic->ruling == RULING_ACCEPTED && !with_accepted)
            continue;
        Section section = {topic, topic_groups(report->build, topic), 0, SHOWN_MIN};
        for (size_t i = 0; i < topic->count; i++)
            section.others += !topic->notices[i].item->diagnostic;
        // Each compile that failed has its own cause.
        while (section.shown < section.groups.count && section.shown < FIRST_ERRORS_SHOWN &&
               section.groups.items[section.shown].first_error)
            section.shown++;
        VEC_PUSH(sections, section);
    }
    if (sections.count && budget > sections.count)
        share_budget(sections.items, sections.count, budget - sections.count);
    VEC_EACH (section, sections)
        write_topic(page, report, section);
    if (!with_accepted)
        write_accepted(page, report);
    VEC_FREE(sections);
}

static void write_csv(Page *page, const Verdict *verdict) {
    static const char *const headings[] = {"ruling", "id",   "kernel",  "archs",
                                           "file",   "line", "message", "reason"};
    Table table = {.page = page};
    Buf archs = {0};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_column(&table, headings[i], COLUMN_TEXT);
    VEC_EACH (item, verdict->items) {
        archs.len = 0;
        arch_set_write(&archs, &item->archs);
        const char *const cells[] = {ruling_name(item->ruling), finding_info(item->id)->id,
                                     item->name, buf_cstr(&archs), item->file};
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            table_cell(&table, STYLE_PLAIN, cells[i]);
        if (item->line)
            table_number(&table, STYLE_PLAIN, item->line);
        else
            table_cell(&table, STYLE_PLAIN, NULL);
        table_cell(&table, STYLE_PLAIN, item->message);
        table_cell(&table, STYLE_PLAIN, item->reason);
    }
    table_end(&table);
    buf_free(&archs);
}

bool findings_view(Page *page, const Report *report, Error *error) {
    if (!report->verdict)
        return FAIL(error, "a diff has no findings: `spillway gate NEW --baseline OLD` has");
    if (page->medium == MEDIUM_CSV) {
        write_csv(page, report->verdict);
        return true;
    }
    Report whole = *report;
    whole.display.all = true;
    write_topics(page, &whole, SIZE_MAX);
    if (!report->topics.count)
        page_line(page, LINE_PARAGRAPH, STYLE_PLAIN, "No findings.");
    return true;
}

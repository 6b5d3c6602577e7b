#include "snapshot/rows.h"
#include "snapshot/snapshot.h"
#include "snapshot/walk.h"

typedef struct {
    RowReader rows;
    Input input;
    const char *toolkit, *filter;
    bool has_format, has_kernels, has_diagnostics, is_cut;
} Reading;

// What the members of a JSON object have shown so far.
typedef struct {
    bool numbered, has_kernels;
    bool familiar, foreign; // one is a snapshot's, and one is not
    bool ours;
} Signs;

static bool see_member(void *context, const char *name, const json_t *value, bool is_item) {
    static const char *const others[] = {
        "complete",       "shows_warnings",     "toolkit",      "findings",
        "verdict",        "looked_at",          "unchecked",    "totals",
        "kernel_changes", "warning_changes",    "size_changes", "toolkit_change",
        "compared",       "identical_code",     "from_log",     "filter",
        "profile",        "unmatched_launches", "ptxas_runs",   "shard_overlaps"};
    Signs *signs = context;
    Str key = str(name);
    bool known = is_item || row_list_is_known(key);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        known |= str_is(key, others[i]);
    if (str_is(key, "format")) {
        known = signs->numbered = json_is_integer(value);
        signs->ours = json_integer_value(value) > SNAPSHOT_FORMAT;
    } else if (str_is(key, "kind")) {
        const char *kind = json_string_value(value);
        signs->ours = !text_compare(kind, input_kind_name(INPUT_REPORT)) ||
                      !text_compare(kind, input_kind_name(INPUT_BASELINE));
    }
    signs->familiar |= known;
    signs->foreign |= !known;
    signs->has_kernels |= str_is(key, "kernels") && !value;
    signs->ours |= signs->numbered && signs->has_kernels;
    return !signs->ours;
}

// Tools that tidy JSON may have put any member first, so the ones that tell may lie beyond `text`
// or beyond damage. Then it is enough that all before were a snapshot's.
static bool opens_snapshot(Str text) {
    Signs signs = {0};
    bool whole = walk_object(text, see_member, &signs, &(Error){0});
    return signs.ours || (signs.familiar && !signs.foreign && (signs.numbered || !whole));
}

// One with a title or a code fence above it is refused by name, and not misread as a log.
bool snapshot_knows(Str head) {
    enum {
        TITLE_LINES_MAX = 3
    };
    Str line;
    head = str_without_bom(head);
    for (int i = 0; i < TITLE_LINES_MAX && !str_starts(str_trim(head), "{"); i++) {
        head = str_trim(head);
        str_next(&head, "\n", &line);
    }
    return opens_snapshot(head);
}

static bool find_format(void *format, const char *name, const json_t *value, bool is_item) {
    if (is_item || strcmp(name, "format") != 0)
        return true;
    *(json_int_t *)format = json_integer_value(value);
    return false;
}

bool snapshot_is_newer(Str text) {
    json_int_t format = 0;
    walk_object(text, find_format, &format, &(Error){0});
    return format > SNAPSHOT_FORMAT;
}

static bool find_kind(void *is_baseline, const char *name, const json_t *value, bool is_item) {
    if (is_item || strcmp(name, "kind") != 0)
        return true;
    *(bool *)is_baseline = !text_compare(json_string_value(value), input_kind_name(INPUT_BASELINE));
    return false;
}

bool snapshot_is_baseline(Str text) {
    bool is_baseline = false;
    walk_object(text, find_kind, &is_baseline, &(Error){0});
    return is_baseline;
}

static bool read_format(Reading *r, const json_t *value) {
    json_int_t format = json_integer_value(value);
    if (format > SNAPSHOT_FORMAT)
        return FAIL(r->rows.error,
                    "format %lld is from a newer Spillway. This one reads format %d: upgrade it",
                    format, SNAPSHOT_FORMAT);
    r->has_format = true;
    return format > 0 || FAIL(r->rows.error, "\"format\" must be a version number");
}

static bool visit(void *context, const char *name, const json_t *value, bool is_item) {
    Reading *r = context;
    Str key = str(name);
    if (is_item)
        return row_read(&r->rows, name, value);
    if (value && row_list_is_known(key))
        return FAIL(r->rows.error, "\"%s\" must be a list", name);
    if (str_is(key, "format"))
        return read_format(r, value);
    r->has_kernels |= str_is(key, "kernels");
    r->has_diagnostics |= str_is(key, "diagnostics");
    r->is_cut |= str_is(key, "complete") && !json_is_true(value);
    if (str_is(key, "shows_warnings"))
        r->input.has_warnings = json_is_true(value);
    r->input.from_log |= str_is(key, "from_log") && json_is_true(value);
    if (str_is(key, "ptxas_runs"))
        r->rows.build->ptxas_runs += (size_t)json_integer_value(value);
    if (str_is(key, "shard_overlaps"))
        r->rows.build->shard_overlaps += (size_t)json_integer_value(value);
    if (str_is(key, "filter"))
        r->filter = build_text(r->rows.build, json_string_value(value));
    if (str_is(key, "toolkit"))
        r->toolkit = build_text(r->rows.build, json_string_value(value));
    if (str_is(key, "kind") &&
        !text_compare(json_string_value(value), input_kind_name(INPUT_BASELINE)))
        r->input.kind = INPUT_BASELINE;
    return true;
}

bool snapshot_read(Build *build, const char *path, Str text, Error *error) {
    Reading r = {.rows = {build, error}, .input = {build_text(build, path), INPUT_REPORT, true}};
    r.rows.first_module = build->next_module;
    size_t first_kernel = build->kernels.count;
    if (!walk_object(text, visit, &r, error))
        return FAIL_IN(error, "%s", path);
    if (!r.has_format || !r.has_kernels || !r.has_diagnostics)
        return FAIL(error, "%s: not a whole report or baseline: it lacks \"%s\"", path,
                    !r.has_format    ? "format"
                    : !r.has_kernels ? "kernels"
                                     : "diagnostics");
    for (size_t i = first_kernel; r.toolkit && i < build->kernels.count; i++)
        if (!build->kernels.items[i].toolkit)
            build->kernels.items[i].toolkit = r.toolkit;
    if (r.filter) {
        build->filter = r.filter;
        build_add_gap(build, FINDING_FILTERED_REPORT, path, "it was written with %s", r.filter);
    }
    if (r.is_cut && build_is_complete(build))
        build_add_gap(build, FINDING_CUT_SHORT, path, "it was made from incomplete input");
    VEC_PUSH(build->inputs, r.input);
    return true;
}

// Writes random entries through random wrappings, and reads them back.
#include "log_text.h"
#include "unit.h"

#include <stdio.h>

#define FRAME_FORMAT "    %zu bytes stack frame, %zu bytes spill stores, %zu bytes spill loads"

enum {
    ROUNDS = 2000,
    ENTRIES_MAX = 6,
};

// One trial: its random numbers, and all its text.
typedef struct {
    uint64_t state;
    Build build;
} Trial;

static size_t pick(Trial *t, size_t count) {
    t->state = t->state * 6364136223846793005U + 1442695040888963407U;
    return count ? (size_t)(t->state >> 33) % count : 0;
}

#define PICK(t, array) ((array)[pick(t, COUNT_OF(array))])
#define TEXT(t, ...) build_printf(&(t)->build, __VA_ARGS__)

typedef struct {
    const char *symbol, *arch;
    size_t registers, stack, stores, loads, shared, callee_stores;
    bool warns;
} Entry;

static Entry random_entry(Trial *t, size_t number) {
    static const char *const names[] = {
        "k", "_Z4blurIfLi4EEvPT_", "mod_step$2_",
        "_ZN5flash6detail23forward_kernel_splitkvINS_6TraitsILi128ELi64EN7cutlass6half_"
        "tEEELb1ELb0EEEvNS_6ParamsEPKfS6_"};
    static const char *const archs[] = {"52", "80", "90a", "120f"};
    size_t spills = pick(t, 2);
    Entry r = {TEXT(t, "%s%zu", PICK(t, names), number)};
    r.arch = PICK(t, archs);
    r.registers = 1 + pick(t, 255);
    r.stack = pick(t, 3) * 408;
    r.stores = spills * (1 + pick(t, 2000));
    r.loads = spills * pick(t, 2000);
    r.shared = pick(t, 2) * (1 + pick(t, 49152));
    r.callee_stores = pick(t, 4) ? 0 : 1 + pick(t, 99);
    r.warns = !pick(t, 4);
    return r;
}

static void add_lines(Trial *t, Strings *lines, const Entry *r, bool modern) {
    if (r->warns)
        VEC_PUSH(*lines,
                 TEXT(t,
                      "ptxas warning : Value of threads per SM for entry %s is out of range. "
                      ".minnctapersm will be ignored",
                      r->symbol));
    VEC_PUSH(*lines, INFO "0 bytes gmem");
    VEC_PUSH(*lines, TEXT(t, INFO "Compiling entry function '%s' for 'sm_%s'", r->symbol, r->arch));
    VEC_PUSH(*lines, TEXT(t, INFO "Function properties for %s", r->symbol));
    VEC_PUSH(*lines, TEXT(t, FRAME_FORMAT, r->stack, r->stores, r->loads));
    const char *shared = r->shared ? TEXT(t, ", %zu bytes smem", r->shared) : "";
    VEC_PUSH(*lines, TEXT(t, INFO "Used %zu registers%s%s, 360 bytes cmem[0]", r->registers,
                          modern ? ", used 1 barriers" : "", shared));
    if (modern)
        VEC_PUSH(*lines, INFO "Compile time = 12.812 ms");
    if (r->callee_stores) {
        VEC_PUSH(*lines, INFO "Function properties for _Z4stepf");
        VEC_PUSH(*lines, TEXT(t, FRAME_FORMAT, (size_t)8, r->callee_stores, (size_t)0));
    }
}

static const char *replace(Trial *t, const char *text, const char *old, const char *new) {
    Buf out = {0};
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        buf_printf(&out, "%.*s%s", (int)(at - text), text, new);
    buf_text(&out, text);
    text = build_intern(&t->build, buf_str(&out));
    buf_free(&out);
    return text;
}

typedef struct {
    const char *before, *after; // each line
    const char *old, *new;      // in each line
} Wrapping;

static const Wrapping wrappings[] = {
    {"", ""},
    {"", "\r"},
    {"", "\n"},
    {"", "", "    ", " "},
    {"26>  ", " [C:\\my p\\k.vcxproj]"},
    {"2024-05-01T10:00:00.1234567Z ", ""},
    {"2024-05-01T10:00:00.123456Z 01E ", ""},
    {"build (12.8)\tRun make\t2024-05-01T10:00:00.1234567Z ", ""},
    {"[2024-05-01T10:00:00.123Z] ", ""},
    {"#12 34.5 ", ""},
    {"builder-1  | ", ""},
    {"      ", "  "},
    {"\033[0K\033[32;1m", "\033[0m"},
    {"> ", "", "_", "\\_"},
    {"| ", " | |"},
    {"// ", "", "'", "\xE2\x80\x99"},
    {"<span class=\"l\">", "</span><br>", "'", "&#39;"},
    {"", "", " ", "\xC2\xA0"},
    {"** ", ""},
    {"\xE2\x94\x82 ", "   \xE2\x94\x82"},
    {"warning: gpu-sys@0.1.0: ", ""},
    {"(Worker pid=77) ", ""},
    {"I0501 10:00:00.123 77 asm_compiler.cc:369] ", ""},
};

// These come last: they put the lines in strings, or lose their breaks.
static const Wrapping outermost[] = {
    {"", "\n"},
    {"", "\n"},
    {"", "\n"},
    {"      \"", "\\n\",\n"},
    {"{\"log\":\"", "\\n\",\"stream\":\"stderr\"}\n"},
    {"", "\\n", "'", "\\'"},
};

static const char *carry(Trial *t, const Wrapping *wrapping, const char *line) {
    if (wrapping->old)
        line = replace(t, line, wrapping->old, wrapping->new);
    return TEXT(t, "%s%s%s", wrapping->before, line, wrapping->after);
}

static const char *quote(Trial *t, const char *line) {
    static const char *const escapes[][2] = {{"\\", "\\\\"}, {"\"", "\\\""}, {"\033", "\\u001b"},
                                             {"\n", "\\n"},  {"\r", "\\r"},  {"\t", "\\t"}};
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        line = replace(t, line, escapes[i][0], escapes[i][1]);
    return line;
}

// Reads `log` into a Build of its own.
static const char *reading(Trial *t, Str log) {
    Build build;
    build_init(&build);
    const char *text = build_text(&t->build, read_into(&build, log, &(LogContext){0}));
    build_free(&build);
    return text;
}

static const char *expected(Trial *t, const Entry *entries, size_t count) {
    const char *kernels = "";
    const char *warnings = "";
    for (const Entry *r = entries; r < entries + count; r++) {
        const char *callee =
            r->callee_stores ? TEXT(t, " calls _Z4stepf:%zu", r->callee_stores) : "";
        kernels = TEXT(t, "%s%s sm_%s r%zu f%zu/%zu/%zu s%zu%s\n", kernels, r->symbol, r->arch,
                       r->registers, r->stack, r->stores, r->loads, r->shared, callee);
        if (r->warns)
            warnings = TEXT(t, "%sptxas warning launch-bounds-ignored of %s on sm_%s\n", warnings,
                            r->symbol, r->arch);
    }
    return TEXT(t, "%s%s", kernels, warnings);
}

// A random log's entries and lines, for a function that makes text of them and checks its reading.
typedef struct {
    Entry entries[ENTRIES_MAX];
    size_t count;
    size_t starts[ENTRIES_MAX + 1]; // of each entry's lines
    Strings lines;
    Buf text;
} Log;

static void run(bool (*holds)(Trial *, Log *)) {
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        Trial t = {seed};
        build_init(&t.build);
        Log log = {.count = 1 + pick(&t, ENTRIES_MAX)};
        for (size_t i = 0; i < log.count; i++) {
            log.entries[i] = random_entry(&t, i);
            add_lines(&t, &log.lines, &log.entries[i], seed % 2);
            log.starts[i + 1] = log.lines.count;
        }
        if (!holds(&t, &log)) {
            (void)fprintf(stderr, "%s\nreads as\n%s", buf_cstr(&log.text),
                          reading(&t, buf_str(&log.text)));
            fail_msg("seed %d", (int)seed);
        }
        VEC_FREE(log.lines);
        buf_free(&log.text);
        build_free(&t.build);
    }
}

static bool reads_exactly(Trial *t, const Log *log) {
    return reading(t, buf_str(&log->text)) == expected(t, log->entries, log->count);
}

static bool survives_wrappings(Trial *t, Log *log) {
    const Wrapping *inner = &PICK(t, wrappings);
    const Wrapping *outer = &PICK(t, wrappings);
    outer = outer == inner ? wrappings : outer;
    const Wrapping *last = &PICK(t, outermost);
    VEC_EACH (line, log->lines) {
        const char *text = carry(t, outer, carry(t, inner, *line));
        buf_text(&log->text, carry(t, last, last->after[0] == '\\' ? quote(t, text) : text));
    }
    buf_char(&log->text, '\n');
    return reads_exactly(t, log);
}

static bool survives_lost_breaks(Trial *t, Log *log) {
    VEC_EACH (line, log->lines)
        buf_printf(&log->text, "%s ", *line);
    buf_char(&log->text, '\n');
    return reads_exactly(t, log);
}

static void wrap(Trial *t, Log *log, Strings lines, bool at_spaces) {
    size_t width = 40 + pick(t, 100);
    VEC_EACH (line, lines) {
        for (Str rest = str(*line); rest.len;) {
            Str piece = str_head(rest, width);
            const char *space = memrchr(piece.ptr, ' ', piece.len);
            if (at_spaces && piece.len < rest.len && space && space > piece.ptr)
                piece.len = (size_t)(space - piece.ptr);
            buf_printf(&log->text, "%.*s\n", STR_ARG(piece));
            rest = str_skip(rest, piece.len);
        }
    }
}

static bool survives_wrapping(Trial *t, Log *log) {
    wrap(t, log, log->lines, pick(t, 2));
    return reads_exactly(t, log);
}

// Each entry is a job of its own. A function's name and frame are one write.
static void interleave(Trial *t, Log *log, bool tagged) {
    size_t next[ENTRIES_MAX];
    memcpy(next, log->starts, sizeof next);
    for (size_t left = log->lines.count; left;) {
        size_t job = pick(t, log->count);
        for (bool more = true; more && next[job] < log->starts[job + 1]; left--) {
            const char *line = log->lines.items[next[job]++];
            buf_printf(&log->text, "%s%s\n", tagged ? TEXT(t, "%zu>", job + 1) : "", line);
            more = pick(t, 2) || (!tagged && strstr(line, "properties"));
        }
    }
}

static bool tags_untangle_jobs(Trial *t, Log *log) {
    interleave(t, log, true);
    const char *read = reading(t, buf_str(&log->text));
    const char *wanted = expected(t, log->entries, log->count);
    bool same = strlen(read) == strlen(wanted);
    for (Str rest = str(wanted), line; str_next(&rest, "\n", &line);)
        same &= strstr(read, TEXT(t, "%.*s\n", STR_ARG(line))) != NULL;
    return same;
}

static bool is_unknown_or(const Kernel *kernel, Metric metric, size_t value) {
    return !metric_known(&kernel->metrics, metric) ||
           kernel->metrics.value[metric] == (int64_t)value;
}

static bool has_only_true_figures(const Build *build, const Log *log) {
    bool all = true;
    VEC_EACH (k, build->kernels)
        for (const Entry *r = log->entries; r < log->entries + log->count; r++)
            all &= k->symbol != r->symbol || (is_unknown_or(k, METRIC_REGISTERS, r->registers) &&
                                              is_unknown_or(k, METRIC_STACK, r->stack) &&
                                              is_unknown_or(k, METRIC_SPILL_STORES, r->stores) &&
                                              is_unknown_or(k, METRIC_SPILL_LOADS, r->loads) &&
                                              is_unknown_or(k, METRIC_SHARED, r->shared));
    return all;
}

// Whether the Build has a gap, or every spill and warning of the entries.
static bool loses_nothing_silently(const Build *build, const Log *log) {
    ptrdiff_t missing = 0;
    for (const Entry *r = log->entries; r < log->entries + log->count; r++)
        missing += (r->stores > 0) + (r->callee_stores > 0) + r->warns;
    VEC_EACH (k, build->kernels) {
        missing -= spill_bytes(&k->metrics) ? (ptrdiff_t)k->count : 0;
        for (size_t i = 0; i < k->callee_count; i++)
            missing -= spill_bytes(&k->callees[i].metrics) > 0;
    }
    VEC_EACH (d, build->diagnostics)
        missing -= d->severity == SEVERITY_WARNING ? (ptrdiff_t)d->count : 0;
    return build->gaps.count || missing <= 0;
}

static bool mixing_misleads_nobody(Trial *t, Log *log) {
    interleave(t, log, false);
    read_into(&t->build, buf_str(&log->text), &(LogContext){0});
    bool archs_true = true;
    VEC_EACH (d, t->build.diagnostics)
        for (const Entry *r = log->entries; r < log->entries + log->count; r++)
            archs_true &= d->symbol != r->symbol || !d->archs.count ||
                          (d->archs.count == 1 &&
                           str_is(str_skip(str(arch_name(d->archs.items[0]).text), 3), r->arch));
    return archs_true && has_only_true_figures(&t->build, log) &&
           loses_nothing_silently(&t->build, log) && !t->build.gaps.count;
}

// One line loses its start, its end or a letter, or another program writes into it.
static bool damage_is_never_silent(Trial *t, Log *log) {
    if (!log->lines.items)
        return false;
    size_t victim = pick(t, log->lines.count);
    const char *line = log->lines.items[victim];
    int at = (int)pick(t, strlen(line));
    const char *damaged[] = {
        TEXT(t, "%.*s[ 50%%] Built target x\n%s", at, line, line + at),
        TEXT(t, "%.*s%s", at, line, line + at + (line[at] > '9')),
        TEXT(t, "%.*s", at < 14 ? 14 : at, line),
        line + at % 16,
    };
    log->lines.items[victim] = PICK(t, damaged);
    VEC_EACH (each, log->lines)
        buf_printf(&log->text, "%s\n", *each);
    read_into(&t->build, buf_str(&log->text), &(LogContext){0});
    return loses_nothing_silently(&t->build, log);
}

// Lines that were refilled as a paragraph may be too much to read, but must not mislead.
static bool reflowing_is_never_silent(Trial *t, Log *log) {
    const char *all = "";
    VEC_EACH (line, log->lines)
        all = TEXT(t, "%s%s ", all, *line);
    wrap(t, log, (Strings){&all, 1}, true);
    read_into(&t->build, buf_str(&log->text), &(LogContext){0});
    return has_only_true_figures(&t->build, log) && loses_nothing_silently(&t->build, log);
}

static bool a_cut_gives_no_false_figure(Trial *t, Log *log) {
    VEC_EACH (line, log->lines)
        buf_printf(&log->text, "%s\n", *line);
    log->text.len = 1 + pick(t, log->text.len);
    read_into(&t->build, buf_str(&log->text), &(LogContext){0});
    bool whole = true;
    VEC_EACH (kernel, t->build.kernels)
        whole &= metric_known(&kernel->metrics, METRIC_REGISTERS) && kernel_spills_known(kernel);
    return has_only_true_figures(&t->build, log) && (whole || t->build.gaps.count);
}

TEST(carried) {
    run(survives_wrappings);
}

TEST(on_one_line) {
    run(survives_lost_breaks);
}

TEST(wrapped) {
    run(survives_wrapping);
}

TEST(tagged_jobs) {
    run(tags_untangle_jobs);
}

TEST(mixed_jobs) {
    run(mixing_misleads_nobody);
}

TEST(damaged) {
    run(damage_is_never_silent);
}

TEST(reflowed) {
    run(reflowing_is_never_silent);
}

TEST(cut) {
    run(a_cut_gives_no_false_figure);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(carried),     cmocka_unit_test(on_one_line), cmocka_unit_test(wrapped),
        cmocka_unit_test(tagged_jobs), cmocka_unit_test(mixed_jobs),  cmocka_unit_test(damaged),
        cmocka_unit_test(reflowed),    cmocka_unit_test(cut),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

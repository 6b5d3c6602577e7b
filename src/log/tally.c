#include "log/tally.h"

#include "base/path.h"

enum {
    NAMED_MAX = 3
};

size_t tally_expect(Tally *tally, Str key, Expected compile) {
    MapEntry *known = map_put(&tally->by_key, key);
    if (!known->number) {
        VEC_PUSH(tally->compiles, compile);
        known->number = tally->compiles.count;
    }
    return known->number;
}

void tally_see_command(Tally *tally, const char *source, bool asks) {
    tally->any_asks |= asks;
    map_put(&tally->commanded, str(path_base(source)));
}

void tally_see_target(Tally *tally, Str target, TargetNews news) {
    Targets *targets = &tally->targets;
    // What was printed while no compile ran is a custom command's, and makes up for no silent one.
    // But standard error may have been saved above all of these lines.
    if (!targets->open && !targets->unbounded && !tally->commanded.count &&
        (targets->any_line || news == TARGET_BUILT))
        tally->modules.count = tally->named = targets->kept_modules;
    targets->kept_modules = tally->modules.count;
    targets->any_line = true;
    targets->any_built |= news == TARGET_BUILT;
    targets->unbounded |= news == TARGET_COMPILES && !target.len;
    MapEntry *is_open = map_put(&targets->is_open, target);
    targets->open -= is_open->number;
    is_open->number = news == TARGET_COMPILES && target.len;
    targets->open += is_open->number;
}

void tally_see_module(Tally *tally, size_t last) {
    tally->total.modules++;
    VEC_PUSH(tally->modules, (Arch){0});
    if (last)
        tally->compiles.items[last - 1].printed.modules++;
}

void tally_see_entry(Tally *tally, size_t last, Arch arch, bool starts_module) {
    tally->total.entries++;
    if (last)
        tally->compiles.items[last - 1].printed.entries++;
    if (starts_module && tally->named < tally->modules.count)
        tally->modules.items[tally->named++] = arch;
}

void tally_see_repeat(Tally *tally, size_t last) {
    if (last)
        tally->compiles.items[last - 1].printed.repeats++;
}

// How many sources have surely printed: each has at most one module of an architecture.
static size_t sources_seen(const Tally *tally) {
    Map counts = {0};
    size_t most = 0;
    size_t archless = 0;
    VEC_EACH (arch, tally->modules) {
        size_t count = arch->number ? ++map_put(&counts, MAP_KEY(*arch))->number : 0;
        most = count > most ? count : most;
        archless += !arch->number;
    }
    size_t archs = counts.count ? counts.count : 1;
    map_free(&counts);
    return most + (archless + archs - 1) / archs;
}

static bool is_silent(const Expected *compile) {
    return !compile->printed.modules && !compile->printed.entries;
}

static size_t modules_of(const Expected *compile) {
    return compile->sources * (compile->archs ? compile->archs : 1);
}

// Whether it should have printed figures of its own.
static bool owes_figures(const Tally *tally, const Expected *compile, bool link_assembled) {
    if (!compile->source || compile->at_link)
        return false;
    if (compile->announced && map_get(&tally->commanded, str(path_base(compile->source))))
        return false;
    // An announcement does not say whether the compile has -dlto or -rdc.
    if (compile->announced && link_assembled && is_silent(compile))
        return false;
    return tally->total.modules || tally->total.entries ||
           !(compile->relocatable || compile->announced);
}

static void drop_excused(Tally *tally, Build *build) {
    const Expected *last_assembled = NULL;
    VEC_EACH (compile, tally->compiles)
        last_assembled = !compile->source && !is_silent(compile) ? compile : last_assembled;
    size_t kept = 0;
    VEC_EACH (compile, tally->compiles) {
        bool link_assembled = last_assembled && compile < last_assembled;
        if (compile->at_link && is_silent(compile) && !link_assembled && !tally->linked)
            build_add_gap(build, FINDING_UNSEEN_SOURCE, compile->source,
                          "it was compiled with -dlto, and no device link shows figures");
        if (owes_figures(tally, compile, link_assembled))
            tally->compiles.items[kept++] = *compile;
    }
    tally->compiles.count = kept;
}

// Where jobs overlap, output follows any compile's line, and only the totals are sure.
static bool falls_short(const Tally *tally) {
    size_t sources = 0;
    size_t modules = 0;
    bool any_silent = false;
    bool archs_named = true;
    VEC_EACH (compile, tally->compiles) {
        sources += compile->sources;
        modules += modules_of(compile);
        // Repeats may be the later architectures of the compile before, unless it has this source.
        bool only_repeats = compile->printed.modules == compile->printed.repeats &&
                            !compile->alone && compile != tally->compiles.items &&
                            strcmp(path_base(compile->source), path_base(compile[-1].source)) != 0;
        any_silent |= is_silent(compile) || only_repeats;
        archs_named &= compile->archs > 0;
    }
    return tally->total.modules && (tally->modules.count < modules ||
                                    (any_silent && !archs_named && sources_seen(tally) < sources));
}

// Why the compile is surely unseen, or NULL.
static const char *certain_cause(const Tally *tally, const Expected *compile, bool is_short,
                                 bool asked_elsewhere) {
    if (compile->unasked && (is_short || (is_silent(compile) && !asked_elsewhere)))
        return str_ends(str(compile->source), ".cuf") ? "its command has no `-gpu=ptxinfo`"
                                                      : "its command has no `-Xptxas -v`";
    if (compile->alone && is_silent(compile))
        return "its compile printed no figures";
    if (compile->alone && tally->total.modules && compile->printed.modules < modules_of(compile))
        return "its compile printed no figures for some of its architectures";
    return NULL;
}

static void add_gaps(Tally *tally, const Cursor *cursor) {
    drop_excused(tally, cursor->build);
    bool is_short = falls_short(tally);
    bool asked_elsewhere = false; // as by NVCC_APPEND_FLAGS
    VEC_EACH (compile, tally->compiles)
        asked_elsewhere |= compile->unasked && !is_silent(compile) && !tally->any_asks;
    bool blamed = false;
    Buf names = {0};
    size_t named = 0;
    VEC_EACH (compile, tally->compiles) {
        const char *cause = certain_cause(tally, compile, is_short, asked_elsewhere);
        if (cause)
            build_add_gap(cursor->build, FINDING_UNSEEN_SOURCE, compile->source, "%s", cause);
        else if (compile->printed.modules < modules_of(compile) && named++ < NAMED_MAX)
            buf_printf(&names, "%s%s", names.len ? ", " : "; too few follow ", compile->source);
        blamed |= cause != NULL;
    }
    if (is_short && !blamed)
        build_add_gap(cursor->build, FINDING_UNSEEN_SOURCE, cursor->path,
                      "it shows more compiles than it has figures for%s%s", buf_cstr(&names),
                      named > NAMED_MAX ? " and others" : "");
    buf_free(&names);
}

void tally_end_file(Tally *tally, Cursor *cursor) {
    cursor->build->ptxas_runs += tally->total.modules;
    if (tally->targets.open && tally->targets.any_built && !cursor->failed)
        cursor_cut(cursor, "it ends before each of its targets is built");
    // A failure or a cut explains what is missing, and a log with no figures at all says that.
    if ((tally->total.entries || tally->total.modules || tally->linked) && !cursor->cut.count &&
        !cursor->failed)
        add_gaps(tally, cursor);
    VEC_FREE(tally->compiles);
    map_free(&tally->by_key);
    map_free(&tally->commanded);
    map_free(&tally->targets.is_open);
    VEC_FREE(tally->modules);
    *tally = (Tally){0};
}

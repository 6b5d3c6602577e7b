#include "log/command.h"

#include "base/path.h"
#include "base/words.h"
#include "log/phrases.h"
#include "log/scan.h"

enum {
    CONTINUED_MAX = 1 << 20
};

void command_end_file(Commands *commands) {
    Cursor *cursor = commands->cursor;
    if (commands->continued.len)
        cursor_cut(cursor, "it ends in the middle of a command");
    commands->continued.len = 0;
    VEC_EACH (job, commands->jobs->all) {
        NinjaStep step = (*job)->compiles.step;
        int percent = (*job)->compiles.percent - 1;
        if (step.done < step.total && !cursor->failed)
            cursor_cut(cursor, "it ends at step %u of %u", step.done, step.total);
        if (percent >= 0 && percent < 100 && !cursor->failed)
            cursor_cut(cursor, "it ends at %d%% of the build", percent);
    }
    VEC_FREE(commands->folders.open);
    cursor->folder = cursor->context->folder;
}

typedef enum {
    WORK_OTHER,
    WORK_COMMAND, // a compiler's, shown whole
    WORK_COMPILE,
    WORK_LINK,
} Work;

// Ninja skips the steps after one that has left its output unchanged. A compiler or a linker never
// does that, and what was compiled has yet to be linked.
static void note_progress(Cursor *cursor, Compiles *compiles, Work work) {
    const Line *line = &cursor->line;
    cursor->progress = cursor->serial;
    cursor->finished =
        line->percent > 100 || (line->step.total && line->step.done == line->step.total);
    if (line->percent)
        compiles->percent = line->percent;
    if (!line->step.total)
        return;
    compiles->unlinked = line->step.done < line->step.total && work != WORK_LINK &&
                         (compiles->unlinked || work == WORK_COMPILE);
    compiles->step = work != WORK_OTHER || compiles->unlinked ? line->step : (NinjaStep){0};
}

// `compile` begins, or, with no source, some other step of the build.
static void start(Commands *commands, Compile compile, Work work) {
    JobOutput *job = jobs_get(commands->jobs);
    Compiles *compiles = &job->compiles;
    const char *before = compiles->last.source;
    bool announced_again = before && compile.source && compiles->announced &&
                           strcmp(path_base(before), path_base(compile.source)) == 0;
    if (announced_again) {
        compile.buffered = compiles->last.buffered;
    } else if (compiles->last.modules_left) {
        compiles->parallel = true; // the last compile has not printed all that it will
    }
    // Functions that wait for their module's end belong to the old source.
    if (compiles->last.buffered || !compiles->parallel)
        blocks_settle(&job->blocks);
    compile.buffered |= commands->cursor->line.step.total != 0;
    note_progress(commands->cursor, compiles, work);
    if (compile.buffered && !job->blocks.entries.count)
        compiles->mixed = compiles->parallel = false;
    if (compile.buffered)
        compile.modules_left = 0;
    compiles->last = compile;
    compiles->announced = false;
    compiles->tallied = 0;
}

// The step that has just begun should print figures.
static void expect(Commands *commands, Str key, Expected expected) {
    Compiles *compiles = &commands->jobs->current->compiles;
    expected.alone = compiles->last.buffered;
    compiles->tallied = tally_expect(&commands->jobs->tally, key, expected);
}

// CMake compiles DIR/x.cu to DIR/CMakeFiles/TARGET.dir/x.cu.o, or .../TARGET_generated_x.cu.o.
static const char *source_of_object(const Commands *commands, Str object) {
    Buf path = {0};
    bool in_target = false;
    object = str_head(object, find_last_byte(object, '.'));
    for (Str part; str_next(&object, "/\\", &part);) {
        bool skipped = in_target || str_is(part, "CMakeFiles");
        in_target = str_is(part, "CMakeFiles");
        if (skipped)
            continue;
        size_t generated = object.len ? STR_NOT_FOUND : str_find(part, "_generated_");
        if (generated != STR_NOT_FOUND)
            part = str_skip(part, generated + strlen("_generated_"));
        buf_add(&path, str_is(part, "__") ? str("..") : part);
        buf_text(&path, object.len ? "/" : "");
    }
    Buf normal = {0};
    path_normalize(&normal, buf_str(&path));
    const char *source =
        normal.len ? build_intern(commands->cursor->build, buf_str(&normal)) : NULL;
    buf_free(&path);
    buf_free(&normal);
    return source;
}

static const char *announced_source(const Commands *commands, Str text) {
    if (str_eat(&text, "Building CUDA object ") || str_eat(&text, "Building NVCC (Device) object "))
        return source_of_object(commands, text);
    if (str_ends(text, "...") && str_eat(&text, "Compiling CUDA source file "))
        return build_intern(commands->cursor->build, str_head(text, text.len - 3));
    // A quiet Makefile: "NVCC x.cu", or "Compiling x.cu > x.o".
    Str verb;
    Str source;
    if (!strchr("CN", byte_at(text, 0)) || !str_next(&text, " \t", &verb) ||
        !word_in(verb, "NVCC CU CUDA Compiling"))
        return NULL;
    text = skip_blanks(text);
    if (str_next(&text, " \t", &source) && str_ends(source, ".cu"))
        return folder_join(commands->cursor->build, commands->cursor->folder, source);
    return NULL;
}

// The target in "DIR/CMakeFiles/TARGET.dir/x.cu.o", or nothing.
static Str target_of_object(Str object) {
    for (Str part; str_next(&object, "/\\", &part);)
        if (str_is(part, "CMakeFiles") && str_next(&object, "/\\", &part) && str_ends(part, ".dir"))
            return str_head(part, part.len - strlen(".dir"));
    return (Str){0};
}

// Only CMake's makefiles, whose lines have a percentage, say when a target is built.
static void see_target(Commands *commands, Str text, const char *before_object, TargetNews news) {
    bool is_named = commands->cursor->line.percent && str_eat(&text, before_object);
    tally_see_target(&commands->jobs->tally, is_named ? target_of_object(text) : (Str){0}, news);
}

static bool read_announcement(Commands *commands, Str text) {
    const Build *build = commands->cursor->build;
    const char *source = announced_source(commands, text);
    Str rest = text;
    if (source) {
        start(commands, (Compile){source, .modules_left = 1, .once = true}, WORK_COMPILE);
        see_target(commands, text, "Building CUDA object ", TARGET_COMPILES);
        expect(commands, text, (Expected){source, 1, .announced = true});
    } else if (str_eat(&rest, "Compiling Cuda object ")) { // Meson, whose objects hide the source
        start(commands, (Compile){0}, WORK_COMPILE);
        tally_see_target(&commands->jobs->tally, (Str){0}, TARGET_COMPILES);
        expect(commands, text, (Expected){build_intern(build, rest), 1, .announced = true});
    } else if (last_byte(text) == ':' && str_eat(&rest, "INFO: From Compiling ")) { // Bazel
        source = build_intern(build, str_head(rest, rest.len - 1));
        start(commands, (Compile){source, .buffered = true}, WORK_OTHER);
    } else if (str_starts(text, "Building C") || str_starts(text, "Compiling C++ object ")) {
        start(commands, (Compile){0}, WORK_COMPILE);
    } else if (str_starts(text, "Linking C") || str_starts(text, "Linking target ") ||
               str_starts(text, "Linking static target ")) {
        start(commands, (Compile){0}, WORK_LINK);
        see_target(commands, text, "Linking CUDA device code ", TARGET_GOES_ON);
        // While other targets compile, what follows may be theirs.
        if (str_starts(text, "Linking CUDA device code") && !commands->jobs->tally.targets.open)
            expect(commands, text, (Expected){0});
    } else if (str_starts(text, "cell_type\"")) {
        // A notebook's cell may list its output before its command.
        start(commands, (Compile){.buffered = true}, WORK_OTHER);
    } else {
        return false;
    }
    commands->jobs->current->compiles.announced = source != NULL;
    return true;
}

// Another command may have assembled such a source.
void command_finish(Commands *commands) {
    Build *build = commands->cursor->build;
    Map seen = {0};
    for (size_t i = commands->cursor->first_kernel;
         commands->ptx_sources.count && i < build->kernels.count; i++)
        map_put(&seen, MAP_KEY(build->kernels.items[i].source))->number = 1;
    VEC_EACH (source, commands->ptx_sources)
        if (!commands->cursor->failed && !map_put(&seen, MAP_KEY(*source))->number++)
            build_add_gap(build, FINDING_PTX_ONLY, *source,
                          "it was compiled to PTX only, so it has no figures");
    map_free(&seen);
    VEC_FREE(commands->line.sources);
    buf_free(&commands->continued);
    map_free(&commands->reported);
    VEC_FREE(commands->ptx_sources);
}

static Compile describe(const Commands *commands, const CommandLine *line) {
    const Request *request = &line->request;
    bool relocatable = request->relocatable && !request->lto;
    Compile compile = {.source = line->sources.count == 1 ? line->sources.items[0] : NULL,
                       .folder = line->folder != commands->cursor->folder ? line->folder : NULL,
                       .archs = request->has_unnamed_archs ? (ArchSet){0} : request->archs,
                       .once = line->cuda_sources && line->sources.count == 1,
                       .flags = relocatable ? KERNEL_PROVISIONAL : 0,
                       .separate = relocatable || request->debug};
    if (request->figures && (line->cuda_sources || line->is_fortran))
        compile.modules_left = compile.archs.count ? compile.archs.count : 1;
    // A debug kernel's spills are not gated, so it must be sure which output is this compile's.
    if (request->debug && !request->optimised && request->figures && compile.once &&
        compile.archs.count && !line->is_redirected && !command_line_may_be(line->rest))
        compile.flags |= KERNEL_DEBUG;
    return compile;
}

// Notes the options that would hide something from the gate.
static void note_gaps(Commands *commands, const CommandLine *line, const Compile *compile) {
    Build *build = commands->cursor->build;
    const char *where = line->sources.count ? line->sources.items[0] : line->unread;
    if (!line->is_nvcc || !where)
        return;
    if (compile->once && !line->unread && request_is_ptx_only(&line->request))
        VEC_PUSH(commands->ptx_sources, where);
    bool silenced = line->request.warnings_off && line->sources.count;
    bool hidden = line->unread && (line->cuda_sources || strstr(line->unread, ".cu.o"));
    if ((!silenced && !hidden) || map_put(&commands->reported, MAP_KEY(where))->number++)
        return;
    if (silenced)
        build_add_gap(build, FINDING_WARNINGS_OFF, where, "it was compiled with -w");
    else
        build_add_gap(build, FINDING_UNSEEN_OPTIONS, where,
                      "some of its options are in %s, which cannot be read here", line->unread);
}

// `is_first` of the compiles on its line, to which what follows is put down.
static void expect_command(Commands *commands, const CommandLine *line, const Compile *compile,
                           bool is_first) {
    const Request *request = &line->request;
    VEC_EACH (source, line->sources)
        tally_see_command(&commands->jobs->tally, *source, request->figures);
    // nvfortran prints nothing for a source with no kernels, so only its lack of the option counts.
    size_t sources = line->is_fortran && !request->figures ? 1 : line->cuda_sources;
    bool links_lto = !line->sources.count && request->lto;
    if (line->is_template || (line->has_pattern && request->figures) ||
        (sources ? request_is_ptx_only(request) : !links_lto))
        return;
    const char *source = line->sources.count ? line->sources.items[0] : NULL;
    Str archs = {(const char *)compile->archs.items, compile->archs.count * sizeof(Arch)};
    const uint64_t key[] = {(uintptr_t)source, (uintptr_t)line->output, str_hash(archs),
                            request->figures};
    Expected expected = {source,
                         sources,
                         compile->archs.count,
                         .unasked = !request->figures && !line->unread,
                         .relocatable = request->relocatable,
                         .at_link = source && request->lto};
    if (is_first)
        expect(commands, MAP_KEY(key), expected);
    else
        tally_expect(&commands->jobs->tally, MAP_KEY(key), expected);
}

void command_pass(Commands *commands) {
    const Cursor *cursor = commands->cursor;
    if (cursor->context->source)
        return;
    Str target = cursor->line.text;
    if (cursor->line.step.total) {
        start(commands, (Compile){0}, WORK_OTHER);
    } else if (cursor->line.percent && str_eat(&target, "Built target ")) {
        note_progress(commands->cursor, &jobs_get(commands->jobs)->compiles, WORK_OTHER);
        tally_see_target(&commands->jobs->tally, target, TARGET_BUILT);
    } else if (cursor->line.percent) {
        tally_see_target(&commands->jobs->tally, (Str){0}, TARGET_GOES_ON);
    }
}

static bool read_command_line(Commands *commands, Str text) {
    CommandLine *line = &commands->line;
    const char *folder = commands->cursor->folder;
    size_t count = 0;
    for (; command_line_parse(line, commands->cursor, folder, text); count++) {
        Compile compile = describe(commands, line);
        if (line->is_nvcc)
            failures_see_path(commands->failures, line->compiler);
        note_gaps(commands, line, &compile);
        if (!count)
            start(commands, compile, line->sources.count ? WORK_COMMAND : WORK_OTHER);
        expect_command(commands, line, &compile, !count);
        folder = line->folder;
        text = line->rest;
    }
    return count;
}

// make prints a command with the line breaks that its Makefile has.
static void add_continued(Commands *commands, Str text) {
    Buf *continued = &commands->continued;
    bool goes_on = last_byte(text) == '\\' && continued->len < CONTINUED_MAX;
    buf_add(continued, str_head(text, text.len - goes_on));
    buf_char(continued, ' ');
    if (goes_on)
        return;
    read_command_line(commands, trim_end(buf_str(continued)));
    continued->len = 0;
}

bool command_continue(Commands *commands, Str raw) {
    Str text = commands->cursor->line.text;
    if (text.ptr > raw.ptr && text.ptr[-1] == '"') // it was no prefix
        text = (Str){text.ptr - 1, text.len + 1};
    bool is_more = tool_prefix_find_next(text) == text.len;
    add_continued(commands, is_more ? text : (Str){0});
    return is_more;
}

bool command_read(Commands *commands, Str text, unsigned hints) {
    Cursor *cursor = commands->cursor;
    if (cursor->context->source)
        return false;
    if (hints & HINT_FOLDER && folders_read(&commands->folders, cursor->build, text)) {
        cursor->folder = commands->folders.current;
        return true;
    }
    if (read_announcement(commands, text))
        return true;
    bool may_be_command =
        hints & (HINT_COMMAND | HINT_FIGURE) || str_starts(text, "nv") || str_starts(text, "pg");
    if (!may_be_command || str_starts(text, "#$"))
        return false;
    if (last_byte(text) != '\\' || str_contains(text, ":\\") || !command_line_may_be(text))
        return read_command_line(commands, text);
    add_continued(commands, text);
    return true;
}

#include "nvcc/launch/compile.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/scratch.h"
#include "cache/cache.h"
#include "nvcc/launch/describe.h"
#include "nvcc/launch/headers.h"
#include "nvcc/steps/depfile.h"

// 2000-01-01. A record is written after its object, and must not look newer to the build tool.
#define TRACKED_RECORD_TIME 946684800

void compile_warn(Compile *compile, const Error *error, const char *consequence) {
    buf_text(compile->messages, "spillway: warning: ");
    escape_plain(compile->messages, error->message);
    buf_printf(compile->messages, "; %s\n", consequence);
}

// Has the compiler list the headers, where the compile itself could not.
static void ask_for_headers(Compile *compile) {
    Strings words = invocation_words(&compile->invocation, WORDS_NO_CACHE | WORDS_NO_FILES);
    VEC_PUSH(words, "-M");
    Buf rules = {0};
    Exit exit;
    if (plan_run_nvcc(&compile->plan, compile->processes, words, &rules, &exit, &(Error){0}))
        headers_from_rules(&compile->arena, buf_str(&rules), &compile->files_read);
    buf_free(&rules);
    VEC_FREE(words);
}

// Enough to run the compile again, for `tune` and `verify`.
static void describe_command(Compile *compile) {
    Record *record = &compile->record;
    record->flags |= compile->invocation.is_clang ? RECORD_CLANG : 0;
    record->folder = file_real_path(&compile->arena, ".");
    words_append(&record->command, compile->invocation.words, 0, SIZE_MAX);
    record->command.items[compile->invocation.compiler] =
        file_absolute(&compile->arena, NULL, compile->invocation.program);
    for (const char *const *name = nvcc_variables; *name; name++) {
        const char *value = environment_get(*name);
        VEC_PUSH(record->environment,
                 value ? arena_printf(&compile->arena, "%s=%s", *name, value) : *name);
    }
    // Not SPILLWAY_CACHE_REMOTE, which may hold a password.
    if (cache_folder())
        VEC_PUSH(record->environment,
                 arena_printf(&compile->arena, "SPILLWAY_CACHE=%s",
                              file_absolute(&compile->arena, NULL, cache_folder())));
}

// Those that nvcc reads, and those that it passes on, as in `-Xcompiler @FILE`.
static void describe_response_files(Compile *compile) {
    Strings files = {0};
    words_append(&files, compile->invocation.response_files, 0, SIZE_MAX);
    words_response_files(&compile->arena, compile->invocation.words, &files);
    VEC_EACH (step, compile->plan.steps)
        words_response_files(&compile->arena, step->words, &files);
    headers_record_options(&compile->record, &compile->arena, files, compile->start_us);
    VEC_FREE(files);
}

// Removing the old one first spares the wait for the disk that replacing a file brings.
static bool save(const char *path, const Record *record, Error *error) {
    Buf text = {0};
    record_format(&text, record);
    file_remove(path);
    bool ok = file_write(path, buf_str(&text), error);
    buf_free(&text);
    return ok;
}

void compile_save_unfinished(const Compile *compile) {
    if (compile->record_path && file_exists(compile->record_path))
        save(compile->record_path, &(Record){RECORD_UNFINISHED, .sources = compile->record.sources},
             &(Error){0});
}

bool compile_save(Compile *compile) {
    const char *path = compile->record_path;
    Record *record = &compile->record;
    const char *object = compile->invocation.output;
    record->hash = record_hash_file(&compile->arena, object);
    record->output = buf_str(&compile->output);
    record->place = file_real_path(&compile->arena, file_folder(&compile->arena, object));
    describe_command(compile);
    describe_response_files(compile);
    describe_kept(record, &compile->arena, &compile->plan, object);
    const Step *preprocess =
        plan_first(&compile->plan, compile->invocation.is_clang ? STEP_CICC : STEP_PREPROCESS);
    if (preprocess && !record->status && !compile->files_read.count)
        ask_for_headers(compile);
    headers_record(record, &compile->arena, compile->files_read,
                   preprocess ? preprocess->words : (Strings){0}, compile->start_us);
    Error error;
    if (!save(path, record, &error)) {
        if (!file_exists(object))
            return true;
        bool is_noticed = record_is_expected(object);
        compile_warn(compile, &error,
                     is_noticed ? "without this record the gate cannot pass"
                                : "the output is removed, so that no gate overlooks it");
        if (!is_noticed)
            file_remove(object);
        return is_noticed;
    }
    if (!compile->options->track)
        return true;
    file_set_time(path, TRACKED_RECORD_TIME);
    const Step *depends = plan_first(&compile->plan, STEP_DEPENDENCIES);
    if (depends && !record->status &&
        !depfile_add_record(&compile->invocation, depends->output, path, &error))
        compile_warn(compile, &error, "a lost record will not be made again");
    return true;
}

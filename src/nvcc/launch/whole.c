#include "nvcc/launch/compile.h"

#include "base/file.h"
#include "base/scratch.h"
#include "nvcc/launch/clang.h"
#include "nvcc/launch/compiler_cache.h"
#include "nvcc/launch/headers.h"
#include "nvcc/resources/budget.h"

enum {
    STATUS_CANNOT_RUN = 127
};

static void read_list(Compile *compile, const char *path, HeaderList *read) {
    Buf text = {0};
    if (file_is_regular(path) && file_read(path, SIZE_MAX, &text, &(Error){0}))
        read(&compile->arena, buf_str(&text), &compile->files_read);
    buf_free(&text);
}

static int run(Compile *compile, Spawn *spawn, int64_t expected_bytes) {
    Exit exit = {.status = STATUS_CANNOT_RUN};
    Error error;
    spawn->errors = &compile->output;
    if (!budget_run(compile->processes, spawn, expected_bytes, &exit, &error))
        buf_printf(&compile->output, "spillway: error: %s\n", error.message);
    if (exit.signal)
        compile->processes->signal = exit.signal;
    compile->peak_bytes = exit.peak_bytes;
    VEC_FREE(spawn->words);
    VEC_FREE(spawn->environment);
    return exit.status;
}

// Its dependency file has only the host's headers, so it is asked for those of every pass.
static int run_clang(Compile *compile, int64_t expected_bytes) {
    Spawn spawn = {invocation_words(&compile->invocation, WORDS_AS_GIVEN)};
    // The lines of device links that run at once could not be told apart.
    if (plan_first(&compile->plan, STEP_NVLINK) && words_rest(spawn.words, "--offload-jobs="))
        VEC_PUSH(spawn.words, "--offload-jobs=1");
    const char *list = arena_printf(&compile->arena, "%s/headers", compile->plan.scratch);
    if (compile->plan.sources.count) {
        VEC_PUSH(spawn.environment, "CC_PRINT_HEADERS=1");
        VEC_PUSH(spawn.environment,
                 arena_printf(&compile->arena, "CC_PRINT_HEADERS_FILE=%s", list));
    }
    int status = run(compile, &spawn, expected_bytes);
    read_list(compile, list, headers_from_lines);
    clang_name_link_targets(&compile->output);
    return status;
}

static int run_nvcc(Compile *compile, int64_t expected_bytes) {
    const Invocation *invocation = &compile->invocation;
    const Plan *plan = &compile->plan;
    // One dependency file lists the headers of one source.
    bool can_list =
        compile->record_path && plan->sources.count == 1 && plan_first(plan, STEP_PREPROCESS);
    bool adds_list = can_list && !invocation->depends;
    const Step *depends = plan_first(plan, STEP_DEPENDENCIES);
    const char *list = adds_list ? arena_printf(&compile->arena, "%s.d", compile->record_path)
                       : depends ? depends->output
                                 : NULL;
    const char *added[] = {"-MD", "-MF", list};
    Spawn spawn = {0};
    compiler_cache_prepare(&spawn, &compile->arena, invocation, plan,
                           (Strings){added, adds_list ? COUNT_OF(added) : 0});
    bool lists_all = invocation->depends == DEPENDS_ALL || words_count(spawn.words, "-MD");
    int status = run(compile, &spawn, expected_bytes);
    if (can_list && list && lists_all)
        read_list(compile, list, headers_from_rules);
    if (adds_list)
        file_remove(list);
    return status;
}

int compile_run_whole(Compile *compile, int64_t expected_bytes) {
    return (compile->invocation.is_clang ? run_clang : run_nvcc)(compile, expected_bytes);
}

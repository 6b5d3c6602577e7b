#include "nvcc/launch/launch.h"

#include "base/file.h"
#include "base/path.h"
#include "base/scratch.h"
#include "cache/cache.h"
#include "nvcc/command/kokkos.h"
#include "nvcc/launch/clang.h"
#include "nvcc/launch/compile.h"
#include "nvcc/launch/describe.h"
#include "nvcc/launch/quiet.h"
#include "nvcc/launch/slim.h"
#include "nvcc/resources/estimate.h"
#include "nvcc/steps/depfile.h"
#include "nvcc/steps/run.h"

static int run_steps(Compile *compile) {
    RunOptions options = {&compile->invocation, compile->invocation.threads,
                          compile->options->share_frontend,
                          .before_fatbinary = compile->options->slim ? slim_fatbinary : NULL,
                          .context = &compile->arena};
    buf_add(&compile->output, buf_str(&compile->plan.remarks));
    compile->record.flags |= options.share_frontend ? RECORD_SHARES : 0;
    int status =
        cache_run(&compile->plan, compile->processes, &options,
                  (CacheUse){cache_folder(), .notes = compile->messages}, &compile->output);
    if (!status && depfile_scan(&compile->plan, &(Error){0}))
        VEC_EACH (file, compile->plan.files_read)
            VEC_PUSH(compile->files_read, file->path);
    VEC_EACH (step, compile->plan.steps)
        if (step->state == STEP_DONE)
            VEC_PUSH(compile->record.steps,
                     (RecordStep){step_name(step), step->arch, step->start_us, step->duration_us,
                                  step->peak_bytes, step->cache});
    return status;
}

// nvcc names an object in a dependency file, even where it makes a cubin or PTX.
static const char *default_target(Arena *arena, const char *source) {
    const char *name = path_base(source);
    const char *ending = strrchr(name, '.');
    return arena_printf(arena, "%.*s.o", (int)(ending ? (size_t)(ending - name) : strlen(name)),
                        name);
}

// False if the command turns out to make no device code.
static bool describe(Compile *compile, bool has_plan) {
    Record *record = &compile->record;
    if (!has_plan) {
        plan_free(&compile->plan);
        record->flags = RECORD_NO_PLAN;
        return true;
    }
    describe_plan(record, &compile->arena, &compile->plan);
    describe_link_inputs(record, &compile->arena, &compile->plan);
    if (compile->invocation.request.mode == MODE_LINK)
        record->flags |= RECORD_HOST_LINK;
    if (!compile->invocation.output && !compile->invocation.depend_target &&
        !compile->invocation.needs_driver && compile->plan.sources.count)
        compile->invocation.depend_target =
            default_target(&compile->arena, compile->plan.sources.items[0]);
    if (!compile->invocation.output || compile->invocation.needs_driver) {
        const char *output = describe_output(&compile->plan);
        compile->invocation.output = output ? output : compile->invocation.output;
    }
    return record->sources.count || record->inputs.count ||
           compile->invocation.request.mode == MODE_DEVICE_LINK;
}

static bool ask(Compile *compile) {
    Strings words = invocation_words(&compile->invocation, WORDS_NO_CACHE);
    bool ok = compile->invocation.is_nvlink
                  ? nvlink_ask(&compile->plan, &compile->arena, compile->processes, words)
              : compile->invocation.is_clang
                  ? clang_ask(&compile->plan, &compile->arena, compile->processes, words)
                  : cache_ask(&compile->plan, &compile->arena, compile->processes,
                              &compile->invocation, words);
    VEC_FREE(words);
    return ok;
}

// The first plan has told the toolkit and the architectures, on which the slim command depends.
static bool ask_slim(Compile *compile) {
    Strings words = slim_words(&compile->invocation, &compile->plan);
    CompilerCache cache = compile->invocation.cache;
    invocation_free(&compile->invocation);
    plan_free(&compile->plan);
    invocation_parse(&compile->invocation, &compile->arena, words);
    VEC_FREE(words);
    if (cache != compile->invocation.cache)
        buf_printf(compile->messages,
                   "spillway: note: --slim goes around %s, to compare this compile's cubins\n",
                   cache == CACHE_CCACHE ? "ccache" : "sccache");
    return ask(compile);
}

// False if the command is not one to record. Call compile_free either way.
static bool compile_prepare(Compile *compile, Strings words) {
    compile->start_us = clock_now();
    if (!invocation_parse(&compile->invocation, &compile->arena, words) ||
        compile->invocation.request.mode == MODE_OTHER)
        return false;
    Error error;
    compile->plan.scratch = scratch_create(&compile->arena, &error);
    if (!compile->plan.scratch)
        compile_warn(compile, &error, "the gate cannot pass on this compile");
    bool has_plan =
        compile->plan.scratch && ask(compile) && (!compile->options->slim || ask_slim(compile));
    bool ours = describe(compile, has_plan);
    const char *object = compile->invocation.output;
    if (object && !file_is_special(object) && strcmp(object, "-") != 0)
        compile->record_path = arena_printf(&compile->arena, "%s" RECORD_SUFFIX, object);
    if (compile->record_path && !ours)
        file_remove(compile->record_path);
    return ours;
}

static int compile_run(Compile *compile) {
    const Invocation *invocation = &compile->invocation;
    if (compile->processes->signal)
        return 0;
    // sccache's server does the work, so its client's peak says nothing.
    int64_t expected_bytes =
        estimate_recall(&compile->plan, &compile->arena,
                        invocation->cache == CACHE_SCCACHE ? NULL : compile->record_path);
    compile_save_unfinished(compile);
    bool own_steps =
        invocation->is_bare && !invocation->needs_driver && invocation->output &&
        plan_is_understood(&compile->plan) &&
        plan_count(&compile->plan, STEP_DEPENDENCIES) <= (invocation->request.mode == MODE_COMPILE);
    if (!own_steps)
        cache_step_aside(&compile->plan, invocation, compile->messages);
    if (!own_steps && compile->options->slim && slim_may_leave_out(&compile->plan))
        buf_text(compile->messages,
                 "spillway: note: --slim only compresses this compile, since nvcc runs it whole\n");
    int status = own_steps ? run_steps(compile) : compile_run_whole(compile, expected_bytes);
    compile->record.status = status;
    VEC_PUSH(
        compile->record.steps,
        (RecordStep){
            NULL, {0}, compile->start_us, clock_now() - compile->start_us, compile->peak_bytes});
    if (compile->options->verbose || describe_is_verbose(&compile->plan))
        buf_add(compile->messages, buf_str(&compile->output));
    else
        quiet_output(compile->messages, buf_str(&compile->output));
    bool ok = !compile->record_path || compile->processes->signal || compile_save(compile);
    return status ? status : !ok;
}

static void compile_free(Compile *compile) {
    scratch_remove(compile->plan.scratch);
    buf_free(&compile->output);
    VEC_FREE(compile->files_read);
    record_free(&compile->record);
    plan_free(&compile->plan);
    invocation_free(&compile->invocation);
    arena_free(&compile->arena);
}

// `nvcc -c a.cu b.cu` makes two objects, and each needs its own record. False if the sources
// cannot be told apart, because the environment names them.
static bool run_each_source(Compile *all, int *status) {
    Strings sources = all->plan.sources;
    Strings given = invocation_expanded(&all->invocation, &all->arena);
    bool ok = true;
    VEC_EACH (source, sources)
        ok = ok && words_count(given, *source);
    for (size_t i = 0; ok && i < sources.count && !*status; i++) {
        Strings words = {0};
        VEC_EACH (word, given)
            if (!words_count(sources, *word) || strcmp(*word, sources.items[i]) == 0)
                VEC_PUSH(words, *word);
        Compile compile = {all->options, all->processes, all->messages};
        compile_prepare(&compile, words);
        *status = compile_run(&compile);
        compile_free(&compile);
        VEC_FREE(words);
    }
    VEC_FREE(given);
    return ok;
}

static void warn_of_unknown_compiler(Compile *compile, const char *name) {
    Error error;
    error_set(&error, "%s: only nvcc, nvcc_wrapper and clang can be recorded", name);
    compile_warn(compile, &error, "gate this compile by its log or its binary");
}

bool launch(Strings words, const LaunchOptions *options, Processes *processes, Buf *messages,
            int *status) {
    Compile compile = {options, processes, messages};
    *status = 0;
    Strings plain = {0};
    bool is_wrapped = kokkos_unwrap(&compile.arena, processes, words, &plain, &compile.output);
    bool ours = compile_prepare(&compile, is_wrapped ? plain : words);
    VEC_FREE(plain);
    if (!compile.invocation.program && words_name_cuda(words) &&
        program_find(&compile.arena, words.items[0]))
        warn_of_unknown_compiler(&compile, words.items[0]);
    if (ours && compile.invocation.request.mode == MODE_COMPILE && compile.plan.sources.count > 1)
        ours = run_each_source(&compile, status);
    else if (ours)
        *status = compile_run(&compile);
    compile_free(&compile);
    return ours;
}

#include "nvcc/launch/clang.h"

#include "base/path.h"

bool is_linker_wrapper(Strings words) {
    return str_starts(str(path_base(words.items[0])), "clang-linker-wrapper");
}

static StepKind classify(Strings words) {
    Str program = str(path_base(words.items[0]));
    const char *triple = words_after(words, "-triple");
    if (triple)
        return str_starts(str(triple), "nvptx") ? STEP_CICC : STEP_HOST;
    return str_is(program, "ptxas")       ? STEP_PTXAS
           : is_linker_wrapper(words)     ? STEP_NVLINK
           : str_is(program, "fatbinary") ? STEP_FATBINARY
                                          : STEP_UNKNOWN;
}

static const char *first_of(Strings words, const char *options) {
    for (size_t i = 0; i + 1 < words.count; i++)
        if (word_in(str(words.items[i]), options))
            return words.items[i + 1];
    return NULL;
}

static void add_step(Plan *plan, Arena *arena, Str line) {
    Step step = {0};
    words_split(arena, line, &step.words);
    if (!step.words.count)
        return;
    step.kind = classify(step.words);
    step.output = first_of(step.words, "-o --output-file --create");
    const char *arch = first_of(step.words, "-target-cpu --gpu-name");
    if (step.kind != STEP_HOST && arch && !arch_parse(str(arch), &step.arch))
        step.arch = (Arch){0};
    const char *input = step.words.items[step.words.count - 1];
    if (step.kind == STEP_CICC && words_count(step.words, "-fcuda-is-device") &&
        !plan_is_temporary(plan, input) && !words_count(plan->sources, input))
        VEC_PUSH(plan->sources, input);
    const char *rules = words_after(step.words, "-dependency-file");
    if (rules && !plan_first(plan, STEP_DEPENDENCIES))
        VEC_PUSH(plan->steps, (Step){STEP_DEPENDENCIES, .output = rules});
    VEC_PUSH(plan->steps, step);
}

// clang names only the newest toolkit that it knows.
static const char *ask_toolkit(const Plan *plan, Arena *arena, Processes *processes,
                               const Step *tool) {
    if (!tool)
        return NULL;
    const char *words[] = {tool->words.items[0], "--version"};
    Buf text = {0};
    Exit exit;
    plan_run_nvcc(plan, processes, (Strings){words, COUNT_OF(words)}, &text, &exit, &(Error){0});
    Str rest = str_skip(buf_str(&text), str_find(buf_str(&text), "release "));
    Str version;
    const char *toolkit = str_eat(&rest, "release ") && str_next(&rest, ",", &version)
                              ? arena_copy(arena, version.ptr, version.len)
                              : NULL;
    buf_free(&text);
    return toolkit;
}

bool clang_ask(Plan *plan, Arena *arena, Processes *processes, Strings words) {
    Strings asked = {0};
    words_append(&asked, words, 0, SIZE_MAX);
    VEC_PUSH(asked, "-###");
    Buf text = {0};
    Exit exit = {.status = 1};
    plan_run_nvcc(plan, processes, asked, &text, &exit, &(Error){0});
    Str rest = buf_str(&text);
    for (Str line; str_next(&rest, "\n", &line);)
        if (str_starts(line, " \""))
            add_step(plan, arena, line);
    plan->toolkit = ask_toolkit(plan, arena, processes, plan_first(plan, STEP_PTXAS));
    buf_free(&text);
    VEC_FREE(asked);
    return exit.status == 0 && plan->steps.count;
}

bool nvlink_ask(Plan *plan, Arena *arena, Processes *processes, Strings words) {
    Step step = {STEP_NVLINK};
    words_append(&step.words, words, 0, SIZE_MAX);
    const char *arch = first_of(words, "-arch --arch");
    arch = arch ? arch : words_rest(words, "-arch=");
    arch = arch ? arch : words_rest(words, "--arch=");
    if (!arch || !arch_parse(str(arch), &step.arch))
        step.arch = (Arch){0};
    VEC_PUSH(plan->steps, step);
    plan->toolkit = ask_toolkit(plan, arena, processes, &step);
    return true;
}

void clang_name_link_targets(Buf *output) {
    Buf named = {0};
    Str rest = buf_str(output);
    Str target = {0};
    for (Str line; str_next(&rest, "\n", &line);) {
        Str after = str_skip(line, str_find(line, " -arch sm_"));
        if (str_starts(line, " \"") && str_eat(&after, " -arch ")) {
            target = str_head(after, str_find(after, " "));
            continue;
        }
        // The wrapper hands our option on to another clang, which has no use for it.
        if (str_contains(line, "warning: argument unused during compilation: '-Xcuda-ptxas -v'"))
            continue;
        buf_add(&named, line);
        if (target.len && str_starts(line, "nvlink "))
            buf_printf(&named, " (target: %.*s)", STR_ARG(target));
        buf_char(&named, '\n');
    }
    buf_free(output);
    *output = named;
}

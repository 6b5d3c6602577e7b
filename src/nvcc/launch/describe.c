#include "nvcc/launch/describe.h"

#include "base/archive.h"
#include "base/file.h"
#include "base/scratch.h"
#include "binary/device_links.h"
#include "binary/offload.h"
#include "nvcc/launch/clang.h"

static size_t count_either(const Step *step, const char *one, const char *other) {
    return words_count(step->words, one) + words_count(step->words, other);
}

static int64_t step_flags(const Step *step) {
    if (step->kind != STEP_CICC && step->kind != STEP_PTXAS && step->kind != STEP_NVLINK)
        return 0;
    int64_t flags = step->kind == STEP_NVLINK ? RECORD_LINKS : 0;
    if (count_either(step, "-w", "--disable-warnings") || words_count(step->words, "--no_warnings"))
        flags |= RECORD_WARNINGS_OFF;
    if (step->kind == STEP_CICC && count_either(step, "--device-c", "-fgpu-rdc"))
        flags |= RECORD_RELOCATABLE;
    // With --dopt=on, -G code is optimised and its spills are real. clang tells only ptxas.
    if (words_count(step->words, "-g") &&
        words_count(step->words, step->kind == STEP_CICC ? "-O0" : "--dont-merge-basicblocks"))
        flags |= RECORD_DEBUG;
    return flags;
}

static const char *step_product(const Step *step) {
    return step->output ? step->output : words_rest(step->words, "--create=");
}

void describe_plan(Record *record, Arena *arena, const Plan *plan) {
    record->toolkit = plan->toolkit;
    VEC_EACH (source, plan->sources)
        VEC_PUSH(record->sources, file_absolute(arena, NULL, *source));
    bool has_cubins = plan_first(plan, STEP_PTXAS) || plan_first(plan, STEP_NVLINK);
    bool has_lto = false;
    VEC_EACH (step, plan->steps) {
        record->flags |= step_flags(step);
        has_lto |= step->kind == STEP_CICC &&
                   (count_either(step, "-olto", "-lto") || words_rest(step->words, "-flto="));
        if (step->kind == STEP_PTXAS || step->kind == STEP_NVLINK || !has_cubins)
            arch_set_add(&record->archs, step->arch);
    }
    if (plan_first(plan, STEP_CICC) && !plan_first(plan, STEP_PTXAS) && !has_lto &&
        !(record->flags & RECORD_LINKS && record->flags & RECORD_RELOCATABLE))
        record->flags |= RECORD_PTX_ONLY;
}

const char *describe_output(const Plan *plan) {
    for (size_t i = plan->steps.count; i-- > 0;) {
        const Step *step = &plan->steps.items[i];
        const char *output = step_product(step);
        // In `nvcc -c a.cu b.cpp`, b.o needs no other step.
        bool is_host_only =
            step->kind == STEP_HOST && !step->needs.count && plan_is_understood(plan);
        if (output && step->kind != STEP_DEPENDENCIES && !is_host_only &&
            !plan_is_temporary(plan, output))
            return output;
    }
    return NULL;
}

void describe_kept(Record *record, Arena *arena, const Plan *plan, const char *output) {
    VEC_EACH (step, plan->steps) {
        const char *made = step_product(step);
        if (made && record_is_expected(made) && !plan_is_temporary(plan, made) &&
            strcmp(made, output) != 0)
            VEC_PUSH(record->kept, record_hash_file(arena, made));
    }
}

bool describe_is_verbose(const Plan *plan) {
    VEC_EACH (step, plan->steps)
        if ((step->kind == STEP_PTXAS || step->kind == STEP_NVLINK) &&
            count_either(step, "-v", "--verbose") > 1)
            return true;
    return false;
}

static void add_members(Record *record, Arena *arena, Str archive, const char *section) {
    Members members;
    members_open(&members, archive);
    while (members_next(&members)) {
        Str member = members_load(&members, SIZE_MAX);
        if (str_contains(member, section))
            VEC_PUSH(record->linked, record_hash(arena, member));
    }
    (void)members_close(&members, &(Error){0});
}

// The link takes device code only from sections of that name.
static void add_input(Record *record, Arena *arena, const char *path, const char *section) {
    Stream stream;
    Str bytes;
    Error ignored;
    if (stream_open(&stream, path, &ignored) && stream_all(&stream, SIZE_MAX, &bytes, &ignored) &&
        str_contains(bytes, section)) {
        RecordFile input = {record_hash(arena, bytes), file_absolute(arena, NULL, path)};
        VEC_PUSH(record->inputs, input);
        if (is_static_library(bytes))
            add_members(record, arena, bytes, section);
        else
            VEC_PUSH(record->linked, input.hash);
    }
    stream_close(&stream);
}

static const char *find_library(Arena *arena, Strings words, const char *name) {
    VEC_EACH (word, words) {
        if (!str_starts(str(*word), "-L"))
            continue;
        const char *path = arena_printf(arena, "%s/lib%s.a", *word + 2, name);
        if (file_exists(path))
            return path;
    }
    return NULL;
}

void describe_link_inputs(Record *record, Arena *arena, const Plan *plan) {
    const Step *link = plan_first(plan, STEP_NVLINK);
    for (size_t i = 1; link && i < link->words.count; i++) {
        const char *word = link->words.items[i];
        const char *path = word;
        if (str_starts(str(word), "-l"))
            path = find_library(arena, link->words, word + 2);
        // nvlink ignores shared libraries, and the toolkit's own has no record.
        if (path &&
            (str_ends(str(path), ".o") || str_ends(str(path), ".a") ||
             str_ends(str(path), ".obj")) &&
            !str_ends(str(path), "libcudadevrt.a"))
            add_input(record, arena, path,
                      is_linker_wrapper(link->words) ? OFFLOAD_SECTION : RELOCATABLE_SECTION);
    }
}

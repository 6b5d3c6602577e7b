#include "load.h"

#include "analysis/fold.h"
#include "analysis/identity.h"
#include "analysis/shards.h"
#include "base/file.h"
#include "base/path.h"
#include "input/input.h"
#include "policy/derive.h"
#include "profile/apply.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

const Option load_options[] = {
    {"policy", 'p', "FILE", "The YAML policy: limits, launch sizes and exemptions"},
    {"block-size", 0, "THREADS", "The block size of every kernel"},
    {"dynamic-shared", 0, "BYTES", "The dynamic shared memory of every kernel"},
    {"profile", 0, "FILE", "Real launches: a PyTorch trace, or the CSV of ncu or nsys"},
    {"root", 0, "FOLDER", "Show paths relative to this (default: the git repository)"},
    {0},
};

// One side of a comparison. Each has its own thread.
typedef struct {
    Build *build;
    Strings inputs;
    const char *root;
    const Policy *policy;
    Metrics launch;
    const Profile *profile; // NULL for the old side
    Progress progress;
    Error error;
    bool ok;
} Side;

static void show_progress(const char *path, int64_t done, int64_t total) {
    (void)path;
    if (total > 0)
        (void)fprintf(stderr, "\rreading: %lld of %lld MB\033[K\r", (long long)done >> 20,
                      (long long)total >> 20);
    else
        (void)fprintf(stderr, "\rreading: %lld MB\033[K\r", (long long)done >> 20);
}

// CI pages want paths from the top of the repository, which may lie above the CMake project.
static const char *default_root(const Build *build) {
    const char *start = build->root ? build->root : file_real_path(build_arena(build), ".");
    for (const char *folder = start; folder && path_base(folder) > folder + 1;) {
        if (file_exists(build_printf(build, "%s/.git", folder)))
            return folder;
        folder = build_intern(build, (Str){folder, (size_t)(path_base(folder) - folder - 1)});
    }
    return start;
}

static const char *given_root(const Build *build, const char *root) {
    // It may be a folder of the machine that wrote the log.
    const char *real = path_is_absolute(root) ? root : file_real_path(build_arena(build), root);
    Buf normal = {0};
    path_normalize(&normal, str(real ? real : root));
    root = build_intern(build, buf_str(&normal));
    buf_free(&normal);
    return root;
}

static bool read_inputs(Side *side) {
    Build *build = side->build;
    Shards shards = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < side->inputs.count; i++) {
        const char *root = build->root;
        build->root = NULL;
        ok = input_read(build, side->inputs.items[i], side->progress, &side->error);
        // Each build folder has its own project.
        if (ok && side->inputs.count > 1 && build->root && build->root != root && !side->root)
            build_relativize(build, default_root(build));
        build->root = build->root ? build->root : root;
        if (ok && side->inputs.count > 1)
            shards_join(&shards, build);
    }
    shards_free(&shards);
    return ok;
}

static void *load_side(void *argument) {
    Side *side = argument;
    Build *build = side->build;
    if (!read_inputs(side))
        return NULL;
    if (side->profile && side->profile->launches.count)
        profile_apply(side->profile, build);
    // A baseline's warnings have lost the lines that folding goes by.
    if (!build_is_baseline(build))
        fold_diagnostics(build);
    const char *root = side->root ? given_root(build, side->root) : default_root(build);
    if (root)
        build_relativize(build, root);
    derive_metrics(build, side->policy, &side->launch);
    side->ok = true;
    return NULL;
}

static bool read_figure(const Args *args, const char *name, Metric metric, Metrics *launch,
                        Error *error) {
    int64_t value = -1;
    if (!args_number(args, name, metric == METRIC_BLOCK_SIZE, INT32_MAX, &value, error))
        return false;
    if (value >= 0)
        metric_set(launch, metric, value);
    return true;
}

// All of --arch's lists as one, or NULL.
static const char *wanted_archs(const Args *args, const Build *build) {
    const char *all = args_nth(args, "arch", 0);
    for (size_t nth = 1; args_nth(args, "arch", nth); nth++)
        all = build_printf(build, "%s,%s", all, args_nth(args, "arch", nth));
    return all;
}

// The sources are expected to have changed since the old side was built.
static void prepare_old_side(Build *old, const Build *now) {
    size_t kept = 0;
    VEC_EACH (gap, old->gaps)
        if (gap->id != FINDING_OUT_OF_DATE)
            old->gaps.items[kept++] = *gap;
    old->gaps.count = kept;
    identity_rename_archs(old, now);
}

// How much of a binary is read.
typedef enum {
    DEPTH_CONTENTS, // as DEPTH_IMAGES, and a file of PTX is not assembled
    DEPTH_FIGURES,  // without the PTX that lies beside a cubin
    DEPTH_IMAGES,
    DEPTH_CODE,
} Depth;

static bool load_to(Loaded *loaded, const Args *args, Strings inputs, const char *before,
                    Depth depth, Error *error) {
    *loaded = (Loaded){.has_before = before != NULL};
    build_init(&loaded->build);
    build_init(&loaded->before);
    Side now = {&loaded->build, inputs, args_value(args, "root"), &loaded->policy,
                .profile = &loaded->profile};
    const char *policy = args_value(args, "policy");
    if (args_nth(args, "policy", 1) || args_nth(args, "baseline", 1))
        return FAIL(error, "--%s is given twice, and only one can apply",
                    args_nth(args, "policy", 1) ? "policy" : "baseline");
    if (!read_figure(args, "block-size", METRIC_BLOCK_SIZE, &now.launch, error) ||
        !read_figure(args, "dynamic-shared", METRIC_DYNAMIC_SHARED, &now.launch, error) ||
        (policy && !policy_read(&loaded->policy, policy, error)))
        return false;
    for (size_t nth = 0; args_nth(args, "profile", nth); nth++)
        if (!profile_read(&loaded->profile, args_nth(args, "profile", nth), error))
            return false;
    VEC_EACH (path, inputs)
        if (before && strcmp(before, "-") == 0 && strcmp(*path, "-") == 0)
            return FAIL(error, "standard input can be only one side of a comparison");

    depth = policy_wants_code(&loaded->policy) ? DEPTH_CODE : depth;
    loaded->build.wants_code = loaded->before.wants_code = depth == DEPTH_CODE;
    loaded->build.skips_spare_ptx = depth == DEPTH_FIGURES;
    loaded->build.skips_assembly = depth == DEPTH_CONTENTS;
    loaded->build.wanted_archs = loaded->before.wanted_archs = wanted_archs(args, &loaded->build);
    Side old = {&loaded->before, {&before, 1}, now.root, now.policy, now.launch, .ok = !before};
    pthread_t thread;
    int refused = before ? pthread_create(&thread, NULL, load_side, &old) : 0;
    if (refused)
        return FAIL(error, "cannot start a thread: %s", strerror(refused));
    now.progress = stream_is_terminal(STDERR_FILENO) ? show_progress : NULL;
    load_side(&now);
    if (before)
        pthread_join(thread, NULL);
    if (now.progress)
        (void)fputs("\033[K", stderr);
    if (before && now.ok && old.ok)
        prepare_old_side(&loaded->before, &loaded->build);
    *error = old.ok ? now.error : old.error;
    return now.ok && old.ok;
}

// A pattern such as "solver.cu:31" asks for the line that a kernel's code begins at.
static bool filters_by_line(const Args *args) {
    int64_t line;
    const char *pattern;
    for (size_t nth = 0; (pattern = args_nth(args, "kernel", nth)); nth++)
        if (strchr(pattern, ':') && str_to_number(str(strrchr(pattern, ':') + 1), &line))
            return true;
    return false;
}

static bool shows_code(const Args *args, const char *before) {
    return before || args_flag(args, "output") || args_flag(args, "format") ||
           args_flag(args, "sort") || args_flag(args, "view") || filters_by_line(args);
}

bool load_contents(Loaded *loaded, const Args *args, Strings inputs, Error *error) {
    return load_to(loaded, args, inputs, NULL, DEPTH_CONTENTS, error);
}

bool load_with(Loaded *loaded, const Args *args, Strings inputs, const char *before,
               bool wants_code, Error *error) {
    return load_to(loaded, args, inputs, before, wants_code ? DEPTH_CODE : DEPTH_IMAGES, error);
}

bool load(Loaded *loaded, const Args *args, Strings inputs, const char *before, Error *error) {
    return load_with(loaded, args, inputs, before, shows_code(args, before), error);
}

bool load_for_report(Loaded *loaded, const Args *args, Strings inputs, const char *before,
                     Error *error) {
    return load_to(loaded, args, inputs, before,
                   shows_code(args, before) ? DEPTH_CODE : DEPTH_FIGURES, error);
}

void loaded_free(Loaded *loaded) {
    policy_free(&loaded->policy);
    profile_free(&loaded->profile);
    build_free(&loaded->build);
    build_free(&loaded->before);
}

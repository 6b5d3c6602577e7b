#include "emit.h"
#include "formats/coverage_json.h"
#include "load.h"
#include "views/coverage.h"

static const Option options[] = {
    {"gpu", 'g', "LIST", "Names or capabilities, such as H100,8.6,sm_120; or 'all'"},
    {"no-jit", 0, NULL, "Also fail where a kernel has only PTX"},
    {"driver", 0, "VERSION",
     "Also fail where this driver, such as 550 or 12.4, cannot load the code"},
    {"only-on", 0, "LIST=PATTERN",
     "Only these GPUs need the kernels that match, by name or as in:FILE"},
    {"except", 0, "PATTERN", "No GPU needs the kernels that match"},
    {"root", 0, "FOLDER", "Show paths relative to this (default: the git repository)"},
    {"format", 'f', "NAME", "text, markdown or json"},
    {"all", 'a', NULL, "Leave nothing out for the sake of length"},
    {0},
};

static bool read_request(CoverRequest *request, const Args *args, const Build *build,
                         Error *error) {
    request->jit_fails = args_flag(args, "no-jit");
    const char *value = args_value(args, "driver");
    if (value && !driver_parse(str(value), &request->driver, error))
        return FAIL_IN(error, "--driver");
    for (size_t i = 0; (value = args_nth(args, "gpu", i)); i++)
        if (!gpus_parse(&request->gpus, str(value), build, error))
            return FAIL_IN(error, "--gpu");

    for (size_t i = 0; (value = args_nth(args, "except", i)); i++)
        VEC_PUSH(request->exceptions, (CoverException){value});
    for (size_t i = 0; (value = args_nth(args, "only-on", i)); i++) {
        const char *equals = strchr(value, '=');
        if (!equals)
            return FAIL(error, "--only-on takes GPUs, '=' and a pattern, such as '9.0=*_hopper'");
        CoverException exception = {equals + 1};
        if (!gpus_parse(&exception.needed_on, (Str){value, (size_t)(equals - value)}, build, error))
            return FAIL_IN(error, "--only-on");
        VEC_PUSH(request->exceptions, exception);
    }
    return true;
}

static bool is_format(const Args *args, const char *name) {
    const char *format = args_value(args, "format");
    return strcmp(format ? format : "text", name) == 0;
}

// Before the inputs are read, which can take a while.
static bool check_options(const Args *args, Error *error) {
    if (!is_format(args, "text") && !is_format(args, "markdown") && !is_format(args, "json"))
        return FAIL(error, "unknown format '%s'. Choose from: text, markdown, json",
                    args_value(args, "format"));
    return args_flag(args, "gpu") ||
           FAIL(error, "say which GPUs to check: --gpu H100,8.6 or --gpu all");
}

static bool show(const Args *args, const Coverage *coverage, Error *error) {
    Buf text = {0};
    Page page = emit_page(&text);
    if (is_format(args, "markdown"))
        page = (Page){.out = &text, .medium = MEDIUM_MARKDOWN, .width = page.width};
    if (is_format(args, "json"))
        coverage_write_json(&text, coverage);
    else
        coverage_write_page(&page, coverage, args_flag(args, "all"));
    bool ok = write_output(NULL, buf_str(&text), error);
    page_free(&page);
    buf_free(&text);
    return ok;
}

static int run(const Args *args, Error *error) {
    if (!check_options(args, error))
        return EXIT_TROUBLE;
    Loaded loaded;
    CoverRequest request = {0};
    Coverage coverage = {0};
    bool ok = load_contents(&loaded, args, args->operands, error) &&
              read_request(&request, args, &loaded.build, error) &&
              coverage_of(&coverage, &loaded.build, &request, error) &&
              show(args, &coverage, error);
    int status = !ok ? EXIT_TROUBLE : coverage.passed ? EXIT_DONE : EXIT_CHECK_FAILED;
    coverage_free(&coverage);
    VEC_FREE(request.exceptions);
    loaded_free(&loaded);
    return status;
}

const Command command_covers = {
    .name = "covers",
    .operands = "INPUT... --gpu LIST",
    .summary = "Check that each GPU can run every kernel, and say from what",
    .options = {options},
    .min_operands = 1,
    .run = run,
};

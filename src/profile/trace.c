// Most of a trace is about the host, and a tree of it would take minutes to build. So this only
// finds where each value ends, and looks into the events that are kernels.
#include "profile/trace.h"

#include "model/metric.h"

#include <jansson.h>

enum {
    DEVICES_MAX = 1024
};

typedef struct {
    Window *window;
    Error *error;
    Profile by_device; // its `gpu` is a device's number, since their properties may come last
    int64_t gpus[DEVICES_MAX];
} Trace;

static const char *skip_spaces(const char *at) {
    while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
        at++;
    return at;
}

// These take text that ends in a NUL, and return NULL if that comes first.
static const char *skip_string(const char *at) {
    for (at++; *(at += strcspn(at, "\"\\")) == '\\' && at[1];)
        at += 2;
    return *at == '"' ? at + 1 : NULL;
}

static const char *skip_value(const char *at) {
    if (*at != '"' && *at != '{' && *at != '[') {
        at += strcspn(at, ",]} \n\r\t");
        return *at ? at : NULL;
    }
    size_t depth = 0;
    while (at && *at) {
        depth += *at == '{' || *at == '[';
        depth -= *at == '}' || *at == ']';
        at = *at == '"' ? skip_string(at) : at + 1;
        if (!depth)
            return at;
        at = at ? at + strcspn(at, "\"{}[]") : NULL;
    }
    return NULL;
}

// Sets `values[i]` to the member `names[i]` of a whole object, where it has one.
static void find_members(Str object, const char *const *names, size_t count, Str *values) {
    if (!str_starts(object, "{"))
        return;
    const char *end = object.ptr + object.len;
    for (const char *at = object.ptr; at < end && (*at == '{' || *at == ',');) {
        const char *name = skip_spaces(at + 1);
        const char *name_end = *name == '"' ? skip_string(name) : NULL;
        if (!name_end || *(at = skip_spaces(name_end)) != ':')
            return;
        const char *value = skip_spaces(at + 1);
        if (!(at = skip_value(value)))
            return;
        for (size_t i = 0; i < count; i++)
            if (str_is((Str){name + 1, (size_t)(name_end - name - 2)}, names[i]))
                values[i] = (Str){value, (size_t)(at - value)};
        at = skip_spaces(at);
    }
}

// -1 unless it is a number of a sane size.
static int64_t number_of(Str value, double scale) {
    char *end = NULL;
    double number = value.len ? strtod(value.ptr, &end) * scale : -1;
    return end != value.ptr && number >= 0 && number < (double)METRIC_VALUE_MAX * 16
               ? (int64_t)(number + 0.5)
               : -1;
}

// The product of "[128, 2, 1]".
static int64_t threads_of(Str block) {
    int64_t threads = 1;
    bool any = false;
    for (Str piece; str_next(&block, "[,]", &piece);) {
        int64_t size = number_of(str_trim(piece), 1);
        if (size < 0)
            continue;
        if (size > INT16_MAX || (threads *= size) > INT32_MAX)
            return -1;
        any = true;
    }
    return any && threads ? threads : -1;
}

static void read_event(Trace *trace, Str event) {
    // The profiler says "Kernel" before PyTorch 1.12.
    if (!memmem(event.ptr, event.len, "ernel\"", strlen("ernel\"")))
        return;
    static const char *const outer_names[] = {"cat", "name", "dur", "args"};
    static const char *const inner_names[] = {"block", "shared memory", "device",
                                              "registers per thread"};
    Str outer[COUNT_OF(outer_names)] = {0};
    Str inner[COUNT_OF(inner_names)] = {0};
    find_members(event, outer_names, COUNT_OF(outer), outer);
    Str name = outer[1];
    if (!(str_is(outer[0], "\"kernel\"") || str_is(outer[0], "\"Kernel\"")) ||
        !str_starts(name, "\""))
        return;
    find_members(outer[3], inner_names, COUNT_OF(inner), inner);
    Launch launch = launch_by(PROFILER_PYTORCH);
    launch.time_ns = number_of(outer[2], 1000);
    launch.threads = threads_of(inner[0]);
    launch.all_shared = number_of(inner[1], 1);
    launch.gpu = number_of(inner[2], 1);
    launch.registers = number_of(inner[3], 1);
    json_t *decoded = memchr(name.ptr, '\\', name.len)
                          ? json_loadb(name.ptr, name.len, JSON_DECODE_ANY, NULL)
                          : NULL;
    profile_add(&trace->by_device,
                decoded ? str(json_string_value(decoded)) : (Str){name.ptr + 1, name.len - 2},
                launch);
    json_decref(decoded);
}

static void read_device(Trace *trace, Str device) {
    static const char *const names[] = {"id", "computeMajor", "computeMinor"};
    Str values[COUNT_OF(names)] = {0};
    find_members(device, names, COUNT_OF(names), values);
    int64_t id = number_of(values[0], 1);
    int64_t major = number_of(values[1], 1);
    int64_t minor = number_of(values[2], 1);
    if (id >= 0 && id < DEVICES_MAX && major > 0 && major < 100 && minor >= 0 && minor < 10)
        trace->gpus[id] = major * 10 + minor;
}

static bool damaged(Trace *trace) {
    bool cut = trace->window->ended && !skip_value(skip_spaces(trace->window->text.ptr));
    return FAIL(trace->error, "the trace is %s", cut ? "cut short" : "damaged JSON");
}

// Leaves at least one byte in the window, unless the file has ended.
static bool take_spaces(Trace *trace) {
    Window *window = trace->window;
    for (;;) {
        window->text =
            str_skip(window->text, (size_t)(skip_spaces(window->text.ptr) - window->text.ptr));
        if (window->text.len || window->ended)
            return true;
        if (!window_extend(window, trace->error))
            return false;
    }
}

static bool take_mark(Trace *trace, const char *mark) {
    return take_spaces(trace) && str_eat(&trace->window->text, mark);
}

// It is valid until more is taken.
static bool take_value(Trace *trace, Str *value) {
    Window *window = trace->window;
    const char *end = NULL;
    if (!take_spaces(trace))
        return false;
    while (!(end = skip_value(window->text.ptr)) && !window->ended)
        if (!window_extend(window, trace->error))
            return false;
    if (!end || end == window->text.ptr)
        return false;
    *value = str_head(window->text, (size_t)(end - window->text.ptr));
    window->text = str_skip(window->text, value->len);
    return true;
}

// After its "[". `read` may be NULL.
static bool read_list(Trace *trace, void (*read)(Trace *, Str)) {
    while (!take_mark(trace, "]")) {
        Str item;
        if (!take_value(trace, &item))
            return false;
        if (read)
            read(trace, item);
        if (!take_mark(trace, ","))
            return take_mark(trace, "]");
    }
    return true;
}

static bool read_document(Trace *trace) {
    if (take_mark(trace, "["))
        return read_list(trace, read_event);
    if (!take_mark(trace, "{"))
        return false;
    do {
        Str value;
        if (!take_value(trace, &value))
            return false;
        void (*read)(Trace *, Str) = str_is(value, "\"traceEvents\"")        ? read_event
                                     : str_is(value, "\"deviceProperties\"") ? read_device
                                                                             : NULL;
        if (!take_mark(trace, ":") ||
            !(take_mark(trace, "[") ? read_list(trace, read) : take_value(trace, &value)))
            return false;
    } while (take_mark(trace, ","));
    return take_mark(trace, "}");
}

bool trace_knows(Str head) {
    // A program's own output, above ncu's header, may start with a bracket too.
    head = str_trim(head);
    return (str_starts(head, "{") || str_starts(head, "[")) &&
           !str_contains(head, "\"Kernel Name\",") &&
           (str_contains(head, "\"traceEvents\"") || str_contains(head, "\"ph\""));
}

bool trace_read(Profile *profile, Window *window, Error *error) {
    Error problem = {0};
    Trace trace = {window, &problem};
    bool ok = read_document(&trace) || (!problem.message[0] && damaged(&trace));
    ok = ok && (trace.by_device.launches.count ||
                FAIL(&problem, "the trace has no kernel. Profile with ProfilerActivity.CUDA"));
    VEC_EACH (launch, trace.by_device.launches) {
        bool listed = launch->gpu >= 0 && launch->gpu < DEVICES_MAX && trace.gpus[launch->gpu];
        launch->gpu = listed ? trace.gpus[launch->gpu] : -1;
        profile_add(profile, str(launch->name), *launch);
    }
    profile_free(&trace.by_device);
    return ok || FAIL(error, "%s", problem.message);
}

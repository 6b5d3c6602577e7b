#include "profile/profile.h"

#include "model/metric.h"
#include "profile/csv.h"
#include "profile/trace.h"

static int64_t bounded_sum(int64_t a, int64_t b, int64_t most) {
    return a < 0 || b < 0 ? -1 : b < most - a ? a + b : most;
}

void profile_add(Profile *profile, Str name, Launch launch) {
    launch.name = map_intern(&profile->names, name);
    MapEntry *shape =
        map_put(&profile->shapes, (Str){(const char *)&launch, offsetof(Launch, count)});
    if (!shape->number) {
        VEC_PUSH(profile->launches, launch);
        shape->number = profile->launches.count;
        return;
    }
    Launch *first = &profile->launches.items[shape->number - 1];
    first->count = bounded_sum(first->count, launch.count, METRIC_VALUE_MAX);
    first->time_ns = bounded_sum(first->time_ns, launch.time_ns, METRIC_VALUE_MAX * 16);
}

static bool read_window(Profile *profile, Window *window, Error *error) {
    if (!window_extend(window, error))
        return false;
    window->text = str_without_bom(window->text);
    if (memchr(window->text.ptr, '\0', str_head(window->text, 256).len))
        return FAIL(
            error,
            "it is not text in UTF-8. Export a report with `ncu --import FILE --csv --page raw` "
            "or `nsys stats --report cuda_gpu_trace --format csv:mem=B FILE`");
    return trace_knows(window->text) ? trace_read(profile, window, error)
                                     : csv_read(profile, window, error);
}

bool profile_read(Profile *profile, const char *path, Error *error) {
    Window window;
    bool ok = window_open(&window, path, error) && read_window(profile, &window, error);
    window_close(&window);
    return ok || FAIL_IN(error, "%s", path);
}

void profile_free(Profile *profile) {
    VEC_FREE(profile->launches);
    map_free(&profile->names);
    map_free(&profile->shapes);
}

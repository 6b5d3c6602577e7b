// The launches that a profiler saw: PyTorch's trace, or the CSV of ncu or nsys.
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"
#include "model/arch.h"

typedef enum {
    PROFILER_PYTORCH,
    PROFILER_NCU,
    PROFILER_NSYS,
} Profiler;

// All launches of one name and shape on one kind of GPU. What the profile does not say is -1.
typedef struct {
    const char *name; // as the profiler prints it
    int64_t profiler; // a Profiler. No member is narrower, so the bytes up to `count` are a key
    int64_t gpu;      // 90 for 9.0
    int64_t threads;
    int64_t registers;                  // at times rounded up
    int64_t dynamic_shared, all_shared; // PyTorch gives only the sum of static and dynamic
    int64_t count, time_ns;
} Launch;

// A zeroed Profile is an empty one.
typedef struct {
    VEC(Launch) launches;
    bool rounded; // shared memory was given to a few digits, as nsys's 0.049 MB
    bool stopped; // the profiler reported an error
    Map names, shapes;
} Profile;

// Adds a file's launches. It may be gzipped, and is streamed.
bool profile_read(Profile *profile, const char *path, Error *error);
// For the readers. It copies `name`, and adds to an earlier launch of the same shape.
void profile_add(Profile *profile, Str name, Launch launch);
void profile_free(Profile *profile);

static inline Launch launch_by(Profiler profiler) {
    return (Launch){NULL, profiler, -1, -1, -1, -1, -1, 1, -1};
}

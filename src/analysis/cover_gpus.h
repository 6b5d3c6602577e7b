// GPUs as people name them, and which code each of them runs.
#pragma once

#include "base/error.h"
#include "model/build.h"

enum {
    GPUS_MAX = 64
};

typedef struct {
    const char *name;      // "H100"; NULL if it was given by capability
    uint16_t number;       // 90 for 9.0
    const char *namesakes; // the other capabilities of vGPUs that give this name, or NULL
} Gpu;

typedef struct {
    Gpu items[GPUS_MAX];
    size_t count;
} Gpus;

// Adds a list such as "H100, 8.6;sm_120a". "all" is each GPU that the toolkits of the Build's
// images support, and any newer one.
bool gpus_parse(Gpus *gpus, Str list, const Build *build, Error *error);
bool gpu_same(Gpu a, Gpu b);
// "H100 (9.0)" or "9.0".
void gpu_write(Buf *out, Gpu gpu);

// 0 if the GPU cannot use the image. Of a fatbin's images, the driver takes the highest.
unsigned gpu_preference(Gpu gpu, const Image *image);

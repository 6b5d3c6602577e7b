// A kernel's use of local memory: its arrays, its callees' frames, and its spills.
#pragma once

#include "model/kernel.h"

// The most that the input shows it to use. With none, it cannot spill.
int64_t local_bytes(const Kernel *kernel);
bool local_bytes_known(const Kernel *kernel);
// Whether it uses more than its spills can explain.
bool local_has_data(const Kernel *kernel);
// Whether its local_sites may hold spills too, as before CUDA 12.6, which marks none.
bool local_sites_may_spill(const Kernel *kernel);

typedef struct {
    int64_t before, after;
    bool known;
    bool by_much; // from nothing, or by more than both a quarter and 32 bytes
} LocalGrowth;

LocalGrowth local_growth(const Kernel *before, const Kernel *after);

// A linked program keeps the inputs of its device links, for the driver to link on other GPUs.
// This tells which of them have a result beside them, on Linux as on Windows.
#pragma once

#include "base/map.h"
#include "binary/fatbin.h"

#define FINISHED_SECTION ".nv_fatbin"
#define RELOCATABLE_SECTION "__nv_relfatbin"
// What a program registers with the runtime, for each fatbin.
#define WRAPPER_SECTION ".nvFatBinSegment"

typedef struct {
    bool is_program;
    Str finished;     // that section
    uint64_t address; // of it, in memory
    Map results;      // the addresses of the fatbins that device links made
} DeviceLinks;

void device_links_find(DeviceLinks *links, Str wrappers);
// The loader will put `address` at `offset` in the wrappers.
void device_links_relocate(DeviceLinks *links, Str wrappers, uint64_t offset, uint64_t address);
// Marks the images from `first` on as relocatable, and as superseded where one before them is
// their result. Frees `links`.
void device_links_mark(DeviceLinks *links, Fatbins *fatbins, size_t first);

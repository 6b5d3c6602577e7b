// LLVM's container for device code, which clang's new offload driver puts in an object in place of
// a fatbin.
#pragma once

#include "binary/fatbin.h"

#define OFFLOAD_SECTION ".llvm.offloading"

// Adds the images for NVIDIA's GPUs among those that fill `bytes`, as one fatbin.
bool offload_read(Fatbins *fatbins, Str bytes, Error *error);

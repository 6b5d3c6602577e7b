// clang as the CUDA compiler. It always runs whole; its plan only says what it makes.
#pragma once

#include "nvcc/steps/plan.h"

// As plan_ask, from what `clang -###` prints. A command with no CUDA source has no sources.
bool clang_ask(Plan *plan, Arena *arena, Processes *processes, Strings words);
// The same for nvlink alone, which is its own only step.
bool nvlink_ask(Plan *plan, Arena *arena, Processes *processes, Strings words);

// clang's new offload driver leaves the device link to this wrapper of the host's linker.
bool is_linker_wrapper(Strings words);
// nvlink names no architecture when it links only one, but that wrapper prints each of its
// commands. This takes them out, and ends nvlink's lines with "(target: sm_80)", as when nvcc links
// several.
void clang_name_link_targets(Buf *output);

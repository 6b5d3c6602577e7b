// From a command's inputs to a Build that is ready to be shown or judged.
#pragma once

#include "command.h"
#include "model/build.h"
#include "policy/policy.h"
#include "profile/profile.h"

// --policy, --profile, --root, --block-size and --dynamic-shared.
extern const Option load_options[];

typedef struct {
    Policy policy;
    Profile profile;
    Build build;
    Build before; // the baseline, or the old side of a diff
    bool has_before;
} Loaded;

// Reads the policy, the inputs and `before` (which may be NULL), folds diagnostics, and works out
// occupancy. Machine code is decoded if `wants_code`, or if the policy needs it. Call loaded_free
// whatever this returns.
bool load_with(Loaded *loaded, const Args *args, Strings inputs, const char *before,
               bool wants_code, Error *error);
// The same, decoding if there is a `before`, or an option that may show something of the code.
bool load(Loaded *loaded, const Args *args, Strings inputs, const char *before, Error *error);
// The same, but if it does not decode, it also skips PTX that a verdict would need.
bool load_for_report(Loaded *loaded, const Args *args, Strings inputs, const char *before,
                     Error *error);
// Only which images hold which kernels: a file of PTX gets no figures.
bool load_contents(Loaded *loaded, const Args *args, Strings inputs, Error *error);
void loaded_free(Loaded *loaded);

// Where a kernel uses local memory: its source lines and its callees.
#pragma once

#include "policy/verdict.h"

// In the deepest loop first, and then the busiest. They live as long as the Build.
typedef struct {
    const SpillSite *items;
    size_t count;
} Sites;

// Numbers sites from 0, in the order of first sight. Those that differ only in the calls between a
// library's line and the author's, or beyond site_call, share a number.
size_t site_number(Map *numbers, const Kernel *kernel, const SpillSite *site);
// One for each such number.
Sites sites_by_weight(const Build *build, const Kernel *kernel, const SpillSite *sites,
                      size_t count);
bool item_is_spill(const Item *item);
// The lines that a finding of spills or of local memory is about; none for other findings.
Sites item_sites(const Build *build, const Item *item);

// Whether a code host can show the file: it lies in the repository.
bool path_is_in_project(const char *path);
// The line that the kernel's author can change: the innermost link of the site's chain that is in
// no library. Its file is NULL if there is none.
Caller site_own_line(const Kernel *kernel, const SpillSite *site);
// The same, or else the site's innermost line.
Caller site_shown_line(const Kernel *kernel, const SpillSite *site);
// The call that the shown line was inlined at, or NULL: a line of a small helper says little
// without it. After the author's own line, it is the author's too.
const Caller *site_call(const Kernel *kernel, const SpillSite *site);
// "src/k.cu:12 (3 stores, 2 loads, loop depth 2), inlined from cub/a.cuh:7". It leads with the
// author's own line. A `whole` chain names every call between them, and those further out.
void site_write(Buf *out, const Kernel *kernel, const SpillSite *site, bool whole);
// "calls step: 8 bytes of spill stores, 8 of loads"
void callee_write(Buf *out, const char *name, const Callee *callee);
// How to get the spill sites that the build lacks; NULL if it has them, or nothing spills.
const char *sites_hint(const Build *build);

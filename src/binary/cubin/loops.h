// The loops of a directed graph: of a function's branches, or of the calls between functions.
#pragma once

#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t from, to;
} Edge;

typedef VEC(Edge) Edges;

typedef struct {
    uint32_t depth; // the loops that it is part of
    uint32_t rank;  // an edge leads to a lower one unless it closes a loop; 0 if it is not reached
    uint32_t outer; // the node, plus 1, that starts the innermost of them other than its own; or 0
    bool heads;     // whether a loop starts here
} LoopNode;

enum {
    LOOP_DEPTH_MAX = 255
};

// Fills in `count` nodes, as they are reached from the first. It sorts the edges. Loops that start
// at the same node count as one. False if they nest deeper than the limit.
bool loops_find(Edges *edges, LoopNode *nodes, size_t count);
// Sorts the edges by where they start. Those of node N then start at the Nth of the results, which
// the caller frees.
size_t *edges_index(Edges *edges, size_t node_count);

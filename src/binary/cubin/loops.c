// One depth-first walk, after Wei, Mao, Zou and Chen, "A New Algorithm for Identifying Loops in
// Decompilation" (2007). Unlike a search for dominators, it also finds loops with several entries.
#include "binary/cubin/loops.h"

// Nodes are numbered from 1 here, so that 0 can stand for none.
typedef struct {
    uint32_t head;   // of the innermost loop around it, other than its own
    uint32_t place;  // on the path that is being walked, from 1; 0 once the walk has left it
    uint32_t parent; // on that path
    size_t next;     // of its edges
    bool seen;
} Visit;

size_t *edges_index(Edges *edges, size_t node_count) {
    size_t *first = mem_zeroed(node_count + 2, sizeof *first);
    VEC_EACH (edge, *edges)
        first[edge->from + 2]++;
    for (size_t i = 2; i < node_count + 2; i++)
        first[i] += first[i - 1];
    Edge *sorted = mem_zeroed(edges->count + 1, sizeof *sorted);
    VEC_EACH (edge, *edges)
        sorted[first[edge->from + 1]++] = *edge;
    free(edges->items);
    *edges = (Edges){sorted, edges->count, edges->count + 1};
    return first;
}

// Weaves `head` into the node's chain of heads, which is ordered from the innermost.
static bool add_head(Visit *visits, uint32_t node, uint32_t head) {
    for (int depth = 0; head && node != head; depth++) {
        uint32_t known = visits[node].head;
        if (depth > 2 * LOOP_DEPTH_MAX)
            return false;
        if (known && visits[known].place >= visits[head].place) {
            node = known;
        } else {
            visits[node].head = head;
            node = head;
            head = known;
        }
    }
    return true;
}

// For an edge to a node that has been seen: it joins the innermost of its loops that is still open.
static bool join_loop(Visit *visits, uint32_t from, uint32_t to) {
    for (int depth = 0; to && !visits[to].place; depth++, to = visits[to].head)
        if (depth > LOOP_DEPTH_MAX)
            return false;
    return add_head(visits, from, to);
}

bool loops_find(Edges *edges, LoopNode *nodes, size_t count) {
    size_t *first = edges_index(edges, count);
    Visit *visits = mem_zeroed(count + 1, sizeof *visits);
    uint32_t *by_rank = mem_zeroed(count + 1, sizeof *by_rank);
    uint32_t ranks = 0;
    visits[1] = (Visit){.place = 1, .seen = true};
    bool ok = true;
    for (uint32_t node = 1; ok && node;) {
        Visit *visit = &visits[node];
        if (visit->next == first[node]) {
            nodes[node - 1].rank = ++ranks;
            by_rank[ranks] = node;
            visit->place = 0;
            node = visit->parent;
            ok = !node || add_head(visits, node, visit->head);
            continue;
        }
        uint32_t to = edges->items[visit->next++].to + 1;
        if (visits[to].seen) {
            nodes[to - 1].heads |= visits[to].place > 0;
            ok = join_loop(visits, node, to);
        } else {
            visits[to] = (Visit){0, visit->place + 1, node, first[to - 1], true};
            node = to;
        }
    }
    // A head outranks the nodes of its loop.
    for (; ok && ranks; ranks--) {
        LoopNode *node = &nodes[by_rank[ranks] - 1];
        uint32_t head = visits[by_rank[ranks]].head;
        node->outer = head;
        node->depth = node->heads + (head ? nodes[head - 1].depth : 0);
        ok = node->depth <= LOOP_DEPTH_MAX;
    }
    free(first);
    free(visits);
    free(by_rank);
    return ok;
}

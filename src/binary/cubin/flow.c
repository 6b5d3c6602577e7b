#include "binary/cubin/flow.h"

#include "binary/bytes.h"
#include "binary/cubin/loops.h"
#include "binary/cubin/relocations.h"
#include "binary/cubin/sorted.h"
#include "binary/sass/sass.h"

enum {
    INDIRECT_BRANCH_TARGETS = 0x34
};

typedef struct {
    Flow *flow;
    const Cubin *cubin;
    size_t owner;
    Str code;
    // Between the offsets of instructions, and then between nodes: 0 leads to each function, and N
    // is the Nth block.
    Edges edges;
    SassOffsets stops; // instructions that never go on to the next
    bool sets_registers;
    uint32_t *node_of; // each instruction; until the blocks are numbered, 1 where one starts
} Tracer;

static bool add_jump(Tracer *tracer, uint64_t from, int64_t to) {
    if (from >= tracer->code.len || (uint64_t)to >= tracer->code.len || to % SASS_SIZE)
        return false;
    VEC_PUSH(tracer->edges, (Edge){(uint32_t)from, (uint32_t)to});
    tracer->node_of[to / SASS_SIZE] = 1;
    return true;
}

// Returns how many branches the cubin lists targets for, or -1 if one lies outside the code.
static int64_t add_tables(Tracer *tracer) {
    int64_t tables = 0;
    Str rest = tracer->cubin->functions.items[tracer->owner].attributes;
    for (Attribute attribute; cubin_next_attribute(&rest, &attribute);) {
        struct {
            uint32_t branch, unused, count;
        } table;
        Str data = attribute.id == INDIRECT_BRANCH_TARGETS ? attribute.data : (Str){0};
        for (; BYTES_READ(data, 0, table); tables++) {
            data = str_skip(data, sizeof table);
            for (uint32_t target; table.count--; data = str_skip(data, sizeof target))
                if (!BYTES_READ(data, 0, target) || !add_jump(tracer, table.branch, target))
                    return -1;
        }
    }
    return tables;
}

// False if it is a jump: ptxas also uses a call to reach far, and never returns.
static bool add_call(Tracer *tracer, uint64_t at, const SassStep *step) {
    const Cubin *cubin = tracer->cubin;
    const Function *all = cubin->functions.items;
    size_t callee = step->kind == STEP_CALL_POINTER ? CALLEE_ANY_COPY : CALLEE_ANY_OTHER;
    if (step->kind == STEP_CALL) {
        callee = cubin_function_at(cubin, tracer->owner, (uint64_t)step->target);
        if (all[callee].start != (uint64_t)step->target || all[callee].is_kernel)
            return false;
    } else if (step->kind == STEP_CALL_LINKED) {
        const Relocation *link = relocation_find(cubin, all[tracer->owner].section, at, at + 1);
        const Function *function = link ? cubin_function(cubin, link->symbol) : NULL;
        if (link && !function)
            return true;
        callee = function ? (size_t)(function - all) : callee;
    }
    // The depth is filled in once the loops are known.
    VEC_PUSH(tracer->flow->calls, (CallSite){(uint32_t)cubin_function_at(cubin, tracer->owner, at),
                                             (uint32_t)callee, (uint32_t)at});
    return true;
}

static bool trace(Tracer *tracer) {
    int64_t tables = add_tables(tracer);
    SassStep step;
    for (uint64_t at = 0; sass_next_step(tracer->cubin->arch, tracer->code, &at, &step);
         at += SASS_SIZE) {
        bool leaves = step.kind == STEP_JUMP || step.kind == STEP_TABLE || step.kind == STEP_END;
        if (step.kind == STEP_UNKNOWN)
            return false;
        if (!leaves && add_call(tracer, at, &step))
            continue;
        if ((step.kind == STEP_JUMP || step.kind == STEP_CALL) &&
            !add_jump(tracer, at, step.target))
            return false;
        tables -= step.kind == STEP_TABLE;
        tracer->node_of[at / SASS_SIZE + 1] = 1;
        if (leaves && !step.conditional)
            VEC_PUSH(tracer->stops, (uint32_t)at);
    }
    SassSetmaxnreg set;
    for (uint64_t at = 0; sass_next_setmaxnreg(tracer->cubin->arch, tracer->code, &at, &set);
         at += SASS_SIZE) {
        tracer->node_of[at / SASS_SIZE] = 1;
        tracer->sets_registers = true;
    }
    return tables >= 0;
}

static void make_graph(Tracer *tracer) {
    Flow *flow = tracer->flow;
    const Function *first = &tracer->cubin->functions.items[tracer->owner];
    const Function *end = first + cubin_section_size(tracer->cubin, tracer->owner);
    for (const Function *function = first; function < end; function++)
        tracer->node_of[function->start / SASS_SIZE] = 1;
    uint32_t *node_of = tracer->node_of;
    for (uint32_t at = 0; at <= tracer->code.len / SASS_SIZE; at++) {
        if (node_of[at])
            VEC_PUSH(flow->blocks, (Block){at * SASS_SIZE});
        node_of[at] = (uint32_t)flow->blocks.count;
    }
    VEC_EACH (edge, tracer->edges)
        *edge = (Edge){node_of[edge->from / SASS_SIZE], node_of[edge->to / SASS_SIZE]};
    for (const Function *function = first; function < end; function++)
        VEC_PUSH(tracer->edges, (Edge){0, node_of[function->start / SASS_SIZE]});
    size_t stop = 0;
    for (uint32_t node = 1; node < flow->blocks.count; node++) {
        if (stop < tracer->stops.count &&
            tracer->stops.items[stop] < flow->blocks.items[node].offset)
            stop++;
        else
            VEC_PUSH(tracer->edges, (Edge){node, node + 1});
    }
}

static bool find_loops(Tracer *tracer) {
    Flow *flow = tracer->flow;
    Block *blocks = flow->blocks.items;
    size_t count = flow->blocks.count + 1;
    LoopNode *nodes = mem_zeroed(count, sizeof *nodes);
    flow->known = loops_find(&tracer->edges, nodes, count);
    VEC_EACH (edge, tracer->edges) {
        const LoopNode *head = &nodes[edge->to];
        if (!head->heads || blocks[edge->to - 1].loop || !nodes[edge->from].rank ||
            head->rank < nodes[edge->from].rank)
            continue;
        size_t end = edge->from + 1 < count ? blocks[edge->from].offset : tracer->code.len;
        VEC_PUSH(flow->loops, (Loop){(uint32_t)end - SASS_SIZE, head->depth});
        blocks[edge->to - 1].loop = (uint32_t)flow->loops.count;
    }
    for (size_t node = 1; flow->known && node < count; node++) {
        Block *block = &blocks[node - 1];
        uint32_t outer = nodes[node].outer ? blocks[nodes[node].outer - 2].loop : 0;
        if (block->loop)
            flow->loops.items[block->loop - 1].outer = outer;
        else
            block->loop = outer;
    }
    VEC_EACH (call, flow->calls)
        call->depth = (uint32_t)flow_depth(flow, call->depth);
    free(nodes);
    return flow->known;
}

// The count in a block that is entered with `before`.
static uint32_t registers_in(const Tracer *tracer, const Block *block, uint32_t before) {
    uint64_t at = block->offset;
    SassSetmaxnreg set;
    if (!sass_next_setmaxnreg(tracer->cubin->arch, str_head(tracer->code, at + SASS_SIZE), &at,
                              &set))
        return before;
    return set.conditional ? 0 : set.registers;
}

// Carries each count along the edges. A block that two counts reach has none.
static void find_registers(Tracer *tracer) {
    Block *blocks = tracer->flow->blocks.items;
    size_t count = tracer->flow->blocks.count + 1;
    size_t *first = edges_index(&tracer->edges, count);
    bool *seen = mem_zeroed(count, sizeof *seen);
    VEC(uint32_t) changed = {0};
    VEC_PUSH(changed, 0);
    while (changed.count) {
        uint32_t from = changed.items[--changed.count];
        for (size_t i = first[from]; i < first[from + 1]; i++) {
            uint32_t to = tracer->edges.items[i].to;
            Block *block = &blocks[to - 1];
            uint32_t registers = registers_in(tracer, block, from ? blocks[from - 1].registers : 0);
            if (seen[to] && (!block->registers || block->registers == registers))
                continue;
            block->registers = seen[to] ? 0 : registers;
            seen[to] = true;
            VEC_PUSH(changed, to);
        }
    }
    VEC_FREE(changed);
    free(seen);
    free(first);
}

bool flow_read(Flow *flow, Cubin *cubin, size_t owner, Error *error) {
    if (flow->read || !sass_decodes(cubin->arch))
        return true;
    if (!relocations_read(cubin, error))
        return false;
    Tracer tracer = {flow, cubin, owner, cubin->functions.items[owner].code};
    tracer.node_of = mem_zeroed(tracer.code.len / SASS_SIZE + 1, sizeof *tracer.node_of);
    bool traced = trace(&tracer);
    if (traced)
        make_graph(&tracer);
    if (!traced || !find_loops(&tracer))
        flow_free(flow);
    else if (tracer.sets_registers)
        find_registers(&tracer);
    flow->read = true;
    VEC_FREE(tracer.edges);
    VEC_FREE(tracer.stops);
    free(tracer.node_of);
    return true;
}

Block flow_block(const Flow *flow, uint32_t offset) {
    size_t count = SORTED_COUNT(flow->blocks, block, block->offset <= offset);
    return flow->known ? flow->blocks.items[count - 1] : (Block){0};
}

int64_t flow_depth(const Flow *flow, uint32_t offset) {
    uint32_t loop = flow_block(flow, offset).loop;
    return !flow->known ? -1 : loop ? (int64_t)flow->loops.items[loop - 1].depth : 0;
}

void flow_free(Flow *flow) {
    VEC_FREE(flow->blocks);
    VEC_FREE(flow->loops);
    VEC_FREE(flow->calls);
    flow->known = false;
}

// The page's data. Entries are arrays, and what recurs is numbered, so that it loads quickly.
// Everything about occupancy is worked out here: the script only draws it.
#include "formats/html_data.h"

#include "analysis/identity.h"
#include "analysis/occupancy.h"
#include "analysis/templates.h"
#include "base/escape.h"
#include "base/path.h"
#include "model/name.h"
#include "snapshot/fields.h"
#include "views/advice.h"
#include "views/lines.h"
#include "views/phrases.h"
#include "views/sites.h"

enum {
    LINES_KEPT = 40
};

// The page shows the longest short name that it has room for.
static const size_t name_widths[] = {72, 40, 22};

// Distinct JSON values, as an array whose item 0 is null.
typedef struct {
    Map numbers;
    Buf text;
    Json json;
} Pool;

typedef struct {
    const Report *report;
    MetricSet metrics; // that some entry has
    Pool texts, curves, launches;
    Map changes; // by the address of the new entry
    Map causes;  // of spills, by template
    Map tails;   // of sources
    Strings sentences;
    Buf text;
} Writer;

static void pool_begin(Pool *pool) {
    pool->json = (Json){&pool->text, .compact = true};
    json_open_array(&pool->json, NULL);
    json_text(&pool->json, NULL, NULL);
}

// True if `key` is new, and its value is to be appended.
static bool pool_put(Pool *pool, Str key, size_t *number) {
    MapEntry *entry = map_put(&pool->numbers, key);
    bool fresh = !entry->number;
    *number = entry->number = fresh ? pool->numbers.count : entry->number;
    return fresh;
}

static void pool_end(Json *json, const char *name, Pool *pool) {
    json_close(&pool->json);
    json_raw(json, name, buf_str(&pool->text));
    map_free(&pool->numbers);
    buf_free(&pool->text);
}

static void add_string(Json *json, const char *text) {
    Buf plain = {0};
    escape_plain(&plain, text);
    json_text(json, NULL, buf_cstr(&plain));
    buf_free(&plain);
}

// Numbers the text that the writer holds, and empties it.
static int64_t take_text(Writer *writer) {
    size_t number = 0;
    if (writer->text.len && pool_put(&writer->texts, buf_str(&writer->text), &number))
        add_string(&writer->texts.json, buf_cstr(&writer->text));
    writer->text.len = 0;
    return (int64_t)number;
}

// Steps of [most registers, blocks, percent], which depend on the other resources only through the
// blocks that those allow.
static int64_t curve_of(Writer *writer, const ArchLimits *limits, Demand demand) {
    demand.registers = 0;
    const int64_t key[] = {limits->number, demand.threads, occupancy_of(limits, demand).blocks};
    size_t number;
    Json *json = &writer->curves.json;
    if (!pool_put(&writer->curves, MAP_KEY(key), &number))
        return (int64_t)number;
    json_open_array(json, NULL);
    while (demand.registers++ < limits->regs_per_thread) {
        Occupancy step = occupancy_of(limits, demand);
        demand.registers = occupancy_register_budget(limits, demand.threads, step.blocks);
        json_open_array(json, NULL);
        json_number(json, NULL, demand.registers);
        json_number(json, NULL, step.blocks);
        json_number(json, NULL, step.percent);
        json_close(json);
    }
    json_close(json);
    return (int64_t)number;
}

static void write_text(Json *json, Writer *writer, const char *text) {
    buf_text(&writer->text, text ? text : "");
    json_number(json, NULL, take_text(writer));
}

// Those that the writer holds, and empties.
static void write_sentences(Json *json, Writer *writer) {
    VEC_EACH (sentence, writer->sentences)
        write_text(json, writer, *sentence);
    writer->sentences.count = 0;
}

// [curve, whether the block size is assumed, whether occupancy is an upper bound, sentences...]
static int64_t launch_of(Writer *writer, const Kernel *kernel) {
    Demand demand = {0};
    bool known = metric_known(&kernel->metrics, METRIC_BLOCKS_PER_SM);
    bool exact = known && occupancy_demand(kernel, &demand);
    bool bounded = known && occupancy_is_upper_bound(kernel);
    const int64_t *value = kernel->metrics.value;
    const int64_t key[] = {known,
                           exact,
                           bounded,
                           kernel->arch.number,
                           kernel->block_from,
                           value[METRIC_BLOCK_SIZE],
                           value[METRIC_REGISTERS],
                           demand.shared,
                           demand.barriers,
                           value[METRIC_LAUNCH_BOUND],
                           (int64_t)(intptr_t)kernel->setmaxnregs};
    size_t number;
    Json *json = &writer->launches.json;
    if (!pool_put(&writer->launches, MAP_KEY(key), &number))
        return (int64_t)number;
    Cliffs cliffs;
    bool has_curve = !bounded && occupancy_cliffs(kernel, &cliffs);
    json_open_array(json, NULL);
    json_number(json, NULL, has_curve ? curve_of(writer, arch_limits(kernel->arch), demand) : 0);
    json_number(json, NULL, known && kernel->block_from == BLOCK_ASSUMED);
    json_number(json, NULL, bounded);
    advise_on_occupancy(&writer->sentences, writer->report->build, kernel);
    write_sentences(json, writer);
    json_close(json);
    return (int64_t)number;
}

// [place, chain, loop depth, whether it is a loop, spill stores and loads, local stores and loads]
static void write_line(Json *json, Writer *writer, const SourceLine *line) {
    json_open_array(json, NULL);
    buf_printf(&writer->text, "%s:%lld", line->place.file ? line->place.file : "?",
               (long long)line->place.line);
    if (line->call)
        buf_printf(&writer->text, ", inlined at %s:%lld", line->call->file,
                   (long long)line->call->line);
    json_number(json, NULL, take_text(writer));
    source_line_write_chain(&writer->text, line, true);
    const int64_t numbers[] = {take_text(writer),  line->site->loop_depth, line->is_loop,
                               line->spill_stores, line->spill_loads,      line->local_stores,
                               line->local_loads};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        json_number(json, NULL, numbers[i]);
    json_close(json);
}

// Advice ends a command with the kernel's id. The page puts that back, so that kernels share the
// rest.
static void write_advice(Json *json, Writer *writer, const Kernel *kernel) {
    const Build *build = writer->report->build;
    const char *option =
        build_printf(build, " -k %s`", key_id(build_key(build, kernel->symbol)).text);
    VEC_EACH (sentence, writer->sentences) {
        Str rest = str(*sentence);
        size_t at = str_find(rest, option);
        buf_add(&writer->text, str_head(rest, at));
        if (at != STR_NOT_FOUND)
            buf_printf(&writer->text, " -k `%s", rest.ptr + at + strlen(option));
        json_number(json, NULL, take_text(writer));
    }
    writer->sentences.count = 0;
}

// [advice, callees that spill, source lines, how many more of those], or 0 if it has none.
static void write_code(Json *json, Writer *writer, const Kernel *kernel) {
    const Build *build = writer->report->build;
    SourceLines lines =
        source_lines(build, kernel, writer->report->display.all ? SIZE_MAX : LINES_KEPT);
    advise_on_code(&writer->sentences, build, kernel);
    if (!lines.count && !writer->sentences.count) {
        json_number(json, NULL, 0);
        return;
    }
    json_open_array(json, NULL);
    json_open_array(json, NULL);
    write_advice(json, writer, kernel);
    json_close(json);
    json_open_array(json, NULL);
    for (const Callee *callee = kernel->callees;
         callee && callee < kernel->callees + kernel->callee_count; callee++) {
        if (spill_bytes(&callee->metrics)) {
            callee_write(&writer->text, build_name(build, callee->symbol), callee);
            json_number(json, NULL, take_text(writer));
        }
    }
    json_close(json);
    json_open_array(json, NULL);
    VEC_EACH (line, lines)
        write_line(json, writer, line);
    json_close(json);
    json_number(json, NULL, (int64_t)lines.left_out);
    json_close(json);
}

// [kind, description, the old registers or -1, its place in the diff]
static void write_change(Json *json, Writer *writer, const Kernel *kernel) {
    const MapEntry *entry = map_get(&writer->changes, MAP_KEY(kernel));
    if (!entry) {
        json_number(json, NULL, 0);
        return;
    }
    const KernelChange *change = entry->pointer;
    const Metrics *old = change->before ? &change->before->metrics : NULL;
    json_open_array(json, NULL);
    write_text(json, writer, change_kind_name(change->kind));
    change_describe(&writer->text, change);
    json_number(json, NULL, take_text(writer));
    json_number(json, NULL,
                old && metric_known(old, METRIC_REGISTERS) ? old->value[METRIC_REGISTERS] : -1);
    json_number(json, NULL, change - writer->report->diff->kernels.items);
    json_close(json);
}

// [architecture, note, launch, whether it spills, change, code, each metric or -1]
static void write_entry(Json *json, Writer *writer, const Kernel *kernel) {
    const ArchSet *archs = &writer->report->archs;
    uint32_t column = 0;
    while (column < archs->count && !arch_equal(archs->items[column], kernel->arch))
        column++;
    json_open_array(json, NULL);
    json_number(json, NULL, column);
    kernel_write_flags(&writer->text, kernel->flags);
    json_number(json, NULL, take_text(writer));
    json_number(json, NULL, launch_of(writer, kernel));
    json_number(json, NULL, kernel_spills(kernel));
    write_change(json, writer, kernel);
    write_code(json, writer, kernel);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (writer->metrics & METRIC_BIT(metric))
            json_number(json, NULL,
                        metric_known(&kernel->metrics, metric) ? kernel->metrics.value[metric]
                                                               : -1);
    json_close(json);
}

// Equal text is given once: "" stands for the name.
static void write_other_name(Json *json, const char *text, const char *name) {
    add_string(json, strcmp(text, name) == 0 ? "" : text);
}

// [short names, name, key, symbol, address, place, file, its template's cause of spills, the worst
// entry's index, entries]. `shorts` has one name for each of name_widths, `stride` apart.
static void write_family(Json *json, Writer *writer, const Family *family, const char **shorts,
                         size_t stride) {
    const Build *build = writer->report->build;
    const Kernel *kernel = family->worst;
    const char *name = build_name(build, kernel->symbol);
    const char *key = build_key(build, kernel->symbol);
    json_open_array(json, NULL);
    json_open_array(json, NULL);
    for (size_t i = 0; i < COUNT_OF(name_widths); i++)
        if (!i || strcmp(shorts[i * stride], shorts[(i - 1) * stride]) != 0)
            add_string(json, shorts[i * stride]);
    json_close(json);
    add_string(json, name);
    write_other_name(json, key, name);
    write_other_name(json, kernel->symbol, name);
    json_text(json, NULL, kernel_address(build, kernel));
    const char *place = kernel_place(build, kernel);
    write_text(json, writer, place);
    write_text(json, writer,
               place == kernel->source ? identity_tail(&writer->tails, place) : path_base(place));
    const MapEntry *cause = map_get(&writer->causes, name_without_arguments(key));
    write_text(json, writer, cause ? cause->pointer : NULL);
    size_t worst = 0;
    while (family->entries[worst] != kernel)
        worst++;
    json_number(json, NULL, (int64_t)worst);
    json_open_array(json, NULL);
    for (size_t i = 0; i < family->count; i++)
        write_entry(json, writer, family->entries[i]);
    json_close(json);
    json_close(json);
}

static void write_kernels(Json *json, Writer *writer, const Listing *listing) {
    size_t count = listing->family_count;
    const char **names = mem_resize(NULL, COUNT_OF(name_widths) * count, sizeof *names);
    ShortNames known = report_names(writer->report);
    for (size_t w = 0; w < COUNT_OF(name_widths); w++) {
        for (size_t i = 0; i < count; i++)
            names[w * count + i] =
                build_name(writer->report->build, listing->families[i].worst->symbol);
        if (w || !writer->report->display.full_names)
            short_names(&known, names + w * count, count, name_widths[w]);
    }
    json_open_rows(json, "kernels");
    for (size_t i = 0; i < count; i++)
        write_family(json, writer, &listing->families[i], names + i, count);
    json_close(json);
    free(names);
    short_names_free(&known);
}

static void find_causes(Writer *writer, const Listing *listing) {
    Strings spilling = {0};
    for (size_t i = 0; i < listing->count; i++)
        if (kernel_spills(listing->entries[i]))
            VEC_PUSH(spilling, listing->entries[i]->symbol);
    Templates templates = templates_of(writer->report->build, &spilling);
    VEC_EACH (template, templates)
        map_put(&writer->causes, str(template->name))->pointer = (void *)template->spill_cause;
    VEC_FREE(spilling);
}

static void write_columns(Json *json, Writer *writer) {
    const Report *report = writer->report;
    bool any_unknown = false;
    VEC_EACH (kernel, report->build->kernels) {
        writer->metrics |= kernel->metrics.known;
        any_unknown |= !arch_set_has(&report->archs, kernel->arch);
    }
    json_archs(json, "archs", &report->archs);
    json_bool(json, "unknownArch", any_unknown);
    json_open_array(json, "metrics");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!(writer->metrics & METRIC_BIT(metric)))
            continue;
        const MetricInfo *info = metric_info(metric);
        json_open_object(json, NULL);
        json_text(json, "name", info->name);
        json_text(json, "heading", info->heading);
        json_bool(json, "ofOccupancy", METRIC_BIT(metric) & OCCUPANCY_METRICS);
        json_text(json, "meaning", info->meaning);
        json_number(json, "worse", metric_worsening(metric, 0, 1));
        json_close(json);
    }
    json_close(json);
}

void html_write_data(Buf *out, const Report *report, const Listing *listing) {
    Writer writer = {report, .tails = identity_source_tails(report->build)};
    find_causes(&writer, listing);
    if (report->diff)
        VEC_EACH (change, report->diff->kernels)
            if (change->after && change->kind != CHANGE_NONE)
                map_put(&writer.changes, MAP_KEY(change->after))->pointer = change;
    pool_begin(&writer.launches);
    pool_begin(&writer.curves);
    pool_begin(&writer.texts);
    Json *json = &(Json){out, .compact = true};
    json_open_object(json, NULL);
    write_columns(json, &writer);
    json_bool(json, "hasBaseline", report->diff != NULL);
    json_text(json, "firstMetric",
              report->display.sort == SORT_METRIC ? metric_info(report->display.metric)->name
                                                  : NULL);
    json_bool(json, "sorted", report->display.sort != SORT_WORST);
    json_open_array(json, "nameWidths");
    for (size_t i = 0; i < COUNT_OF(name_widths); i++)
        json_number(json, NULL, (int64_t)name_widths[i]);
    json_close(json);
    write_kernels(json, &writer, listing);
    pool_end(json, "launches", &writer.launches);
    pool_end(json, "curves", &writer.curves);
    pool_end(json, "texts", &writer.texts);
    json_close(json);
    map_free(&writer.changes);
    map_free(&writer.causes);
    map_free(&writer.tails);
    VEC_FREE(writer.sentences);
    buf_free(&writer.text);
}

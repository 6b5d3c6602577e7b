#include "analysis/identity.h"
#include "analysis/occupancy.h"
#include "model/name.h"
#include "snapshot/fields.h"
#include "snapshot/snapshot.h"

// A report says null for what it does not know. A baseline leaves it out, for shorter lines. So
// does a report with the figures of decoded code or of a profile that no entry has: they would
// double the time to read it.
typedef struct {
    Json *json;
    const Build *build;
    bool is_report;
    MetricSet metrics;   // that entries are given
    const char *toolkit; // of every kernel, in a baseline that has just one
} Writer;

static void put_text(const Writer *w, const char *name, const char *text) {
    if (text || w->is_report)
        json_text(w->json, name, text);
}

static void put_number(const Writer *w, const char *name, int64_t value, bool known) {
    if (known || w->is_report)
        json_amount(w->json, name, known ? value : -1);
}

static void put_names(const Writer *w, const char *symbol) {
    put_text(w, "name", symbol ? build_name(w->build, symbol) : NULL);
    if (w->is_report)
        json_text(w->json, "symbol", symbol);
}

static void put_metrics(const Writer *w, const Metrics *metrics, MetricSet wanted) {
    for (Metric m = 0; m < METRIC_COUNT; m++)
        if (wanted & METRIC_BIT(m) && metric_info(m)->kind != METRIC_PER_ARCH)
            put_number(w, metric_info(m)->name, metrics->value[m], metric_known(metrics, m));
}

static void put_labels(const Writer *w, unsigned flags) {
    // A function is told by the list that it is in.
    flags &= ~(unsigned)KERNEL_FUNCTION;
    if (!flags && !w->is_report)
        return;
    json_open_array(w->json, "labels");
    for (; flags; flags &= flags - 1)
        json_text(w->json, NULL, kernel_flag_name(flags & -flags));
    json_close(w->json);
}

static void put_callees(const Writer *w, const Kernel *kernel) {
    if (!kernel->callee_count && !w->is_report)
        return;
    json_open_array(w->json, "callees");
    for (const Callee *callee = kernel->callees;
         callee && callee != kernel->callees + kernel->callee_count; callee++) {
        json_open_object(w->json, NULL);
        put_names(w, callee->symbol);
        put_metrics(w, &callee->metrics,
                    callee->metrics.known | METRIC_BIT(METRIC_SPILL_STORES) |
                        METRIC_BIT(METRIC_SPILL_LOADS));
        json_close(w->json);
    }
    json_close(w->json);
}

static void put_sites(Json *json, const char *name, const SpillSite *sites, size_t count) {
    json_open_array(json, name);
    for (size_t i = 0; i < count; i++) {
        json_open_object(json, NULL);
        json_text(json, "file", sites[i].file);
        json_amount(json, "line", sites[i].line);
        json_amount(json, "stores", sites[i].stores);
        json_amount(json, "loads", sites[i].loads);
        json_amount(json, "loop_depth", sites[i].loop_depth);
        json_open_array(json, "inlined_at");
        for (const Caller *caller = sites[i].inlined_at; caller; caller = caller->inlined_at) {
            json_open_object(json, NULL);
            json_text(json, "file", caller->file);
            json_amount(json, "line", caller->line);
            json_close(json);
        }
        json_close(json);
        json_close(json);
    }
    json_close(json);
}

static void put_setmaxnregs(Json *json, const Kernel *kernel) {
    json_open_array(json, "setmaxnreg");
    for (size_t i = 0; i < kernel->setmaxnreg_count; i++) {
        json_open_object(json, NULL);
        json_amount(json, "registers", kernel->setmaxnregs[i].registers);
        json_amount(json, "spill_instructions", kernel->setmaxnregs[i].spill_instructions);
        json_close(json);
    }
    json_close(json);
}

static void put_conclusions(Json *json, const Kernel *kernel) {
    bool has_block = metric_known(&kernel->metrics, METRIC_BLOCK_SIZE);
    json_text(json, "block_size_from", has_block ? block_origin_name(kernel->block_from) : NULL);
    json_bool(json, "occupancy_is_upper_bound", occupancy_is_upper_bound(kernel));
    if (kernel_spills_known(kernel))
        json_bool(json, "spills", kernel_spills(kernel));
    else
        json_text(json, "spills", NULL);
    if (kernel->file) {
        json_text(json, "file", kernel->file);
        json_amount(json, "line", kernel->line ? kernel->line : -1);
    }
    put_sites(json, "spill_sites", kernel->sites, kernel->site_count);
    if (kernel->local_site_count)
        put_sites(json, "local_sites", kernel->local_sites, kernel->local_site_count);
    if (kernel->loop_count)
        put_sites(json, "loops", kernel->loops, kernel->loop_count);
    if (kernel->setmaxnreg_count)
        put_setmaxnregs(json, kernel);
}

static void put_kernel(const Writer *w, const Kernel *kernel) {
    json_open_object(w->json, NULL);
    put_names(w, kernel->symbol);
    if (w->is_report)
        json_text(w->json, "id", key_id(build_key(w->build, kernel->symbol)).text);
    json_arch(w->json, "arch", kernel->arch);
    put_text(w, "source", kernel->source);
    put_text(w, "toolkit", w->toolkit ? NULL : kernel->toolkit);
    put_metrics(w, &kernel->metrics, w->metrics);
    put_text(w, "code_hash", kernel->code_hash);
    if (w->is_report)
        put_conclusions(w->json, kernel);
    if (!w->is_report && kernel->block_from == BLOCK_FROM_JIT)
        json_text(w->json, "block_size_from", block_origin_name(kernel->block_from));
    if (!w->is_report && kernel->count > 1)
        json_amount(w->json, "count", (int64_t)kernel->count);
    put_callees(w, kernel);
    put_labels(w, kernel->flags);
    json_close(w->json);
}

static void put_kernels(const Writer *w, const char *name, unsigned function_flag) {
    json_open_rows(w->json, name);
    VEC_EACH (kernel, w->build->kernels)
        if ((kernel->flags & KERNEL_FUNCTION) == function_flag)
            for (size_t i = 0; i < (w->is_report ? kernel->count : 1); i++)
                put_kernel(w, kernel);
    json_close(w->json);
}

static void put_diagnostics(const Writer *w) {
    json_open_rows(w->json, "diagnostics");
    VEC_EACH (d, w->build->diagnostics) {
        json_open_object(w->json, NULL);
        json_text(w->json, "id", finding_info(d->id)->id);
        json_text(w->json, "severity", severity_name(d->severity));
        json_text(w->json, "producer", producer_name(d->producer));
        put_text(w, "code", d->code);
        put_text(w, "file", d->file);
        put_number(w, "line", d->line, d->line > 0);
        put_number(w, "column", d->column, d->column > 0);
        put_names(w, d->symbol);
        json_text(w->json, "message", d->message);
        json_archs(w->json, "archs", &d->archs);
        put_number(w, "count", (int64_t)d->count, w->is_report);
        if (d->places)
            json_amount(w->json, "places", (int64_t)d->places);
        put_text(w, "source", d->source);
        put_text(w, "chain", d->chain);
        put_text(w, "explanation", d->explanation);
        json_close(w->json);
    }
    json_close(w->json);
}

static void put_images(const Writer *w) {
    json_open_rows(w->json, "images");
    VEC_EACH (image, w->build->images) {
        json_open_object(w->json, NULL);
        json_text(w->json, "kind", image_kind_name(image->kind));
        json_arch(w->json, "arch", image->arch);
        put_text(w, "member", image->member);
        put_text(w, "toolkit", image->toolkit);
        put_number(w, "module", (int64_t)image->module, w->is_report);
        put_number(w, "disk_bytes", image->disk_bytes, image->disk_bytes >= 0);
        put_number(w, "raw_bytes", image->raw_bytes, image->raw_bytes >= 0);
        if (w->is_report) {
            json_text(w->json, "compression", compression_name(image->compression));
            json_bool(w->json, "relocatable", image->relocatable);
            json_bool(w->json, "superseded", image->superseded);
        }
        if (image->kernels_known)
            json_texts(w->json, "kernels", image->kernels, image->kernel_count);
        json_close(w->json);
    }
    json_close(w->json);
}

static void put_members(const Writer *w) {
    json_amount(w->json, "format", SNAPSHOT_FORMAT);
    json_text(w->json, "kind", input_kind_name(w->is_report ? INPUT_REPORT : INPUT_BASELINE));
    json_bool(w->json, "complete", build_is_complete(w->build) && !w->build->filter);
    json_bool(w->json, "shows_warnings", build_has_warnings(w->build));
    if (w->is_report) {
        json_bool(w->json, "from_log", identity_from_log(w->build));
        json_text(w->json, "filter", w->build->filter);
    }
    if (w->build->ptxas_runs)
        json_amount(w->json, "ptxas_runs", (int64_t)w->build->ptxas_runs);
    if (w->build->shard_overlaps)
        json_amount(w->json, "shard_overlaps", (int64_t)w->build->shard_overlaps);
    if (w->toolkit)
        json_text(w->json, "toolkit", w->toolkit);
    put_kernels(w, "kernels", 0);
    put_kernels(w, "functions", KERNEL_FUNCTION);
    put_diagnostics(w);
    put_images(w);
}

void snapshot_write_members(Json *json, const Build *build) {
    Writer writer = {json, build, .is_report = true};
    for (Metric m = 0; m < METRIC_COUNT; m++)
        if (metric_info(m)->kind == METRIC_MEASURED || metric_info(m)->kind == METRIC_DERIVED)
            writer.metrics |= METRIC_BIT(m);
    VEC_EACH (kernel, build->kernels)
        writer.metrics |= kernel->metrics.known;
    put_members(&writer);
    json_open_rows(json, "gaps");
    VEC_EACH (gap, build->gaps) {
        if (gap->id == FINDING_FILTERED_REPORT)
            continue; // "filter" says it
        json_open_object(json, NULL);
        json_text(json, "id", finding_info(gap->id)->id);
        json_text(json, "where", gap->where);
        json_text(json, "message", gap->message);
        json_close(json);
    }
    json_close(json);
    json_open_rows(json, "phases");
    VEC_EACH (phase, build->phases) {
        json_open_object(json, NULL);
        json_text(json, "source", phase->source);
        json_text(json, "name", phase->name);
        json_arch(json, "arch", phase->arch);
        json_amount(json, "start_us", phase->start_us);
        json_amount(json, "duration_us", phase->duration_us);
        json_amount(json, "peak_bytes", phase->peak_bytes ? phase->peak_bytes : -1);
        json_text(json, "cache", phase->cache);
        json_close(json);
    }
    json_close(json);
}

void snapshot_write_baseline(Buf *out, const Build *build) {
    Json json = {out};
    json_open_object(&json, NULL);
    put_members(&(Writer){&json, build, .metrics = ~(MetricSet)0, .toolkit = build_toolkit(build)});
    json_close(&json);
}

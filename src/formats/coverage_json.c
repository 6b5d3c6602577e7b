#include "formats/coverage_json.h"

#include "snapshot/fields.h"

static const char *dotted(const Build *build, int tenths) {
    return tenths > 0 ? build_printf(build, "%d.%d", tenths / 10, tenths % 10) : NULL;
}

static void write_gpu(Json *json, const Coverage *coverage, const CoverGpu *gpu) {
    const Build *build = coverage->build;
    json_open_object(json, NULL);
    json_text(json, "name", gpu->gpu.name);
    json_text(json, "capability", dotted(build, gpu->gpu.number));
    if (gpu->gpu.namesakes)
        json_bool(json, "capability_assumed", true);
    json_text(json, "verdict", cover_kind_name(gpu->verdict));
    for (CoverKind kind = 0; kind < COVER_KINDS; kind++)
        json_number(json, cover_kind_name(kind), (int64_t)gpu->kernels[kind]);
    json_archs(json, "cubin_archs", &gpu->cubins);
    json_archs(json, "ptx_archs", &gpu->ptx);
    json_text(json, "jit_cuda", dotted(build, gpu->toolkit));
    json_amount(json, "jit_driver",
                toolkit_driver(gpu->toolkit) ? toolkit_driver(gpu->toolkit) : -1);
    if (coverage->has_driver) {
        json_bool(json, "driver_loads", !gpu->obstacle.image);
        json_text(json, "needs_cuda", dotted(build, gpu->obstacle.toolkit));
    }
    json_close(json);
}

static void write_kernel(Json *json, const Coverage *coverage, const CoverKernel *kernel,
                         const char *const *capabilities) {
    json_open_object(json, NULL);
    json_text(json, "name", build_name(coverage->build, kernel->symbol));
    json_text(json, "symbol", kernel->symbol);
    json_text(json, "member", kernel->example->member);
    for (CoverKind kind = COVER_JIT; kind < COVER_KINDS; kind++) {
        json_open_array(json, cover_kind_name(kind));
        for (size_t i = 0; i < coverage->gpus.count; i++)
            if (capabilities[i] && cover_kind(kernel, i) == kind)
                json_text(json, NULL, capabilities[i]);
        json_close(json);
    }
    json_close(json);
}

void coverage_write_json(Buf *out, const Coverage *coverage) {
    Json json = {out};
    json_open_object(&json, NULL);
    json_number(&json, "format", 1);
    json_bool(&json, "covered", coverage->passed);
    json_open_rows(&json, "gpus");
    // Each once, however many names were given for it.
    const char *capabilities[GPUS_MAX] = {0};
    for (size_t i = 0; i < coverage->gpus.count; i++) {
        write_gpu(&json, coverage, &coverage->gpus.items[i]);
        capabilities[i] = dotted(coverage->build, coverage->gpus.items[i].gpu.number);
        for (size_t j = 0; j < i; j++)
            capabilities[i] = capabilities[j] == capabilities[i] ? NULL : capabilities[i];
    }
    json_close(&json);
    json_open_rows(&json, "kernels");
    VEC_EACH (kernel, coverage->kernels) {
        bool all_cubin = true;
        for (size_t i = 0; i < coverage->gpus.count; i++)
            all_cubin &= cover_kind(kernel, i) == COVER_CUBIN;
        if (!all_cubin)
            write_kernel(&json, coverage, kernel, capabilities);
    }
    json_close(&json);
    json_close(&json);
}

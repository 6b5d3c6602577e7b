#include "input/input.h"

#include "base/archive.h"
#include "binary/binary.h"
#include "binary/fatbin.h"
#include "input/folder.h"
#include "input/jit.h"
#include "input/ptx.h"
#include "log/log.h"
#include "snapshot/snapshot.h"

static bool read_records(Build *build, const char *path, Str bytes, Error *error) {
    (void)bytes;
    return folder_read(build, path, error);
}

// A file that none of these takes is a log.
static const struct {
    InputKind kind;
    bool (*knows)(Str head);
    bool (*read)(Build *build, const char *path, Str bytes, Error *error);
    size_t limit;
} readers[] = {
    {INPUT_REPORT, snapshot_knows, snapshot_read, SNAPSHOT_BYTES_MAX},
    {INPUT_RECORDS, folder_knows, read_records, SIZE_MAX},
    {INPUT_BINARY, ptx_file_knows, ptx_file_read, FATBIN_IMAGE_MAX},
    {INPUT_BINARY, cupy_knows, cupy_read, FATBIN_IMAGE_MAX},
};

static bool read_stream(Build *build, Stream *stream, Progress progress, InputKind *kind,
                        Error *error) {
    Str head = buf_str(&stream->head);
    Str bytes = {0};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (readers[i].knows(head)) {
            *kind = readers[i].kind;
            return stream_all(stream, readers[i].limit, &bytes, error) &&
                   readers[i].read(build, stream->path, bytes, error);
        }
    }
    // Only its members tell whether an archive holds binaries or logs.
    if (binary_may_be(head)) {
        *kind = INPUT_BINARY;
        if (!binary_load(stream, &bytes, error))
            return false;
        if (triton_knows(stream->path))
            return triton_read(build, stream->path, bytes, error);
        if (binary_is(bytes))
            return binary_read_stream(build, stream, error);
    }
    *kind = INPUT_LOG;
    LogContext context = {.path = stream->path, .progress = progress, .is_report = snapshot_knows};
    const Build was = *build;
    if (!log_read(build, stream, &context, error))
        return false;
    // Beside a log, PTX was a step of that build.
    if (!is_packed(bytes) || build->kernels_read > was.kernels_read ||
        build->diagnostics_read > was.diagnostics_read || build->gaps.count > was.gaps.count)
        return true;
    if (!ptx_packed_read(build, stream->path, bytes, error))
        return false;
    *kind = build->images.count > was.images.count ? INPUT_BINARY : INPUT_LOG;
    return true;
}

static bool read_path(Build *build, const char *path, Progress progress, Input *input,
                      Error *error) {
    *input = (Input){build_text(build, path), INPUT_RECORDS};
    if (file_is_folder(path))
        return folder_read(build, path, error);
    Stream stream;
    bool ok = stream_open(&stream, path, error) &&
              read_stream(build, &stream, progress, &input->kind, error);
    input->path = build_text(build, stream.path);
    stream_close(&stream);
    return ok;
}

bool input_read(Build *build, const char *path, Progress progress, Error *error) {
    const Build was = *build;
    Input input;
    if (!read_path(build, path, progress, &input, error))
        return false;
    // A reader that knows more about its input has said so.
    input.has_warnings = input.kind != INPUT_BINARY;
    if (build->inputs.count == was.inputs.count)
        VEC_PUSH(build->inputs, input);
    if (build->kernels_read > was.kernels_read || build->gaps.count > was.gaps.count)
        return true;
    const char *cause =
        input.kind == INPUT_LOG
            ? "it has no kernel's figures. Compile with `-Xptxas -v`, and keep standard error"
            : "it has no compiled kernel";
    if (build->diagnostics_read == was.diagnostics_read && build->images.count == was.images.count)
        return FAIL(error, "%s: neither kernels nor diagnostics found: %s", input.path, cause);
    build_add_gap(build, FINDING_NO_KERNELS, input.path, "%s", cause);
    return true;
}

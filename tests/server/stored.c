#include "tests/server/stored.h"

#include "api/formats/npy.h"

#include <string.h>

wm_span counting_npy(size_t rows, size_t columns, double first)
{
    static wm_arena arena;
    const wm_array shape = {.dtype = WM_FLOAT64, .rank = columns ? 2 : 1, .shape = {rows, columns}};
    const wm_npy_header head = wm_npy_header_of(&shape);
    const size_t size = head.size + wm_array_bytes(&shape);
    char *file = wm_arena_alloc(&arena, size, 1, &(wm_error){0});
    cr_assert_not_null(file);
    memcpy(file, head.bytes, head.size);
    double *cells = (double *)(file + head.size);
    for (size_t i = 0; i < rows * WM_MAX(columns, 1); i++)
        cells[i] = first + (double)i;
    return (wm_span){file, size};
}

double counting_sum(size_t cells, double first)
{
    return (double)cells * (first + ((double)cells - 1) / 2);
}

reply post_data(wm_span file)
{
    return request_bytes("POST", "/v1/data", file, WORDS("Content-Type: application/octet-stream"));
}

const char *upload(wm_span file)
{
    const reply r = post_data(file);
    cr_assert(r.status == 200 || r.status == 201, "%ld: %s", r.status, r.body.data);
    return string(r, "href");
}

reply delete_path(const char *path)
{
    return request_bytes("DELETE", path, (wm_span){0}, NULL);
}

const char *result_of(const char *id)
{
    return text("/v1/jobs/%s/result", id);
}

const char *submit_copy(const char *href, const char *query)
{
    return submit(text("convolve?grid=%s&%s", href, query), "{\"kernel\": [[1]], \"steps\": 100}");
}

const char *submit_sum(const char *href, const char *query)
{
    return submit(text("scan?values=%s&%s", href, query), "");
}

double sum_of(const char *id)
{
    const reply r = ended(id);
    cr_assert_str_eq(string(r, "status"), "succeeded", "%s", r.body.data);
    return number(r, "result.values.0");
}

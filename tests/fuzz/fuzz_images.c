/* A PNG or TIFF file: for a field of labels, for a field of numbers, and as the body of a request to each problem. */
#include "fuzz.h"

#include "api/images/image.h"

enum { MOST_UNPACKED = 64 << 10 };

static void read_for(unsigned flags, wm_span file)
{
    const wm_field field = {"image", .kind = WM_ARRAY, .flags = flags, .ranks = WM_RANK(2) | WM_RANK(3)};
    size_t room = MOST_UNPACKED;
    wm_arena arena = fuzz_arena(file.size);
    wm_reading reading = {0};
    wm_error err;
    const wm_status status =
        wm_image_format_of(file)->read(&(wm_image_reader){&field, &room, &arena, &reading}, file, &err);
    fuzz_check_error(status, &err);
    if (status == WM_OK) {
        const wm_array *cells = &reading.value.array;
        REQUIRE(wm_array_count(cells) > 0 && wm_array_bytes(cells) <= MOST_UNPACKED - room);
        REQUIRE(!reading.has_colours || ((flags & WM_LABELS) && cells->dtype == WM_INT32));
        for (size_t i = 0; reading.has_colours && i < wm_array_count(cells); i++)
            REQUIRE(wm_array_get(cells, i) >= 0 && wm_array_get(cells, i) <= 0xFFFFFF);
    }
    wm_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const wm_span file = {(const char *)data, size};
    if (!wm_image_format_of(file))
        return 0;
    read_for(WM_LABELS, file);
    read_for(0, file);
    fuzz_decode((wm_query){0}, (wm_input_body){file});
    return 0;
}

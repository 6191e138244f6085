/* `field`, `flux` and `solved` are maps of the part. `history` is its least, mean and greatest value against time. */
#include "compute/problems/conduction/plots.h"

#include "compute/core/common.h"
#include "compute/core/field.h"
#include "compute/core/words.h"
#include "compute/problems/conduction/fields.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

wm_status wm_conduction_take_slices(const wm_array *image, wm_array *slices, wm_arena *arena, wm_error *err)
{
    const size_t *shape = image->shape, size = wm_dtype_size(image->dtype);
    const size_t count =
        image->rank == 2 ? shape[0] * shape[1] : shape[1] * shape[2] + shape[0] * shape[2] + shape[0] * shape[1];
    *slices = (wm_array){image->dtype, 1, {count}};
    WM_TRY(wm_array_alloc(slices, arena, err));
    if (image->rank == 2) {
        memcpy(slices->data, image->data, count * size);
        return WM_OK;
    }
    /* A slice has one run of bytes for each choice of indices along the axes before its own. */
    char *to = slices->data;
    size_t runs = 1, run_bytes = wm_array_bytes(image);
    for (int axis = 0; axis < 3; runs *= shape[axis++]) {
        run_bytes /= shape[axis];
        for (size_t run = 0; run < runs; run++, to += run_bytes)
            memcpy(to, (const char *)image->data + (run * shape[axis] + shape[axis] / 2) * run_bytes, run_bytes);
    }
    return WM_OK;
}

/* What the headers agree on. It is empty until one says, and once two differ. */
typedef struct {
    wm_span text;
    bool has_conflict;
} agreed_text;

static void add_text(agreed_text *c, wm_span text)
{
    if (text.size == 0)
        return;
    c->has_conflict |= c->text.size > 0 && !wm_span_equals(c->text, text);
    c->text = c->has_conflict ? (wm_span){0} : text;
}

static wm_span in_brackets(const char *header)
{
    const char *open = strpbrk(header, "(["), *close = open ? strrchr(open, *open == '(' ? ')' : ']') : NULL;
    return close ? wm_span_trim((wm_span){open + 1, (size_t)(close - open - 1)}) : (wm_span){0};
}

static void read_headers(const wm_reading *table, agreed_text *quantity, agreed_text *unit)
{
    const wm_understood *file = table ? table->understood : NULL;
    for (size_t i = 0; file && i < file->column_count; i++) {
        if (!wm_word_is_among(wm_span_of(file->columns[i].ours), WM_CHOICES("held", "ambient")))
            continue;
        const char *header = file->columns[i].theirs;
        for (const char *const *word = WM_CHOICES("temperature", "potential", "voltage"); *word; word++)
            if (strcasestr(header, *word))
                add_text(quantity, wm_span_of(*word));
        add_text(unit, in_brackets(header));
    }
}

wm_status wm_conduction_label_field(wm_readings *readings, wm_arena *arena, wm_error *err)
{
    agreed_text quantity = {0}, unit = {0};
    read_headers(wm_readings_find(readings, "materials"), &quantity, &unit);
    read_headers(wm_readings_find(readings, "sides"), &quantity, &unit);
    if (quantity.text.size == 0 && unit.text.size == 0)
        return WM_OK;
    char text[120];
    snprintf(text, sizeof text, unit.text.size ? "%s (%.*s)" : "%s", quantity.text.size ? quantity.text.data : "field",
             WM_QUOTE(unit.text));
    const char *label = wm_arena_text(arena, wm_span_of(text), err);
    return label ? wm_readings_add(readings, (wm_reading){"field_label", wm_text(label)}, arena, err) : WM_UNAVAILABLE;
}

/* With `effective`, the field runs from 0 to 1 and is in no unit of the user's. */
static const char *field_label(const wm_conduction_output *out)
{
    return out->field_label.kind == WM_TEXT && out->effective.kind != WM_TABLE ? out->field_label.text : "field";
}

static wm_status describe_history(const wm_conduction_output *out, wm_picture *picture, wm_arena *arena, wm_error *err)
{
    static const char *const labels[] = {"max", "mean", "min"};
    const uint8_t *solved = out->solved.array.data;
    const size_t times = out->history.array.shape[0], cells = wm_array_count(&out->solved.array);
    size_t count = 0;
    for (size_t cell = 0; cell < cells; cell++)
        count += solved[cell] != 0;
    const bool takes_all = count == 0;
    const double weight = 1 / (double)(takes_all ? cells : count);
    double *lines;
    WM_TRY_ALLOC(arena, lines, WM_COUNT(labels) * times, err);
    for (size_t time = 0; time < times; time++) {
        const double *values = (const double *)out->history.array.data + time * cells;
        double least = INFINITY, most = -INFINITY, mean = 0;
        for (size_t cell = 0; cell < cells; cell++) {
            if (!solved[cell] && !takes_all)
                continue;
            least = WM_MIN(least, values[cell]);
            most = WM_MAX(most, values[cell]);
            mean += weight * values[cell];
        }
        lines[time] = most;
        lines[times + time] = fmin(fmax(mean, least), most); /* rounding may have taken it outside */
        lines[2 * times + time] = least;
    }
    *picture = (wm_picture){.kind = WM_PICTURE_LINES,
                            .title = takes_all ? "conduction, over all cells" : "conduction, over the solved cells",
                            .values = {WM_FLOAT64, 2, {WM_COUNT(labels), times}, lines},
                            .x.label = out->times_header.kind == WM_TEXT ? out->times_header.text : "time",
                            .y.label = field_label(out),
                            .x_values = out->times.array.data,
                            .line_labels = {labels, WM_COUNT(labels)}};
    return WM_OK;
}

static wm_status describe_part(const wm_conduction_output *out, const wm_value *shown, const char *colour_label,
                               wm_picture *picture, wm_arena *arena, wm_error *err)
{
    wm_picture_part *part;
    WM_TRY_ALLOC(arena, part, 1, err);
    *part = (wm_picture_part){.solved = out->solved.array.data,
                              .regions = out->slices.kind == WM_ARRAY ? &out->slices.array : NULL};
    memcpy(part->spacing, out->spacing.array.data, wm_array_bytes(&out->spacing.array));
    *picture = (wm_picture){.kind = WM_PICTURE_MAP,
                            .title = shown == &out->solved         ? "conduction, the solved cells"
                                     : out->times.kind == WM_ARRAY ? "conduction, at the end"
                                                                   : "conduction",
                            .values = shown->array,
                            .colour_label = colour_label,
                            .part = part};
    return WM_OK;
}

wm_status wm_conduction_picture(const void *output, const char *name, wm_picture *picture, wm_arena *arena,
                                wm_error *err)
{
    const wm_conduction_output *out = output;
    if (strcmp(name, "field") == 0)
        return describe_part(out, &out->field, field_label(out), picture, arena, err);
    if (strcmp(name, "flux") == 0)
        return describe_part(out, &out->flux, "magnitude of flux", picture, arena, err);
    if (strcmp(name, "solved") == 0)
        return describe_part(out, &out->solved, NULL, picture, arena, err);
    return strcmp(name, "history") == 0 ? describe_history(out, picture, arena, err) : WM_OK;
}

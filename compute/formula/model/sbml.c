/* The document as a whole: what is kept from the XML parser, and the child process that it runs in. */
#include "compute/formula/model/sbml.h"

#include "compute/core/words.h"
#include "compute/cpu/child.h"
#include "compute/formula/model/sbml_model.h"

static const double MOST_READING_S = 60;
static const size_t LEAST_READING_BYTES = 256 << 20, READING_BYTES_PER_BYTE = 48;

static wm_source_place place_in(wm_span text, const char *at)
{
    wm_source_place place = {1, 1};
    for (const char *c = text.data; c < at; c++)
        place = *c == '\n' ? (wm_source_place){place.line + 1, 1}
                           : (wm_source_place){place.line, place.column + ((*c & 0xC0) != 0x80)};
    return place;
}

static wm_span after(wm_span text, const char *closing)
{
    const char *found = memmem(text.data, text.size, closing, strlen(closing));
    return wm_span_from(text, found ? (size_t)(found - text.data) + strlen(closing) : text.size);
}

static size_t count_of(wm_span text, const char *words)
{
    size_t count = 0;
    for (text = after(text, words); text.size > 0; text = after(text, words))
        count++;
    return count;
}

/* A formula has an operation for each name or number after its first, so the largest can be refused without parsing. */
static wm_status check_size(const wm_model *model, wm_span text, wm_error *err)
{
    if (count_of(text, "</ci>") + count_of(text, "</cn>") <=
        WM_MOST_OPERATIONS + count_of(text, "</math>") + count_of(text, "</bvar>"))
        return WM_OK;
    return wm_fail(err, WM_EXCEEDS_LIMIT, model->field, "may have at most %d operations", WM_MOST_OPERATIONS);
}

/* Entities can only be declared in a DOCTYPE, which must come before the first element. So with that refused, nothing
 * can be fetched or expanded. The text is UTF-8 by now whatever it declares, so its declaration is replaced by ours,
 * and the parser sees the same characters as this does. Ours is a line of its own, so the rest keep their columns. */
static wm_status make_safe(const wm_model *model, wm_span text, wm_buffer *safe, wm_error *err)
{
    wm_span rest = wm_span_trim(text);
    while (wm_span_starts(rest, "<?") || wm_span_starts(rest, "<!--"))
        rest = wm_span_trim(rest.data[1] == '?' ? after(wm_span_from(rest, 2), "?>")
                                                : after(wm_span_from(rest, 4), "-->"));
    const wm_source_place place = place_in(text, rest.data);
    if (wm_span_starts(rest, "<!"))
        return wm_model_refuse(model, place, err, "SBML may not have a DOCTYPE, since entities are never expanded");
    const size_t name_bytes = strcspn(rest.data, " \t\n>/");
    if (!wm_span_starts(rest, "<") || name_bytes < 5 || memcmp(rest.data + name_bytes - 4, "sbml", 4) != 0)
        return wm_model_refuse(model, place, err, "expected the element <sbml>");
    wm_buffer_text(safe, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>");
    for (uint32_t line = 0; line < place.line; line++)
        wm_buffer_text(safe, "\n");
    for (uint32_t column = 1; column < place.column; column++)
        wm_buffer_text(safe, " ");
    wm_buffer_append(safe, rest.data, rest.size);
    wm_buffer_append(safe, "", 1);
    return safe->failed ? wm_fail_memory(err) : WM_OK;
}

/* The input is the field's name and then the document, each ending in a zero byte. The process ends after this, so the
 * document is not freed. */
static wm_status read_in_child(wm_span input, wm_buffer *output, wm_error *err)
{
    wm_arena arena = {0};
    wm_model *model = NULL;
    WM_TRY(wm_model_open(&model, input.data, &arena, err));
    const char *text = input.data + strlen(input.data) + 1;
    SBMLDocument_t *document = readSBMLFromString(text);
    WM_TRY(document ? wm_sbml_check_document(model, document, text, err) : wm_fail_memory(err));
    WM_TRY(wm_sbml_take_document(model, document, err));
    WM_TRY(wm_model_check(model, err));
    wm_model_pack(model, output);
    return WM_OK;
}

WM_CHILD_TASK(sbml, read_in_child);

wm_status wm_sbml_read(wm_model *model, wm_span text, wm_poller *poller, wm_error *err)
{
    WM_TRY(check_size(model, text, err));
    const wm_meter *meter = model->lookup.cells.meter;
    if (meter &&
        !meter->take(meter->owner, READING_BYTES_PER_BYTE * text.size)) /* the child's counts as the request's */
        return wm_fail_memory(err);
    wm_buffer input = {.meter = meter}, output = input;
    wm_buffer_append(&input, model->field, strlen(model->field) + 1);
    wm_status status = make_safe(model, text, &input, err);
    const wm_child_job job = {.task = &wm_child_sbml,
                              .input = {input.data, input.size},
                              .most_s = MOST_READING_S,
                              .most_bytes = LEAST_READING_BYTES + READING_BYTES_PER_BYTE * text.size,
                              .poller = poller,
                              .field = model->field,
                              .doing = "reading this SBML"};
    if (status == WM_OK)
        status = wm_child_run(&job, &output, err);
    if (status == WM_OK)
        status = wm_model_unpack(model, (wm_span){output.data, output.size}, err);
    wm_buffer_free(&input);
    wm_buffer_free(&output);
    return status;
}

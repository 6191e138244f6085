#include "api/options.h"

#include "api/job.h"
#include "compute/core/words.h"

#include <math.h>
#include <string.h>

// clang-format off
#define WAIT_FIELD \
    {WM_FIELD(wm_options, wait, WM_REAL), WM_AT_LEAST(0), .unit = "s", \
     .help = "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"}
#define INLINE_FIELD \
    {"inline", offsetof(wm_options, inline_limit), WM_INTEGER, WM_PRESET(100000), WM_AT_LEAST(0), \
     .help = "arrays and tables with more cells are left out of a job's result, and only linked"}
#define PAGE_FIELDS \
    {WM_FIELD(wm_options, limit, WM_INTEGER), WM_PRESET(100), WM_AT_LEAST(1), .help = "items on a page, capped at 1000"}, \
    {WM_FIELD(wm_options, cursor, WM_TEXT), .help = "the member next of the page before"}
// clang-format on

const wm_field wm_run_option_fields[] = {
    WAIT_FIELD,
    {WM_FIELD(wm_options, device, WM_TEXT), .help = "auto (the default), cpu, cuda or cuda:N"},
    {WM_FIELD(wm_options, priority, WM_INTEGER), WM_PRESET(0), WM_RANGE(-100, 100),
     .help = "higher runs first, among your own jobs"},
    {WM_FIELD(wm_options, timeout, WM_REAL), WM_ABOVE(0), .unit = "s",
     .help = "running time after which the job fails; the server's own limit still applies"},
    {WM_FIELD(wm_options, label, WM_TEXT), .flags = WM_VERBATIM,
     .help = "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"},
    {WM_FIELD(wm_options, keep_for, WM_REAL), WM_AT_LEAST(1), .unit = "s",
     .help = "how long the job is kept once it has ended; by default, and at most, the server's --keep"},
    {WM_FIELD(wm_options, keep_request, WM_BOOLEAN),
     .help = "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"},
    {WM_FIELD(wm_options, header, WM_BOOLEAN),
     .help = "whether CSV files begin with a header row; by default that is told from each file"},
    {WM_FIELD(wm_options, decimal, WM_TEXT), .choices = WM_CHOICES("point", "comma"),
     .help = "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from "
             "each file"},
    {WM_FIELD(wm_options, rename, WM_TEXT),
     .help = "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"},
    INLINE_FIELD,
    {0},
};

const wm_field wm_poll_option_fields[] = {WAIT_FIELD, INLINE_FIELD, {0}};

const wm_field wm_list_option_fields[] = {
    {WM_FIELD(wm_options, owner, WM_TEXT), .flags = WM_VERBATIM,
     .help = "whose jobs; by default the caller's. An administrator may give any name, * for all jobs, or a colon for "
             "those with no owner"},
    {WM_FIELD(wm_options, status, WM_TEXT), .choices = wm_job_status_names, .help = "only jobs with this status"},
    {WM_FIELD(wm_options, problem, WM_TEXT), .help = "only jobs of this problem"},
    {WM_FIELD(wm_options, label, WM_TEXT), .flags = WM_VERBATIM, .help = "only jobs with this label"},
    {WM_FIELD(wm_options, key, WM_TEXT), .flags = WM_VERBATIM, .help = "only the job that has this Idempotency-Key"},
    PAGE_FIELDS,
    {0},
};

const wm_field wm_page_option_fields[] = {PAGE_FIELDS, {0}};

const wm_field wm_label_option_fields[] = {
    {WM_FIELD(wm_options, label, WM_TEXT), .flags = WM_VERBATIM | WM_REQUIRED, .help = "of the jobs to act on"},
    {0},
};

const wm_field wm_no_option_fields[] = {{0}};

const wm_format_names wm_formats[] = {
    [WM_AS_JSON] = {"json", "application/json"}, [WM_AS_NPY] = {"npy", "application/x-npy"},
    [WM_AS_CSV] = {"csv", "text/csv"},           [WM_AS_PNG] = {"png", "image/png"},
    [WM_AS_VTI] = {"vti", "application/x-vti"},  [WM_AS_GEOJSON] = {"geojson", "application/geo+json"},
};

wm_status wm_options_read(wm_options *options, const wm_field *fields, const wm_field *others, wm_query query,
                          wm_arena *arena, wm_error *err)
{
    wm_readings readings = {0};
    WM_TRY(wm_decode_query(query, fields, others, &readings, arena, err));
    return wm_fields_bind(fields, &readings, options, arena, err);
}

wm_status wm_options_check_label(const wm_options *options, wm_error *err)
{
    char clean[WM_LABEL_BYTES];
    if (!options->label.given)
        return WM_OK;
    if (strlen(options->label.text) >= sizeof clean)
        return wm_fail(err, WM_INVALID_INPUT, "label", "may have up to %zu bytes, not %zu", sizeof clean - 1,
                       strlen(options->label.text));
    wm_text_copy(clean, sizeof clean, options->label.text);
    wm_text_clean(clean);
    if (strcmp(clean, options->label.text) != 0)
        return wm_fail(err, WM_INVALID_INPUT, "label", "must be UTF-8 text with no control characters");
    return WM_OK;
}

void wm_options_for_tables(const wm_options *options, wm_input_body *body)
{
    body->header = !options->header.given    ? WM_HEADER_AUTO
                   : options->header.boolean ? WM_HEADER_PRESENT
                                             : WM_HEADER_ABSENT;
    body->decimal = (char)(options->decimal.given ? ".,"[options->decimal.choice] : 0);
    body->rename = options->rename.given ? options->rename.text : NULL;
}

wm_status wm_options_read_for_tables(wm_query query, wm_input_body *body, wm_arena *arena, wm_error *err)
{
    wm_parameter *own;
    wm_options options;
    size_t count = 0;
    WM_TRY_ALLOC(arena, own, query.count + 1, err);
    for (const wm_parameter *item = query.items; item < query.items + query.count; item++)
        if (wm_fields_find(wm_run_option_fields, item->name))
            own[count++] = *item;
    WM_TRY(wm_options_read(&options, wm_run_option_fields, NULL, (wm_query){own, count}, arena, err));
    wm_options_for_tables(&options, body);
    return WM_OK;
}

static wm_span unquoted(wm_span text)
{
    const bool quoted = text.size >= 2 && text.data[0] == '"' && text.data[text.size - 1] == '"';
    return quoted ? (wm_span){text.data + 1, text.size - 2} : text;
}

/* As RFC 7240 has it, a preference that is not understood is ignored, and so is one that is repeated. Beside `wait`,
 * `respond-async` asks for the 202 only once that time is up. */
double wm_options_wait_s(const wm_options *options, const char *prefer, double by_default_s)
{
    double preferred_s = -1;
    bool asynchronous = false;
    for (wm_span rest = wm_span_of(prefer ? prefer : ""); rest.size > 0;) {
        wm_span preference = wm_span_split(&rest, ',');
        wm_span value = wm_span_split(&preference, ';');
        const wm_span name = wm_span_trim(wm_span_split(&value, '='));
        double seconds = 0;
        asynchronous |= wm_span_is(name, "respond-async");
        if (wm_span_is(name, "wait") && preferred_s < 0 && wm_word_number(unquoted(wm_span_trim(value)), &seconds) &&
            seconds >= 0)
            preferred_s = seconds;
    }
    if (asynchronous && preferred_s < 0)
        return 0;
    return fmin(options->wait.given ? options->wait.real
                : preferred_s >= 0  ? preferred_s
                                    : by_default_s,
                WM_MAX_WAIT_S);
}

static double quality_of(wm_span parameters)
{
    double quality = 1;
    while (parameters.size > 0) {
        wm_span value = wm_span_split(&parameters, ';');
        if (wm_span_is(wm_span_trim(wm_span_split(&value, '=')), "q"))
            wm_word_number(wm_span_trim(value), &quality);
    }
    return quality;
}

wm_format wm_format_accepted(const char *accept)
{
    wm_format best = WM_AS_JSON;
    double best_quality = 0;
    for (wm_span rest = wm_span_of(accept ? accept : ""); rest.size > 0;) {
        wm_span range = wm_span_split(&rest, ',');
        const wm_span type = wm_span_trim(wm_span_split(&range, ';'));
        const double quality = quality_of(range);
        if (quality > 0 &&
            (wm_span_is(type, "application/json") || wm_span_is(type, "application/*") || wm_span_is(type, "*/*")))
            return WM_AS_JSON;
        for (int format = WM_AS_NPY; format <= WM_AS_VTI; format++) {
            if (wm_span_is(type, wm_formats[format].media_type) && quality > best_quality) {
                best = (wm_format)format;
                best_quality = quality;
            }
        }
    }
    return best;
}

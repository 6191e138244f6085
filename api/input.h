/* A POST to a problem's checked input. Between the two, the server follows the request's hrefs. */
#pragma once

#include "api/decode.h"

/* It must not move once it has been read. All that it holds is in the arena. */
typedef struct {
    const wm_problem *problem;
    wm_reference *references; /* the fields that are still to be read */

    wm_decoder decoder;
    wm_readings readings;
    wm_renames renames;
    wm_poller poller;
} wm_input_request;

/* Reads all that the request itself holds. It fails as wm_decode_body does, and so do the two that read an href's
 * target. */
wm_status wm_input_read(wm_input_request *request, const wm_problem *problem, wm_query query, wm_input_body body,
                        wm_arena *arena, wm_error *err);

/* What can be told before the hrefs are followed: the fields in order of name, with each href as a text. It checks
 * those that are scalars. */
wm_status wm_input_outline(const wm_input_request *request, wm_record *outline, wm_error *err);

/* Each reads what a reference names as if it had been sent. Arrays may point into it, and it is never written.
 * `was_checked` says that this request has been accepted before. */
wm_status wm_input_read_file(wm_input_request *request, const wm_reference *reference, wm_span file, bool was_checked,
                             wm_error *err);
wm_status wm_input_read_output(wm_input_request *request, const wm_reference *reference, const wm_value *output,
                               wm_error *err);

/* What was read for a reference, if that is an array; or NULL. */
wm_reading *wm_input_find_array(const wm_input_request *request, const wm_reference *reference);

/* Once each reference has been read. */
wm_status wm_input_accept(wm_input_request *request, wm_record *input, wm_cost *cost, wm_error *err);

/* Reads and accepts a request where there is no store, so an href is an error. */
wm_status wm_decode_input(const wm_problem *problem, wm_query query, wm_input_body body, wm_record *input,
                          wm_cost *cost, wm_arena *arena, wm_error *err);

/* A request as a record, to be read again, and back. Each points into what it was made from. A body that comes back has
 * no limit and no interrupt. */
wm_status wm_input_to_record(wm_query query, wm_input_body body, wm_record *record, wm_arena *arena, wm_error *err);
wm_status wm_input_from_record(const wm_record *record, wm_query *query, wm_input_body *body, wm_arena *arena,
                               wm_error *err);

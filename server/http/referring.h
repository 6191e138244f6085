/* Submitting a job whose input is in the store: named by hrefs, or a body that went there as it arrived. */
#pragma once

#include "server/http/request.h"
#include "server/references.h"

/* A request on its way to the queue. */
typedef struct {
    wm_request *request;
    wm_input_body body;
    wm_arena arena;     /* for all that is decoded */
    size_t taken_bytes; /* by that */
    bool is_heavy;      /* it is too much for the light pool */
    wm_submission submission;
    wm_references references;
} wm_decoding;

/* Both wait for the store. The first is for a request that has been read, and has hrefs. The second is for one whose
 * upload has begun, and reads it. */
wm_status wm_submit_referring(wm_decoding *d);
wm_status wm_submit_uploaded(wm_decoding *d);

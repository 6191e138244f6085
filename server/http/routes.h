/* The routes' first steps, and the steps that more than one of them ends with. */
#pragma once

#include "server/http/request.h"

extern const wm_route wm_routes[]; /* the last has no method */

/* Sets the request's route and arguments, or fails with 404 or 405. */
wm_status wm_route_find(wm_request *r);

/* run.c */
wm_request_step wm_route_run;

/* job_routes.c */
enum { WM_STOP_WITHIN_S = 10 }; /* how long a request waits for a job that it has told to stop */
wm_request_step wm_route_job, wm_route_kept_request, wm_route_result, wm_route_array, wm_route_cancel, wm_route_delete,
    wm_route_list;

/* kept_request.c. The first sets `r->kept_request`, and must come before decoding, which may change the body. */
wm_status wm_request_keep(wm_request *r);
wm_request_step wm_send_kept_request;

/* label_routes.c */
wm_request_step wm_route_cancel_labelled, wm_route_delete_labelled;

/* data_routes.c */
wm_request_step wm_route_upload, wm_route_data, wm_route_list_data, wm_route_delete_data;

/* usage.c */
wm_request_step wm_route_usage;

/* info_routes.c */
wm_request_step wm_route_problems, wm_route_problem, wm_route_devices, wm_route_health, wm_route_readiness,
    wm_route_openapi, wm_route_openapi_json;
wm_status wm_request_problem(wm_request *r); /* sets `r->problem` from the first argument */

/* page.c */
wm_request_step wm_route_page, wm_route_manual;

/* metrics.c */
wm_request_step wm_route_metrics;

/* results.c: each replies about `r->job`. The last two fail with the job's error, or that it is not ready. */
wm_request_step wm_send_job, wm_send_accepted, wm_send_result, wm_send_array;
wm_status wm_request_succeeded(wm_request *r);

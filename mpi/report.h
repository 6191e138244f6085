/* The two documents of a run. run.json says where each rank ran, and what that took; result.json has the outcome. */
#pragma once

#include "mpi/device.h"
#include "mpi/folder.h"
#include "mpi/links.h"

typedef struct {
    double read_s, run_s, write_s;
} wm_stage_times;

/* Every rank calls it, and rank 0 gets run.json. */
wm_status wm_report_write(wm_buffer *out, const wm_strip *strip, const wm_links *links, const wm_rank_device *device,
                          wm_stage_times times, wm_arena *arena, wm_error *err);

/* Appends result.json: the result's single values and tables, the files that the folder has so far, and the warnings as
 * a job of the server has them. */
wm_status wm_report_result(wm_buffer *out, const wm_record *result, const wm_folder *folder, wm_error *err);

/* warpmill-mpi: one grid, in strips over MPI's ranks. Every rank runs all of this; see mpi/team.h for how it ends. */
#include "mpi/folder.h"
#include "mpi/report.h"
#include "mpi/request.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* All that a rank owns. */
typedef struct {
    wm_ranks team;
    wm_arguments arguments;
    wm_mpi_request request;
    wm_folder folder;
    wm_rank_device device;
    wm_links links;
    wm_strip strip;
    wm_run run;
    wm_record result;
    wm_stage_times times;
    wm_buffer scalars, report;
} rank;

static wm_status prepare(rank *r, wm_record *input, wm_error *err)
{
    const wm_arguments *arguments = &r->arguments;
    WM_TRY(wm_mpi_request_open(&r->request, &r->team, arguments->solver, arguments->request_path, err));
    r->folder = (wm_folder){&r->team, arguments->folder, arguments->solver->problem->outputs, r->request.paths};
    WM_TRY(wm_folder_check(&r->folder, err));
    WM_TRY(wm_rank_device_open(&r->device, &r->team, arguments, err));
    r->links = (wm_links){&r->team, r->request.plan};
    r->strip = wm_links_strip(&r->links, arguments->depth);

    const double began_s = MPI_Wtime();
    WM_TRY(wm_mpi_request_read_rows(&r->request, r->strip.held, input, err));
    r->times.read_s = MPI_Wtime() - began_s;
    return wm_ranks_meet(&r->team, WM_OK, err);
}

static wm_status solve_own_strip(wm_run *run, const void *input, void *output, wm_error *err)
{
    const rank *r = run->owner;
    return r->arguments.solver->solve(run, &r->strip, input, output, err);
}

/* The problem's own check has passed the whole grid, and would take a strip for a grid of another shape. */
static wm_status skip_check(void *input, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    return WM_OK;
}

static wm_status solve(rank *r, const wm_record *input, wm_record *result, wm_error *err)
{
    wm_problem in_strips = *r->arguments.solver->problem;
    in_strips.check = skip_check;
    in_strips.solve = solve_own_strip;
    r->run.stream = r->device.stream;
    r->run.simd = wm_simd_best();
    r->run.compiling = r->arguments.compiling;
    r->run.max_threads = r->device.threads;
    r->run.owner = r;
    const double began_s = MPI_Wtime();
    WM_TRY(wm_problem_solve(&in_strips, &r->run, input, result, err));
    r->times.run_s = MPI_Wtime() - began_s;
    return WM_OK;
}

/* An array that two outputs share is written once. */
static wm_status write_array(rank *r, const wm_record *result, const struct wm_entry *entry, wm_error *err)
{
    const wm_array *part = &entry->value.array;
    const struct wm_entry *first = wm_record_find_shared(result, part);
    bool linked = false;
    WM_TRY(wm_folder_link_array(&r->folder, entry->name, first && first != entry ? first->name : NULL, &linked, err));
    return linked ? WM_OK
                  : wm_folder_write_array(&r->folder, entry->name, part, r->strip.own.begin, r->request.plan, err);
}

static wm_status write_outputs(rank *r, const wm_record *result, wm_error *err)
{
    const double began_s = MPI_Wtime();
    WM_TRY(wm_folder_begin(&r->folder, err));
    for (const struct wm_entry *entry = result->entries; entry < result->entries + result->count; entry++) {
        if (entry->value.hidden)
            continue;
        if (entry->value.kind == WM_ARRAY)
            WM_TRY(write_array(r, result, entry, err));
        else if (entry->value.kind == WM_TABLE)
            WM_TRY(wm_folder_write_table(&r->folder, entry->name, &entry->value.table, err));
    }
    r->times.write_s = MPI_Wtime() - began_s;

    WM_TRY(wm_report_write(&r->report, &r->strip, &r->links, &r->device, r->times, &r->run.arena, err));
    WM_TRY(wm_report_result(&r->scalars, result, &r->folder, err));
    return wm_folder_finish(&r->folder, (wm_span){r->scalars.data, r->scalars.size},
                            (wm_span){r->report.data, r->report.size}, err);
}

/* `answer` is for the standard output. */
static wm_status work(rank *r, int count, char **words, wm_span *answer, wm_error *err)
{
    WM_TRY(wm_ranks_open(&r->team, err));
    WM_TRY(wm_arguments_read(&r->arguments, count, words, &r->run.arena, err));
    if (r->arguments.answer) {
        *answer = wm_span_of(r->arguments.answer);
        return WM_OK;
    }
    wm_record input;
    WM_TRY(prepare(r, &input, err));
    WM_TRY(solve(r, &input, &r->result, err));
    WM_TRY(write_outputs(r, &r->result, err));
    *answer = (wm_span){r->scalars.data, r->scalars.size};
    return WM_OK;
}

/* The shared code's words for it are about a server. */
static wm_status explain_shortage(wm_status status, wm_error *err)
{
    wm_error shortage;
    if (status != wm_fail_memory(&shortage) || strcmp(err->detail, shortage.detail) != 0)
        return status;
    return wm_fail(err, status, NULL, "there is not enough memory for a strip; spread the ranks over more hosts");
}

static void print_success(const rank *r, wm_span answer)
{
    fwrite(answer.data, 1, answer.size, stdout);
    for (size_t i = 0; i < wm_result_warning_count(&r->result); i++)
        fprintf(stderr, "warpmill-mpi: warning: %s\n", wm_result_warning(&r->result, i).detail);
}

int main(int count, char **words)
{
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then a write that fails, like a full disk */
    rank r = {0};
    wm_error err;
    wm_span answer = wm_span_of("");
    const wm_status status =
        wm_ranks_meet(&r.team, explain_shortage(work(&r, count, words, &answer, &err), &err), &err);
    if (r.team.rank == 0 && status == WM_OK)
        print_success(&r, answer);
    else if (r.team.rank == 0)
        fprintf(stderr, "warpmill-mpi: %s\n", err.detail);

    wm_folder_close(&r.folder);
    wm_buffer_free(&r.scalars);
    wm_buffer_free(&r.report);
    wm_arena_free(&r.run.arena);
    wm_rank_device_close(&r.device);
    wm_mpi_request_close(&r.request);
    wm_ranks_close(&r.team);
    return status == WM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

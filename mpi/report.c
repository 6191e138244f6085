#include "mpi/report.h"

#include "api/formats/table_text.h"
#include "api/tree.h"

#include <stdio.h>
#include <sys/resource.h>

typedef struct {
    char host[MPI_MAX_PROCESSOR_NAME], device[16];
    int threads;
    wm_rows own;
    wm_stage_times times;
    wm_traffic traffic;
    double peak_bytes;
} rank_report;

static void add_rank(wm_tree *tree, cJSON *list, const rank_report *r)
{
    cJSON *item = wm_tree_object(tree, list, NULL);
    wm_tree_text(tree, item, "host", r->host);
    wm_tree_text(tree, item, "device", r->device);
    wm_tree_number(tree, item, "threads", r->threads);
    wm_tree_number(tree, item, "first_row", (double)r->own.begin);
    wm_tree_number(tree, item, "rows", (double)wm_rows_count(r->own));
    wm_tree_number(tree, item, "peak_bytes", r->peak_bytes);
    wm_tree_number(tree, item, "read_s", r->times.read_s);
    wm_tree_number(tree, item, "run_s", r->times.run_s);
    wm_tree_number(tree, item, "write_s", r->times.write_s);
    wm_tree_number(tree, item, "exchanges", (double)r->traffic.exchanges);
    wm_tree_number(tree, item, "exchange_s", r->traffic.exchange_s);
    wm_tree_number(tree, item, "wait_s", r->traffic.wait_s);
}

wm_status wm_report_write(wm_buffer *out, const wm_strip *strip, const wm_links *links, const wm_rank_device *device,
                          wm_stage_times times, wm_arena *arena, wm_error *err)
{
    wm_ranks *team = links->team;
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    rank_report own = {"", "cpu", device->threads, strip->own, times, links->traffic, 1024 * (double)usage.ru_maxrss};
    wm_text_copy(own.host, sizeof own.host, team->host_name);
    if (device->stream)
        snprintf(own.device, sizeof own.device, "cuda:%d", device->gpu.ordinal);

    rank_report *all = NULL;
    WM_TRY_ALLOC(arena, all, team->rank == 0 ? team->size : 0, err);
    WM_TRY(wm_ranks_gather(team, &own, sizeof own, all, err));
    if (team->rank > 0)
        return WM_OK;
    wm_tree tree = wm_tree_open();
    wm_tree_number(&tree, tree.root, "halo", strip->depth);
    cJSON *list = wm_tree_list(&tree, tree.root, "ranks");
    for (int rank = 0; rank < team->size; rank++)
        add_rank(&tree, list, &all[rank]);
    wm_tree_write(&tree, out);
    wm_buffer_text(out, "\n");
    return out->failed ? wm_fail_memory(err) : WM_OK;
}

static void add_table(wm_tree *tree, const char *name, const wm_table *table)
{
    wm_buffer json = {0};
    wm_table_write_json(&json, table, (wm_interrupt){0});
    wm_buffer_append(&json, "", 1);
    wm_tree_add(tree, tree->root, name, json.failed ? NULL : cJSON_CreateRaw(json.data));
    wm_buffer_free(&json);
}

wm_status wm_report_result(wm_buffer *out, const wm_record *result, const wm_folder *folder, wm_error *err)
{
    wm_tree tree = wm_tree_open();
    for (const struct wm_entry *entry = result->entries; entry < result->entries + result->count; entry++) {
        if (entry->value.hidden || entry->value.kind == WM_ARRAY)
            continue;
        if (entry->value.kind == WM_TABLE)
            add_table(&tree, entry->name, &entry->value.table);
        else
            wm_tree_value(&tree, tree.root, entry->name, &entry->value);
    }
    size_t count = 0;
    const wm_file_name *files = wm_folder_files(folder, &count);
    cJSON *list = wm_tree_list(&tree, tree.root, "files");
    for (size_t i = 0; i < count; i++)
        wm_tree_text(&tree, list, NULL, files[i].text);
    list = wm_tree_list(&tree, tree.root, "warnings");
    for (size_t i = 0; i < wm_result_warning_count(result); i++) {
        const wm_warning warning = wm_result_warning(result, i);
        cJSON *item = wm_tree_object(&tree, list, NULL);
        wm_tree_text(&tree, item, "code", warning.code);
        wm_tree_text(&tree, item, "detail", warning.detail);
        wm_tree_text(&tree, item, "field", warning.field);
    }
    wm_tree_write(&tree, out);
    wm_buffer_text(out, "\n");
    return out->failed ? wm_fail_memory(err) : WM_OK;
}

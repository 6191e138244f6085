/* What every store must do. This suite runs once with SQLite, and once with PostgreSQL. */
#include "tests/server/rows.h"

#include <string.h>

enum { KEEP_S = 1000 };

static void start(void)
{
    open_store(KEEP_S);
}

TestSuite(store, .init = start, .fini = close_store, .timeout = 120);

/* Neither UTF-8 nor safe in SQL. */
static const char ODD[] = "\xff'); DROP TABLE jobs; --\\\"{,}";

static wm_status look_for(const char *id)
{
    return wm_store_find(store, id, &(wm_row){0}, &store_arena, &store_error);
}

Test(store, a_row_reads_back_as_it_was_written_even_after_reopening)
{
    wm_row row = new_row();
    wm_text_copy(row.info.owner, sizeof row.info.owner, ODD);
    strcpy(row.wanted_device, "cuda:3");
    row.key = row.info.input_json = ODD;
    row.fingerprint = (wm_fingerprint){UINT64_MAX, 1};
    row.info.priority = -7;
    row.timeout_s = 0.1 + 0.2;
    row.cost = (wm_cost){1e9, 3e10, 2e8, 1e-300};
    row.cpu_preferred = true;
    cr_assert(commit_row(row, NULL, true));
    wm_row end = ended_as(row, WM_JOB_FAILED);
    strcpy(end.info.device, "cuda:3");
    end.info.attempts = 2;
    end.info.started_us = row.info.created_us + 1;
    end.info.run_s = 1.0 / 3;
    end.info.progress.fraction = 0.75;
    cr_assert(commit_row(end, NULL, false));

    open_store(KEEP_S);
    const wm_row found = find_row(row.info.id);
    const wm_job_info *info = &found.info;
    cr_assert(!strcmp(found.info.owner, ODD) && !strcmp(found.key, ODD) && !strcmp(info->input_json, ODD));
    cr_assert(!strcmp(info->problem, "scan") && !strcmp(found.wanted_device, "cuda:3") &&
              !strcmp(info->device, "cuda:3"));
    cr_assert(found.number == row.number && found.fingerprint.low == UINT64_MAX && found.fingerprint.high == 1);
    cr_assert(found.timeout_s == 0.1 + 0.2 && info->priority == -7 && info->attempts == 2 && found.durable);
    cr_assert(found.cost.host_bytes == 1e9 && found.cost.device_bytes == 3e10 && found.cost.stored_bytes == 2e8 &&
              found.cost.cpu_s == 1e-300 && found.cpu_preferred);
    cr_assert(info->created_us == row.info.created_us && info->started_us == end.info.started_us &&
              info->expires_us == end.info.finished_us + KEEP_S * 1000000LL);
    cr_assert(info->status == WM_JOB_FAILED && info->run_s == 1.0 / 3 && info->progress.fraction == 0.75);
    cr_assert(info->error.status == WM_TIMEOUT && !strcmp(info->error.field, "timeout") &&
              !strcmp(info->error.detail, end.info.error.detail));
}

Test(store, only_the_whole_id_finds_a_job_and_only_its_owner_its_key)
{
    wm_row row = new_row(), found;
    wm_text_copy(row.info.owner, sizeof row.info.owner, "ada");
    row.key = ODD;
    cr_assert(commit_row(row, NULL, true));
    MUST(wm_store_find_key(store, "ada", ODD, &found, &store_arena, &store_error));
    cr_assert_str_eq(found.info.id, row.info.id);
    cr_assert_eq(wm_store_find_key(store, "", ODD, &found, &store_arena, &store_error), WM_NOT_FOUND);
    cr_assert_eq(look_for(ODD), WM_NOT_FOUND);
    cr_assert_eq(look_for(text("%.37s%c", row.info.id, row.info.id[37] == '0' ? '1' : '0')), WM_NOT_FOUND);

    row.key = NULL;
    cr_assert(commit_row(ended_as(row, WM_JOB_CANCELLED), NULL, false));
    cr_assert_eq(wm_store_find_key(store, "ada", ODD, &found, &store_arena, &store_error), WM_NOT_FOUND);
}

/* Around the sizes at which a payload becomes a file, and an array takes one more chunk. */
Test(store, a_result_replaces_the_input_at_every_size)
{
    static const size_t sizes[] = {0, 1, 4096, 13000, 13200, 262143, 262144, 262145, 700000};
    for (size_t i = 0; i < WM_COUNT(sizes); i++) {
        wm_row row = new_row();
        const char *contents = give_payload(&row, sizes[i], 5);
        cr_assert_eq(wm_blob_is_file(&row.payload), sizes[i] > 13000);
        cr_assert(commit_row(row, contents, true));
        row = find_row(row.info.id);
        assert_payload(&row, sizes[i], 5);

        const size_t result_size = sizes[WM_COUNT(sizes) - 1 - i];
        row = ended_as(row, WM_JOB_SUCCEEDED);
        contents = give_payload(&row, result_size, 9);
        cr_assert(commit_row(row, contents, false));
        expire_all();
        row = find_row(row.info.id);
        assert_payload(&row, result_size, 9);

        wm_loaded loaded = {0};
        MUST(wm_store_remove(store, &row, &store_error));
        cr_assert_eq(look_for(row.info.id), WM_NOT_FOUND);
        cr_assert_eq(wm_store_load(store, &row, NULL, &loaded, &store_error), WM_NOT_FOUND);
        wm_loaded_release(&loaded);
    }
}

static void note_priority(void *digits, const wm_row *row)
{
    *strchr(digits, '\0') = (char)('0' + row->info.priority);
}

static void assert_listed(wm_filter filter, const char *expected)
{
    char digits[16] = "";
    MUST(wm_store_list(store, filter, note_priority, digits, &store_error));
    cr_assert_str_eq(digits, expected);
}

Test(store, lists_are_newest_first_and_filtered)
{
    wm_change changes[6];
    for (int i = 0; i < 6; i++) {
        wm_row row = new_row();
        row.info.priority = i;
        wm_text_copy(row.info.owner, sizeof row.info.owner, i % 2 ? ODD : "");
        wm_text_copy(row.info.problem, sizeof row.info.problem, i < 2 ? "tsp" : "scan");
        changes[i] = (wm_change){i % 3 ? ended_as(row, WM_JOB_SUCCEEDED) : row, NULL, true};
    }
    MUST(wm_store_commit(store, changes, WM_COUNT(changes), false, &store_error));
    assert_listed((wm_filter){-1, NULL, NULL, -1}, "543210");
    assert_listed((wm_filter){-1, NULL, changes[4].row.info.id, 3}, "321");
    assert_listed((wm_filter){-1, "tsp", NULL, -1}, "10");
    assert_listed((wm_filter){-1, NULL, NULL, -1, ODD}, "531");
    assert_listed((wm_filter){WM_JOB_SUCCEEDED, NULL, NULL, -1, ""}, "42");
    assert_listed((wm_filter){WM_JOB_QUEUED, NULL, NULL, -1}, "30");
    assert_listed((wm_filter){WM_JOB_QUEUED, "scan", NULL, -1, ""}, "");
}

Test(store, an_ended_job_expires_and_frees_its_key_and_a_queued_one_stays)
{
    open_store(1e-6);
    wm_row waiting = new_row(), done = new_row(), next = new_row();
    done.key = next.key = "k";
    cr_assert(commit_row(waiting, NULL, true) && commit_row(ended_as(done, WM_JOB_SUCCEEDED), NULL, true));
    EVENTUALLY(look_for(done.info.id) == WM_NOT_FOUND);
    cr_assert_eq(wm_store_find_key(store, "", "k", &(wm_row){0}, &store_arena, &store_error), WM_NOT_FOUND);
    cr_assert(commit_row(next, NULL, true));
    expire_all();
    MUST(wm_store_probe(store, &store_error));
    open_store(KEEP_S);
    cr_assert(look_for(done.info.id) == WM_NOT_FOUND && look_for(waiting.info.id) == WM_OK);
}

Test(store, a_fingerprint_ignores_a_field_at_its_default_and_no_other)
{
    const wm_problem *problem = wm_problem_find("poisson");
    const char *const names[] = {"tolerance", "max_iterations", "method"};
    const wm_value unusual[] = {wm_real(0.5), wm_integer(7), wm_text("jacobi")};
    const wm_fingerprint bare = wm_store_fingerprint(problem, &(wm_record){0});
    for (size_t i = 0; i < WM_COUNT(names); i++) {
        const wm_record same = {
            1, &(struct wm_entry){names[i], wm_field_preset(wm_fields_find(problem->inputs, names[i]))}};
        const wm_record other = {1, &(struct wm_entry){names[i], unusual[i]}};
        cr_assert_eq(wm_store_fingerprint(problem, &same).low, bare.low, "%s", names[i]);
        cr_assert_neq(wm_store_fingerprint(problem, &other).low, bare.low, "%s", names[i]);
    }
}

/* Flips a bit of the 4-byte number wherever the store holds it. */
static void damage_number(int32_t number)
{
    wm_store_close(store);
    store = NULL;
    damage_stored((wm_span){(const char *)&number, sizeof number});
    open_store(KEEP_S);
}

static wm_row stored_result(size_t cells, int first)
{
    wm_row row = ended_as(new_row(), WM_JOB_SUCCEEDED);
    const char *contents = give_payload(&row, cells, first);
    cr_assert(commit_row(row, contents, true));
    return row;
}

static void assert_damaged(wm_status status)
{
    cr_assert(status == WM_INTERNAL && strstr(store_error.detail, "damaged"), "%s", store_error.detail);
}

enum { MARK = 0x51a7c0de };

Test(store, damage_to_a_small_payload_or_to_an_outline_fails_the_load)
{
    const wm_row rows[] = {stored_result(10, MARK), stored_result(100000, MARK)}, sound = stored_result(10, 1);
    damage_number(-MARK); /* which only the array `pair` has */
    for (size_t i = 0; i < WM_COUNT(rows); i++) {
        wm_loaded loaded = {0};
        assert_damaged(wm_store_load(store, &rows[i], NULL, &loaded, &store_error));
        wm_loaded_release(&loaded);
    }
    assert_payload(&sound, 10, 1);
}

Test(store, damage_to_a_large_array_fails_only_its_own_fetch_and_does_so_every_time)
{
    enum { CELLS = 700000 };
    const wm_row rows[] = {stored_result(CELLS, MARK - 1), stored_result(CELLS, MARK - CELLS + 1)};
    damage_number(MARK);
    for (size_t i = 0; i < 2 * WM_COUNT(rows); i++) {
        wm_loaded loaded = {0};
        MUST(wm_store_load(store, &rows[i / 2], NULL, &loaded, &store_error));
        MUST(wm_store_fetch_up_to(store, &loaded, 2, &store_error));
        assert_damaged(wm_store_fetch_up_to(store, &loaded, SIZE_MAX, &store_error));
        wm_loaded_release(&loaded);
    }
}

Test(store, a_job_keeps_its_expiry_under_a_shorter_keep_and_none_expires_in_the_first_minute)
{
    const wm_row kept = stored_result(10, 1);
    wm_row overdue = ended_as(new_row(), WM_JOB_SUCCEEDED);
    overdue.info.expires_us = 1000000;
    cr_assert(commit_row(overdue, NULL, true));
    expire_all();
    cr_assert_eq(look_for(overdue.info.id), WM_OK);
    open_store(1e-6);
    EVENTUALLY(look_for(overdue.info.id) == WM_NOT_FOUND);
    expire_all();
    cr_assert_eq(find_row(kept.info.id).info.expires_us, kept.info.expires_us);
}

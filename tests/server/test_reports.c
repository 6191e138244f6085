/* What operators are told: the metrics and the log. */
#include "server/log.h"
#include "tests/support/server.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

TestSuite(reports, .fini = server_finish, .timeout = 120);

Test(reports, metrics_follow_the_jobs)
{
    server_start(WORDS("--device=cpu", "--threads=1"));
    for (int i = 0; i < 3; i++)
        assert_status(post("/v1/run/tsp?wait=60", TRIANGLE), 200);
    start_endless("");
    const char *id = submit("cavity", ENDLESS);
    cr_assert(metric("warpmill_queue_depth") == 1 && metric("warpmill_streams_busy{device=\"cpu\"}") == 1);
    assert_status(post(text("/v1/jobs/%s/cancel", id), ""), 200);
    cr_assert_eq(metric("warpmill_queue_depth"), 0);
    cr_assert_eq(metric("warpmill_jobs_total{problem=\"tsp\",status=\"succeeded\"}"), 3);
    cr_assert_eq(metric("warpmill_jobs_total{problem=\"cavity\",status=\"cancelled\"}"), 1);
    cr_assert_eq(metric("warpmill_job_run_seconds_bucket{problem=\"tsp\",le=\"60\"}"), 3);
    cr_assert_eq(metric("warpmill_job_run_seconds_count{problem=\"cavity\"}"), 0);
    cr_assert_eq(metric("warpmill_requests_total{code=\"202\"}"), 2);
    cr_assert_eq(metric("warpmill_request_seconds_count{method=\"POST\",route=\"/v1/run/{problem}\"}"), 5);
}

/* How many lines have that event and that text as that member. Every line must be a JSON object. */
static int count_lines(const char *event, const char *name, const char *value)
{
    int count = 0;
    for (wm_span rest = wm_span_of(server_log()); rest.size > 0;) {
        const wm_span line = wm_span_split(&rest, '\n');
        cJSON *json = cJSON_ParseWithOpts(text("%.*s", (int)line.size, line.data), NULL, true);
        const reply r = {.body = line, .json = json};
        count += strcmp(string(r, "event"), event) == 0 && member(r, name) && strcmp(string(r, name), value) == 0;
        cJSON_Delete(json);
    }
    return count;
}

Test(reports, each_request_and_each_job_is_one_line_whatever_the_client_sends)
{
    server_start(WORDS("--device=cpu"));
    const char *id = string(post("/v1/run/tsp?wait=60", TRIANGLE), "id");
    assert_status(get("/%22%5C%0A%7B%1B%FF%C3%A9"), 404);
    assert_status(get(text("/%05000d", 0)), 404);
    assert_error(post("/v1/run/cavity?timeout=0.01&wait=60", ENDLESS), 422, "timeout");
    cr_assert_eq(server_stop(SIGTERM), 0);
    cr_assert(count_lines("request", "job", id) == 1 && count_lines("job", "job", id) == 1);
    cr_assert_eq(count_lines("request", "path", "/\"\\?{??\u00e9"), 1, "%s", server_log());
    cr_assert(count_lines("request", "code", "not_found") == 2 && count_lines("job", "code", "timeout") == 1);

    server_start(WORDS("--device=cpu", "--log=jobs"));
    id = string(post("/v1/run/tsp?wait=60", TRIANGLE), "id");
    cr_assert_eq(server_stop(SIGTERM), 0);
    cr_assert(count_lines("request", "job", id) == 0 && count_lines("job", "job", id) == 1);
}

Test(reports, a_log_that_nobody_reads_holds_nothing_up_and_says_what_it_dropped)
{
    int ends[2];
    const int saved = dup(STDERR_FILENO);
    cr_assert(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    cr_assert_eq(wm_log_open(&(wm_error){0}), WM_OK);
    for (int i = 0; i < 10000; i++)
        wm_log("%0400d", i);

    char line[1024] = "";
    FILE *reader = fdopen(ends[0], "r");
    int kept = 0;
    while (fgets(line, sizeof line, reader) && !strstr(line, "dropped"))
        kept++;
    wm_log_close();
    dup2(saved, STDERR_FILENO);
    fclose(reader);
    cr_assert(kept > 2000 && kept < 10000, "%d", kept);
}

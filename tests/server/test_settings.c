#include "server/settings.h"
#include "tests/support/solve.h"

#include <stdlib.h>
#include <string.h>

TestSuite(settings, .timeout = 60);

#define ARGUMENTS(...) ((char *[]){"warpmilld", __VA_ARGS__, NULL})

Test(settings, a_flag_beats_its_variable_which_beats_the_default)
{
    setenv("WARPMILLD_STREAMS", "3", 1);
    setenv("WARPMILLD_MAX_QUEUE", "7", 1);
    setenv("WARPMILLD_PORT", "tcp://10.0.0.1:80", 1);
    setenv("XDG_STATE_HOME", "/state", 1);
    wm_error err;
    wm_settings s;
    cr_assert_eq(
        wm_settings_read(&s, ARGUMENTS("--streams", "4", "--max-body=1.5M", "--keep", "2h"), test_arena(), &err),
        WM_OK);
    cr_assert(s.streams == 4 && s.max_queue == 7 && s.port == 8080 && s.job_timeout_s == 86400);
    cr_assert(s.max_body_bytes == 1572864 && s.keep_s == 7200);
    cr_assert_str_eq(s.data_dir, "/state/warpmill");
}

Test(settings, a_mistake_names_the_flag)
{
    static char *const cases[][2] = {
        {"--stream=2", "did you mean --streams"},
        {"--port=65536", "--port: must be a whole number from 0 to 65535"},
        {"--max-body=1X", "like 512M"},
        {"--keep=-1", "like 90m"},
        {"--device=gpu", "\"gpu\""},
        {"--host", "needs a value"},
        {"--role=worker", "--role: needs --store"},
        {"--lease=0.2", "--lease: must be a second or more"},
        {"--tls-cert=a", "--tls-key: is also needed"},
        {"--admin=ops", "--admin: needs --token-file"},
        {"--public-url=lab.example/mill", "like https://"},
        {"--allow-origin=https://lab.example/page", "with no path"},
    };
    for (size_t c = 0; c < WM_COUNT(cases); c++) {
        wm_error err;
        cr_assert_eq(wm_settings_read(&(wm_settings){0}, ARGUMENTS(cases[c][0]), test_arena(), &err), WM_INVALID_INPUT);
        cr_assert_not_null(strstr(err.detail, cases[c][1]), "%s", err.detail);
    }
}

Test(settings, administrators_are_a_list_of_names)
{
    wm_error err;
    wm_settings s;
    cr_assert_eq(wm_settings_read(&s, ARGUMENTS("--token-file=t", "--admin=a,b", "--admin=c"), test_arena(), &err),
                 WM_OK);
    cr_assert_str_eq(s.admin, "a,b,c");
    cr_assert_eq(
        wm_settings_read(&s, ARGUMENTS("--store=postgresql:", "--role=worker", "--admin=a"), test_arena(), &err),
        WM_OK);
    static char *const mistakes[] = {"--admin=a,,b", "--admin=*", "--admin=ops:hush"};
    for (size_t i = 0; i < WM_COUNT(mistakes); i++) {
        cr_assert_eq(wm_settings_read(&s, ARGUMENTS("--token-file=t", mistakes[i]), test_arena(), &err),
                     WM_INVALID_INPUT);
        cr_assert(strstr(err.detail, "names") && !strstr(err.detail, "hush"), "%s", err.detail);
    }
}

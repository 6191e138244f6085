#include "tests/mpi/ranks.h"

#include "compute/core/memory.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For Open MPI: let it run as root and on few cores, and spare it the search for networks and hardware. Where /sys is
 * missing, that search would print among the ranks' errors. */
static const char settings[] = "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
                               "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none "
                               "OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader "
                               "OMPI_MCA_orte_tmpdir_base=$PWD HWLOC_COMPONENTS=-linux,-opencl,-gl,-pci";

static const char *device_of(launch l)
{
    return l.device ? l.device : "cpu";
}

static const char *request_of(words fields)
{
    const char *members = "";
    for (; *fields; fields += 2) {
        const char *quote = strchr("0123456789[{", *fields[1]) ? "" : "\"";
        members = text("%s%s\"%s\": %s%s%s", members, *members ? ", " : "", fields[0], quote, fields[1], quote);
    }
    return text("{%s}", members);
}

/* A shell round each rank notes its status, so mpirun sees no failure, and ends no rank that would otherwise hang. */
static void start_and_expect(launch l, int status)
{
    write_file("request.json", wm_span_of(request_of(l.fields)));
    write_file("statuses", wm_span_of(""));
    write_file("rank", wm_span_of(text("RANK=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}\n(%s\nexec '%s' %s '%s' -o out "
                                       "--device %s %s)\nprintf %%s $? >>statuses\n",
                                       l.before ? l.before : "", WM_MPI_PROGRAM, l.problem, server_file("request.json"),
                                       device_of(l), l.options ? l.options : "")));
    const int ended = system(text("cd '%s' && %s timeout -k 5 120 '%s' -n %d sh rank </dev/null >printed 2>errors",
                                  server_file(""), settings, WM_MPIEXEC, l.ranks));
    const char *statuses = load("statuses").data;
    cr_assert(ended == 0 && strlen(statuses) == (size_t)l.ranks && !statuses[strspn(statuses, text("%d", status))],
              "%s on %d ranks: mpirun gave %#x, and the ranks \"%s\"\n%s", request_of(l.fields), l.ranks, ended,
              statuses, load("errors").data);
}

reply output_document(const char *name)
{
    static cJSON *kept;
    kept = kept ? kept : cJSON_CreateArray();
    const wm_span bytes = load(text("out/%s", name));
    cJSON *json = cJSON_Parse(bytes.data);
    cr_assert(cJSON_AddItemToArray(kept, json), "%s is not JSON: %s", name, bytes.data);
    return (reply){.body = bytes, .json = json};
}

static const char *names_matching(const char *pattern)
{
    glob_t found = {0};
    const char *names = "";
    glob(server_file(pattern), GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        names = text("%s %s", names, found.gl_pathv[i]);
    globfree(&found);
    return names;
}

reply run_ranks(launch l)
{
    start_and_expect(l, 0);
    cr_assert_str_empty(names_matching("out/.[!.]*"));
    cr_assert_str_eq(load("printed").data, load("out/result.json").data);
    return output_document("result.json");
}

static reply run_on_server(launch l)
{
    wm_buffer form = {0};
    for (words field = l.fields; *field; field += 2) {
        const wm_span value =
            strstr(field[1], ".npy") || strstr(field[1], ".txt") ? load(field[1]) : wm_span_of(field[1]);
        wm_buffer_text(&form, text("--between-parts\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n", *field));
        wm_buffer_append(&form, value.data, value.size);
        wm_buffer_text(&form, "\r\n");
    }
    wm_buffer_text(&form, "--between-parts--\r\n");
    const reply r = request_bytes("POST", text("/v1/run/%s?wait=120&inline=0&device=%s", l.problem, device_of(l)),
                                  (wm_span){form.data, form.size},
                                  WORDS("Content-Type: multipart/form-data; boundary=between-parts"));
    wm_buffer_free(&form);
    return r;
}

static void assert_same_file(const char *name, const char *href, const char *about)
{
    const wm_span got = load(text("out/%s", name)), wanted = get(href).body;
    cr_assert(got.size == wanted.size && memcmp(got.data, wanted.data, got.size) == 0, "%s: %s differs", about, name);
}

static void assert_same_files(reply ours, reply theirs, const char *about)
{
    const cJSON *output = NULL;
    int count = 0;
    cJSON_ArrayForEach (output, member(theirs, "arrays")) {
        assert_same_file(text("%s.npy", output->string), cJSON_GetObjectItem(output, "href")->valuestring, about);
        count++;
    }
    cJSON_ArrayForEach (output, member(theirs, "tables")) {
        const char *name = text("%s.csv", output->string);
        assert_same_file(name, text("/v1/jobs/%s/result/%s", string(theirs, "id"), name), about);
        count++;
    }
    cr_assert(count > 0 && count == cJSON_GetArraySize(member(ours, "files")), "%s: %s", about, ours.body.data);
}

reply assert_same_as_server(launch l)
{
    const reply ours = run_ranks(l), theirs = run_on_server(l);
    assert_status(theirs, 200);
    const char *about = text("%s on %d ranks, %s", request_of(l.fields), l.ranks, device_of(l));
    const char *ran_on = string(output_document("run.json"), "ranks.0.device");
    cr_assert(wm_span_starts(wm_span_of(ran_on), device_of(l)), "%s: it ran on %s", about, ran_on);

    cr_assert(cJSON_Compare(member(ours, "warnings"), member(theirs, "warnings"), true), "%s: %s", about,
              ours.body.data);
    const cJSON *value = NULL;
    cJSON_ArrayForEach (value, member(theirs, "result")) {
        const double slack = strcmp(value->string, "residual") == 0 && strcmp(ran_on, "cpu") != 0 ? 1e-13 : 0;
        if (cJSON_IsNumber(value))
            cr_assert_leq(fabs(number(ours, value->string) - value->valuedouble), slack * fabs(value->valuedouble),
                          "%s: %s", about, ours.body.data);
        else if (cJSON_IsBool(value))
            cr_assert(cJSON_Compare(member(ours, value->string), value, true), "%s: %s", about, ours.body.data);
    }
    assert_same_files(ours, theirs, about);
    return ours;
}

void assert_ranks_fail(launch l, const char *cause)
{
    const char *before = names_matching("out/{*,.[!.]*}");
    start_and_expect(l, 1);
    const char *errors = load("errors").data;
    cr_assert(strstr(errors, cause) && strcspn(errors, "\n") + 1 == strlen(errors), "not one line with \"%s\":\n%s",
              cause, errors);
    cr_assert_str_empty(load("printed").data);
    cr_assert_str_eq(names_matching("out/{*,.[!.]*}"), before);
}

void assert_fails_as_server(launch l, const char *cause)
{
    assert_ranks_fail(l, cause);
    cr_assert_str_eq(load("errors").data, text("warpmill-mpi: %s\n", string(run_on_server(l), "detail")));
}

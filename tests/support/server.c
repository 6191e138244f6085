#include "tests/support/server.h"

#include "compute/core/memory.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

const char *const TRIANGLE = "{\"distances\": [[0,2,9],[2,0,6],[9,6,0]]}";
const char *const ENDLESS = "{\"geometry\": \"box\", \"scale\": 1, \"tolerance\": 0, \"max_iterations\": 1e9}";

const char *const LARGE = "{\"geometry\": \"box\", \"scale\": 4, \"tolerance\": 0, \"max_iterations\": 500}";

static char folder[PATH_MAX];
static const char *certificate;
static _Thread_local const char *authorization;

static struct server {
    pid_t pid;
    int port;
} servers[MOST_SERVERS];
static _Thread_local struct server *selected = servers;

/* Keeps `memory` within the leak checker's reach. */
static void *keep(void *memory)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static wm_buffer kept;
    pthread_mutex_lock(&lock);
    wm_buffer_append(&kept, &memory, sizeof memory);
    pthread_mutex_unlock(&lock);
    return memory;
}

const char *text(const char *format, ...)
{
    char *made = NULL;
    va_list args;
    va_start(args, format);
    if (vasprintf(&made, format, args) < 0)
        abort();
    va_end(args);
    return keep(made);
}

const char *server_file(const char *name)
{
    if (!*folder) {
        snprintf(folder, sizeof folder, "%s/warpmill-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
        cr_assert_not_null(mkdtemp(folder));
    }
    return text("%s/%s", folder, name);
}

const char *write_file(const char *name, wm_span bytes)
{
    FILE *file = fopen(server_file(name), "we");
    cr_assert(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
    return server_file(name);
}

void trust_certificate(const char *path)
{
    certificate = path;
}

void server_select(int number)
{
    selected = &servers[number];
}

static const char *log_path(void)
{
    return server_file(selected == servers ? "log" : text("log-%td", selected - servers));
}

const char *server_log(void)
{
    char *log = NULL;
    FILE *file = fopen(log_path(), "re");
    const bool found = file && getdelim(&log, &(size_t){0}, '\0', file) > 0;
    if (file)
        fclose(file);
    keep(log);
    return found ? log : "";
}

/* A socket that is bound and never listens keeps the port from other tests while the server restarts. The server can
 * bind it too, since both set SO_REUSEADDR. */
static int reserve_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (holder < 0 || setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(holder, (struct sockaddr *)&address, sizeof address) != 0 ||
        getsockname(holder, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
        cr_assert_fail("no port could be reserved");
    return ntohs(address.sin_port);
}

void server_spawn(words settings)
{
    char self[PATH_MAX] = "";
    cr_assert_gt(readlink("/proc/self/exe", self, sizeof self - 1), 0);
    if (selected->port == 0) /* a restart keeps it, and other threads may be reading it */
        selected->port = reserve_port();
    const char *other = getenv("WARPMILL_TEST_SERVER");
    const char *program = other ? other : text("%.*s/warpmilld", (int)(strrchr(self, '/') - self), self);
    const char *arguments[32] = {program, text("--port=%d", selected->port), store_url() ? "--store" : "--data-dir",
                                 store_url() ? store_url() : server_file("data")};
    const int log = open(log_path(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    selected->pid = fork();
    cr_assert_geq(selected->pid, 0, "no process could be made for the server");
    if (selected->pid > 0) {
        close(log);
        return;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (size_t count = 4; settings && *settings; settings++) {
        if (**settings == '-')
            arguments[count++] = *settings;
        else
            putenv((char *)*settings);
    }
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    execv(program, (char **)arguments);
    _exit(127);
}

void server_start(words settings)
{
    server_spawn(settings);
    const char *line = NULL;
    EVENTUALLY((line = strstr(server_log(), "listening on http")) && strchr(line, '\n'));
    const int port = (int)strtol(strrchr(text("%.*s", (int)strcspn(line, "\n"), line), ':') + 1, NULL, 10);
    if (selected->port != port) /* the settings named their own */
        selected->port = port;
    EVENTUALLY(get("/healthz").status != 0);
}

int server_wait(void)
{
    int status = 0;
    cr_assert_eq(waitpid(selected->pid, &status, 0), selected->pid);
    selected->pid = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* To kill(), an id of 0 or -1 means many processes. */
void server_signal(int signal_number)
{
    cr_assert(selected->pid > 0 && kill(selected->pid, signal_number) == 0, "the server is not running");
}

int server_stop(int signal_number)
{
    server_signal(signal_number);
    return server_wait();
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    return remove(path);
}

void server_finish(void)
{
    for (selected = servers; selected < servers + MOST_SERVERS; selected++) {
        if (selected->pid > 0 && kill(selected->pid, SIGCONT) == 0 && server_stop(SIGTERM) != 0) {
            fprintf(stderr, "the server did not stop cleanly:\n%s", server_log());
            abort();
        }
    }
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

pid_t server_pid(void)
{
    return selected->pid;
}

int server_port(void)
{
    return selected->port;
}

void require_gpu(void)
{
    const bool found = strcmp(string(get("/v1/devices"), "devices.0.id"), "cpu") != 0;
    cr_assert(found || (!WM_EMULATED && !getenv("WARPMILL_TEST_GPU")), "%s", server_log());
    if (!found)
        cr_skip_test("there is no GPU");
}

static size_t collect(char *bytes, size_t one, size_t size, void *buffer)
{
    wm_buffer_append(buffer, bytes, size);
    return size;
}

static wm_span terminated(wm_buffer *buffer)
{
    wm_buffer_append(buffer, "", 1);
    return (wm_span){keep(buffer->data), buffer->size - 1};
}

const char *write_tokens(words owners)
{
    const char *lines = "";
    for (; *owners; owners++)
        lines = text("%s%s:%s-0123456789abcdef\n", lines, *owners, *owners);
    return text("--token-file=%s", write_file("tokens", wm_span_of(lines)));
}

void act_as(const char *owner)
{
    authorization = text("Authorization: Bearer %s-0123456789abcdef", owner);
}

reply request_bytes(const char *method, const char *path, wm_span body, words headers)
{
    wm_buffer received = {0}, head = {0};
    struct curl_slist *list = authorization ? curl_slist_append(NULL, authorization) : NULL;
    for (; headers && *headers; headers++)
        list = curl_slist_append(list, *headers);
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL,
                     text("%s://127.0.0.1:%d%s", certificate ? "https" : "http", selected->port, path));
    curl_easy_setopt(curl, CURLOPT_CAINFO, certificate);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &received);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &head);
    if (body.data) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data);
    }
    reply r = {0};
    if (curl_easy_perform(curl) == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &r.status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(list);
    r.body = terminated(&received);
    r.headers = terminated(&head).data;
    r.json = keep(cJSON_ParseWithOpts(r.body.data, NULL, true));
    return r;
}

reply get(const char *path)
{
    return request_bytes("GET", path, (wm_span){0}, NULL);
}

reply post(const char *path, const char *body)
{
    return request_bytes("POST", path, wm_span_of(body), NULL);
}

const char *header(reply r, const char *name)
{
    const char *line = strcasestr(r.headers, text("\n%s: ", name));
    const char *value = line ? line + strlen(name) + 3 : NULL;
    return value ? text("%.*s", (int)strcspn(value, "\r"), value) : NULL;
}

const cJSON *member(reply r, const char *path)
{
    const cJSON *at = r.json;
    for (wm_span rest = wm_span_of(path); at && rest.size > 0;) {
        const wm_span name = wm_span_split(&rest, '.');
        at = cJSON_IsArray(at) ? cJSON_GetArrayItem(at, (int)strtol(name.data, NULL, 10))
                               : cJSON_GetObjectItemCaseSensitive(at, text("%.*s", (int)name.size, name.data));
    }
    return at;
}

double number(reply r, const char *path)
{
    cr_assert(cJSON_IsNumber(member(r, path)), "no number %s in %.500s", path, r.body.data);
    return cJSON_GetNumberValue(member(r, path));
}

const char *string(reply r, const char *path)
{
    cr_assert(cJSON_IsString(member(r, path)), "no text %s in %.500s", path, r.body.data);
    return cJSON_GetStringValue(member(r, path));
}

double metric(const char *series)
{
    const char *line = strstr(get("/metrics").body.data, text("\n%s ", series));
    cr_assert_not_null(line, "there is no series %s", series);
    return strtod(line + strlen(series) + 2, NULL);
}

void assert_status(reply r, long status)
{
    cr_assert_eq(r.status, status, "%ld, not %ld: %.500s\n%s", r.status, status, r.body.data, server_log());
}

void assert_error(reply r, long status, const char *code)
{
    assert_status(r, status);
    cr_assert_str_eq(header(r, "Content-Type"), "application/problem+json");
    cr_assert_str_eq(string(r, "code"), code, "%s", r.body.data);
    cr_assert_eq(number(r, "status"), status);
}

const char *endless_at_scale(int scale)
{
    return text("{\"geometry\": \"box\", \"scale\": %d, \"tolerance\": 0, \"max_iterations\": 1e9}", scale);
}

const char *submit(const char *problem_and_query, const char *body)
{
    const reply r =
        request_bytes("POST", text("/v1/run/%s", problem_and_query), wm_span_of(body), WORDS("Prefer: respond-async"));
    assert_status(r, 202);
    return string(r, "id");
}

const char *start_endless(const char *query)
{
    const char *id = submit(text("cavity?%s", query), ENDLESS);
    EVENTUALLY(has_status(id, "running"));
    return id;
}

reply cancel(const char *id)
{
    const reply r = post(text("/v1/jobs/%s/cancel", id), "");
    assert_status(r, 200);
    return r;
}

reply job(const char *id)
{
    return get(text("/v1/jobs/%s", id));
}

reply ended(const char *id)
{
    return get(text("/v1/jobs/%s?wait=100", id));
}

bool has_status(const char *id, const char *status)
{
    const reply r = job(id);
    return r.status == 200 && strcmp(string(r, "status"), status) == 0;
}

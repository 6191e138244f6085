#include "server/settings.h"

#include "api/documents.h"
#include "api/options.h"
#include "api/url.h"
#include "compute/core/common.h"
#include "compute/core/field.h"
#include "compute/core/number.h"
#include "compute/core/words.h"
#include "compute/cpu/level.h"
#include "server/machine.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { TEXT, FILE_NAME, LIST, COUNT, CHOICE, SIZE, DURATION, SWITCH, ACTION } flag_kind;

typedef struct {
    const char *name;
    flag_kind kind;
    size_t offset;
    const char *preset; /* NULL if it comes from the machine */
    const char *help;
    int least, most;
    const char *const *choices;
} flag;

#define AT(member) offsetof(wm_settings, member)

static const flag flags[] = {
    {"host", TEXT, AT(host), "127.0.0.1", "address to listen on"},
    {"port", COUNT, AT(port), "8080", "port to listen on; 0 takes any that is free", 0, 65535},
    {"public-url", TEXT, AT(public_url), NULL,
     "the address that a proxy serves this under; its path prefixes every link"},
    {"allow-origin", LIST, AT(allow_origin), NULL, "origins whose web pages may call the API, or *"},
    {"data-dir", FILE_NAME, AT(data_dir), NULL, "folder for jobs and their data (default $XDG_STATE_HOME/warpmill)"},
    {"store", TEXT, AT(store), NULL,
     "a postgresql:// URL, in place of the data folder; any number of nodes may share it"},
    {"role", CHOICE, AT(role), "all", "with --store: api takes requests, worker runs jobs, and all does both",
     .choices = WM_CHOICES("all", "api", "worker")},
    {"lease", DURATION, AT(lease_s), "20s",
     "with --store: how long a worker may be silent before its jobs go to others"},
    {"store-timeout", DURATION, AT(store_timeout_s), "10s",
     "with --store: how long the database may be silent before 503"},
    {"device", CHOICE, AT(device), "auto", "auto, cpu, or cuda, which refuses to start without a GPU",
     .choices = WM_CHOICES("auto", "cpu", "cuda")},
    {"streams", COUNT, AT(streams), "8", "CUDA streams on each GPU", 1, WM_MOST_STREAMS},
    {"threads", COUNT, AT(threads), NULL, "CPU compute threads, all jobs together (default: the cores it may use)", 1,
     4096},
    {"simd", CHOICE, AT(simd), WM_SIMD_WIDEST, "the widest vectors to use, if the processor has them: " WM_SIMD_CHOICES,
     .choices = wm_simd_names},
    {"compile", CHOICE, AT(compile), "auto", "when models become machine code: auto (where that pays), always or never",
     .choices = (const char *const[]){"auto", "always", "never", NULL}},
    {"max-body", SIZE, AT(max_body_bytes), "1G", "largest request body"},
    {"max-queue", COUNT, AT(max_queue), "10000", "most jobs waiting", 1, INT_MAX},
    {"max-memory", SIZE, AT(max_memory_bytes), NULL,
     "host memory for jobs and uploads (default: 0.7 of the machine's)"},
    {"max-disk", SIZE, AT(max_disk_bytes), NULL,
     "size of the stored jobs at which more are refused (default: the disk's)"},
    {"max-connections", COUNT, AT(max_connections), "16384", "most open connections", 8, 1000000},
    {"client-timeout", DURATION, AT(client_timeout_s), "2m", "how long a client may idle or stall"},
    {"job-timeout", DURATION, AT(job_timeout_s), "1d", "longest run"},
    {"checkpoint-every", DURATION, AT(checkpoint_every_s), "60s",
     "how often a running job saves its state; less often if that would take over 2% of its time"},
    {"keep", DURATION, AT(keep_s), "7d", "how long finished jobs stay"},
    {"token", TEXT, AT(token), NULL, "a secret that clients must send as Authorization: Bearer"},
    {"token-file", FILE_NAME, AT(token_file), NULL,
     "a file with one [owner:]secret a line; each owner sees only their jobs. SIGHUP reads it again"},
    {"admin", LIST, AT(admin), NULL, "owners in --token-file who may list, read, cancel and delete everyone's jobs"},
    {"no-auth", SWITCH, AT(no_auth), NULL, "ask for no token, even on an address that other machines can reach"},
    {"tls-cert", FILE_NAME, AT(tls_cert), NULL,
     "serve HTTPS with this PEM certificate chain. SIGHUP reads it again, and its key"},
    {"tls-key", FILE_NAME, AT(tls_key), NULL, "its PEM private key"},
    {"log", CHOICE, AT(log), "requests", "server; jobs, which adds a line for each; or requests, which adds theirs",
     .choices = WM_CHOICES("server", "jobs", "requests")},
    {"gpus", ACTION, AT(gpus), NULL, "print the GPUs that can be used now; with none, say why and fail"},
    {"openapi", ACTION, AT(openapi), NULL, "print the API description"},
    {"version", ACTION, AT(version), NULL, "print the version"},
    {"help", ACTION, AT(help), NULL, "print this"},
};

/* A positive number, and then perhaps one of `suffixes`, which multiplies it by its factor. */
static bool read_scaled(const char *text, const char *suffixes, const double *factors, double *value)
{
    const char *end = text + strlen(text), *rest = wm_number_read(text, end, value);
    const char *suffix = end - rest == 1 ? strchr(suffixes, tolower((unsigned char)*rest)) : NULL;
    if (rest == text || (rest < end && !suffix))
        return false;
    *value *= suffix ? factors[suffix - suffixes] : 1;
    return *value > 0;
}

/* `label` is the flag or variable as the user wrote it. */
static wm_status assign(wm_settings *settings, const flag *f, const char *label, const char *text, wm_error *err)
{
    void *to = (char *)settings + f->offset;
    double number = 0;
    switch (f->kind) {
    case TEXT:
    case FILE_NAME:
    case LIST:
        *(const char **)to = text;
        return *text ? WM_OK : wm_fail(err, WM_INVALID_INPUT, label, "must not be empty");
    case COUNT:
        if (!wm_word_number(wm_span_of(text), &number) || number != floor(number) || number < f->least ||
            number > f->most)
            return wm_fail(err, WM_INVALID_INPUT, label, "must be a whole number from %d to %d, not \"%s\"", f->least,
                           f->most, text);
        *(int *)to = (int)number;
        return WM_OK;
    case CHOICE:
        for (*(int *)to = 0; f->choices[*(int *)to]; ++*(int *)to)
            if (strcmp(f->choices[*(int *)to], text) == 0)
                return WM_OK;
        return wm_fail(err, WM_INVALID_INPUT, label, "cannot be \"%s\" (%s)", text, f->help);
    case SIZE:
        if (read_scaled(text, "kmgt", (const double[]){0x1p10, 0x1p20, 0x1p30, 0x1p40}, to) && *(double *)to <= 0x1p50)
            return WM_OK;
        return wm_fail(err, WM_INVALID_INPUT, label, "must be bytes, or a size like 512M or 2G, not \"%s\"", text);
    case DURATION:
        if (read_scaled(text, "smhd", (const double[]){1, 60, 3600, 86400}, to) && *(double *)to <= 1e10)
            return WM_OK;
        return wm_fail(err, WM_INVALID_INPUT, label,
                       "must be seconds, or a time like 90m or 7d, under 300 years; not \"%s\"", text);
    default:
        return wm_word_boolean(wm_span_of(text), to) ? WM_OK
                                                     : wm_fail(err, WM_INVALID_INPUT, label, "must be true or false");
    }
}

static wm_status read_environment(wm_settings *settings, const flag *f, wm_error *err)
{
    char name[64];
    snprintf(name, sizeof name, "WARPMILLD_%s", f->name);
    for (char *c = name; *c; c++)
        *c = (char)(*c == '-' ? '_' : toupper(*c));
    const char *text = f->kind == ACTION ? NULL : getenv(name);
    /* Kubernetes sets NAME_PORT=tcp://... in every pod, for a service called NAME. */
    if (!text || !*text || (f->offset == AT(port) && wm_span_starts(wm_span_of(text), "tcp://")))
        return WM_OK;
    return assign(settings, f, name, text, err);
}

/* NULL if memory runs out. */
static const char *join(const char *list, const char *item, wm_arena *arena, wm_error *err)
{
    char *joined = wm_arena_alloc(arena, strlen(list) + strlen(item) + 2, 1, err);
    if (joined)
        stpcpy(stpcpy(stpcpy(joined, list), ","), item);
    return joined;
}

static wm_status read_arguments(wm_settings *settings, char **argv, wm_arena *arena, wm_error *err)
{
    bool seen[WM_COUNT(flags)] = {0};
    for (char **argument = argv + 1; *argument; argument++) {
        char label[64];
        const char *equals = strchr(*argument, '=');
        snprintf(label, sizeof label, "%.*s", (int)strcspn(*argument, "="),
                 strcmp(*argument, "-h") == 0 ? "" : *argument);
        const char *name = *label ? label + strspn(label, "-") : "help";
        const flag *f = flags;
        for (const flag *other = flags; other < flags + WM_COUNT(flags); other++)
            f = wm_text_distance(name, other->name) < wm_text_distance(name, f->name) ? other : f;
        if (strstr(label, "://")) /* which may hold a password */
            return wm_fail(err, WM_INVALID_INPUT, NULL, "a URL must follow its flag, such as --store; see --help");
        if (strcmp(name, f->name) != 0 || **argument != '-')
            return wm_fail(err, WM_INVALID_INPUT, label, "is not a flag; did you mean --%s? See --help", f->name);
        const char *text = equals ? equals + 1 : f->kind >= SWITCH ? "true" : *++argument;
        if (!text || (!equals && wm_span_starts(wm_span_of(text), "--"))) /* the next flag, perhaps with a secret */
            return wm_fail(err, WM_INVALID_INPUT, label, "needs a value");
        if (f->offset == AT(token) && seen[f - flags])
            return wm_fail(err, WM_INVALID_INPUT, label, "is given twice; put several tokens in --token-file");
        if (f->kind == LIST && seen[f - flags])
            text = join(*(const char **)((char *)settings + f->offset), text, arena, err);
        seen[f - flags] = true;
        WM_TRY(text ? assign(settings, f, label, text, err) : WM_UNAVAILABLE);
    }
    return WM_OK;
}

static wm_status default_data_dir(wm_settings *settings, wm_arena *arena, wm_error *err)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    const bool has_state = state && *state == '/';
    if (!has_state && !(home && *home))
        return wm_fail(err, WM_INVALID_INPUT, "--data-dir", "is required when neither XDG_STATE_HOME nor HOME is set");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s/warpmill", has_state ? state : home, has_state ? "" : "/.local/state");
    settings->data_dir = wm_arena_text(arena, wm_span_of(path), err);
    return settings->data_dir ? WM_OK : WM_UNAVAILABLE;
}

static wm_status check_access(const wm_settings *settings, wm_error *err)
{
    if (settings->no_auth && (settings->token || settings->token_file))
        return wm_fail(err, WM_INVALID_INPUT, "--no-auth", "contradicts --token and --token-file");
    if (!settings->tls_cert != !settings->tls_key)
        return wm_fail(err, WM_INVALID_INPUT, settings->tls_cert ? "--tls-key" : "--tls-cert",
                       "is also needed for HTTPS");
    for (wm_span rest = wm_span_of(settings->allow_origin ? settings->allow_origin : ""); rest.size > 0;) {
        const wm_span origin = wm_span_trim(wm_span_split(&rest, ','));
        wm_url url;
        if (!wm_span_is(origin, "*") && (!wm_url_parse(origin, &url) || url.path.size > 0))
            return wm_fail(err, WM_INVALID_INPUT, "--allow-origin",
                           "must be like https://lab.example, with no path; not \"%.*s\"", WM_QUOTE(origin));
    }
    return WM_OK;
}

/* A worker serves no jobs, so it may share the settings of the other nodes and lack their token file. */
static wm_status check_admins(const wm_settings *settings, wm_error *err)
{
    if (!settings->token_file && settings->role != WM_ROLE_WORKER)
        return wm_fail(err, WM_INVALID_INPUT, "--admin", "needs --token-file, which gives each owner a name");
    if (strchr(settings->admin, ':')) /* what follows may be a secret, so it is not quoted */
        return wm_fail(err, WM_INVALID_INPUT, "--admin", "takes owners' names alone, with no colon and no secret");
    for (wm_span rest = wm_span_of(settings->admin); rest.size > 0;) {
        const wm_span name = wm_span_trim(wm_span_split(&rest, ','));
        if (name.size == 0 || name.size >= WM_OWNER_BYTES || wm_span_is(name, WM_EVERY_OWNER))
            return wm_fail(err, WM_INVALID_INPUT, "--admin",
                           "must be owners' names of 1 to %d bytes, joined by commas; not \"%.*s\"", WM_OWNER_BYTES - 1,
                           WM_QUOTE(name));
    }
    return WM_OK;
}

static wm_status check_cluster(const wm_settings *settings, wm_error *err)
{
    if (settings->role != WM_ROLE_ALL && !settings->store)
        return wm_fail(err, WM_INVALID_INPUT, "--role", "needs --store, through which the nodes share their jobs");
    if (settings->lease_s < 1 || settings->store_timeout_s < 1)
        return wm_fail(err, WM_INVALID_INPUT, settings->lease_s < 1 ? "--lease" : "--store-timeout",
                       "must be a second or more");
    return WM_OK;
}

/* Takes the slashes off the URL's end, and finds its path. */
static wm_status read_public_url(wm_settings *settings, wm_arena *arena, wm_error *err)
{
    const char *text = settings->public_url;
    wm_url url;
    if (!wm_url_parse(wm_span_of(text), &url) || !(wm_span_is(url.scheme, "http") || wm_span_is(url.scheme, "https")) ||
        url.path.size >= WM_PREFIX_BYTES)
        return wm_fail(err, WM_INVALID_INPUT, "--public-url", "must be like https://lab.example/warpmill, not \"%s\"",
                       text);
    const size_t before_path = (size_t)(url.path.data - text);
    settings->public_url = wm_arena_text(arena, (wm_span){text, before_path + url.path.size}, err);
    if (!settings->public_url)
        return WM_UNAVAILABLE;
    settings->prefix = settings->public_url + before_path;
    return WM_OK;
}

wm_status wm_settings_read(wm_settings *settings, char **argv, wm_arena *arena, wm_error *err)
{
    *settings = (wm_settings){.prefix = "",
                              .threads = wm_machine_cores(),
                              .max_memory_bytes = floor(0.7 * wm_machine_memory_bytes()),
                              .max_disk_bytes = INFINITY};
    for (const flag *f = flags; f < flags + WM_COUNT(flags); f++) {
        if (f->preset)
            WM_TRY(assign(settings, f, f->name, f->preset, err));
        WM_TRY(read_environment(settings, f, err));
    }
    WM_TRY(read_arguments(settings, argv, arena, err));
    if (settings->gpus) /* a server runs this with its own variables, but without the flags that complete them */
        return WM_OK;
    WM_TRY(check_access(settings, err));
    if (settings->admin)
        WM_TRY(check_admins(settings, err));
    WM_TRY(check_cluster(settings, err));
    if (settings->public_url)
        WM_TRY(read_public_url(settings, arena, err));
    settings->simd = WM_MIN(settings->simd, (int)wm_simd_best());
    settings->data_dir = settings->store ? NULL : settings->data_dir;
    const bool serves = !settings->help && !settings->version && !settings->openapi;
    return serves && !settings->data_dir && !settings->store ? default_data_dir(settings, arena, err) : WM_OK;
}

void wm_settings_print_help(FILE *to)
{
    static const char *const placeholders[] = {"TEXT", "PATH", "LIST", "N", "NAME", "SIZE", "TIME", "", ""};
    fputs("usage: warpmilld [flags]\n\nA REST service that solves scientific problems on a GPU, or on the "
          "CPU.\n\n",
          to);
    for (const flag *f = flags; f < flags + WM_COUNT(flags); f++) {
        fprintf(to, "  --%s %-*s %s", f->name, 20 - (int)strlen(f->name), placeholders[f->kind], f->help);
        fprintf(to, f->preset ? " (default %s)\n" : "\n", f->preset);
    }
    fputs("\nA SIZE may end in K, M or G, and a TIME in s, m, h or d. A LIST takes commas, or the flag again.\n"
          "Every setting is also an environment variable: --data-dir is WARPMILLD_DATA_DIR.\n",
          to);
}

#include "tests/support/raw.h"

#include <netinet/in.h>
#include <poll.h>

int raw_open(const char *start)
{
    const struct sockaddr_in address = {AF_INET, htons((uint16_t)server_port()), {htonl(INADDR_LOOPBACK)}};
    const int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert_eq(connect(client, (const struct sockaddr *)&address, sizeof address), 0);
    cr_assert(raw_send(client, wm_span_of(start)));
    return client;
}

bool raw_send(int client, wm_span bytes)
{
    return send(client, bytes.data, bytes.size, MSG_NOSIGNAL) == (ssize_t)bytes.size;
}

int raw_request(const char *method, const char *path, size_t body_bytes)
{
    return raw_open(text("%s %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %zu\r\n\r\n", method, path, body_bytes));
}

const char *raw_read(int client)
{
    char bytes[8192];
    size_t size = 0;
    for (ssize_t got = 1; got > 0 && poll(&(struct pollfd){client, POLLIN}, 1, size ? 100 : 60000) > 0;) {
        got = recv(client, bytes + size, sizeof bytes - size, 0);
        size += got > 0 ? (size_t)got : 0;
    }
    return text("%.*s", (int)size, bytes);
}

bool raw_closed(int client)
{
    return poll(&(struct pollfd){client, POLLRDHUP}, 1, 0) > 0;
}

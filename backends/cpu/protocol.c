#include "protocol.h"

#include <errno.h>
#include <stdlib.h>

typedef struct message_header {
    uint64_t kind;
    uint64_t sizes[MESSAGE_FIELDS];
} message_header;

int message_send(const krt_child *peer, uint64_t deadline, const message *sent)
{
    message_header header = {.kind = sent->kind};
    for (int i = 0; i < MESSAGE_FIELDS; i++)
        header.sizes[i] = sent->fields[i].size;
    int error = krt_child_send(peer, &header, sizeof header, deadline);
    for (int i = 0; i < MESSAGE_FIELDS && !error; i++)
        error = krt_child_send(peer, sent->fields[i].data, sent->fields[i].size, deadline);
    return error;
}

static size_t padded(size_t size)
{
    return (size + 8) & ~(size_t)7;
}

int message_receive(const krt_child *peer, uint64_t deadline, message *received)
{
    message_header header;
    *received = (message){};
    int error = krt_child_receive(peer, &header, sizeof header, deadline);
    if (error)
        return error;

    size_t total = 0;
    for (int i = 0; i < MESSAGE_FIELDS; i++)
        total += padded(header.sizes[i]);
    char *storage = malloc(total), *next = storage;
    if (!storage)
        return ENOMEM;
    for (int i = 0; i < MESSAGE_FIELDS && !error; i++) {
        error = krt_child_receive(peer, next, header.sizes[i], deadline);
        next[header.sizes[i]] = '\0';
        received->fields[i] = (message_field){next, header.sizes[i]};
        next += padded(header.sizes[i]);
    }
    if (error) {
        free(storage);
        return error;
    }
    received->kind = (message_kind)header.kind;
    received->storage = storage;
    return 0;
}

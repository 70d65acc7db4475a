/* discovery.h: asking backends for their devices, no sooner than needed, and the order in which those rank. */
#ifndef KRT_CORE_DISCOVERY_H
#define KRT_CORE_DISCOVERY_H

#include "device.h"

typedef struct rejection {
    struct rejection *next;
    const char *reason;
    const char *fix;
    bool hides_gpu;
} rejection;

/* What one backend reported. */
struct listing {
    krt_sink sink; /* Stays first. */
    const plugin *owner;
    krt_device *devices;
    rejection *rejections;
    bool out_of_memory;
};

/* Reads the settings and loads the plugins, unless that is done. */
krt_status start_up(void);

typedef bool ability(const krt_device_ops *ops);

/*
 * A device of the next backend that has an optional operation, whether or not KRT_BACKEND allows it, since it is
 * wanted for that operation alone. Gives the first after NULL, and NULL past the last. It is open.
 */
krt_status next_able_device(ability *is_able, const krt_device *previous, krt_device **next);

/* The device that ranks next after `previous`, or first after NULL. Gives NULL past the last. */
krt_status next_device(const krt_device *previous, krt_device **next);

/* Makes the backends that found nothing look again next time, since the cause may have passed. */
void forget_empty_listings(void);

typedef void rejection_visitor(const char *backend, const rejection *rejected, void *context);

/* Visits all that did not become a device, with the diagnoses of the backends that have listed theirs. */
krt_status visit_rejections(rejection_visitor *visit, void *context);

#endif

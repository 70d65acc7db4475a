/* plugins.h: the backends on this machine. Everything here needs the `discovery` claim. */
#ifndef KRT_CORE_PLUGINS_H
#define KRT_CORE_PLUGINS_H

#include <krt/backend.h>

typedef struct listing listing;

typedef struct plugin {
    struct plugin *next; /* In the order found. */
    size_t position;
    char *path;
    char *file_stem;
    const char *name;                      /* The descriptor's, or else the file's. */
    const krt_backend_descriptor *backend; /* NULL if it did not load, or was not needed. */
    char *problem;                         /* Why it did not load. */
    const char *fix;
    bool allowed;      /* By KRT_BACKEND. */
    size_t preference; /* Its place in KRT_BACKEND. */
    listing *found;
    listing *diagnosis;
} plugin;

/* Reads the settings and loads the plugins, unless that is done. */
krt_status plugins_load(void);

/* The same, and also loads those that KRT_BACKEND leaves out. */
krt_status plugins_load_all(void);
plugin *first_plugin(void);

#endif

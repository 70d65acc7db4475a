/* settings.h: krt_configure and the environment, merged. */
#ifndef KRT_CORE_SETTINGS_H
#define KRT_CORE_SETTINGS_H

#include "sync.h"

#include <krt/krt.h>

/* Held to change the settings, and to load plugins or list devices. */
extern claim discovery;

/* Strings are trimmed, and NULL if unset. Constant once frozen. */
extern krt_settings settings;

/* Both need `discovery`. Until the settings are frozen, a failure can be corrected and the read tried again. */
krt_status settings_read(void);
void settings_freeze(void);

/* Steps through a list, giving each item that is not empty without the spaces around it. False at the end. */
bool next_item(const char **list, const char *separators, const char **item, size_t *length);

#endif

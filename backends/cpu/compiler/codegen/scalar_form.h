/*
 * scalar_form.h: a second form of the kernel in the same object, which runs its work-items in turn.
 *
 * Whether lanes pay can depend on the data, on a scalar argument and on the processor. So where that is in doubt, the
 * backend gets both forms and times them.
 */
#ifndef KRT_CODEGEN_SCALAR_FORM_H
#define KRT_CODEGEN_SCALAR_FORM_H

#include "passes.h"

typedef struct scalar_form {
    unit u;
    kernel k;
    char message[CODEGEN_MESSAGE_BYTES];
} scalar_form;

/* Whether it is short enough to compile twice, and nothing but the time would show which form ran. */
bool can_have_two_forms(const unit *u, const kernel *k);
/* Copies the module, before any pass has prepared it for lanes. */
void begin_scalar_form(const unit *u, const kernel *k, scalar_form *form);
/* If `kept`, moves its code and its message into the unit's. */
void end_scalar_form(unit *u, scalar_form *form, bool kept);

#endif

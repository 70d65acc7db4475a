#include "line.h"

#include "buffer.h"
#include "crew.h"

size_t add_use(buffer_use *uses, size_t count, krt_buffer *buffer, bool writes)
{
    size_t place = 0;
    while (place < count && (uintptr_t)uses[place].buffer < (uintptr_t)buffer)
        place++;
    if (place == count || uses[place].buffer != buffer) {
        for (size_t later = count++; later > place; later--)
            uses[later] = uses[later - 1];
        uses[place] = (buffer_use){.buffer = buffer};
    }
    uses[place].writes |= writes;
    return count;
}

/* Those who stood in line before a fork are not in the child. */
static void renew(line *self)
{
    if (self->generation == process_generation())
        return;
    self->generation = process_generation();
    self->length = 0;
    self->inside = 0;
    STAILQ_INIT(&self->waiting);
}

static bool let_in(line *self, const buffer_use *use)
{
    void *party = use->owner->party;
    if (self->inside > 0 && self->party != party && (self->has_writer || use->writes))
        return false;
    self->has_writer = use->writes || (self->inside > 0 && self->has_writer);
    self->party = self->inside == 0 || self->party == party ? party : NULL;
    self->inside++;
    return true;
}

void turn_join(turn *self)
{
    self->waiting = 0;
    for (buffer_use *use = self->uses; use < self->uses + self->count; use++) {
        line *queue = &use->buffer->line;
        renew(queue);
        queue->length++;
        use->owner = self;
        if (!STAILQ_EMPTY(&queue->waiting) || !let_in(queue, use)) {
            STAILQ_INSERT_TAIL(&queue->waiting, use, behind);
            self->waiting++;
        }
    }
}

static void wake(void *condition)
{
    pthread_cond_signal(condition);
}

void turn_take(turn *self)
{
    pthread_cond_t ready = PTHREAD_COND_INITIALIZER;
    state_lock();
    self->party = self;
    self->on_ready = wake;
    self->wakes = &ready;
    turn_join(self);
    while (self->waiting > 0) {
        crews_resume();
        state_wait(&ready);
    }
    self->wakes = NULL;
    state_unlock();
    pthread_cond_destroy(&ready);
}

static void advance(line *self)
{
    for (const buffer_use *next; (next = STAILQ_FIRST(&self->waiting)) && let_in(self, next);) {
        STAILQ_REMOVE_HEAD(&self->waiting, behind);
        if (--next->owner->waiting == 0)
            next->owner->on_ready(next->owner->wakes);
    }
}

/* Keeps only the uses whose buffer it was the last to need. */
void turn_step_out(turn *self)
{
    size_t abandoned = 0;
    for (size_t i = 0; i < self->count; i++) {
        line *queue = &self->uses[i].buffer->line;
        queue->inside--;
        advance(queue);
        if (--queue->length == 0 && queue->is_closed)
            self->uses[abandoned++] = self->uses[i];
    }
    self->count = abandoned;
}

void turn_clean_up(const turn *self)
{
    for (size_t i = 0; i < self->count; i++)
        buffer_destroy(self->uses[i].buffer);
}

void turn_leave(turn *self)
{
    state_lock();
    turn_step_out(self);
    state_unlock();
    turn_clean_up(self);
}

bool line_close(line *self)
{
    state_lock();
    renew(self);
    self->is_closed = true;
    const bool is_empty = self->length == 0;
    state_unlock();
    return is_empty;
}

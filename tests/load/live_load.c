#include "live_load.h"

#include <unistd.h>

int live_pipe(void)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    if (ends[0] != STDIN_FILENO) close(ends[0]);
    return ends[1];
}

void live_write(int file, const char *text)
{
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
}

static void keep(void *listener, size_t index, Profile *profile)
{
    LiveLoad *load = listener;
    pthread_mutex_lock(&load->lock);
    profiles_keep(&load->latest, index, profile);
    pthread_cond_broadcast(&load->changed);
    pthread_mutex_unlock(&load->lock);
}

static void *run(void *context)
{
    LiveLoad *load = context;
    load_profiles(&load->request, &load->task);
    pthread_mutex_lock(&load->lock);
    load->ended = true;
    pthread_cond_broadcast(&load->changed);
    pthread_mutex_unlock(&load->lock);
    return NULL;
}

void live_start(LiveLoad *load, Fixture *fixture, const char *const *paths, size_t count, bool follow)
{
    *load = (LiveLoad){fixture,
                       {fixture->engine,
                        paths,
                        count,
                        {.progressive = true, .follow = follow},
                        fixture->skipped,
                        keep,
                        load},
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER};
    load->task = engine_task(fixture->engine, &load->control);
    assert_int_equal(pthread_create(&load->thread, NULL, run, load), 0);
}

static Profile *arrived(const LiveLoad *load, size_t index, Subject subject, size_t rows)
{
    Profile *profile = index < load->latest.count ? load->latest.items[index] : NULL;
    return profile && (profile->following || !profile->partial) && profile->tables[subject]->row_count >= rows
               ? profile
               : NULL;
}

const Profile *live_await(LiveLoad *load, size_t index, Subject subject, size_t rows)
{
    pthread_mutex_lock(&load->lock);
    while (!load->ended && !arrived(load, index, subject, rows))
        pthread_cond_wait(&load->changed, &load->lock);
    Profile *profile = arrived(load, index, subject, rows);
    if (profile) ARRAY_PUSH(&load->taken, profile_retain(profile));
    pthread_mutex_unlock(&load->lock);
    if (!profile) fail_msg("loading ended with '%s'", load->task.error.message);
    return profile;
}

const Error *live_end(LiveLoad *load)
{
    pthread_mutex_lock(&load->lock);
    while (!load->ended) pthread_cond_wait(&load->changed, &load->lock);
    pthread_mutex_unlock(&load->lock);
    return &load->task.error;
}

void live_done(LiveLoad *load)
{
    load->control.cancelled = true;
    pthread_join(load->thread, NULL);
    profiles_done(&load->latest);
    profiles_done(&load->taken);
}

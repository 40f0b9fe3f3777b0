// Messages between the devices of a node, with no host in between. A sender writes into mailboxes,
// fences, and raises its count of rounds at each peer. A receiver waits for its peers' counts.
// One work-group does the signalling, in a launch of its own unless the mail needs no others.
#include "kernels/mpi/records.h"

#define QUADS_PER_ALIGNMENT (MAIL_ALIGNMENT / 16)

/// About a millisecond on a GPU.
#define POLLS_BETWEEN_LOOKS 1024

/// Work-items move four words at a time, and go on from one message to the next where the last
/// left off, so that small ones are moved side by side.
INLINE int quads_of(Mail mail) {
    return (mail.words + 4 * QUADS_PER_ALIGNMENT - 1) / (4 * QUADS_PER_ALIGNMENT) *
           QUADS_PER_ALIGNMENT;
}

INLINE GLOBAL int4* mailbox_of(Mail mail, long round) {
    return (GLOBAL int4*)(mail.address + round % mail.buffers * mail.stride);
}

INLINE int4 load_quad(GLOBAL const int* words, int left) {
    return make_int4(left > 0 ? words[0] : 0, left > 1 ? words[1] : 0, left > 2 ? words[2] : 0,
                     left > 3 ? words[3] : 0);
}

INLINE void store_quad(GLOBAL int* words, int left, int4 quad) {
    if (left > 0) words[0] = quad.x;
    if (left > 1) words[1] = quad.y;
    if (left > 2) words[2] = quad.z;
    if (left > 3) words[3] = quad.w;
}

INLINE void raise_counts(GLOBAL const MailTable* table, GLOBAL long* last_round) {
    const long round = *last_round + 1;
    group_barrier();
    if (local_id() == 0) *last_round = round;
    if (local_id() >= table->peer_count) return;
    system_fence();
    *(GLOBAL volatile long*)table->counters[local_id()].raised = round;
}

KERNEL(MAIL_GROUP_SIZE)
void send_mail(GLOBAL const MailTable* RESTRICT table, GLOBAL long* last_round,
               GLOBAL const int* RESTRICT from, GLOBAL int* RESTRICT to) {
    const long round = *last_round + 1;
    int quad = global_id();
    for (int index = 0; index < table->sent_count; ++index) {
        const Mail mail = table->sent[index];
        GLOBAL int4* mailbox = mailbox_of(mail, round);
        for (; quad < quads_of(mail); quad += global_size())
            mailbox[quad] = load_quad(from + mail.first_word + 4 * quad, mail.words - 4 * quad);
        quad -= quads_of(mail);
    }
    for (int index = 0; index < table->own_count; ++index) {
        const OwnMail mail = table->own[index];
        for (int word = global_id(); word < mail.words; word += global_size())
            to[mail.to_word + word] = from[mail.from_word + word];
    }
    if (group_count() == 1) raise_counts(table, last_round);
}

KERNEL(MOST_MAILBOX_RANKS)
void announce_mail(GLOBAL const MailTable* RESTRICT table, GLOBAL long* last_round) {
    raise_counts(table, last_round);
}

INLINE void wait_for_peer(Counters counters, long round, GLOBAL volatile MailWatch* watch) {
    bool is_noted = false;
    for (uint polls = 1; *(GLOBAL volatile long*)counters.awaited < round; ++polls) {
        if (polls % POLLS_BETWEEN_LOOKS != 0) continue;
        if (watch->gives_up != 0) break;
        watch->awaited_round[counters.peer] = round;
        is_noted = true;
    }
    if (is_noted) watch->awaited_round[counters.peer] = 0;
    system_fence();
}

INLINE void await_counts(GLOBAL const MailTable* table, long round) {
    if (local_id() < table->peer_count)
        wait_for_peer(table->counters[local_id()], round, (GLOBAL volatile MailWatch*)table->watch);
    group_barrier();
}

KERNEL(MOST_MAILBOX_RANKS)
void await_mail(GLOBAL const MailTable* RESTRICT table, GLOBAL const long* RESTRICT last_round) {
    await_counts(table, *last_round);
}

KERNEL(MAIL_GROUP_SIZE)
void receive_mail(GLOBAL const MailTable* RESTRICT table, GLOBAL const long* RESTRICT last_round,
                  GLOBAL int* RESTRICT to) {
    const long round = *last_round;
    if (group_count() == 1) await_counts(table, round);
    int quad = global_id();
    for (int index = 0; index < table->received_count; ++index) {
        const Mail mail = table->received[index];
        GLOBAL const int4* mailbox = mailbox_of(mail, round);
        for (; quad < quads_of(mail); quad += global_size())
            store_quad(to + mail.first_word + 4 * quad, mail.words - 4 * quad, mailbox[quad]);
        quad -= quads_of(mail);
    }
}

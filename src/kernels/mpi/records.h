// What the kernels of a channel with mailboxes know of their messages.
#pragma once

enum { MOST_MAILBOX_RANKS = 32, MOST_MAIL = 2 * MOST_MAILBOX_RANKS };

/// Messages start at multiples of this, and have room up to the next.
enum { MAIL_ALIGNMENT = 128 };

enum { MAIL_GROUP_SIZE = 256 };

/// One message. The rounds use its buffers in turn.
typedef struct {
    long address, stride;
    long first_word;  // in the channel's array
    int words;
    int buffers;
} Mail;

/// A message of a rank to itself.
typedef struct {
    long from_word, to_word, words;
} OwnMail;

/// The addresses of the counts of rounds that this rank and a peer keep for each other.
typedef struct {
    long raised, awaited;
    long peer;
} Counters;

typedef struct {
    int sent_count, received_count, own_count, peer_count;
    long watch;  // the address of a MailWatch
    Mail sent[MOST_MAIL], received[MOST_MAIL];
    OwnMail own[2];
    Counters counters[MOST_MAILBOX_RANKS];
} MailTable;

/// In host memory, where the watchdog sees a long wait and can end it.
typedef struct {
    long gives_up;
    long awaited_round[MOST_MAILBOX_RANKS];  // by peer; zero unless a kernel waits
} MailWatch;

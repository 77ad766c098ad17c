/* Preloaded into a JVM, it ends that JVM if it hears of a fork or of the end of a child. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static void on_fork(void) {
    _exit(70);
}

static void on_child(int signal) {
    _exit(signal);
}

__attribute__((constructor)) static void listen_for_children(void) {
    pthread_atfork(on_fork, on_fork, on_fork);
    signal(SIGCHLD, on_child);
}

/* Preloaded into a JVM, it makes every fork fail, as a limit on processes does. */
#include <errno.h>

int fork(void) {
    errno = EAGAIN;
    return -1;
}

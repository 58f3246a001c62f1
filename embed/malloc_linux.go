package embed

/*
#include <malloc.h>

// Go calls the runtime from any of its threads, and glibc would give each a heap
// that keeps its own peak. This must run before Go starts those threads.
__attribute__((constructor)) static void shareOneHeap(void) {
#ifdef M_ARENA_MAX
	mallopt(M_ARENA_MAX, 1);
#endif
}
*/
import "C"

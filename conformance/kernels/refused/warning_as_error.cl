// -Werror makes a warning fail the build.
//! options -Werror
//! fails look here
#warning look here
kernel void k(void) {}

/* RELIC's low/relic_fpx_low.h asks for this header without its folder. */
#include <relic/relic_fpx.h>

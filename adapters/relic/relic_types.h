/* RELIC's low/relic_fb_low.h asks for this header without its folder. */
#include <relic/relic_types.h>

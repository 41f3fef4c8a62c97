#pragma once

#define KERNGRAD_LAUNCH_BOUNDS(threads) __launch_bounds__(threads)

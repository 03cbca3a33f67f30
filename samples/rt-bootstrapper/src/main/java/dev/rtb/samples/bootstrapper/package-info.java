/** The Runtime Bootstrapper: its commands, and the wiring of the SDK behind them. */
@NullMarked
package dev.rtb.samples.bootstrapper;

import org.jspecify.annotations.NullMarked;

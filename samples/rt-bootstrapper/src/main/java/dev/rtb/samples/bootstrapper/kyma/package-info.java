/** Reads the config files of Kyma's Runtime Bootstrapper by translating them. */
@NullMarked
package dev.rtb.samples.bootstrapper.kyma;

import org.jspecify.annotations.NullMarked;

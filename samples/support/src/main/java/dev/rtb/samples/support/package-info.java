/**
 * What every sample application does alike: flags, logging, metrics, exit codes and signals. Start
 * at {@link dev.rtb.samples.support.Sample}.
 */
@NullMarked
package dev.rtb.samples.support;

import org.jspecify.annotations.NullMarked;

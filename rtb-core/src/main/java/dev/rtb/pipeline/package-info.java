/**
 * Runs the configured mutators on a Pod and makes the patch. Start at {@link
 * dev.rtb.pipeline.Pipeline}. Nothing here talks to a cluster, so it works offline too.
 */
@NullMarked
package dev.rtb.pipeline;

import org.jspecify.annotations.NullMarked;

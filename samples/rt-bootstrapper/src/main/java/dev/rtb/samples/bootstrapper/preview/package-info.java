/** Runs a pipeline over manifests, with no cluster. */
@NullMarked
package dev.rtb.samples.bootstrapper.preview;

import org.jspecify.annotations.NullMarked;

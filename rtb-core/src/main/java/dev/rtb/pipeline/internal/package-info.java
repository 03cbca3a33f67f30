/**
 * The lazy, immutable JSON tree under the Pod editor. Unsupported: it may change in any release.
 */
@NullMarked
package dev.rtb.pipeline.internal;

import org.jspecify.annotations.NullMarked;

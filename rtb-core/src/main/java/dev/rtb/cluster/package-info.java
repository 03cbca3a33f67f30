/**
 * Access to a Kubernetes API server. Every call has a deadline, can be interrupted, honours 429,
 * tolerates fields that the models do not know, and keeps Secret values out of its errors.
 */
@NullMarked
package dev.rtb.cluster;

import org.jspecify.annotations.NullMarked;

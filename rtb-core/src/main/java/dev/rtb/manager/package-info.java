/**
 * The lifecycle of an operator. A {@link dev.rtb.manager.Manager} starts and stops {@link
 * dev.rtb.manager.Component}s, and owns their threads and informers, the lease and the probes.
 */
@NullMarked
package dev.rtb.manager;

import org.jspecify.annotations.NullMarked;

/** A drop-in Runtime Reconciler for the Kyma Environment Broker (KEB). */
@NullMarked
package dev.rtb.samples.reconciler;

import org.jspecify.annotations.NullMarked;

/**
 * Keeps a Secret in each of many clusters equal to what a database says. Start at {@link
 * dev.rtb.reconciler.SecretReconciler}.
 */
@NullMarked
package dev.rtb.reconciler;

import org.jspecify.annotations.NullMarked;

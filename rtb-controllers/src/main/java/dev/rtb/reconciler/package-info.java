/**
 * Keeps a Secret in each of many clusters equal to what a database says. Start at {@code
 * SecretReconciler}.
 */
@NullMarked
package dev.rtb.reconciler;

import org.jspecify.annotations.NullMarked;

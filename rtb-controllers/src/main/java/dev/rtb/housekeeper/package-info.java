/** Finds the Pods that the webhook missed, and can have them replaced. */
@NullMarked
package dev.rtb.housekeeper;

import org.jspecify.annotations.NullMarked;

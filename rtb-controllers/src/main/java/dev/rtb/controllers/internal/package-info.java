/** What the controllers share. Unsupported: it may change in any release. */
@NullMarked
package dev.rtb.controllers.internal;

import org.jspecify.annotations.NullMarked;

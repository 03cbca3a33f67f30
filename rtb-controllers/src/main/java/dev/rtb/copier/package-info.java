/** Copies Secrets and ConfigMaps into other namespaces, and keeps the copies right. */
@NullMarked
package dev.rtb.copier;

import org.jspecify.annotations.NullMarked;

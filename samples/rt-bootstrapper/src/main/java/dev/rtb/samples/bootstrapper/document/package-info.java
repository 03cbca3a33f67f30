/** YAML and JSON as kubectl reads them, as a tree that keeps lines, order and spelling. */
@NullMarked
package dev.rtb.samples.bootstrapper.document;

import org.jspecify.annotations.NullMarked;

/** A plug-in that needs rtb-api alone: it sends the traffic of containers through a proxy. */
@NullMarked
package dev.rtb.samples.proxy;

import org.jspecify.annotations.NullMarked;

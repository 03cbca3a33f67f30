/** Mounts the admission handler in a Jakarta Servlet container, which supplies the servlet API. */
@NullMarked
package dev.rtb.webhook.servlet;

import org.jspecify.annotations.NullMarked;

/**
 * The mutating admission webhook: a handler that any host can mount, an HTTPS server for it, its
 * certificates, and its registration with the API server.
 *
 * <p>Start with {@link dev.rtb.webhook.WebhookServer}. A host that has an HTTPS server of its own
 * starts with {@link dev.rtb.webhook.AdmissionHandler}.
 */
@NullMarked
package dev.rtb.webhook;

import org.jspecify.annotations.NullMarked;

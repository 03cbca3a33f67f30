/** Spring Boot auto-configuration of the webhook. The application supplies Spring Boot 4. */
@NullMarked
package dev.rtb.webhook.spring;

import org.jspecify.annotations.NullMarked;

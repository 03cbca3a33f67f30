package dev.rtb.samples.springhost;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** The application. It needs no code for the webhook. */
@SpringBootApplication(proxyBeanMethods = false)
public final class SpringHost {
  private SpringHost() {}

  /** Starts the application. */
  public static void main(String[] args) {
    SpringApplication.run(SpringHost.class, args);
  }
}

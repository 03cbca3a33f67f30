package dev.rtb.webhook;

import dev.rtb.pipeline.Outcome;
import dev.rtb.pipeline.PodRequest;
import dev.rtb.webhook.AdmissionHandler.Response;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs reviews on their callers' threads, under a watchdog that answers for any that is late. */
final class Reviewer implements AutoCloseable {
  /** The threads that a transport gives to reviews. */
  static final int WORKERS = 32;

  /** The threads that may be inside one mutator. */
  static final int PER_FEATURE = WORKERS / 4;

  private static final Logger log = LoggerFactory.getLogger(AdmissionHandler.class);

  /**
   * Well inside the margin of the shortest timeout. A timer a request would cost a wake-up each.
   */
  private static final long SWEEP_MILLIS = 100;

  /** The pipeline, with its view of the cluster. */
  interface Engine {
    Outcome apply(PodRequest request, Duration timeout, Consumer<String> beforeFeature);
  }

  private record Timeout(String stage, long at) {}

  private final Engine engine;
  private final FailurePolicy policy;
  private final @Nullable AdmissionCallback callback;
  private final AdmissionMetrics metrics;
  private final BodyBudget budget;
  private final Map<String, Bulkhead> bulkheads = new ConcurrentHashMap<>();
  private final Bulkhead callbackBulkhead = new Bulkhead("the admission callback", WORKERS / 2);
  private final Set<Review> running = ConcurrentHashMap.newKeySet(WORKERS);
  private final Thread watchdog = new Thread(this::watch, "rtb-webhook-watchdog");
  private volatile @Nullable Timeout lastTimeout;

  Reviewer(
      Engine engine,
      FailurePolicy policy,
      @Nullable AdmissionCallback callback,
      AdmissionMetrics metrics,
      int maxBodyBytes) {
    this.engine = engine;
    this.policy = policy;
    this.callback = callback;
    this.metrics = metrics;
    this.budget = new BodyBudget(maxBodyBytes);
    watchdog.setDaemon(true);
    watchdog.start();
  }

  /** Answers through the sink by the deadline, but returns only when the mutators do. */
  void review(byte[] body, Deadline deadline, Review.Sink sink) {
    var review = new Review(this, deadline, sink);
    running.add(review);
    try {
      review.run(body);
    } finally {
      running.remove(review);
    }
  }

  /** Counts a request that is turned away unread, and returns its response. */
  Response refuse(Result result, Deadline deadline) {
    String reason =
        switch (result) {
          case TOO_LARGE -> "the body is larger than " + budget.maxBody() + " bytes";
          case MALFORMED -> "the body is incomplete";
          case TIMEOUT -> "the body did not arrive in time";
          default -> "the webhook is overloaded";
        };
    Answer answer = Answer.refusal(result, reason);
    metrics.answered(answer, deadline.start());
    return answer.response();
  }

  /** Names, for each thread that has outlived its request and an interrupt, where it is. */
  List<String> stuck() {
    long now = System.nanoTime();
    return running.stream()
        .filter(review -> now - review.deadline().end() > 0)
        .map(Review::stage)
        .toList();
  }

  /** Tells of stuck threads, or of a review that ran out of time in the last minute. */
  Optional<String> warning() {
    List<String> stuck = stuck();
    if (!stuck.isEmpty()) {
      return Optional.of(describe(stuck));
    }
    return Optional.ofNullable(lastTimeout)
        .filter(timeout -> System.nanoTime() - timeout.at() < TimeUnit.MINUTES.toNanos(1))
        .map(timeout -> "a review ran out of time in " + timeout.stage());
  }

  /**
   * Tells when so many threads are stuck that a feature can be lost until a restart. One alone does
   * not count: a single odd Pod must not be able to restart every replica.
   */
  Optional<String> fatal() {
    List<String> stuck = stuck();
    return stuck.size() < PER_FEATURE ? Optional.empty() : Optional.of(describe(stuck));
  }

  private static String describe(List<String> stuck) {
    return "%d of %d workers hang in %s"
        .formatted(stuck.size(), WORKERS, String.join(", ", new TreeSet<>(stuck)));
  }

  Engine engine() {
    return engine;
  }

  FailurePolicy policy() {
    return policy;
  }

  @Nullable AdmissionCallback callback() {
    return callback;
  }

  AdmissionMetrics metrics() {
    return metrics;
  }

  BodyBudget budget() {
    return budget;
  }

  Bulkhead callbackBulkhead() {
    return callbackBulkhead;
  }

  Bulkhead bulkhead(String feature) {
    Bulkhead bulkhead = bulkheads.get(feature);
    return bulkhead != null
        ? bulkhead
        : bulkheads.computeIfAbsent(feature, name -> new Bulkhead(name, PER_FEATURE));
  }

  @Override
  public void close() {
    watchdog.interrupt();
    running.forEach(Review::expire);
    try {
      watchdog.join(1000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void watch() {
    while (true) {
      try {
        Thread.sleep(SWEEP_MILLIS);
        long now = System.nanoTime();
        for (Review review : running) {
          if (review.deadline().answerDue(now)) {
            String stage = review.stage();
            if (review.expire()) {
              lastTimeout = new Timeout(stage, now);
            }
          }
        }
      } catch (InterruptedException e) {
        return;
      } catch (RuntimeException | Error e) {
        log.error("Could not answer a late review", e);
      }
    }
  }
}

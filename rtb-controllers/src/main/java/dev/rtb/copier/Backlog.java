package dev.rtb.copier;

import dev.rtb.manager.Component;
import io.kubernetes.client.extended.workqueue.DefaultWorkQueue;
import io.kubernetes.client.extended.workqueue.WorkQueue;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * Keys to work on, each by one worker at a time, and again after a failure. The timers are ours:
 * client-java's delaying queue drops most of a burst, and its limiter waits for hours.
 */
final class Backlog {
  private static final long FIRST_PAUSE_MILLIS = 500;
  private static final long LONGEST_PAUSE_MILLIS = 30_000;

  private record Retry(long pauseMillis, Future<?> timer) {}

  private final Component.Context context;
  private final WorkQueue<String> queue = new DefaultWorkQueue<>();
  private final Map<String, Retry> retries = new ConcurrentHashMap<>();
  private final ScheduledExecutorService timers;

  Backlog(Component.Context context) {
    this.context = context;
    this.timers = context.executor("retries", 1);
  }

  void add(String key) {
    queue.add(key);
  }

  int size() {
    return queue.length();
  }

  /** Starts workers. The work returns false to have its key again later. */
  void work(int workers, Component.Task first, Predicate<String> work) {
    for (int i = 0; i < workers; i++) {
      context.thread(
          "worker-" + i,
          () -> {
            first.run();
            while (!Thread.currentThread().isInterrupted()) {
              String key = queue.get();
              try {
                finish(key, work.test(key));
              } finally {
                queue.done(key);
              }
            }
          });
    }
  }

  private void finish(String key, boolean succeeded) {
    Retry earlier = retries.remove(key);
    if (earlier != null) {
      earlier.timer().cancel(false);
    }
    if (!succeeded) {
      long pause =
          earlier == null
              ? FIRST_PAUSE_MILLIS
              : Math.min(earlier.pauseMillis() * 2, LONGEST_PAUSE_MILLIS);
      long jittered = ThreadLocalRandom.current().nextLong(pause * 3 / 4, pause);
      retries.put(
          key, new Retry(pause, timers.schedule(() -> add(key), jittered, TimeUnit.MILLISECONDS)));
    }
  }
}

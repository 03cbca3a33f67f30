package dev.rtb.webhook;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.rtb.pipeline.Config;
import dev.rtb.pipeline.Outcome;
import dev.rtb.pipeline.PodRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One request's way through the pipeline and the callback. It is answered exactly once: by its own
 * thread, or by the watchdog if that thread is late.
 */
final class Review {
  private static final Logger log = LoggerFactory.getLogger(AdmissionHandler.class);
  private static final String CALLBACK_FAILED =
      "the webhook could not finish its preparations for this Pod; see its log";

  /**
   * A callback does I/O, and may be slow without ever being late. Those that wait for it hold
   * workers too, and the requests queued behind them would time out and lose their patches.
   */
  private static final long CALLBACK_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Where the answer goes. */
  interface Sink {
    /** Sends the response without blocking. If {@code late}, the request's thread is still away. */
    void send(AdmissionHandler.Response response, boolean late);
  }

  private final Reviewer reviewer;
  private final Deadline deadline;
  private final Sink sink;
  private final AtomicBoolean answered = new AtomicBoolean();
  private volatile @Nullable String uid;
  private volatile @Nullable Bulkhead inside;
  private volatile @Nullable Call call;

  /** Guarded by this, so that no interrupt reaches a thread that has moved on. */
  private @Nullable Thread thread = Thread.currentThread();

  Review(Reviewer reviewer, Deadline deadline, Sink sink) {
    this.reviewer = reviewer;
    this.deadline = deadline;
    this.sink = sink;
  }

  Deadline deadline() {
    return deadline;
  }

  void run(byte[] body) {
    Answer answer;
    try {
      answer = decide(body);
    } catch (RuntimeException | Error e) {
      log.error("A review failed", e);
      answer = Answer.refusal(Result.ERROR, "the webhook failed; see its log");
    } finally {
      leave();
    }
    boolean inTime = answered.compareAndSet(false, true);
    synchronized (this) {
      thread = null;
    }
    if (inTime) {
      send(answer, false);
    } else {
      // The interrupt was the watchdog's, and was meant for this review alone.
      Thread.interrupted();
    }
  }

  /** Answers in place of the review's own thread, and interrupts it. False if it was answered. */
  boolean expire() {
    if (!answered.compareAndSet(false, true)) {
      return false;
    }
    String stage = stage();
    Answer answer = lateAnswer();
    var where = new TimeoutException("its thread is here");
    synchronized (this) {
      if (thread != null) {
        where.setStackTrace(thread.getStackTrace());
        thread.interrupt();
      }
    }
    send(answer, true);
    log.warn("A review ran out of time in {}", stage, where);
    return true;
  }

  /** Names what the thread is doing. */
  String stage() {
    Bulkhead current = inside;
    return current == null ? "the pipeline" : current.name();
  }

  private Answer decide(byte[] body) {
    PodRequest request;
    try {
      request = PodRequest.ofReview(body);
    } catch (IllegalArgumentException e) {
      return Answer.refusal(Result.MALFORMED, "malformed AdmissionReview: " + e.getMessage());
    }
    uid = request.uid();
    Outcome outcome =
        reviewer
            .engine()
            .apply(
                request,
                Duration.ofNanos(deadline.remaining()),
                // Half of the time is kept for the features that follow.
                feature -> enter(reviewer.bulkhead(feature), deadline.remaining() / 2));
    if (reviewer.policy() == FailurePolicy.FAIL && !outcome.failures().isEmpty()) {
      return Answer.deny(request.uid(), outcome.failures());
    }
    AdmissionCallback callback = reviewer.callback();
    if (callback == null || outcome.skipped().isPresent() || answered.get()) {
      return Answer.allow(request.uid(), outcome, outcome.warnings());
    }
    var admission = new Call(request, outcome);
    call = admission;
    try {
      enter(reviewer.callbackBulkhead(), Math.min(deadline.remaining() / 2, CALLBACK_WAIT_NANOS));
      callback.beforeAnswer(admission);
    } catch (Throwable e) {
      if (!answered.get()) {
        log.warn("The admission callback failed for a Pod in {}", request.namespace(), e);
        admission.fail();
      }
    }
    return admission.answer();
  }

  private Answer lateAnswer() {
    Call admission = call;
    if (admission != null) {
      admission.fail();
      return admission.answer();
    }
    String id = uid;
    Bulkhead current = inside;
    return id == null
        ? Answer.refusal(Result.TIMEOUT, "the review could not be read in time")
        : Answer.late(id, current == null ? null : current.name(), reviewer.policy());
  }

  private void enter(Bulkhead next, long waitNanos) {
    leave();
    next.enter(waitNanos);
    inside = next;
  }

  private void leave() {
    Bulkhead current = inside;
    if (current != null) {
      inside = null;
      current.leave(!answered.get());
    }
  }

  private void send(Answer answer, boolean late) {
    reviewer.metrics().answered(answer, deadline.start());
    sink.send(answer.response(), late);
  }

  private final class Call implements AdmissionCallback.Admission {
    private final PodRequest request;
    private final Outcome outcome;
    private final CopyOnWriteArrayList<String> warnings = new CopyOnWriteArrayList<>();

    Call(PodRequest request, Outcome outcome) {
      this.request = request;
      this.outcome = outcome;
    }

    @Override
    public String namespace() {
      return request.namespace();
    }

    @Override
    public boolean dryRun() {
      return request.dryRun();
    }

    @Override
    public Set<String> features() {
      return outcome.enabled();
    }

    @Override
    public Config config() {
      return outcome.config();
    }

    @Override
    public Duration remaining() {
      return Duration.ofNanos(deadline.remaining());
    }

    /** The API server drops a warning that has a control character, and cuts long ones. */
    @Override
    public void warn(String message) {
      warnings.addIfAbsent(
          CharMatcher.javaIsoControl().collapseFrom(Ascii.truncate(message, 256, "..."), ' '));
    }

    void fail() {
      if (warnings.addIfAbsent(CALLBACK_FAILED)) {
        reviewer.metrics().callbackFailed();
      }
    }

    Answer answer() {
      List<String> all = outcome.warnings();
      if (!warnings.isEmpty()) {
        all = new ArrayList<>(all);
        all.addAll(warnings);
      }
      return Answer.allow(request.uid(), outcome, all);
    }
  }
}

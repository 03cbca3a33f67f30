package dev.rtb.manager;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the leader's work running for as long as this replica leads, and no longer. */
final class Leadership {
  private static final Logger log = LoggerFactory.getLogger(Leadership.class);

  private final boolean elected;
  private final List<Duty> duties = new CopyOnWriteArrayList<>();
  private volatile boolean leading;

  Leadership(boolean elected) {
    this.elected = elected;
    this.leading = !elected;
  }

  boolean isLeader() {
    return leading;
  }

  Component.Handle whileLeader(Services services, String name, Component work) {
    if (!elected) {
      return new RunningComponent(services, name).start(work);
    }
    var duty = new Duty(services, name, work);
    duties.add(duty);
    duty.align();
    return duty;
  }

  /** Records the win; {@link #startWork} acts on it. */
  void gain() {
    leading = true;
  }

  /** Starts the work that is not running, such as work whose last start failed. */
  void startWork() {
    duties.forEach(Duty::align);
  }

  /** Interrupts all the work at once, so that one slow stop does not keep the rest writing. */
  void lose() {
    leading = false;
    duties.forEach(Duty::interrupt);
  }

  /** Waits until the work has ended. */
  void stopWork() {
    Lists.reverse(List.copyOf(duties)).forEach(Duty::align);
  }

  private final class Duty implements Component.Handle {
    private final Services services;
    private final String name;
    private final Component work;
    private final Component.Handle warning;
    private volatile @Nullable RunningComponent running;
    private volatile @Nullable String failure;
    private volatile boolean closed;

    Duty(Services services, String name, Component work) {
      this.services = services;
      this.name = name;
      this.work = work;
      this.warning = services.warnings.add(name + "/start", () -> Optional.ofNullable(failure));
    }

    void interrupt() {
      RunningComponent current = running;
      if (current != null) {
        current.interrupt();
      }
    }

    synchronized void align() {
      RunningComponent current = running;
      if (closed || !leading) {
        failure = null;
        if (current != null) {
          current.close();
          running = null;
        }
      } else if (current == null) {
        start();
      }
    }

    private void start() {
      var context = new RunningComponent(services, name);
      running = context;
      try {
        context.start(work);
        failure = null;
      } catch (RuntimeException e) {
        running = null;
        if (leading && failure == null) {
          log.error("{} did not start on the leader, and will be tried again", name, e);
        }
        failure = RunningComponent.summary(e);
      }
    }

    @Override
    public void close() {
      closed = true;
      align();
      duties.remove(this);
      warning.close();
    }
  }
}

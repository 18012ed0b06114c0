package io.github.featreg;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Wakes one waiting thread. Signals that come together count as one. */
final class Signal {
    private final Semaphore raised = new Semaphore(0);

    void raise() {
        if (raised.availablePermits() == 0) {
            raised.release();
        }
    }

    void await(long timeoutMillis) throws InterruptedException {
        if (raised.tryAcquire(timeoutMillis, TimeUnit.MILLISECONDS)) {
            raised.drainPermits();
        }
    }
}

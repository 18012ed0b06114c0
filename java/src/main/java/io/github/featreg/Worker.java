package io.github.featreg;

import java.io.IOException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;

/** Repeats a step on a daemon thread until it is stopped, and backs off while the step fails. */
abstract class Worker {
    private static final long FIRST_PAUSE_MILLIS = 250;
    private static final long LONGEST_PAUSE_MILLIS = 8_000;

    private final String job;
    private final Thread thread;
    private volatile boolean stopped;
    private volatile String lastFailure;
    private long pauseMillis = FIRST_PAUSE_MILLIS;

    /** The job completes "cannot ...". */
    Worker(String name, String job) {
        this.job = job;
        this.thread = daemons(name).newThread(this::run);
    }

    static ThreadFactory daemons(String name) {
        return task -> {
            Thread daemon = new Thread(task, "featreg-" + name);
            daemon.setDaemon(true);
            return daemon;
        };
    }

    abstract void step() throws IOException, InterruptedException;

    /** Runs once, after the last step. */
    void finish() throws IOException, InterruptedException {}

    final void start() {
        thread.start();
    }

    final synchronized void stop() {
        stopped = true;
        if (thread != Thread.currentThread()) {
            thread.interrupt();
        }
    }

    final boolean isStopped() {
        return stopped;
    }

    /** Returns why the last step failed, or null. */
    final String lastFailure() {
        return lastFailure;
    }

    /** Waits for the thread to end, up to a time of {@link System#nanoTime}. */
    final void join(long deadline) {
        if (thread == Thread.currentThread()) {
            return;
        }
        try {
            TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        while (!stopped) {
            try {
                stepOrPause();
            } catch (InterruptedException e) {
                continue; // only stop ends the loop: the site's code may have interrupted the thread too
            }
        }
        clearInterrupt();
        try {
            finish();
        } catch (IOException | InterruptedException | RuntimeException e) {
            Log.LOGGER.warning("cannot " + job + " at shutdown: " + e);
        }
    }

    /** The lock makes sure that the interrupt from stop has come. */
    private synchronized void clearInterrupt() {
        Thread.interrupted();
    }

    private void stepOrPause() throws InterruptedException {
        try {
            step();
        } catch (IOException | RuntimeException | Error e) { // a moment without memory must not end the work for good
            if (!stopped) {
                pauseAfter(e);
            }
            return;
        }
        if (lastFailure != null) {
            Log.LOGGER.info("can " + job + " again");
        }
        lastFailure = null;
        pauseMillis = FIRST_PAUSE_MILLIS;
    }

    /** The pause is random, so that routers do not all come back together. */
    private void pauseAfter(Throwable failure) throws InterruptedException {
        String text = failure.toString();
        Level level = text.equals(lastFailure) ? Level.FINE : Level.WARNING;
        Log.LOGGER.log(level, "cannot " + job + "; trying again: " + text);
        lastFailure = text;

        long asked = failure instanceof RegistryException ? ((RegistryException) failure).retryAfterMillis : 0;
        long pause = ThreadLocalRandom.current().nextLong(pauseMillis / 2, pauseMillis);
        pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
        Thread.sleep(asked + pause);
    }
}

package io.github.featreg;

import java.io.FileNotFoundException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.logging.Level;

/** Calls the site's {@link StoreReader} with a deadline. */
final class Stores {
    static final long TIMEOUT_MILLIS = 2_000;

    // One read runs at a time. The other threads stand in for those that frozen stores hold.
    private static final int MAX_THREADS = 32;
    private static final int MAX_THREADS_PER_SOURCE = 4;
    private static final int MAX_CAUSES = 20;

    private final StoreReader reader;
    private final long timeoutMillis;
    private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
            0, MAX_THREADS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), Worker.daemons("replay-read"));
    /** The reads that have missed their deadline, with their sources. It belongs to the thread that calls read. */
    private final Map<Future<Answer>, Row> overdue = new HashMap<>();

    Stores(StoreReader reader, long timeoutMillis) {
        this.reader = reader;
        this.timeoutMillis = timeoutMillis;
    }

    Answer read(Row source, List<Row> features, List<String> ids) throws InterruptedException {
        overdue.keySet().removeIf(Future::isDone);
        if (Collections.frequency(overdue.values(), source) >= MAX_THREADS_PER_SOURCE) {
            return Answer.all(Reading.FAILED);
        }
        Future<Answer> answer;
        try {
            answer = threads.submit(() -> ask(source, features, ids));
        } catch (RejectedExecutionException e) { // frozen stores hold every thread
            return Answer.all(Reading.FAILED);
        }
        try {
            return answer.get(timeoutMillis, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            // An interrupt could close a connection that callers share, or stop a client that is still opening.
            overdue.put(answer, source);
            return Answer.all(Reading.FAILED);
        } catch (ExecutionException e) {
            Log.withoutText(Level.FINE, "cannot read " + source + " for a replay", e.getCause());
            return Answer.all(lacksFile(e) ? Reading.NO_CLIENT_FILE : Reading.FAILED);
        }
    }

    void close() {
        threads.shutdownNow();
    }

    private Answer ask(Row source, List<Row> features, List<String> ids) throws Exception {
        List<? extends Map<? extends Number, String>> rows =
                reader.read(source, new ArrayList<>(features), new ArrayList<>(ids));
        if (rows == null || rows.size() != ids.size()) {
            Log.LOGGER.warning("the StoreReader must return one map for each id, and did not for " + source);
            return Answer.all(Reading.FAILED);
        }
        Map<String, Map<Long, Reading>> byId = new HashMap<>();
        for (int i = 0; i < ids.size(); i++) {
            Map<Long, Reading> readings = new HashMap<>();
            if (rows.get(i) != null) {
                rows.get(i).forEach((featureId, value) -> readings.put(featureId.longValue(), Reading.of(value)));
            }
            byId.put(ids.get(i), readings);
        }
        return (id, featureId) -> byId.get(id).getOrDefault(featureId, Reading.MISSING);
    }

    private static boolean lacksFile(Throwable thrown) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
            if (cause instanceof FileNotFoundException || cause instanceof NoSuchFileException) {
                return true;
            }
            cause = cause.getCause();
        }
        return false;
    }

    /** What one read gave. */
    interface Answer {
        Reading of(String id, long featureId);

        static Answer all(Reading reading) {
            return (id, featureId) -> reading;
        }
    }
}

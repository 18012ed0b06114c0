package io.github.featreg;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One leased piece of work, as docs/replay-protocol.md describes it. It reads one block at a time, with rests, so that
 * neither a store nor the router's callers notice.
 */
final class Replay {
    // A block has at most 500 values.
    private static final int BLOCK_FEATURES = 10;
    private static final int BLOCK_IDS = 50;
    /** How long tasks are started for. The rest are left out of the report, and leased again. */
    private static final long START_NANOS = SECONDS.toNanos(2);
    /** How long doubtful ids are read again for. It leaves time to report within the lease. */
    private static final long RETRY_NANOS = SECONDS.toNanos(9);
    /** These let a value that is being written, or a store that has failed for a moment, settle. */
    private static final long[] RETRY_PAUSES_MILLIS = {100, 200};
    /** This lets a copy that lags catch up. A task gets it only if at most one id in LAG_SHARE is in doubt. */
    private static final long LAG_PAUSE_MILLIS = 1200;
    private static final int LAG_SHARE = 5;
    /** A failure that took this long is not worth waiting for again in the same pass. */
    private static final long SLOW_FAILURE_NANOS = MILLISECONDS.toNanos(500);
    private static final long WORK_NANOS = MILLISECONDS.toNanos(10);
    private static final long MAX_REST_NANOS = MILLISECONDS.toNanos(100);

    private final RawJson work;
    private final Samples samples;
    private final Stores stores;
    private final long began = System.nanoTime();
    // The sources that have failed slowly in this pass. A changed feature can stall one that works without the change.
    private final Set<Row> stalledBefore = new HashSet<>();
    private final Set<Row> stalledAfter = new HashSet<>();
    private long workedNanos;

    Replay(RawJson work, Samples samples, Stores stores) {
        this.work = work;
        this.samples = samples;
        this.stores = stores;
    }

    /** Returns the report. */
    JsonObject run() throws InterruptedException {
        List<ReplayTask> begun = new ArrayList<>();
        List<List<Cell>> doubtful = new ArrayList<>();
        for (List<ReplayTask> group : groups()) {
            if (!begun.isEmpty() && System.nanoTime() - began > START_NANOS) {
                break;
            }
            for (List<Cell> block : blocksOf(group)) {
                readBlock(block, 2);
                if (!block.isEmpty()) {
                    doubtful.add(block);
                }
            }
            begun.addAll(group);
        }
        settle(doubtful);

        JsonArray results = new JsonArray();
        begun.forEach(task -> results.add(task.result()));
        JsonObject report = new JsonObject();
        report.addProperty("lease", work.get("lease").text());
        report.add("results", results);
        return report;
    }

    private List<List<ReplayTask>> groups() {
        ReplayTask.Rows before = new ReplayTask.Rows(work.get("before"));
        ReplayTask.Rows after = new ReplayTask.Rows(work.get("after"));
        long mostIds = work.get("keys").number();
        List<List<ReplayTask>> groups = new ArrayList<>();
        Map<List<Object>, List<ReplayTask>> filling = new HashMap<>();
        for (RawJson json : work.get("tasks").elements()) {
            ReplayTask task = new ReplayTask(json, before, after);
            task.draw(samples, mostIds);
            List<ReplayTask> group = filling.get(task.likeness());
            if (group == null || group.size() == BLOCK_FEATURES) {
                group = new ArrayList<>();
                filling.put(task.likeness(), group);
                groups.add(group);
            }
            group.add(task);
        }
        return groups;
    }

    private static List<List<Cell>> blocksOf(List<ReplayTask> group) {
        List<List<Cell>> blocks = new ArrayList<>();
        for (int position = 0; position < group.get(0).size(); position++) {
            if (position % BLOCK_IDS == 0) {
                blocks.add(new ArrayList<>());
            }
            for (ReplayTask task : group) {
                blocks.get(blocks.size() - 1).add(new Cell(task, position));
            }
        }
        return blocks;
    }

    /** Reads the doubtful cells again, and counts them all. */
    private void settle(List<List<Cell>> blocks) throws InterruptedException {
        for (List<Cell> block : blocks) {
            readBlock(block, 1);
        }
        for (long pause : RETRY_PAUSES_MILLIS) {
            blocks.removeIf(List::isEmpty);
            if (blocks.isEmpty() || System.nanoTime() - began > RETRY_NANOS) {
                break;
            }
            Thread.sleep(pause);
            stalledBefore.clear();
            stalledAfter.clear();
            for (List<Cell> block : blocks) {
                readBlock(block, 2);
            }
        }
        countAllButLagging(blocks);
        if (!blocks.isEmpty() && System.nanoTime() - began <= RETRY_NANOS) {
            Thread.sleep(LAG_PAUSE_MILLIS);
            for (List<Cell> block : blocks) {
                readBlock(block, 2);
            }
        }
        blocks.forEach(block -> block.forEach(cell -> cell.count(Weighing.of(cell.reads))));
    }

    /** Leaves only the cells that a copy's lag could explain, and counts the others. */
    private static void countAllButLagging(List<List<Cell>> blocks) {
        Map<ReplayTask, Integer> inDoubt = new HashMap<>();
        blocks.forEach(block -> block.forEach(cell -> inDoubt.merge(cell.task, 1, Integer::sum)));
        for (List<Cell> block : blocks) {
            block.removeIf(cell -> cell.countUnlessLagging(inDoubt.get(cell.task)));
        }
        blocks.removeIf(List::isEmpty);
    }

    /** Reads a block some more times, each way in turn. The cells that leave no doubt are counted, and leave it. */
    private void readBlock(List<Cell> block, int times) throws InterruptedException {
        long started = System.nanoTime();
        for (int i = 0; i < times; i++) {
            Stores.Answer answer = readNextSide(block);
            for (Cell cell : block) {
                cell.note(answer);
            }
        }
        block.removeIf(Cell::countIfCertain);
        workedNanos += System.nanoTime() - started;
        if (workedNanos >= WORK_NANOS) {
            NANOSECONDS.sleep(Math.min(workedNanos, MAX_REST_NANOS));
            workedNanos = 0;
        }
    }

    private Stores.Answer readNextSide(List<Cell> block) throws InterruptedException {
        Cell first = block.get(0);
        Row source = first.nextSide().source;
        if (source == null) {
            return Stores.Answer.all(Reading.MISSING);
        }
        Set<Row> stalled = first.nextSide() == first.task.before ? stalledBefore : stalledAfter;
        if (stalled.contains(source)) {
            return Stores.Answer.all(Reading.FAILED);
        }
        Set<Row> features = new LinkedHashSet<>();
        Set<String> ids = new LinkedHashSet<>();
        for (Cell cell : block) {
            features.add(cell.nextSide().feature);
            ids.add(cell.nextSide().ids.get(cell.position));
        }
        long started = System.nanoTime();
        Stores.Answer answer = stores.read(source, new ArrayList<>(features), new ArrayList<>(ids));
        if (first.readingIn(answer).isFailed() && System.nanoTime() - started > SLOW_FAILURE_NANOS) {
            stalled.add(source);
        }
        return answer;
    }

    /** One id of one task. */
    private static final class Cell {
        final ReplayTask task;
        final int position;
        /** Without the change and with it, in turn. */
        final List<Reading> reads = new ArrayList<>();

        Cell(ReplayTask task, int position) {
            this.task = task;
            this.position = position;
        }

        ReplayTask.Side nextSide() {
            return reads.size() % 2 == 0 ? task.before : task.after;
        }

        Reading readingIn(Stores.Answer answer) {
            ReplayTask.Side side = nextSide();
            return side.feature == null ? Reading.MISSING : answer.of(side.ids.get(position), side.feature.id());
        }

        void note(Stores.Answer answer) {
            reads.add(readingIn(answer));
        }

        boolean countIfCertain() {
            Weighing weighing = Weighing.of(reads);
            if (weighing.isCertain) {
                count(weighing);
            }
            return weighing.isCertain;
        }

        boolean countUnlessLagging(int inDoubt) {
            Weighing weighing = Weighing.of(reads);
            boolean differs = weighing.effect == Effect.LOST || weighing.effect == Effect.CHANGED;
            if (differs && inDoubt * LAG_SHARE <= task.size()) {
                return false;
            }
            count(weighing);
            return true;
        }

        void count(Weighing weighing) {
            task.count(weighing.effect, Weighing.lastAfter(reads));
        }
    }
}

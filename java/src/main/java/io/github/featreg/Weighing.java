package io.github.featreg;

import java.util.ArrayList;
import java.util.List;

/** What several reads of one id come to. docs/replay-vectors.json has the cases that it must pass. */
final class Weighing {
    final Effect effect;
    /** Unless this is set, another read could alter the effect. */
    final boolean isCertain;

    private Weighing(Effect effect, boolean isCertain) {
        this.effect = effect;
        this.isCertain = isCertain;
    }

    /** The reads are two or more, without the change and with it in turn. */
    static Weighing of(List<Reading> reads) {
        for (int i = 1; i < reads.size(); i += 2) {
            Effect agreed = agreement(reads, i);
            if (agreed != null) {
                return new Weighing(agreed, true);
            }
        }
        Reading lastAfter = lastAfter(reads);
        List<Reading> answered = new ArrayList<>();
        for (int i = 0; i < reads.size(); i += 2) {
            if (!reads.get(i).isFailed()) {
                answered.add(reads.get(i));
            }
        }
        if (answered.isEmpty()) {
            return new Weighing(Effect.of(reads.get(0), lastAfter), false);
        }
        Reading last = answered.get(answered.size() - 1);
        Effect effect = Effect.of(last, lastAfter);
        boolean moved = !answered.stream().allMatch(last::hasSameValueAs);
        boolean cameOrWent = !answered.stream().allMatch(Reading::isFound);
        if (effect == Effect.CHANGED && moved || effect == Effect.LOST && cameOrWent) {
            return new Weighing(Effect.MOVING, false);
        }
        return new Weighing(effect, effect == Effect.GAINED);
    }

    /** Returns the last of the reads with the change. */
    static Reading lastAfter(List<Reading> reads) {
        return reads.get(reads.size() - 1 - reads.size() % 2);
    }

    /** Returns null unless the read with the change at a position agrees with the reads on either side of it. */
    private static Effect agreement(List<Reading> reads, int position) {
        Reading after = reads.get(position);
        for (int beside = position - 1; beside <= position + 1 && beside < reads.size(); beside += 2) {
            Effect effect = Effect.of(reads.get(beside), after);
            if (effect == Effect.SAME || effect == Effect.EMPTY) {
                return effect;
            }
        }
        if (position + 1 == reads.size()) {
            return null;
        }
        double earlier = reads.get(position - 1).number();
        double later = reads.get(position + 1).number();
        boolean isBetween = Math.min(earlier, later) < after.number() && after.number() < Math.max(earlier, later);
        return isBetween ? Effect.SAME : null;
    }
}

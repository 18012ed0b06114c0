package io.github.featreg;

import java.util.List;
import java.util.Map;

/** Reads a store for a replay, with the router's own clients. */
@FunctionalInterface
public interface StoreReader {
    /**
     * Reads some features of one source, past any cache and without counting. The rows may be unpublished, and may
     * have the ids of published ones: go by their contents, and never let them replace what the router serves.
     *
     * <p>A call asks for 500 values at most, and counts as failed after 2 seconds. It is then left to finish, and
     * only closing interrupts it. So up to 4 calls for one source, and 32 in all, can be under way.
     *
     * @param source a row of {@code t_feature_datasource}
     * @param features rows of {@code t_feature_config}
     * @param ids assembled ids
     * @return one map for each id, in their order, from feature id to value. A miss is absent or null
     * @throws Exception if the store cannot be read. A {@link java.io.FileNotFoundException} or a
     *     {@link java.nio.file.NoSuchFileException}, also as a cause, is reported as a missing client file
     */
    List<? extends Map<? extends Number, String>> read(Row source, List<Row> features, List<String> ids)
            throws Exception;
}

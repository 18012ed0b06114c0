package io.github.featreg;

/** A router's own reload of the tables. */
@FunctionalInterface
public interface Reload {
    /**
     * Reads the tables from the primary database. A lagging replica would make the report to the fleet untrue.
     * It is called on one of the library's threads, so it must be safe beside the router's timed reload.
     *
     * @throws Exception if the router keeps its old rows. The fleet shows why, and it is run again every 15 seconds
     */
    void run() throws Exception;
}

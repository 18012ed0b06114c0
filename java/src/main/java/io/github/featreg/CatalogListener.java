package io.github.featreg;

/** Puts a catalog to use. */
@FunctionalInterface
public interface CatalogListener {
    /**
     * Is called on one of the library's threads, one call at a time, before the catalog becomes current.
     *
     * @param catalog the rows to serve from now on
     * @throws Exception to refuse it. The last catalog stays, the fleet shows the exception's text, and a canary is
     *     aborted. Each later catalog is offered as it comes, and the refused one again every 15 seconds
     */
    void apply(Catalog catalog) throws Exception;
}

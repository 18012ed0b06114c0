package io.github.featreg;

import static java.util.stream.Collectors.toList;

import java.util.Collections;
import java.util.List;

/** The ordered registrations that one model or service reads. It is immutable. */
public final class FeatureSet {
    private final Row row;
    private final String name;
    private final List<Long> registerIds;
    private final List<String> columnNames;

    FeatureSet(Row row) {
        this.row = row;
        this.name = row.getString("name");
        this.registerIds = row.get("registrations").elements().stream().map(RawJson::number).collect(toList());
        this.columnNames = row.get("column_names").elements().stream().map(RawJson::text).collect(toList());
    }

    /**
     * Returns the set's id.
     *
     * @return a number that stays when the set is renamed
     */
    public long id() {
        return row.id();
    }

    /**
     * Returns the set's name.
     *
     * @return a name such as {@code ctr_v3}
     */
    public String name() {
        return name;
    }

    /**
     * Returns the set's members.
     *
     * @return the ids of its registrations, in order
     */
    public List<Long> registerIds() {
        return Collections.unmodifiableList(registerIds);
    }

    /**
     * Returns the members' names, which are for people.
     *
     * @return a name for each of {@link #registerIds}
     */
    public List<String> columnNames() {
        return Collections.unmodifiableList(columnNames);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof FeatureSet && row.equals(((FeatureSet) other).row);
    }

    @Override
    public int hashCode() {
        return row.hashCode();
    }

    @Override
    public String toString() {
        return row + " (" + name + ")";
    }
}

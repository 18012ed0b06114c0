package io.github.featreg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.Test;

/** The cases that Go passes too. */
public class VectorsTest {
    private static List<RawJson> cases(String name) throws IOException {
        RawJson file = RawJson.of(Files.readAllBytes(Paths.get("../docs/replay-vectors.json")));
        List<RawJson> cases = file.get(name).elements();
        assertFalse(cases.isEmpty());
        return cases;
    }

    private static List<String> texts(RawJson array) {
        return array.elements().stream().map(RawJson::text).collect(Collectors.toList());
    }

    @Test
    public void rowsKeepTheirBytesAndIds() throws IOException {
        for (RawJson c : cases("digest")) {
            Kind kind = Kind.named(c.get("kind").text());
            String row = c.get("row").text();
            String digest = c.get("digest").text();
            String json = "{\"cursor\": \"1-" + digest + "\", \"" + kind.plural + "\": [ " + row + " ]}";
            Catalog catalog = Catalog.ofSnapshot(json.getBytes(UTF_8));
            assertTrue(row, catalog.has(kind, c.get("id").number()));
        }
    }

    @Test
    public void cursorsAreRead() throws IOException {
        for (RawJson c : cases("cursor")) {
            Cursor cursor = new Cursor(c.get("text").text());
            assertEquals(c.get("revision").number(), cursor.revision);
            assertEquals(c.get("canary").number(), cursor.canary);
        }
    }

    @Test
    public void readsAreCounted() throws IOException {
        for (RawJson c : cases("count")) {
            Tally tally = new Tally();
            for (RawJson call : c.get("calls").elements()) {
                List<String> reads = texts(call);
                long found = reads.stream().filter(read -> read.startsWith("=")).count();
                tally.addCall(found, Collections.frequency(reads, "missing"), Collections.frequency(reads, "failed"),
                        Collections.frequency(reads, "unconvertible"), 0);
            }
            assertEquals(JsonParser.parseString(c.get("row").text()).toString(), tally.take(1).toString());
        }
    }

    @Test
    public void affixesAreSwapped() throws IOException {
        for (RawJson c : cases("swap")) {
            String swapped = new Swap(c.get("sample")).apply(c.get("id").text());
            assertEquals(c.get("name").text(), c.get("swapped").text(), swapped);
        }
    }

    @Test
    public void readsAreWeighed() throws IOException {
        for (RawJson c : cases("weigh")) {
            List<String> reads = texts(c.get("reads"));
            if (!reads.stream().allMatch(read -> read.matches("missing|failed|=.*"))) {
                continue; // the library offers no conversions, so it is never asked for one
            }
            Weighing weighing = Weighing.of(reads.stream().map(VectorsTest::readingOf).collect(Collectors.toList()));
            assertEquals(c.get("name").text(), c.get("class").text().toUpperCase(Locale.ROOT), weighing.effect.name());
            assertEquals(c.get("name").text(), c.get("certain").text(), String.valueOf(weighing.isCertain));
        }
    }

    private static Reading readingOf(String read) {
        if (read.startsWith("=")) {
            return Reading.of(read.substring(1));
        }
        return read.equals("missing") ? Reading.MISSING : Reading.FAILED;
    }
}

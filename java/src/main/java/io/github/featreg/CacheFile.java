package io.github.featreg;

import com.google.gson.JsonParseException;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.atomic.AtomicReference;

/** The last good catalog on disk, as a snapshot. It is written on its own thread, so a slow disk delays no release. */
final class CacheFile extends Worker {
    /** Keeps a burst of releases from writing a large catalog once for each. */
    private static final long SAVE_GAP_MILLIS = 5_000;

    private final Path file;
    private final AtomicReference<Catalog> unsaved = new AtomicReference<>();
    private final Signal saveDue = new Signal();

    CacheFile(Path file) {
        super("cache", "write the cache file");
        this.file = file;
    }

    /** Returns null unless the file holds a catalog that adds up to its digest. */
    Catalog load() {
        try {
            return Catalog.ofSnapshot(Files.readAllBytes(file));
        } catch (NoSuchFileException e) {
            return null;
        } catch (IOException | JsonParseException e) {
            Log.LOGGER.warning("cannot use the cache file " + file + ": " + e);
            return null;
        }
    }

    void saveSoon(Catalog catalog) {
        unsaved.set(catalog);
        saveDue.raise();
    }

    @Override
    void step() throws IOException, InterruptedException {
        if (unsaved.get() == null) {
            saveDue.await(Long.MAX_VALUE);
            return;
        }
        save();
        Thread.sleep(SAVE_GAP_MILLIS);
    }

    @Override
    void finish() throws IOException {
        save();
    }

    private void save() throws IOException {
        Catalog catalog = unsaved.get();
        if (catalog == null) {
            return;
        }
        Path folder = file.getParent();
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder, permissions("rwx------"));
        }
        Path draft = Files.createTempFile(folder, file.getFileName().toString(), ".tmp", permissions("rw-------"));
        try {
            write(catalog, draft);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        unsaved.compareAndSet(catalog, null); // unless a newer one has come
    }

    private static void write(Catalog catalog, Path path) throws IOException {
        try (FileOutputStream disk = new FileOutputStream(path.toFile())) {
            OutputStream out = new BufferedOutputStream(disk);
            catalog.writeTo(out);
            out.flush();
            disk.getFD().sync();
        }
    }

    private FileAttribute<?>[] permissions(String mode) {
        if (!file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            return new FileAttribute<?>[0];
        }
        return new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))};
    }
}

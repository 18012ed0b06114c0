import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;

/** A router whose reload fails while a file exists. Its arguments are a URL, a token and that file. */
public final class FileRouter {
    public static void main(String[] args) throws Exception {
        int[] reloads = {0};
        FeatregWatcher watcher = new FeatregWatcher(args[0], args[1], "java-1", Collections.singletonMap("zone", "east"), "8", () -> {
            if (Files.exists(Paths.get(args[2]))) {
                throw new IllegalStateException("no \"client\"\nfile");
            }
            System.out.println("reload " + ++reloads[0]);
        }).start();
        Runtime.getRuntime().addShutdownHook(new Thread(watcher::close));
        Thread.currentThread().join();
    }
}

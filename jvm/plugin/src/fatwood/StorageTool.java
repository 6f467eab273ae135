package fatwood;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.IOUtils;
import org.apache.spark.SparkConf;

/** Copies files to and from a Hadoop file system for fatwood. src/platform/hadoop_storage.cpp writes its orders. */
public final class StorageTool {
    private static final int THREADS = 8;

    private StorageTool() {}

    public static void main(String[] arguments) {
        try {
            String orders = new String(Files.readAllBytes(Paths.get(arguments[0])), StandardCharsets.UTF_8);
            obey(orders.split("\0", -1));
        } catch (ExecutionException error) {
            fail(error.getCause());
        } catch (Exception | LinkageError error) {
            fail(error);
        }
        System.exit(0);
    }

    /** The root, then three fields an order: a verb, a name below the root, and a path on this machine. */
    private static void obey(String[] fields) throws IOException, InterruptedException, ExecutionException {
        Storage storage = new Storage(fields[0], new SparkConf());
        say("root", storage.root.toString());
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        List<Future<?>> started = new ArrayList<>();
        for (int i = 1; i + 2 < fields.length; i += 3) {
            String[] order = Arrays.copyOfRange(fields, i, i + 3);
            if (order[0].equals("create")) {
                storage.create();
            } else if (order[0].equals("wait")) {
                for (Future<?> work : started) {
                    work.get();
                }
            } else {
                started.add(pool.submit(() -> say(copy(storage, order[0], order[1], order[2]), order[1])));
            }
        }
    }

    private static String copy(Storage storage, String verb, String name, String local) throws IOException {
        if (verb.startsWith("put")) {
            FsPermission mode = verb.equals("put-private") ? Storage.OWNER_ONLY : storage.usualMode();
            if (storage.files.exists(storage.path(name))) {
                storage.openUp(name, mode);
                return "skipped";
            }
            storage.write(name, Files.newInputStream(Paths.get(local)), mode);
            return "copied";
        }
        // "get" copies a file. "take" joins a folder's files in the order of their names, and removes the folder.
        try (OutputStream output = Files.newOutputStream(Paths.get(local))) {
            FileStatus[] parts = storage.files.listStatus(storage.path(name), path -> !isPartial(path.getName()));
            Arrays.sort(parts);
            for (FileStatus part : parts) {
                try (FSDataInputStream input = storage.files.open(part.getPath())) {
                    IOUtils.copyBytes(input, output, Storage.BUFFER, false);
                }
            }
        } catch (FileNotFoundException missing) {
            return "skipped";
        }
        if (verb.equals("take")) {
            storage.files.delete(storage.path(name), true);
        }
        return "copied";
    }

    private static boolean isPartial(String name) { return name.startsWith("."); }

    private static Void say(String word, String text) {
        System.out.println("fatwood-storage: " + word + " " + text);
        return null;
    }

    private static void fail(Throwable error) {
        error.printStackTrace();
        say("failed", error.toString().split("\n")[0]);
        System.exit(1);
    }
}

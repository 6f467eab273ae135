package fatwood;

import java.io.File;
import java.io.IOException;
import java.util.Map;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.util.ShutdownHookManager;
import org.apache.spark.util.Utils;

/** Holds back the executor's first task until fatwood-node has made the environment. */
final class ExecutorSide implements ExecutorPlugin {
    static final String LAUNCHER_FOLDER = "launcherFolder";
    private static final long MILLISECONDS_FOR_SIGNAL = 300;

    private PluginContext plugin;
    private NodeSetUp node;
    /** Null until a layer is wanted, so a node that has the environment never touches the storage. */
    private EnvironmentSource storage;
    private Seal seal;

    @Override
    public void init(PluginContext context, Map<String, String> fromDriver) {
        plugin = context;
        String failure;
        try {
            failure = setUp(new File(fromDriver.get(LAUNCHER_FOLDER)).getCanonicalFile());
        } catch (Exception | LinkageError error) {
            failure = error.toString();
        }
        if (failure != null && !plugin.conf().contains(Settings.INSPECTION)) {
            reportAndBlock(failure);
        }
    }

    @Override
    public void shutdown() {
        if (node != null) {
            node.hangUp();
        }
    }

    /** Returns null when the environment is ready, else why it is not. */
    private String setUp(File folder) throws Exception {
        askDriver("begins", "");
        node = new NodeSetUp(folder, plugin.conf(), "executor");
        // Unlike the driver's, this path holds for a process that starts in another folder.
        plugin.conf().set(Settings.RUN, new File(folder, "run").getPath());
        String failure = node.finish(this::hear);
        if (storage != null) {
            storage.rest();
        }
        if (failure == null) {
            LateSerializer.install(plugin.conf());
            askDriver("ends", "");
        }
        return failure;
    }

    private byte[] hear(String kind, String text) throws Exception {
        if (kind.equals("ask") && text.startsWith("secret ")) {
            seal = seal == null ? new Seal() : seal;
            return seal.open(askDriver(kind, text + " " + seal.publicKey()));
        }
        boolean isOfLayer = kind.equals("ask") && (text.startsWith("read ") || text.startsWith("replace "));
        return isOfLayer && reachesStorage() ? storage.answer(text.split(" ")) : askDriver(kind, text);
    }

    /** A published folder need not be mounted on the workers: the driver serves those that lack it. */
    private boolean reachesStorage() throws IOException {
        String published = plugin.conf().get(Settings.PUBLISHED, "");
        if (storage == null && (!EnvironmentSource.isFolder(published) || new File(published).canRead())) {
            storage = EnvironmentSource.at(published, plugin.conf());
        }
        return storage != null;
    }

    private byte[] askDriver(String kind, String text) throws Exception {
        // PluginContext.hostname() throws on executors.
        return (byte[]) plugin.ask(new String[] {plugin.executorID(), Utils.localHostName(), kind, text});
    }

    /** Throwing would have the executor relaunched for ever, and returning would let tasks run on it. */
    private void reportAndBlock(String failure) {
        System.err.println("fatwood: set-up failed: " + failure.replace('\t', '\n'));
        try {
            // The signal that takes a node away may reach a script before this JVM. That is no fault of the set-up.
            Thread.sleep(MILLISECONDS_FOR_SIGNAL);
            if (!ShutdownHookManager.inShutdown()) {
                askDriver("failed", failure);
            }
            // In local mode this is the driver, which cannot finish starting while we block.
            if (!plugin.executorID().equals("driver")) {
                Thread.sleep(Long.MAX_VALUE);
            }
        } catch (Exception unreachable) {
            System.err.println("fatwood: cannot tell the driver: " + unreachable);
        }
        System.exit(1);
    }
}

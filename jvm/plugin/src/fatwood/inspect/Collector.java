package fatwood.inspect;

import fatwood.Roster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;

/** The driver's side: hands out orders, and saves answers as they come. */
final class Collector extends SparkListener implements DriverPlugin {
    private SparkContext context;
    private Path folder;
    private boolean firstIsTaken;

    @Override
    public Map<String, String> init(SparkContext context, PluginContext plugin) {
        this.context = context;
        folder = Paths.get(context.conf().get(Inspection.FOLDER));
        context.addSparkListener(this);
        if (context.master().startsWith("spark:") || context.master().startsWith("local-cluster")) {
            Grants.listen();
        }
        return Collections.emptyMap();
    }

    @Override
    public void onExecutorAdded(SparkListenerExecutorAdded added) {
        if (!added.executorId().equals(Roll.DRIVER)) {
            Roll.current().started(added.executorId(), added.executorInfo().executorHost());
        }
    }

    @Override
    public void onExecutorRemoved(SparkListenerExecutorRemoved removed) {
        Roll.current().lost(removed.executorId(), String.valueOf(removed.reason()));
    }

    /** A message is a kind, the executor's id, and a text or bytes. */
    @Override
    public Object receive(Object message) throws IOException {
        Object[] parts = (Object[]) message;
        String executor = (String) parts[1];
        Roster.requireKnown(context, executor.equals("local") ? Roll.DRIVER : executor);
        switch ((String) parts[0]) {
            case "order":
                Roll.current().started(executor, (String) parts[2]);
                String order = firstIsTaken ? "executor.order" : "first.order";
                firstIsTaken = true;
                return Files.readAllBytes(folder.resolve(order));
            case "piece":
                append(folder, executor, (byte[]) parts[2]);
                return new byte[0];
            case "end":
                Roll.current().answered(executor, (String) parts[2]);
                return new byte[0];
            default:
                throw new IOException("unknown message " + parts[0]);
        }
    }

    static void append(Path folder, String executor, byte[] bytes) throws IOException {
        if (!executor.matches("[\\w-]+")) {
            throw new IOException("not an executor's id: " + executor);
        }
        Files.write(folder.resolve(executor + ".answer"), bytes, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
}

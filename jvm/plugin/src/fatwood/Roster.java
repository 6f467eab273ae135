package fatwood;

import java.io.IOException;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.ExecutorDecommissionInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.scheduler.cluster.CoarseGrainedSchedulerBackend;
import org.apache.spark.storage.RDDInfo;

/**
 * Keeps tasks off the executors that could not be set up. They stay alive, because Spark would launch others in the
 * same places without end. Only a stage that cannot run without them has them replaced, once.
 */
public final class Roster extends SparkListener {
    /** Spark's own limit for a stage whose executors are all excluded. */
    private static final String PATIENCE = "spark.scheduler.excludeOnFailure.unschedulableTaskSetTimeout";
    private static final long MILLISECONDS_BETWEEN_LOOKS = 1000;
    private static Roster current;

    interface Warnings {
        void add(String executor, String host, String message);
    }

    private final SparkContext context;
    private final Warnings warnings;
    private final Timer timer = new Timer("fatwood-roster", true);
    private final Map<String, String> hosts = new ConcurrentHashMap<>();
    private final Map<String, String> failures = new ConcurrentHashMap<>();
    private final Map<Integer, StageInfo> stages = new ConcurrentHashMap<>();
    private final Map<Integer, Long> stuckSince = new ConcurrentHashMap<>();
    private volatile boolean hasRunTask;

    private Roster(SparkContext context, Warnings warnings) {
        this.context = context;
        this.warnings = warnings;
    }

    static synchronized Roster start(SparkContext context, Warnings warnings) {
        Roster roster = new Roster(context, warnings);
        context.addSparkListener(roster);
        roster.timer.schedule(new TimerTask() {
            @Override
            public void run() {
                roster.stages.values().forEach(roster::helpIfStuck);
            }
        }, MILLISECONDS_BETWEEN_LOOKS, MILLISECONDS_BETWEEN_LOOKS);
        current = roster;
        return roster;
    }

    /** The plugin's or, in a session that has none, one that warns in the driver's log. */
    public static synchronized Roster of(SparkContext context) {
        return current != null && current.context == context ? current : start(context, Roster::print);
    }

    static void print(String executor, String host, String message) {
        System.err.printf("fatwood: warning: %s (executor %s): %s%n", host, executor, message);
    }

    /** Whoever reaches the driver's port can send it a message. */
    public static void requireKnown(SparkContext context, String executor) throws IOException {
        boolean isKnown = context.isLocal() ? executor.equals("driver") : backend(context).isExecutorActive(executor);
        if (!isKnown) {
            throw new IOException("the scheduler knows no executor " + executor);
        }
    }

    private static CoarseGrainedSchedulerBackend backend(SparkContext context) {
        return (CoarseGrainedSchedulerBackend) context.schedulerBackend();
    }

    boolean hasRunTask() { return hasRunTask; }

    public boolean isDropped(String executor) { return failures.containsKey(executor); }

    void setUpBegins(String executor, String host) { hosts.put(executor, host); }

    void setUpEnds(String executor) { hosts.remove(executor); }

    /** Once this returns, the executor is offered no task and does not count among a barrier stage's slots. */
    public void drop(String executor, String host, String cause) {
        hosts.put(executor, host);
        failures.put(executor, cause);
        // Said to come from the executor, so that Spark does not tell it to exit.
        backend(context).decommissionExecutor(
            executor, new ExecutorDecommissionInfo("fatwood could not set it up", scala.Option.empty()), false, true);
        warnings.add(executor, host, "set-up failed, so it gets no tasks: " + cause);
    }

    @Override
    public void onExecutorRemoved(SparkListenerExecutorRemoved removed) {
        String host = hosts.remove(removed.executorId());
        if (failures.remove(removed.executorId()) == null && host != null && !context.isStopped()) {
            warnings.add(removed.executorId(), host, "it left during its set-up, so it gets no tasks");
        }
    }

    @Override
    public void onStageSubmitted(SparkListenerStageSubmitted submitted) {
        stages.put(submitted.stageInfo().stageId(), submitted.stageInfo());
    }

    @Override
    public void onTaskStart(SparkListenerTaskStart started) {
        hasRunTask = true;
    }

    @Override
    public void onTaskEnd(SparkListenerTaskEnd ended) {
        // Not at its start: in an attached session, it is a task that finds out that its executor is unfit.
        if (ended.taskInfo().successful()) {
            stuckSince.remove(ended.stageId());
        }
    }

    @Override
    public void onStageCompleted(SparkListenerStageCompleted completed) {
        stages.remove(completed.stageInfo().stageId());
        stuckSince.remove(completed.stageInfo().stageId());
    }

    @Override
    public void onApplicationEnd(SparkListenerApplicationEnd ended) {
        timer.cancel();
    }

    private void helpIfStuck(StageInfo stage) {
        if (failures.isEmpty() || context.isStopped() || slotsFor(stage) >= slotsNeededBy(stage)) {
            return;
        }
        long seconds = context.conf().getTimeAsSeconds(PATIENCE, "120s");
        Long since = stuckSince.putIfAbsent(stage.stageId(), System.nanoTime());
        failures.forEach((executor, cause) -> {
            String host = hosts.getOrDefault(executor, "");
            if (since == null) {
                warnings.add(executor, host,
                    String.format("stage %d has too few executors without it, so it is replaced, once. If set-up fails "
                            + "again, the stage waits up to %d s for others",
                        stage.stageId(), seconds));
                setUpEnds(executor);
                failures.remove(executor);
                context.killAndReplaceExecutor(executor);
            } else if ((System.nanoTime() - since) / 1e9 >= seconds && stages.remove(stage.stageId()) != null) {
                context.cancelStage(stage.stageId(),
                    String.format("because too few executors are left. fatwood: set-up failed on %s (executor %s): %s",
                        host, executor, cause));
            }
        });
    }

    private int slotsFor(StageInfo stage) {
        return backend(context).maxNumConcurrentTasks(
            context.resourceProfileManager().resourceProfileFromId(stage.resourceProfileId()));
    }

    private static int slotsNeededBy(StageInfo stage) {
        try {
            // The method's return type differs between Scala 2.12 and 2.13.
            Object parts = StageInfo.class.getMethod("rddInfos").invoke(stage);
            for (scala.collection.Iterator<?> it = ((scala.collection.Seq<?>) parts).iterator(); it.hasNext();) {
                if (((RDDInfo) it.next()).isBarrier()) {
                    return stage.numTasks();
                }
            }
            return 1;
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }
}
